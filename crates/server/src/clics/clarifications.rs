//! Taking a team's question, or the jury's words.

use assize_clics::Kind;
use assize_contest::Clarification;
use axum::extract::{FromRequest, Request};
use axum::response::Response;
use serde::Deserialize;

use super::call::{Call, Reserved, check_is_unstamped, forbidden};
use crate::fault::{Fault, Result};
use crate::net::Json;

#[derive(Deserialize)]
struct Sent {
    text: String,
    problem_id: Option<String>,
    reply_to_id: Option<String>,
    from_team_id: Option<String>,
    to_team_ids: Option<Vec<String>>,
    to_group_ids: Option<Vec<String>>,
    /// From before 2026-01. To ignore it would be to tell everybody what was meant for one team.
    to_team_id: Option<String>,
    id: Reserved,
    time: Reserved,
    contest_time: Reserved,
}

pub(super) async fn add(call: Call, request: Request) -> Result<Response> {
    let caller = call.caller()?;
    let Json(sent) = Json::<Sent>::from_request(request, &call.app).await?;
    let call = call.renewed().await?;
    check_is_unstamped([sent.id, sent.time, sent.contest_time])?;
    call.check_is_own_team("from_team_id", sent.from_team_id.as_deref())?;
    let problem = sent.problem_id.as_deref().map(|id| call.problem(id)).transpose();
    let reply_to = sent.reply_to_id.as_deref().map(str::parse).transpose();
    let said = Clarification {
        id: 0,
        from: None,
        to: sent.reader(&call)?,
        reply_to: reply_to.map_err(|_| Fault::missing("question"))?,
        problem: problem.map_err(|fault| fault.about("problem_id"))?.map(|problem| problem.id),
        text: sent.text,
        time: call.attendance.now,
    };
    let id = call.app.say(&call.attendance, caller, said).await?;
    call.created(Kind::Clarifications, id, &call.outline()).await
}

impl Sent {
    /// The id of the one team that it is for, unless it is for all.
    fn reader(&self, call: &Call) -> Result<Option<i64>> {
        let mut keys = self.to_team_ids.iter().flatten().chain(&self.to_team_id);
        let (first, one_or_all) = (keys.next(), "a clarification goes to one team, or to all");
        if self.to_group_ids.as_ref().is_some_and(|groups| !groups.is_empty()) {
            return Err(Fault::invalid("to_group_ids", one_or_all));
        }
        let Some(key) = first else { return Ok(None) };
        if !call.attendance.is_jury() {
            return Err(forbidden("to_team_ids: only the jury may write to a team"));
        } else if keys.any(|other| other != key) {
            return Err(Fault::invalid("to_team_ids", one_or_all));
        }
        let team = call.attendance.view().teams().find(|team| team.key == *key);
        team.map(|team| Some(team.id)).ok_or(Fault::missing("team").about("to_team_ids"))
    }
}
