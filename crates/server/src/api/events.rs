//! A judgement as it happens, over server-sent events.

use std::collections::HashSet;

use assize_model::{Shown, Verdict};
use axum::extract::State;
use axum::response::Response;
use axum::response::sse::Event;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::App;
use crate::fault::Result;
use crate::net::{Caller, Path};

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
) -> Result<Response> {
    app.submission(&caller, id).await?;
    Ok(App::clone(&app).events(64, async move |events| {
        Follower { app, caller, id, events, attempt: Default::default() }.follow().await
    }))
}

impl Follower {
    async fn follow(&mut self) -> Result<()> {
        let (app, id) = (App::clone(&self.app), self.id);
        let mut lookout = app.lookout(id);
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
            lookout.next().await;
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
