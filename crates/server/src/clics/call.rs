//! One request about one contest.

use assize_clics::{Account, Details, Kind, Objects};
use assize_contest::Problem;
use assize_store::Role;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::App;
use crate::contests::Attendance;
use crate::fault::{Fault, Result};
use crate::net::{Caller, Json, Path};

/// A property that only the server sets. It may be null or absent.
pub(super) type Reserved = Option<IgnoredAny>;

pub(super) struct Call {
    pub app: App,
    pub caller: Option<Caller>,
    pub attendance: Attendance,
}

fn unknown() -> Fault {
    Fault::new(StatusCode::UNAUTHORIZED, "this needs a name and a password, or a token")
}

pub(super) fn forbidden(message: &str) -> Fault {
    Fault::new(StatusCode::FORBIDDEN, message)
}

/// Refuses a new object that has its `id`, `time` or `contest_time` already.
pub(super) fn check_is_unstamped(properties: [Reserved; 3]) -> Result<()> {
    match ["id", "time", "contest_time"].into_iter().zip(properties).find(|(_, one)| one.is_some())
    {
        Some((name, _)) => Err(Fault::invalid(name, "the server sets this, so leave it out")),
        None => Ok(()),
    }
}

impl FromRequestParts<App> for Call {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        #[derive(Deserialize)]
        struct Params {
            contest: String,
        }
        let Path(Params { contest }) = Path::from_request_parts(parts, app).await?;
        let caller = Caller::from_request_parts(parts, app).await.ok();
        match app.attend(caller.as_ref(), &contest).await {
            Ok(attendance) => Ok(Self { app: App::clone(app), caller, attendance }),
            // A stranger is not told whether there is a private contest behind the password.
            Err(fault) if caller.is_none() && fault.status.is_client_error() => Err(unknown()),
            Err(fault) => Err(fault),
        }
    }
}

impl Call {
    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().ok_or_else(unknown)
    }

    /// The same call at this moment. A body may have taken minutes, and what counts is the contest at its end.
    pub async fn renewed(&self) -> Result<Self> {
        let (app, caller) = (App::clone(&self.app), self.caller.clone());
        let attendance = app.attend(caller.as_ref(), &self.attendance.contest().key).await?;
        Ok(Self { app, caller, attendance })
    }

    pub fn objects<'a>(&'a self, details: &'a Details) -> Objects<'a> {
        let account = self.caller.as_ref().map(|Caller { id, name, role, .. }| Account {
            id: *id,
            name,
            is_admin: *role == Role::Admin,
        });
        Objects::new(self.attendance.view(), details).with_account(account)
    }

    /// The one with this id, if the caller may know of it.
    pub fn problem(&self, id: &str) -> Result<&Problem> {
        let problems = self.attendance.view().problems();
        problems.iter().find(|problem| problem.key == id).ok_or(Fault::missing("problem"))
    }

    /// Refuses a property that names another team than the caller's.
    pub fn check_is_own_team(&self, property: &str, id: Option<&str>) -> Result<()> {
        match id.is_none() || id == self.attendance.team().map(|team| &*team.key) {
            true => Ok(()),
            false => Err(forbidden(&format!("{property}: nobody may act for another team"))),
        }
    }

    /// The reply to a POST that has made this object.
    pub async fn created(&self, kind: Kind, id: i64, details: &Details) -> Result<Response> {
        let after = self.renewed().await?;
        let (contest, name) = (&after.attendance.contest().key, kind.name());
        let location = [(header::LOCATION, format!("/api/contests/{contest}/{name}/{id}"))];
        let object = after.objects(details).get(kind, &id.to_string());
        Ok((StatusCode::CREATED, location, Json(object.ok_or(Fault::missing("object"))?))
            .into_response())
    }
}
