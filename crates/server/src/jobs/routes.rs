//! The jobs, for workers across the network. Bodies are CBOR, and each route is one call of `JobSource`.

use assize_model::Bytes;
use assize_protocol::{BlobId, Capabilities, VERSION, VERSION_HEADER, decode, encode};
use assize_store::Bearer;
use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequest, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::Response;
use axum::routing::{get, post};
use serde::de::DeserializeOwned;
use tokio_util::io::ReaderStream;

use crate::App;
use crate::fault::{Fault, Result};
use crate::net::{Access, Path, Visitor, guard};

const LARGEST_MESSAGE: Bytes = Bytes::mib(256);
/// The largest message of an untrusted worker, and the largest that holds no result.
const LARGEST_UNTRUSTED: Bytes = Bytes::mib(4);
const LARGEST_NOTE: Bytes = Bytes(64 << 10);
const LARGEST_BLOB: Bytes = Bytes::mib(4096);

/// A worker's message, and its token's id. Only one with results may be large.
struct Call<T, const HAS_RESULTS: bool = false>(i64, T);

pub(crate) fn router() -> Router<App> {
    Router::new()
        .route("/join", post(join))
        .route(
            "/claim",
            post(async |State(app): State<App>, Call(token, (name, waits)): Call<(String, _)>| {
                app.claim(token, &name, waits).await.map(|lease| encode(&lease))
            }),
        )
        .route(
            "/heartbeat",
            post(
                async |State(app): State<App>, Call(_, (lease, tests)): Call<(String, _), true>| {
                    app.heartbeat(&lease, tests).await.map(|holds| encode(&holds))
                },
            ),
        )
        .route(
            "/finish",
            post(
                async |State(app): State<App>,
                       Call(_, (lease, report)): Call<(String, _), true>| {
                    app.report(&lease, report).await.map(|()| encode(&()))
                },
            ),
        )
        .route(
            "/leave",
            post(async |State(app): State<App>, Call(token, name): Call<String>| {
                app.leave(token, &name).await.map(|()| encode(&()))
            }),
        )
        .route("/blobs/{id}", get(download).put(upload))
        .route_layer(from_fn(check_version))
        .route_layer(from_fn_with_state(Access::Worker, guard))
}

async fn check_version(request: Request, next: Next) -> Result<Response> {
    match request.headers().get(VERSION_HEADER).and_then(|value| value.to_str().ok()) {
        Some(VERSION) => Ok(next.run(request).await),
        other => {
            let message = format!(
                "the server is Assize {VERSION}, and this worker {:.20}: they have to be of one version",
                other.unwrap_or("unknown")
            );
            Err(Fault::new(StatusCode::UPGRADE_REQUIRED, message))
        }
    }
}

impl<T: DeserializeOwned, const HAS_RESULTS: bool> FromRequest<App> for Call<T, HAS_RESULTS> {
    type Rejection = Fault;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let bearer =
            request.extensions().get().and_then(|visitor: &Visitor| visitor.bearer.clone());
        let Bearer { token_id, is_trusted, .. } = bearer.ok_or(Fault::missing("worker"))?;
        let most = match (HAS_RESULTS, is_trusted) {
            (true, true) => LARGEST_MESSAGE,
            (true, false) => LARGEST_UNTRUSTED,
            (false, _) => LARGEST_NOTE,
        };
        let bytes = app.body(request, most).await?;
        Ok(Self(token_id, decode(&bytes[..]).map_err(|error| Fault::invalid("body", error))?))
    }
}

async fn join(
    State(app): State<App>,
    Call(token, capabilities): Call<Capabilities>,
) -> Result<Vec<u8>> {
    if !(1..=100).contains(&capabilities.name.len()) || capabilities.name.contains(char::is_control)
    {
        return Err(Fault::invalid("name", "a worker's name has from 1 to 100 characters"));
    }
    app.join(token, &capabilities).await.map(|()| encode(&()))
}

/// An untrusted worker gets only the blobs of the jobs that it holds.
async fn download(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<BlobId>,
) -> Result<Body> {
    if let Some(donor) = visitor.donor() {
        let mut is_lent = false;
        for problem in app.store.lent_problems(donor).await? {
            is_lent = is_lent || problem == id || app.blobs_of(problem).await?.contains(&id);
        }
        is_lent.then_some(()).ok_or(Fault::missing("blob in this worker's jobs"))?;
    }
    Ok(Body::from_stream(ReaderStream::with_capacity(app.store.blobs.stream(id).await?, 1 << 16)))
}

async fn upload(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<BlobId>,
    body: Body,
) -> Result<()> {
    if visitor.donor().is_some() {
        return Err(Fault::new(StatusCode::FORBIDDEN, "an untrusted worker stores nothing"));
    }
    let stored = app.store.blobs.keep(app.large_body(body, LARGEST_BLOB).await?).await?;
    (stored == id).then_some(()).ok_or(Fault::invalid("body", "it does not have this hash"))
}
