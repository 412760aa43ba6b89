//! The judge itself: its languages, workers, queue and log of changes.

use assize_protocol::api;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Page, Paging, Wait};
use crate::fault::Result;
use crate::jobs::relative;
use crate::net::{Json, Query};
use crate::{App, timestamp};

#[derive(Serialize, ToSchema)]
pub struct Queue {
    /// Submissions, runs and uploads that wait.
    live: i64,
    /// Rejudges and verifications that wait.
    background: i64,
    running: i64,
    workers: Vec<Worker>,
}

#[derive(Serialize, ToSchema)]
pub struct Worker {
    name: String,
    online: bool,
    /// Null for a server's own.
    token: Option<i64>,
    /// Whether it gets only the problems that allow it, and has its verdicts checked.
    untrusted: bool,
    /// Why its token has been suspended, if it has.
    suspension: Option<String>,
    /// As it has measured it. The median of the trusted workers that are online is 1.
    speed: f64,
    slots: u32,
    sandbox: String,
    languages: Vec<String>,
    environments: Vec<String>,
    #[schema(format = DateTime)]
    seen_at: String,
}

#[derive(Serialize, ToSchema)]
pub struct Change {
    /// From 1, in the order of the commits, with none left out.
    number: i64,
    /// `account`, `problem`, `submission` or `contest`.
    kind: String,
    /// A submission's id, or a number that stands for the account, the problem or the contest.
    subject: i64,
    #[schema(format = DateTime)]
    created_at: String,
}

/// List the languages that workers have
#[utoipa::path(
    get,
    path = "/languages",
    responses((status = 200, description = "By their ids", body = Vec<api::Language>)),
)]
pub async fn list_languages(State(app): State<App>) -> Result<Json<Vec<api::Language>>> {
    Ok(Json(app.offered_languages().await?.into_values().collect()))
}

/// Get the queue's length, and the workers
#[utoipa::path(
    get,
    path = "/queue",
    responses((status = 200, description = "As they are now", body = Queue)),
)]
pub async fn get_queue(State(app): State<App>) -> Result<Json<Queue>> {
    let usual = app.usual_speed().await?;
    let shown = |worker: assize_store::Worker| Worker {
        online: app.is_online(&worker),
        untrusted: !worker.is_trusted,
        suspension: worker.suspension,
        speed: (relative(worker.capabilities.speed.into(), usual) * 100.0).round() / 100.0,
        name: worker.capabilities.name,
        token: Some(worker.token_id).filter(|&id| id != 0),
        slots: worker.capabilities.slots,
        sandbox: worker.capabilities.sandbox,
        languages: worker.capabilities.languages.into_iter().map(|language| language.id).collect(),
        environments: worker.capabilities.environments,
        seen_at: timestamp(worker.seen_at),
    };
    let assize_store::Backlog { live, background, running } = app.store.backlog().await?;
    Ok(Json(Queue {
        live,
        background,
        running,
        workers: app.store.workers().await?.into_iter().map(shown).collect(),
    }))
}

/// Read the log of changes. Its `next` is never null, so that it can be followed with `wait`
#[utoipa::path(
    get,
    path = "/changes",
    params(Paging, Wait),
    responses((status = 200, description = "From the oldest", body = Page<Change>)),
)]
pub async fn list_changes(
    State(app): State<App>,
    Query(paging): Query<Paging>,
    Query(wait): Query<Wait>,
) -> Result<Json<Page<Change>>> {
    let (after, limit) = (paging.cursor.unwrap_or(0), paging.limit()?);
    let rows = app
        .watch(
            wait.time()?,
            |_| true,
            || async { Ok(app.store.changes(after, limit).await?) },
            |rows| !rows.is_empty(),
        )
        .await?;
    let shown = |assize_store::Change { number, kind, subject, created_at }| Change {
        number,
        kind,
        subject,
        created_at: timestamp(created_at),
    };
    Ok(Json(Page {
        next: Some(rows.last().map_or(after, |row| row.number)),
        items: rows.into_iter().map(shown).collect(),
    }))
}
