//! Who may use a route. Each is put behind a [`guard`] where it is registered.

use std::net::IpAddr;

use assize_model::Viewer;
use assize_store::{Account, Bearer, Role};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;

use super::{Source, flood};
use crate::fault::{Fault, Result};

/// Whoever has sent a request.
#[derive(Debug, Clone)]
pub(crate) struct Visitor {
    pub address: IpAddr,
    /// Whether they are on this machine, and not behind a proxy on it.
    pub is_local: bool,
    pub bearer: Option<Bearer>,
}

/// A visitor who has an account.
#[derive(Debug, Clone)]
pub(crate) struct Caller {
    pub id: i64,
    pub name: String,
    pub role: Role,
    /// Whether their token is a service's, with a quota of its own.
    pub is_service: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Access {
    Anyone,
    /// This role, and those above it.
    From(Role),
    Worker,
}

fn unknown() -> Fault {
    Fault::new(
        StatusCode::UNAUTHORIZED,
        "this needs a valid token, as `Authorization: Bearer TOKEN`",
    )
}

impl Access {
    pub fn check(self, visitor: &Visitor) -> Result<()> {
        let suspension = visitor.bearer.as_ref().and_then(|bearer| bearer.suspension.as_ref());
        let refusal = match (self, visitor.bearer.as_ref().map(|bearer| bearer.role)) {
            // The reason may tell of a verdict that is secret.
            (Self::Worker, _) if suspension.is_some() => {
                "this token is suspended: its organiser can see why, and resume it".to_owned()
            }
            (Self::Anyone, _) | (Self::Worker, Some(None)) => return Ok(()),
            (Self::From(least), Some(Some(role))) if role >= least => return Ok(()),
            (Self::Worker, None) => {
                let words = "this needs a valid token: it is unknown, or has been revoked";
                return Err(Fault::new(StatusCode::UNAUTHORIZED, words));
            }
            (_, None) => return Err(unknown()),
            (Self::Worker, _) => "this needs a worker's token".to_owned(),
            (_, Some(None)) => "a worker's token is good only for doing jobs".to_owned(),
            (Self::From(least), _) => format!("this needs the role {}", least.name()),
        };
        Err(Fault::new(StatusCode::FORBIDDEN, refusal))
    }
}

pub(crate) async fn guard(
    State(access): State<Access>,
    visitor: Visitor,
    request: Request,
    next: Next,
) -> Result<Response> {
    access.check(&visitor)?;
    Ok(next.run(request).await)
}

impl Visitor {
    pub fn source(&self) -> Source {
        self.bearer.as_ref().map_or(Source::Address(flood::network(self.address)), Source::of)
    }

    /// Their token's id, if it is an untrusted worker's.
    pub fn donor(&self) -> Option<i64> {
        self.bearer.as_ref().filter(|bearer| !bearer.is_trusted).map(|bearer| bearer.token_id)
    }

    pub fn caller(&self) -> Option<Caller> {
        let bearer = self.bearer.as_ref()?;
        Some(Caller {
            id: bearer.account_id?,
            name: bearer.name.clone()?,
            role: bearer.role?,
            is_service: bearer.quota.is_some(),
        })
    }
}

impl From<Account> for Caller {
    fn from(Account { id, name, role, .. }: Account) -> Self {
        Self { id, name, role, is_service: false }
    }
}

impl Caller {
    pub fn is_staff(&self) -> bool {
        self.role >= Role::Jury
    }

    pub fn viewer(&self) -> Viewer {
        if self.is_staff() { Viewer::STAFF } else { Viewer::PARTICIPANT }
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(unknown)
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().and_then(Visitor::caller).ok_or_else(unknown)
    }
}
