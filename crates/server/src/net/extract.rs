//! Reading a request's parts, within bounds of size and time. A fault names its field.

use std::time::Duration;

use assize_model::Bytes;
use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, timeout_at};

use super::{Source, Visitor};
use crate::fault::{Fault, Result};
use crate::{App, Server};

/// Each so many bytes buy a client another second.
const SLOWEST_RATE: f64 = 16_384.0;

/// One source may be sending only a few bodies beyond this size at once, as they wait in memory.
const SMALL: u64 = 64 << 10;

pub(crate) struct Json<T>(pub T);
pub(crate) struct Query<T>(pub T);
pub(crate) struct Path<T>(pub T);

impl Server {
    async fn copy_body(
        &self,
        body: Body,
        most: Bytes,
        sink: &mut (impl AsyncWrite + Unpin),
    ) -> Result<()> {
        let too_large = || {
            Fault::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is larger than the limit of {most}"),
            )
        };
        if body.size_hint().lower() > most.0 {
            return Err(too_large());
        }
        let (mut chunks, mut size, patience) =
            (body.into_data_stream(), 0, self.settings.client_patience);
        let mut deadline = Instant::now() + patience;
        while let Some(chunk) = timeout_at(deadline, chunks.next())
            .await
            .map_err(|_| Fault::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly"))?
        {
            let chunk =
                chunk.map_err(|_| Fault::new(StatusCode::BAD_REQUEST, "the body was cut short"))?;
            size += chunk.len() as u64;
            if size > most.0 {
                return Err(too_large());
            }
            sink.write_all(&chunk).await?;
            deadline = (deadline + Duration::from_secs_f64(chunk.len() as f64 / SLOWEST_RATE))
                .min(Instant::now() + patience);
        }
        Ok(sink.flush().await?)
    }

    pub(crate) async fn body(&self, request: Request, most: Bytes) -> Result<Vec<u8>> {
        let visitor: &Visitor = request.extensions().get().ok_or(Fault::missing("route"))?;
        let (source, is_donor) = (visitor.source(), visitor.donor().is_some());
        let (body, mut bytes) = (request.into_body(), Vec::new());
        let share = match source {
            Source::Worker(_) => usize::MAX,
            Source::Service(..) if !is_donor => 128,
            _ => 16,
        };
        let seat = || {
            self.large_bodies.take(source, share).ok_or_else(|| {
                Fault::later(
                    StatusCode::TOO_MANY_REQUESTS,
                    "too many large requests at once",
                    Duration::from_secs(1),
                )
            })
        };
        let _seat = (body.size_hint().exact().unwrap_or(most.0).min(most.0) > SMALL)
            .then(seat)
            .transpose()?;
        self.copy_body(body, most, &mut bytes).await.map(|()| bytes)
    }

    /// The same, as the draft of a blob.
    pub(crate) async fn large_body(&self, body: Body, most: Bytes) -> Result<NamedTempFile> {
        let draft = self.store.blobs.draft()?;
        self.copy_body(body, most, &mut tokio::fs::File::from_std(draft.reopen()?))
            .await
            .map(|()| draft)
    }
}

fn named(error: &serde_path_to_error::Error<impl std::error::Error>, whole: &str) -> Fault {
    let (path, words) = (error.path().to_string(), format!("{:.300}", error.inner().to_string()));
    let missing = words.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    let field = match (&*path, missing) {
        (".", missing) => missing.unwrap_or(whole).to_owned(),
        (_, Some(missing)) => format!("{path}.{missing}"),
        _ => format!("{path:.100}"),
    };
    Fault::invalid(&field, &words)
}

impl<T: DeserializeOwned> FromRequest<App> for Json<T> {
    type Rejection = Fault;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let is_known =
            request.extensions().get::<Visitor>().is_some_and(|visitor| visitor.bearer.is_some());
        let bytes =
            app.body(request, if is_known { app.settings.body } else { Bytes(16 << 10) }).await?;
        let mut json = serde_json::Deserializer::from_slice(
            bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes),
        );
        let not_json = |error: &serde_json::Error| {
            Fault::new(StatusCode::BAD_REQUEST, format!("the body is not JSON: {error}"))
        };
        let value = serde_path_to_error::deserialize(&mut json).map_err(|error| {
            if error.inner().is_data() { named(&error, "body") } else { not_json(error.inner()) }
        })?;
        json.end().map(|()| Self(value)).map_err(|error| not_json(&error))
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs))
            .map(Self)
            .map_err(|error| named(&error, "query"))
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Path<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let found = axum::extract::Path::from_request_parts(parts, app).await;
        found
            .map(|path| Self(path.0))
            .map_err(|_| Fault::missing("thing: an id in the path is malformed"))
    }
}
