//! Problems, and their settings.

use assize_model::{Bytes, Execution};
use assize_protocol::api;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Page, Paging};
use crate::fault::{Fault, Result};
use crate::net::{Caller, Json, Path, Query};
use crate::{App, Server};

#[derive(Serialize, ToSchema)]
pub struct Problem {
    id: String,
    /// Whether participants see it, once no contest that is still to end has it.
    open: bool,
    /// Whether they get the verdict and the score, although tests are hidden.
    show_verdict: bool,
    /// Whether untrusted workers may judge it, and so see its tests.
    untrusted_workers: bool,
    /// The version that submissions get. It is null until one is ready.
    current: Option<Current>,
    /// The number of its latest version, ready or not.
    latest_version: i64,
}

#[derive(Serialize, ToSchema)]
pub struct Current {
    version: i64,
    name: String,
    /// `batch`, `interactive`, `submit_answer`, `function` or `suite`.
    kind: &'static str,
    time_limit_seconds: f64,
    memory_limit_bytes: u64,
    /// The ids of the allowed languages, unless all are.
    languages: Option<Vec<String>>,
    /// Null where the score has no bound.
    max_score: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProblemChange {
    open: Option<bool>,
    show_verdict: Option<bool>,
    untrusted_workers: Option<bool>,
    /// A new limit makes a new version.
    #[schema(minimum = 0.001, maximum = 3600)]
    time_limit_seconds: Option<f64>,
    #[schema(minimum = 1_048_576)]
    memory_limit_bytes: Option<u64>,
}

impl Server {
    async fn shown_problem(&self, problem: assize_store::Problem) -> Result<Problem> {
        let mut current = None;
        if problem.version_id.is_some() {
            let version = self.version(problem.version_id).await?;
            let assize_model::Problem { definition, time_limit } =
                &*self.prepared(&version).await?;
            current = Some(Current {
                version: version.number,
                name: version.name,
                kind: match definition.execution {
                    Execution::Batch => "batch",
                    Execution::Interactive => "interactive",
                    Execution::SubmitAnswer => "submit_answer",
                    Execution::Function(_) => "function",
                    Execution::Suite(_) => "suite",
                },
                time_limit_seconds: time_limit.as_secs_f64(),
                memory_limit_bytes: definition.limits.memory.0,
                languages: definition.languages.clone(),
                max_score: definition.root.rule.max_score,
            });
        }
        Ok(Problem {
            id: problem.slug,
            open: problem.is_open,
            show_verdict: problem.shows_verdict,
            untrusted_workers: problem.allows_untrusted,
            current,
            latest_version: problem.last_number,
        })
    }
}

/// List the problems that you may see
#[utoipa::path(
    get,
    path = "/problems",
    params(Paging),
    responses((status = 200, description = "From the oldest", body = Page<Problem>)),
)]
pub async fn list_problems(
    State(app): State<App>,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Problem>>> {
    let rows =
        app.store.problems(!caller.is_staff(), paging.cursor.unwrap_or(0), paging.limit()?).await?;
    let mut page = Page { next: paging.next(&rows, |row| row.id), items: Vec::new() };
    for row in rows {
        page.items.push(app.shown_problem(row).await?);
    }
    Ok(Json(page))
}

/// Get a problem
#[utoipa::path(
    get,
    path = "/problems/{id}",
    params(("id" = String, Path, example = "sum")),
    responses((status = 200, description = "The problem", body = Problem)),
)]
pub async fn get_problem(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<Json<Problem>> {
    app.shown_problem(app.problem(Some(&caller), &id).await?).await.map(Json)
}

/// Get a function problem's starter code
#[utoipa::path(
    get,
    path = "/problems/{id}/starter/{language}",
    params(("id" = String, Path, example = "sum"), ("language" = String, Path, example = "java")),
    responses((status = 200, description = "Its file", body = api::File)),
)]
pub async fn get_starter(
    State(app): State<App>,
    caller: Caller,
    Path((id, language)): Path<(String, String)>,
) -> Result<Json<api::File>> {
    let problem = app
        .prepared(&app.version(app.problem(Some(&caller), &id).await?.version_id).await?)
        .await?;
    let language = app.languages.get(&language).ok_or(Fault::missing("language"))?;
    let starter = assize_judge::starter(&problem.definition, language)
        .map_err(|fault| Fault::new(StatusCode::NOT_FOUND, fault.message))?;
    Ok(Json(api::File::new(starter.file, starter.text.into_bytes())))
}

/// Open or close a problem, or change its limits
#[utoipa::path(
    patch,
    path = "/problems/{id}",
    params(("id" = String, Path, example = "sum")),
    request_body = ProblemChange,
    responses((status = 200, description = "The problem", body = Problem)),
)]
pub async fn change_problem(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Json(change): Json<ProblemChange>,
) -> Result<Json<Problem>> {
    let time = |seconds| crate::problems::time_limit("time_limit_seconds", seconds);
    let memory = |bytes| crate::problems::memory_limit("memory_limit_bytes", Bytes(bytes));
    let change = assize_store::ProblemChange {
        is_open: change.open,
        shows_verdict: change.show_verdict,
        allows_untrusted: change.untrusted_workers,
        time: change.time_limit_seconds.map(time).transpose()?,
        memory: change.memory_limit_bytes.map(memory).transpose()?,
    };
    app.store.change_problem(app.problem(Some(&caller), &id).await?.id, change).await?;
    get_problem(State(app), caller, Path(id)).await
}

/// Delete a problem that has no submissions, and is in no contest
#[utoipa::path(
    delete,
    path = "/problems/{id}",
    params(("id" = String, Path)),
    responses((status = 204, description = "It is gone")),
)]
pub async fn delete_problem(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    app.store.delete_problem(app.problem(Some(&caller), &id).await?.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
