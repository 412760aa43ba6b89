//! Collections and their objects.

use std::iter;

use assize_clics::{Capability, Filter, Kind, Objects};
use assize_contest::Audience;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::Call;
use super::outlet::stream;
use crate::App;
use crate::aside;
use crate::fault::{Fault, Result};
use crate::net::{Json, Path, Query, Visitor};

type Terms = Query<Vec<(String, String)>>;

#[derive(Deserialize)]
pub(super) struct Group {
    group_id: Option<String>,
}

pub(super) async fn contests(
    State(app): State<App>,
    visitor: Visitor,
    Query(terms): Terms,
) -> Result<Json<Vec<Value>>> {
    let (caller, filter) = (visitor.caller(), Filter::new(Kind::Contest, terms));
    let (caller, mut found) = (caller.as_ref(), Vec::new());
    for row in app.contests_for(caller).await? {
        let attendance = match app.attend(caller, &row.settings.key).await {
            Err(gone) if gone.status == StatusCode::NOT_FOUND => continue,
            attended => attended?,
        };
        let details = Default::default();
        let objects = Objects::new(attendance.view(), &details);
        let admitted = objects.list(Kind::Contest).filter(|contest| filter.admits(contest));
        found.extend(admitted.map(|contest| json!(contest)));
    }
    Ok(Json(found))
}

pub(super) async fn contest(call: Call) -> Result<Response> {
    call.only(Kind::Contest)
}

pub(super) async fn state(call: Call) -> Result<Response> {
    call.only(Kind::State)
}

pub(super) async fn account(call: Call) -> Result<Response> {
    call.only(Kind::Accounts)
}

pub(super) async fn access(call: Call) -> Json<Value> {
    use Capability::{ContestStart, ContestThaw, PostClar, TeamSubmit};
    let capabilities: &[_] = match call.attendance.audience {
        Audience::Public => &[],
        Audience::Team(_) => &[TeamSubmit, PostClar],
        Audience::Jury => &[ContestStart, ContestThaw, PostClar],
    };
    Json(call.objects(&call.outline()).access(capabilities))
}

pub(super) async fn scoreboard(call: Call, Query(query): Query<Group>) -> Result<Response> {
    let (details, group) = (call.outline(), query.group_id.filter(|id| !id.is_empty()));
    aside(|| {
        let scoreboard = call.objects(&details).scoreboard(group.as_deref());
        Ok(Json(scoreboard.ok_or(Fault::missing("group"))?).into_response())
    })
    .await
}

/// The last part of the path names it.
pub(super) async fn collection(call: Call, uri: Uri, Query(terms): Terms) -> Result<Response> {
    let kind = call.collection(uri.path().rsplit('/').next().unwrap_or_default())?;
    let (details, filter) = (call.details(&[kind]).await?, Filter::new(kind, terms));
    Ok(stream("application/json", async move |outlet| {
        let objects = call.objects(&details);
        let admitted = aside(|| objects.list(kind)).await.filter(|one| filter.admits(one));
        let commas = iter::once("").chain(iter::repeat(","));
        let members = commas.zip(admitted).map(|(comma, one)| format!("{comma}{one}"));
        outlet.pour(iter::once("[".to_owned()).chain(members).chain(["]".to_owned()])).await;
        Ok(())
    }))
}

pub(super) async fn object(
    call: Call,
    Path((_, kind, id)): Path<(String, String, String)>,
) -> Result<Response> {
    let kind = call.collection(&kind)?;
    let details = call.details(&[kind]).await?;
    let object = aside(|| call.objects(&details).get(kind, &id)).await;
    Ok(Json(object.ok_or(Fault::missing("object"))?).into_response())
}

impl Call {
    fn collection(&self, name: &str) -> Result<Kind> {
        let is_offered =
            |&kind: &Kind| !kind.is_single() && (kind != Kind::Runs || self.attendance.is_jury());
        let unknown = || Fault::missing("endpoint: `access` lists those that you may read");
        Kind::named(name).filter(is_offered).ok_or_else(unknown)
    }

    /// The one object of a kind that has no more.
    pub fn only(&self, kind: Kind) -> Result<Response> {
        let details = self.outline();
        let object = self.objects(&details).list(kind).next();
        Ok(Json(object.ok_or(Fault::missing("object"))?).into_response())
    }
}
