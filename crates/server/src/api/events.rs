//! A judgement as it happens, over server-sent events.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::Duration;

use assize_model::{Shown, Verdict};
use assize_store::Signal;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::fault::Result;
use crate::net::{Caller, Path};
use crate::{App, next_signal};

/// Another process's changes to SQLite send no signal.
const LOOKS_AGAIN: Duration = Duration::from_secs(20);

struct Follower {
    app: App,
    caller: Caller,
    id: i64,
    events: mpsc::Sender<Event>,
    /// The attempt that it follows, how many of its results it has seen, and the names of those it has sent.
    attempt: (Option<String>, usize, HashSet<String>),
}

/// Follow a submission: a `test` event for each result that you may see, and then `done` with the submission.
/// `restart` says that judging has begun again, and that the tests so far are void
#[utoipa::path(
    get,
    path = "/submissions/{id}/events",
    params(("id" = i64, Path, example = 1)),
    responses((status = 200, description = "The events", content_type = "text/event-stream")),
)]
pub async fn follow_submission(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<impl IntoResponse> {
    app.submission(&caller, id).await?;
    let (events, mut receiver) = mpsc::channel(64);
    let (mut follower, client) =
        (Follower { app, caller, id, events: events.clone(), attempt: Default::default() }, events);
    tokio::spawn(async move {
        let stopping = follower.app.stopping.clone();
        tokio::select! {
            _ = follower.follow() => {}
            () = client.closed() => {}
            () = stopping.cancelled() => {}
        }
    });
    let stream = futures_util::stream::poll_fn(move |context| {
        receiver.poll_recv(context).map(|event| event.map(Ok::<_, Infallible>))
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(stream).keep_alive(KeepAlive::new())))
}

impl Follower {
    async fn follow(&mut self) -> Result<()> {
        let (app, id) = (App::clone(&self.app), self.id);
        let (mut signals, mut results) = (app.store.subscribe(), app.live.subscribe());
        loop {
            let row = app.submission(&self.caller, id).await?;
            if row.next_version_id.is_none() {
                let done = app.in_full(&self.caller, row).await?;
                for test in done
                    .judgement
                    .as_ref()
                    .and_then(|judgement| judgement["tests"].as_array())
                    .into_iter()
                    .flatten()
                {
                    self.tell(test).await;
                }
                self.send("done", &json!(done)).await;
                return Ok(());
            }
            if let Some(lease) = row.lease {
                self.catch_up(lease, row.next_version_id).await?;
            }
            tokio::select! {
                () = next_signal(&mut signals, |signal| signal == Signal::Submission(id)) => {}
                () = async { while results.recv().await.is_ok_and(|other| other != id) {} } => {}
                () = tokio::time::sleep(LOOKS_AGAIN) => {}
            }
        }
    }

    async fn catch_up(&mut self, lease: String, version: Option<i64>) -> Result<()> {
        if self.attempt.0.as_ref() != Some(&lease) {
            if !self.attempt.2.is_empty() {
                self.send("restart", &json!({})).await;
            }
            self.attempt = (Some(lease.clone()), 0, HashSet::new());
        }
        let problem = self.app.prepared(&self.app.version(version).await?).await?;
        let (tests, viewer) = (problem.definition.root.tests(), self.caller.viewer());
        for progress in self.app.live.since(self.id, &lease, self.attempt.1) {
            self.attempt.1 += 1;
            let is_open = self.caller.is_staff() || progress.result.outcome.verdict != Verdict::JE;
            if let Some(test) = tests.get(progress.test).filter(|test| is_open && viewer.sees(test))
            {
                self.tell(&assize_formats::test_json(&Shown {
                    test,
                    result: Some(&progress.result),
                }))
                .await;
            }
        }
        Ok(())
    }

    async fn tell(&mut self, test: &Value) {
        if !test["verdict"].is_null() && self.attempt.2.insert(test["name"].to_string()) {
            self.send("test", test).await;
        }
    }

    async fn send(&self, kind: &str, data: &Value) {
        _ = self.events.send(Event::default().event(kind).data(data.to_string())).await;
    }
}
