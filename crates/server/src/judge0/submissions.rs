//! Making, reading and deleting submissions, alone and in batches.

use std::time::Duration;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use serde_json::{Map, Value, json};

use super::reply::{self, Shape};
use super::{Params, Refusal, Reply, bad, is_set, not_found, refusal, request};
use crate::fault::Result;
use crate::net::{Path, Query, Visitor};
use crate::{App, Server};

pub(super) const LARGEST_BATCH: usize = 20;
const LONGEST_WAIT: Duration = Duration::from_secs(600);

impl Server {
    /// The fields of a request: those of its query, and above them those of its JSON or form.
    async fn fields(
        &self,
        params: &Params,
        request: Request,
    ) -> Result<Map<String, Value>, Refusal> {
        let is_form = request
            .headers()
            .get(header::CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"application/x-www-form-urlencoded"));
        let body = self.body(request, self.settings.body).await?;
        let mut fields: Map<_, _> =
            params.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
        match serde_json::from_slice::<Map<_, _>>(&body) {
            Ok(own) => fields.extend(own),
            Err(_) if is_form || body.is_empty() => fields.extend(
                form_urlencoded::parse(&body)
                    .map(|(name, value)| (name.into_owned(), value.into())),
            ),
            Err(error) => return Err(bad(format_args!("the body is not a JSON object: {error}"))),
        }
        Ok(fields)
    }

    /// Each one's token, or what is wrong with it.
    async fn add_all(
        &self,
        visitor: &Visitor,
        all: &[Value],
        is_base64: bool,
    ) -> Result<Vec<Result<String, Value>>> {
        let (offered, caller) = (self.offered_languages().await?, visitor.caller());
        let read = |fields| request::read(fields, is_base64, &offered, self);
        let (mut runs, mut results) = (Vec::new(), Vec::new());
        for result in tokio::task::block_in_place(|| Vec::from_iter(all.iter().map(read))) {
            results.push(result.as_ref().map(|run| run.token.clone()).map_err(Value::clone));
            runs.extend(result);
        }
        if !runs.is_empty() {
            self.check_room(caller.as_ref(), runs.len()).await?;
            self.store.add_runs(caller.map(|caller| caller.id), runs).await?;
        }
        Ok(results)
    }
}

pub(super) async fn create(
    State(app): State<App>,
    visitor: Visitor,
    Query(params): Query<Params>,
    request: Request,
) -> Reply {
    let (shape, fields) = (Shape::of(&params)?, app.fields(&params, request).await?);
    let token = app
        .add_all(&visitor, &[fields.into()], shape.is_base64)
        .await?
        .remove(0)
        .map_err(|faults| refusal(StatusCode::UNPROCESSABLE_ENTITY, faults))?;
    let body = match is_set(&params, "wait") {
        true => shape
            .show(&app.once_run(&token, LONGEST_WAIT).await?.ok_or_else(not_found)?)
            .unwrap_or_else(
                || json!({ "token": token, "error": reply::not_text("this submission") }),
            ),
        false => json!({ "token": token }),
    };
    Ok((StatusCode::CREATED, Json(body)).into_response())
}

fn check_batch(size: usize) -> Result<(), Refusal> {
    match size {
        0 => Err(bad("there should be at least one submission in a batch")),
        1..=LARGEST_BATCH => Ok(()),
        _ => Err(bad(format_args!(
            "number of submissions in a batch should be less than or equal to {LARGEST_BATCH}"
        ))),
    }
}

pub(super) async fn create_batch(
    State(app): State<App>,
    visitor: Visitor,
    Query(params): Query<Params>,
    request: Request,
) -> Reply {
    let fields = app.fields(&params, request).await?;
    let all = fields.get("submissions").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    check_batch(all.len())?;
    let results = app.add_all(&visitor, all, is_set(&params, "base64_encoded")).await?;
    let status = if results.iter().any(Result::is_ok) {
        StatusCode::CREATED
    } else {
        StatusCode::UNPROCESSABLE_ENTITY
    };
    let items = results
        .into_iter()
        .map(|result| result.map_or_else(|faults| faults, |token| json!({ "token": token })));
    Ok((status, Json(items.collect::<Value>())).into_response())
}

/// As in Judge0, whoever knows a submission's token may read it.
async fn find(app: &App, token: &str) -> Result<Option<assize_store::Run>, Refusal> {
    Ok(app.store.run(token.trim()).await?.filter(|run| run.judge0.is_some()))
}

pub(super) async fn get_one(
    State(app): State<App>,
    Path(token): Path<String>,
    Query(params): Query<Params>,
) -> Reply {
    let shown = Shape::of(&params)?.show(&find(&app, &token).await?.ok_or_else(not_found)?);
    Ok(Json(shown.ok_or_else(|| bad(reply::not_text("this submission")))?).into_response())
}

pub(super) async fn get_batch(
    State(app): State<App>,
    headers: HeaderMap,
    Query(params): Query<Params>,
) -> Reply {
    let tokens = headers
        .get("tokens")
        .and_then(|list| list.to_str().ok())
        .or(params.get("tokens").map(String::as_str));
    let tokens: Vec<_> =
        tokens.unwrap_or_default().split(',').filter(|token| !token.is_empty()).collect();
    let (shape, mut all) =
        (check_batch(tokens.len()).and_then(|()| Shape::of(&params))?, Vec::new());
    for token in tokens {
        all.push(find(&app, token).await?.map(|run| shape.show_among_others(&run)).transpose()?);
    }
    Ok(Json(json!({ "submissions": all })).into_response())
}

pub(super) async fn list(
    State(app): State<App>,
    visitor: Visitor,
    headers: HeaderMap,
    Query(params): Query<Params>,
) -> Reply {
    app.authorize(&visitor, &headers).await?;
    let number = |name: &str, usual: i32, least| {
        params
            .get(name)
            .map_or(Ok(usual), |text| {
                text.parse()
                    .ok()
                    .filter(|&number| number >= least)
                    .ok_or_else(|| bad(format_args!("invalid {name}: {text}")))
            })
            .map(i64::from)
    };
    let (shape, page, size) =
        (Shape::of(&params)?, number("page", 1, 1)?, number("per_page", 20, 0)?.min(100));
    let (runs, count) = app.store.judge0_runs((page - 1) * size, size).await?;
    let (all, pages) = (
        runs.iter().map(|run| shape.show_among_others(run)).collect::<Result<Vec<_>, _>>()?,
        (count + size - 1).checked_div(size).unwrap_or(0),
    );
    let meta = json!({ "current_page": page, "next_page": (page < pages).then_some(page + 1), "prev_page": (page > 1).then_some(page - 1), "total_pages": pages, "total_count": count });
    Ok(Json(json!({ "submissions": all, "meta": meta })).into_response())
}

pub(super) async fn delete(
    State(app): State<App>,
    visitor: Visitor,
    headers: HeaderMap,
    Path(token): Path<String>,
    Query(params): Query<Params>,
) -> Reply {
    app.authorize(&visitor, &headers).await?;
    let (shape, run) = (
        Shape { is_base64: true, ..Shape::of(&params)? },
        find(&app, &token).await?.ok_or_else(not_found)?,
    );
    if run.report.is_none() {
        let status = if run.lease.is_some() { "2 (Processing)" } else { "1 (In Queue)" };
        return Err(bad(format_args!(
            "submission cannot be deleted because its status is {status}"
        )));
    }
    app.store.delete_run(run.id).await?;
    Ok(Json(shape.show(&run)).into_response())
}
