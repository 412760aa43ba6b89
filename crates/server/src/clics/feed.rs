//! The event feed.

use std::sync::Arc;
use std::time::Duration;

use assize_clics::{Feed, Kind};
use assize_store::Bearer;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, timeout_at};

use super::call::Call;
use super::outlet::{Outlet, stream};
use crate::aside;
use crate::contests::Attendance;
use crate::fault::{Fault, Result};
use crate::net::{Query, Seat, Seats, Visitor};

/// Each look goes through the whole contest, so changes are sent together, at most this often.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// Well within the two minutes of the specification, and the one of most proxies.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);
const MOST_FOR_ONE_SOURCE: usize = 8;
/// A feed's cost grows with its contest. So those of all but the jury share this many submissions, and each takes
/// at least the second number of them.
const ROOM: u32 = 320_000;
const LEAST_ROOM: u32 = 5000;

/// Those that are open.
#[derive(Debug)]
pub(crate) struct Feeds {
    seats: Seats,
    room: Arc<Semaphore>,
}

#[derive(Deserialize)]
pub(super) struct Since {
    since_token: Option<String>,
    /// How clients of release 2020-03 resume.
    since_id: Option<String>,
}

impl Default for Feeds {
    fn default() -> Self {
        Self { seats: Seats::default(), room: Arc::new(Semaphore::new(ROOM as usize)) }
    }
}

impl Feeds {
    /// The jury takes no room, so that spectators cannot keep the Resolver out.
    fn admit(&self, visitor: &Visitor, call: &Call) -> Result<(Seat, OwnedSemaphorePermit)> {
        let full = |status, message| Fault::later(status, message, LONGEST_SILENCE);
        let seat = self.seats.take(visitor.source(), MOST_FOR_ONE_SOURCE);
        let seat =
            seat.ok_or(full(StatusCode::TOO_MANY_REQUESTS, "you have too many feeds open"))?;
        let size = call.attendance.snapshot.record.submissions.len() as u32;
        let share = if call.attendance.is_jury() { 0 } else { size.clamp(LEAST_ROOM, ROOM) };
        let room = Arc::clone(&self.room).try_acquire_many_owned(share);
        Ok((seat, room.or(Err(full(StatusCode::SERVICE_UNAVAILABLE, "too many feeds are open")))?))
    }
}

pub(super) async fn open(
    call: Call,
    visitor: Visitor,
    Query(query): Query<Since>,
) -> Result<Response> {
    let bad = |message| Fault::new(StatusCode::BAD_REQUEST, message);
    let feed = match (query.since_token, query.since_id) {
        (Some(token), _) => Feed::since(&token).map_err(|unknown| bad(unknown.to_string()))?,
        (None, Some(_)) => return Err(bad("since_id is not supported: use since_token".into())),
        (None, None) => Feed::new(),
    };
    let place = call.app.feeds.admit(&visitor, &call)?;
    Ok(stream("application/x-ndjson", async move |outlet| {
        let _place = place;
        follow(call, visitor.bearer, feed, outlet).await
    }))
}

/// It ends with the contest's updates, with the caller's right to them, or with the server.
async fn follow(
    mut call: Call,
    bearer: Option<Bearer>,
    mut feed: Feed,
    outlet: Outlet,
) -> Result<()> {
    let mut pulse = call.attendance.desk.watch(&call.app, &call.attendance.snapshot);
    let (mut told, mut spoke_at) = (None, Instant::now());
    loop {
        let moment = Some(call.attendance.moment());
        if told != moment {
            let details = call.details(&Kind::ALL).await?;
            let objects = call.objects(&details);
            if outlet.pour(aside(|| feed.advance(&objects)).await).await {
                spoke_at = Instant::now();
            }
            told = moment;
        }
        if feed.is_finished() {
            return Ok(());
        }
        sleep(SHORTEST_PAUSE).await;
        // Beats that bring this caller nothing must not put the newline off.
        let due = spoke_at + LONGEST_SILENCE;
        _ = timeout_at(due, pulse.changed()).await;
        if Instant::now() >= due {
            outlet.send("\n".to_owned()).await;
            spoke_at = Instant::now();
        }
        let is_admitted = match &bearer {
            Some(bearer) => call.app.still_admits(bearer).await?,
            None => true,
        };
        if !is_admitted || pulse.has_changed().is_err() {
            return Ok(());
        }
        let Attendance { desk, snapshot: known, .. } = call.attendance;
        let latest = std::cmp::max_by_key(known, pulse.borrow().clone(), |one| one.serial);
        match Attendance::new(desk, latest, call.caller.as_ref()) {
            Some(attendance) => call.attendance = attendance,
            None => return Ok(()),
        }
    }
}
