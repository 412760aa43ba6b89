//! Setting when a contest starts, and when its scoreboard thaws.

use assize_clics::Kind;
use assize_contest::Contest;
use assize_store::Edit;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Deserializer};

use super::call::{Call, forbidden};
use crate::fault::{Fault, Result};
use crate::net::Json;

/// The specification lets no start change that is nearer than this.
const NOTICE: SignedDuration = SignedDuration::from_secs(30);
/// The year 3000, from which on the API cannot write a time.
const TOO_LATE: Timestamp = Timestamp::constant(32_503_680_000, 0);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Patch {
    id: String,
    /// A null clears it.
    #[serde(default, deserialize_with = "present")]
    start_time: Option<Option<Timestamp>>,
    /// It is not kept: a paused contest is one with no start.
    countdown_pause_time: Option<String>,
    scoreboard_thaw_time: Option<Timestamp>,
}

fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    value: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

pub(super) async fn change(call: Call, request: Request) -> Result<Response> {
    if !call.caller()?.is_staff() {
        return Err(forbidden("only the jury may change a contest"));
    }
    let Json(patch) = Json::<Patch>::from_request(request, &call.app).await?;
    let call = call.renewed().await?;
    if patch.id != call.attendance.contest().key {
        return Err(Fault::conflict("id: it is not that of the contest in the path"));
    } else if patch.countdown_pause_time.is_some() && patch.start_time != Some(None) {
        return Err(Fault::invalid("countdown_pause_time", "it needs a null start_time"));
    }
    match (patch.start_time, patch.scoreboard_thaw_time) {
        (Some(start), None) => set_start(&call, start).await,
        (None, Some(thaw)) => set_thaw(&call, thaw).await,
        _ => Err(Fault::invalid("body", "give either start_time or scoreboard_thaw_time")),
    }
}

async fn set_start(call: &Call, start: Option<Timestamp>) -> Result<Response> {
    let (old, now) = (call.attendance.contest(), call.attendance.now);
    let is_near = |start: Option<Timestamp>| start.is_some_and(|start| start < now + NOTICE);
    if is_near(old.start) {
        return Err(forbidden("the contest has started, or does within 30 seconds"));
    } else if is_near(start) || start >= Some(TOO_LATE) {
        return Err(forbidden("the start has to be at least 30 seconds away, and before 3000"));
    }
    let new = Contest { start, ..old.clone() }.following(old, now);
    let start = start.map_or("none".to_owned(), |start| format!("{start:.0}"));
    save(call, &format!("Changed the start to {start}"), new).await?;
    call.renewed().await?.only(Kind::Contest)
}

/// A time that has passed becomes the present, and the reply then says so.
async fn set_thaw(call: &Call, wanted: Timestamp) -> Result<Response> {
    let (old, now) = (call.attendance.contest(), call.attendance.now);
    if old.freeze.is_zero() {
        return Err(forbidden("this contest has no freeze"));
    } else if old.thaw.is_some_and(|thaw| thaw <= now) {
        return Err(forbidden("the scoreboard has been thawed already"));
    } else if old.end().is_none_or(|end| wanted < end) || wanted >= TOO_LATE {
        return Err(forbidden("the thaw has to be after the contest's end, and before 3000"));
    }
    let new = Contest { thaw: Some(wanted.max(now)), ..old.clone() };
    if wanted > now {
        save(call, &format!("Set the thaw to {wanted:.0}"), new).await?;
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    save(call, "Thawed the scoreboard", new).await?;
    call.renewed().await?.only(Kind::Contest)
}

async fn save(call: &Call, deed: &str, contest: Contest) -> Result<()> {
    let edits = vec![Edit::Settings(contest)];
    call.app.edit(&call.attendance, call.caller()?, deed, edits).await.map(drop)
}
