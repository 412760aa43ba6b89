//! Grading a visitor's code twice, for the lesson on cheating. It goes through the queue like any other, and is not kept.

use std::sync::Arc;
use std::time::Duration;

use assize_model::{Judgement, Upload};
use assize_store::{Signal, Submission};
use axum::http::StatusCode;

use super::Exhibit;
use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::Caller;

/// The naive grader's problem, and ours.
const PROBLEMS: [&str; 2] = ["lesson-naive", "lesson-assize"];
/// All visitors share it, so together they get no more of the queue than one account does.
const ACCOUNT: &str = "demo-visitors";
const PATIENCE: Duration = Duration::from_secs(90);

impl Server {
    pub(super) async fn start_lesson(&self, graders: [Exhibit; 2]) -> Result<()> {
        for (exhibit, slug) in graders.iter().zip(PROBLEMS) {
            self.read_exhibit(exhibit).await?.add(&self.store, slug, None).await?;
        }
        self.add_actor(ACCOUNT).await.map(drop)
    }

    /// The naive grader's judgement of some Python, and Assize's.
    pub(crate) async fn grade_both_ways(self: &Arc<Self>, code: String) -> Result<[Judgement; 2]> {
        let files = [("solution.py".to_owned(), code.into_bytes().into())].into();
        let (caller, upload) =
            (Caller::from(self.account(ACCOUNT).await?), Upload { files, ..Upload::default() });
        // Each goes on to its end even if its visitor does not wait.
        let [naive, ours] = PROBLEMS.map(|slug| {
            let (app, caller, upload) = (Arc::clone(self), caller.clone(), upload.clone());
            tokio::spawn(async move { app.grade_and_forget(&caller, slug, &upload).await })
        });
        Ok([naive.await??, ours.await??])
    }

    async fn grade_and_forget(
        &self,
        caller: &Caller,
        slug: &str,
        upload: &Upload,
    ) -> Result<Judgement> {
        let problem = self.store.problem(slug).await?.ok_or(Fault::missing("problem"))?;
        let version =
            self.store.numbered_version(problem.id, 1).await?.ok_or(Fault::missing("problem"))?;
        let version = self.once_prepared(version.id, PATIENCE).await?;
        if let Some(fault) = version.fault {
            return Err(Fault::conflict(format!("this host cannot run the graders: {fault}")));
        }
        let target = self.target_at(version.prepared.and(Some(version.id)), Vec::new()).await?;
        let id = self.hand_in(caller, &target, caller.practice(slug, upload, None)).await?;
        let is_done = |row: &Submission| row.judgement_id.is_some();
        let is_wanted = |signal| signal == Signal::Submission(id);
        let row = self.watch(PATIENCE, is_wanted, || self.submission(caller, id), is_done).await?;
        let judgement = self.store.judgement(row.judgement_id.unwrap_or_default()).await?;
        self.store.delete_submission(id).await?;
        judgement.ok_or(Fault::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the judges are too busy now: try again",
        ))
    }
}
