//! The streams that keep pages up to date.
//!
//! A page carries a stamp of what it shows, and fetches itself again when its stream sends another. A stamp follows
//! from what its reader may know, so even the moment at which it changes gives nothing away. Only the scoreboard,
//! which thousands watch, is sent as it changes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use assize_contest::Audience;
use assize_model::Viewer;
use assize_store::Submission;
use axum::response::Response;
use axum::response::sse::Event;
use tokio::sync::mpsc;

use super::Page;
use super::contest::board::Watcher;
use crate::contests::Attendance;
use crate::fault::Result;
use crate::{App, Server};

/// The browser then asks again, and so cannot outlast its login or its role by much.
const LONGEST_STREAM: Duration = Duration::from_mins(10);

struct Outlet {
    events: mpsc::Sender<Event>,
    stamp: String,
}

impl Outlet {
    async fn send(&self, event: Event) {
        _ = self.events.send(event).await;
    }

    async fn tell(&mut self, stamp: String) {
        if stamp != self.stamp {
            self.send(Event::default().event("stamp").data(&stamp)).await;
            self.stamp = stamp;
        }
    }
}

fn stream<F: Future<Output: Send> + Send + 'static>(
    app: &App,
    feed: impl FnOnce(Outlet) -> F,
) -> Result<Response> {
    Ok(app.events(2, |events| {
        tokio::time::timeout(LONGEST_STREAM, feed(Outlet { events, stamp: String::new() }))
    }))
}

/// It changes when anything does that they may know of, but for other teams and their submissions.
pub(super) fn stamp(attendance: &Attendance) -> String {
    let (view, contest, mut hasher) =
        (attendance.view(), attendance.contest(), DefaultHasher::new());
    (
        assize_protocol::encode(contest),
        attendance.phase(),
        contest.is_frozen(attendance.now),
        attendance.audience,
    )
        .hash(&mut hasher);
    view.clarifications().next_back().map(|last| last.id).hash(&mut hasher);
    for problem in view.problems() {
        (&problem.label, &problem.name, &problem.rgb, problem.time_limit, problem.limits.memory.0)
            .hash(&mut hasher);
    }
    match attendance.audience {
        Audience::Public => {}
        Audience::Team(id) => {
            (attendance.snapshot.revisions.get(&id), attendance.team().map(|team| team.status))
                .hash(&mut hasher)
        }
        Audience::Jury => attendance.snapshot.number.hash(&mut hasher),
    }
    format!("{:x}", hasher.finish())
}

pub(super) async fn contest(page: &Page) -> Result<Response> {
    let (Attendance { desk, snapshot, .. }, caller) =
        (page.contest()?.clone(), page.caller.clone());
    let (mut pulse, mut watcher) = (desk.watch(&page.app, &snapshot), Watcher::of(page)?);
    let (mut latest, stagger) = (snapshot, desk.stagger());
    stream(&page.app, async move |mut outlet| {
        while let Some(attendance) = Attendance::new(desk.clone(), latest.clone(), caller.as_ref())
        {
            let change = match &mut watcher {
                Some(watcher) => watcher.change(&attendance).await,
                None => None,
            };
            let stamp = stamp(&attendance);
            // A slow reader must not keep a whole snapshot of its own alive.
            let serial = attendance.snapshot.serial;
            drop((attendance, latest));
            outlet.tell(stamp).await;
            if let Some((id, json)) = change {
                outlet.send(Event::default().event("board").id(id).data(json)).await;
            }
            loop {
                if pulse.changed().await.is_err() {
                    return;
                }
                tokio::time::sleep(stagger).await;
                latest = pulse.borrow_and_update().clone();
                if latest.serial >= serial {
                    break;
                }
            }
        }
    })
}

/// A submission's stamp. It does not count the tests that the viewer may not see.
pub(super) async fn progress(app: &Server, viewer: Viewer, row: &Submission) -> Result<String> {
    if row.next_version_id.is_none() {
        return Ok(format!("judged-{}", row.judgement_id.unwrap_or_default()));
    }
    let problem = app.target_at(row.next_version_id, Vec::new()).await?.problem;
    let done = app
        .so_far(viewer, row, &problem.definition)
        .iter()
        .filter(|(_, result)| result.is_some())
        .count();
    Ok(format!("{}-{done}", if row.lease.is_some() { "running" } else { "queued" }))
}

pub(super) async fn submission(page: &Page) -> Result<Response> {
    let caller = page.caller()?;
    follow(page, page.app.submission(caller, page.id()?).await?.id, caller.viewer())
}

/// For somebody who may see the submission with this id.
pub(super) fn follow(page: &Page, id: i64, viewer: Viewer) -> Result<Response> {
    let app = App::clone(&page.app);
    stream(&page.app, async move |mut outlet| {
        let mut lookout = app.lookout(id);
        while let Ok(Some(row)) = app.store.submission(id).await
            && let Ok(stamp) = progress(&app, viewer, &row).await
        {
            outlet.tell(stamp).await;
            lookout.next().await;
        }
    })
}
