//! A submission's judgements, and asking for another. These are for the jury.

use assize_store::Rejudge;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::fault::{Fault, Result};
use crate::net::{Caller, Json, Path};
use crate::{App, timestamp};

#[derive(Serialize, ToSchema)]
pub struct Judgement {
    id: i64,
    current: bool,
    problem_version: i64,
    worker: String,
    /// Whether it is the jury's ruling, and `worker` its author.
    ruling: bool,
    verdict: String,
    score: f64,
    #[schema(format = DateTime)]
    created_at: String,
}

/// Either of the two.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRejudge {
    /// All submissions to this problem.
    problem: Option<String>,
    /// This submission.
    submission: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct Queued {
    /// How many submissions will be judged again.
    queued: usize,
}

/// List all of a submission's judgements
#[utoipa::path(
    get,
    path = "/submissions/{id}/judgements",
    params(("id" = i64, Path, example = 1)),
    responses((status = 200, description = "From the first", body = Vec<Judgement>)),
)]
pub async fn list_judgements(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<Json<Vec<Judgement>>> {
    let current = app.submission(&caller, id).await?.judgement_id;
    let shown = |assize_store::JudgementRow {
                     id,
                     version,
                     worker,
                     is_ruling,
                     verdict,
                     score,
                     created_at,
                 }| {
        Judgement {
            id,
            current: Some(id) == current,
            problem_version: version,
            worker,
            ruling: is_ruling,
            verdict: verdict.to_string(),
            score,
            created_at: timestamp(created_at),
        }
    };
    Ok(Json(app.store.judgements(id).await?.into_iter().map(shown).collect()))
}

/// Judge again on the problem's current version, behind live submissions. It leaves out rulings, final contests and open rejudgings
#[utoipa::path(
    post,
    path = "/rejudges",
    request_body = NewRejudge,
    responses((status = 202, description = "They are queued", body = Queued)),
)]
pub async fn rejudge(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewRejudge>,
) -> Result<(StatusCode, Json<Queued>)> {
    let what = match (new.problem, new.submission) {
        (Some(id), None) => Rejudge::Problem(app.problem(Some(&caller), &id).await?.id),
        (None, Some(id)) => Rejudge::Submission(app.submission(&caller, id).await?.id),
        _ => return Err(Fault::invalid("problem", "give either this or `submission`")),
    };
    // It goes on to its end even if its client does not wait.
    let queued = tokio::spawn(async move { app.store.rejudge(what).await }).await??;
    Ok((StatusCode::ACCEPTED, Json(Queued { queued })))
}
