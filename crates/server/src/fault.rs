//! Why a request was not done, as its client is told.

use std::time::Duration;

use assize_model::Diagnostic;
use assize_protocol::api;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// A refusal or a failure. Either way, nothing has changed.
#[derive(Debug, Clone)]
pub struct Fault {
    /// What kind it is.
    pub status: StatusCode,
    /// In words.
    pub message: String,
    pub(crate) field: Option<String>,
    retry_after: Option<Duration>,
}

impl Fault {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), field: None, retry_after: None }
    }

    pub(crate) fn invalid(field: &str, message: impl std::fmt::Display) -> Self {
        Self {
            field: Some(field.to_owned()),
            ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, format!("{field}: {message}"))
        }
    }

    /// The remedies of the command line are put in the API's words.
    pub(crate) fn of_files(field: &str, fault: &Diagnostic) -> Self {
        let remedy = match fault.remedy.replace("pass --entry with", "set `entry` to") {
            remedy if remedy.starts_with("pass --language") => {
                "set `language` to an id from /api/v1/languages".to_owned()
            }
            remedy => remedy,
        };
        Self::invalid(
            field,
            format_args!("{}; {remedy}", fault.to_string().trim_start_matches("the submission: ")),
        )
    }

    /// What somebody may not see is missing too, so that they do not learn of it.
    pub(crate) fn missing(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    pub(crate) fn no_route() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is no such route: /api/v1/openapi.json lists them")
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    /// The same refusal, as one of this field.
    pub(crate) fn about(self, field: &str) -> Self {
        if self.status.is_client_error() { Self::invalid(field, self.reason()) } else { self }
    }

    /// The same, unless it has a field already.
    pub(crate) fn or_about(self, field: &str) -> Self {
        if self.field.is_some() { self } else { self.about(field) }
    }

    /// Its message, without its field's name.
    pub(crate) fn reason(&self) -> &str {
        let rest = self
            .field
            .as_ref()
            .and_then(|field| self.message.strip_prefix(field)?.strip_prefix(": "));
        rest.unwrap_or(&self.message)
    }

    pub(crate) fn later(status: StatusCode, message: impl Into<String>, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..Self::new(status, message) }
    }
}

impl From<assize_store::Error> for Fault {
    fn from(error: assize_store::Error) -> Self {
        if let assize_store::Error::Conflict(message) = error {
            return Self::conflict(message);
        }
        tracing::error!(%error, "a request failed");
        // The cause may name paths and hosts, which are for the log.
        let words = error.to_string().to_lowercase();
        let (status, cause) = match error {
            _ if ["disk is full", "no space left", "quota exceeded", "too large"]
                .iter()
                .any(|sign| words.contains(sign)) =>
            {
                (StatusCode::INSUFFICIENT_STORAGE, "the server's disk is full")
            }
            assize_store::Error::Database(_) => {
                (StatusCode::SERVICE_UNAVAILABLE, "the server's database is unavailable")
            }
            _ => (StatusCode::SERVICE_UNAVAILABLE, "the server's storage is unavailable"),
        };
        Self::later(status, format!("{cause}: try again shortly"), Duration::from_secs(2))
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        assize_store::Error::from(error).into()
    }
}

impl From<tokio::task::JoinError> for Fault {
    fn from(error: tokio::task::JoinError) -> Self {
        tracing::error!(%error, "a request met a bug");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server has a bug, which its log shows")
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let body = api::Fault { error: self.message.clone(), field: self.field.clone() };
        // It comes along for the Contest API, which words it in its own way.
        let mut response = (self.status, Extension(self.clone()), Json(body)).into_response();
        if let Some(wait) = self.retry_after {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).max(1).into());
        } else if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, header::HeaderValue::from_static("Bearer"));
        }
        response
    }
}
