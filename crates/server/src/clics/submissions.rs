//! Taking a submission: in the specification's JSON, or in the form that DOMjudge's `submit` sends.

use std::sync::Arc;

use assize_clics::{Details, Kind, NO_LANGUAGE};
use assize_model::Upload;
use axum::extract::{FromRequest, Request};
use axum::http::header;
use axum::response::Response;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

use super::call::{Call, Reserved, check_is_unstamped};
use crate::aside;
use crate::fault::{Fault, Result};
use crate::net::Json;
use crate::pages::Posted;
use crate::submissions;

#[derive(Deserialize)]
struct Standard {
    problem_id: String,
    language_id: String,
    team_id: Option<String>,
    entry_point: Option<String>,
    files: [Archive; 1],
    id: Reserved,
    time: Reserved,
    contest_time: Reserved,
}

#[derive(Deserialize)]
struct Archive {
    data: String,
    mime: Option<String>,
}

/// What either form says.
struct Sent {
    problem: String,
    team: Option<String>,
    upload: Upload,
}

pub(super) async fn add(call: Call, request: Request) -> Result<Response> {
    let (app, caller) = (&call.app, call.caller()?);
    let kind = request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let sent = if kind.is_some_and(|kind| multer::parse_boundary(kind).is_ok()) {
        Sent::of_form(Posted::read(app, Some(caller), false, request).await?)?
    } else {
        let Json(standard) = Json::from_request(request, app).await?;
        aside(|| Sent::of_standard(standard)).await?
    };

    let call = call.renewed().await?;
    call.attendance.check_may_submit()?;
    call.check_is_own_team("team_id", sent.team.as_deref())?;
    let problem = call.problem(&sent.problem).map_err(|fault| fault.about("problem_id"))?;
    let target = app.contest_target(&call.attendance, &problem.label).await?;
    let new = call.attendance.enter(caller.practice(&problem.key, &sent.upload, None));
    let id = app.hand_in(caller, &target, new).await.map_err(reworded)?;
    let entry_points = Arc::new(sent.upload.entry.map(|entry| (id, entry)).into_iter().collect());
    call.created(Kind::Submissions, id, &Details { entry_points, ..call.outline() }).await
}

impl Sent {
    fn of_standard(standard: Standard) -> Result<Self> {
        let Standard { files: [Archive { data, mime }], id, time, contest_time, .. } = standard;
        check_is_unstamped([id, time, contest_time])?;
        if mime.is_some_and(|mime| mime != "application/zip") {
            return Err(Fault::invalid("files", "its mime has to be application/zip"));
        }
        // `base64` breaks its lines unless it is told not to.
        let zip = BASE64_STANDARD.decode(data.replace(['\r', '\n'], ""));
        let zip = zip.map_err(|_| Fault::invalid("files", "its data is not base64"))?;
        let upload = upload(submissions::unzip(&zip)?, standard.language_id, standard.entry_point)?;
        Ok(Self { problem: standard.problem_id, team: standard.team_id, upload })
    }

    fn of_form(posted: Posted) -> Result<Self> {
        let (problem, language) = (posted.required("problem")?, posted.required("language")?);
        let (team, entry) = (posted.line("team_id")?, posted.line("entry_point")?);
        Ok(Self { problem, team, upload: upload(posted.files, language, entry)? })
    }
}

fn upload(
    files: Vec<(String, Vec<u8>)>,
    language: String,
    entry: Option<String>,
) -> Result<Upload> {
    let language = Some(language).filter(|id| id != NO_LANGUAGE);
    submissions::upload(files, language, entry.filter(|entry| !entry.is_empty()))
}

/// Puts a refusal in this API's words.
fn reworded(mut fault: Fault) -> Fault {
    fault.message = fault.message.replace("set `entry` to", "set `entry_point` to").replace(
        "`language` to an id from /api/v1/languages",
        "`language_id` to one of `languages`",
    );
    fault
}
