//! Submitting, and what each caller is told of the result.

use assize_protocol::api;
use assize_store::{Filter, Signal};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;

use super::{Page, Paging, Wait};
use crate::fault::{Fault, Result};
use crate::net::{Caller, Json, Path, Query};
use crate::{App, Server, timestamp};

const KEY: &str = "Idempotency-Key";

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Among {
    /// A problem's id.
    problem: Option<String>,
    /// An account's name. Participants get only their own in any case.
    account: Option<String>,
}

impl Caller {
    /// All that they may know of it, but for its tests.
    fn summary(&self, row: assize_store::Submission) -> api::Submission {
        let (verdict, score) = self.result(&row);
        let verdict = verdict.map(str::to_owned);
        api::Submission {
            id: row.id,
            account: row.account,
            problem: row.problem,
            contest: row.contest,
            language: row.language,
            created_at: timestamp(row.created_at),
            status: super::status(row.next_version_id.is_some(), row.lease.as_ref()),
            problem_version: row.version,
            verdict,
            score,
            judgement: None,
        }
    }
}

impl Server {
    pub(super) async fn in_full(
        &self,
        caller: &Caller,
        row: assize_store::Submission,
    ) -> Result<api::Submission> {
        let (judgement, version, mut shown) =
            (row.judgement_id, row.version_id, caller.summary(row));
        if let Some(id) = judgement {
            let (judgement, problem) = (
                self.store.judgement(id).await?.ok_or(Fault::missing("submission"))?,
                self.prepared(&self.version(version).await?).await?,
            );
            let mut json = assize_formats::judgement_json(
                &problem,
                &caller.viewer().view(&problem.definition, &judgement),
            );
            json["verdict"] = json!(shown.verdict);
            if shown.score.is_some() && json["score"].is_null() {
                (json["score"], json["max_score"]) =
                    (json!(shown.score), json!(problem.definition.root.rule.max_score));
            }
            if !caller.is_staff() {
                json["message"] = "".into();
            }
            shown.judgement = Some(json);
        }
        Ok(shown)
    }

    async fn once_judged(
        &self,
        caller: &Caller,
        id: i64,
        wait: &Wait,
    ) -> Result<Json<api::Submission>> {
        let row = self.watch(
            wait.time()?,
            |signal| signal == Signal::Submission(id),
            || self.submission(caller, id),
            |row| row.next_version_id.is_none(),
        );
        self.in_full(caller, row.await?).await.map(Json)
    }
}

/// Submit. The answer comes once the submission is safely stored
#[utoipa::path(
    post,
    path = "/submissions",
    request_body = api::NewSubmission,
    params(
        Wait,
        ("Idempotency-Key" = Option<String>, Header, description = "Send the same again to repeat a request safely"),
    ),
    responses(
        (status = 201, description = "The submission", body = api::Submission),
        (status = 200, description = "The one that came with this key before", body = api::Submission),
    ),
)]
pub async fn submit(
    State(app): State<App>,
    caller: Caller,
    Query(wait): Query<Wait>,
    headers: HeaderMap,
    Json(new): Json<api::NewSubmission>,
) -> Result<(StatusCode, Json<api::Submission>)> {
    wait.time()?;
    let key = headers.get(KEY).map(|key| {
        key.to_str()
            .ok()
            .filter(|key| (1..=200).contains(&key.len()))
            .ok_or(Fault::invalid(KEY, "it has to be from 1 to 200 ASCII characters"))
    });
    let upload = super::upload(new.files, new.language, new.entry)?;
    let attendance = match &new.contest {
        Some(contest) => {
            Some(app.attend(Some(&caller), contest).await.map_err(|fault| fault.about("contest"))?)
        }
        None => None,
    };
    let new = caller.practice(&new.problem, &upload, key.transpose()?);
    let new = attendance.as_ref().map_or(new, |attendance| attendance.enter(new));
    // This comes first, as the problem may have closed since.
    if let Some(id) = app.store.repeated(new).await? {
        return Ok((StatusCode::OK, app.once_judged(&caller, id, &wait).await?));
    }
    let target = match &attendance {
        Some(attendance) => {
            attendance.check_may_submit()?;
            app.contest_target(attendance, new.problem).await
        }
        None => app.target(Some(&caller), new.problem).await,
    };
    let target = target.map_err(|fault| {
        if fault.status == StatusCode::NOT_FOUND { fault.about("problem") } else { fault }
    })?;
    let id = app.hand_in(&caller, &target, new).await?;
    Ok((StatusCode::CREATED, app.once_judged(&caller, id, &wait).await?))
}

/// List the submissions that you may see
#[utoipa::path(
    get,
    path = "/submissions",
    params(Among, Paging),
    responses((status = 200, description = "From the latest", body = Page<api::Submission>)),
)]
pub async fn list_submissions(
    State(app): State<App>,
    caller: Caller,
    Query(among): Query<Among>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<api::Submission>>> {
    let mut filter = Filter {
        account_id: (!caller.is_staff()).then_some(caller.id),
        problem_id: None,
        before: paging.cursor,
    };
    if let Some(id) = &among.problem {
        filter.problem_id = Some(app.problem(Some(&caller), id).await?.id);
    }
    match among.account.filter(|name| !name.eq_ignore_ascii_case(&caller.name) || caller.is_staff())
    {
        Some(name) if caller.is_staff() => filter.account_id = Some(app.account(&name).await?.id),
        Some(_) => return Err(Fault::missing("account")),
        None => {}
    }
    let rows = app.store.submissions(filter, paging.limit()?).await?;
    Ok(Json(Page {
        next: paging.next(&rows, |row| row.id),
        items: rows.into_iter().map(|row| caller.summary(row)).collect(),
    }))
}

/// Get a submission, with its judgement
#[utoipa::path(
    get,
    path = "/submissions/{id}",
    params(("id" = i64, Path, example = 1), Wait),
    responses((status = 200, description = "The submission", body = api::Submission)),
)]
pub async fn get_submission(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<i64>,
    Query(wait): Query<Wait>,
) -> Result<Json<api::Submission>> {
    app.once_judged(&caller, id, &wait).await
}

/// Get a submission's files
#[utoipa::path(
    get,
    path = "/submissions/{id}/files",
    params(("id" = i64, Path, example = 1)),
    responses((status = 200, description = "As they were handed in", body = Vec<api::File>)),
)]
pub async fn get_files(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<Json<Vec<api::File>>> {
    let upload = app
        .store
        .upload(app.submission(&caller, id).await?.id)
        .await?
        .ok_or(Fault::missing("submission"))?;
    Ok(Json(
        upload
            .files
            .into_iter()
            .map(|(name, contents)| api::File::new(name, contents.into_vec()))
            .collect(),
    ))
}
