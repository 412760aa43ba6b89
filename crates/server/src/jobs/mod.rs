//! Handing jobs to workers, and taking their results. A worker in this process and one across the
//! network come through the same functions.

mod endings;
mod live;
mod lobby;
mod local;
mod review;
mod routes;
mod time_factors;

use std::collections::BTreeMap;
use std::time::Duration;

use assize_model::Extent;
use assize_protocol::{Capabilities, Lease, Need, Progress, Task, api};
use assize_store::{Again, Job, MOST_LENT, Run, Signal, Subject, Worker, now};
use axum::http::StatusCode;
use tokio::time::{Instant, timeout_at};

pub(crate) use self::live::Live;
pub(crate) use self::lobby::Lobby;
pub(crate) use self::local::Local;
pub(crate) use self::review::relative;
pub(crate) use self::routes::router;
use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::Caller;

/// How long an idle worker's request waits for a job.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const SEEN_EVERY_MS: i64 = 10_000;
/// An untrusted worker loses a job after so many leases, whatever it says.
const LONGEST_LOAN: u32 = 10;

impl Server {
    pub(crate) fn is_online(&self, worker: &Worker) -> bool {
        !worker.has_left && worker.seen_at > self.online_since()
    }

    /// Those of the workers that are online. An untrusted one may say anything, and counts for no more than it could be lent.
    pub(crate) async fn slots(&self) -> Result<i64> {
        let slots = |worker: Worker| {
            let most = if worker.is_trusted { i64::MAX } else { MOST_LENT };
            i64::from(worker.capabilities.slots).min(most)
        };
        Ok(self
            .store
            .workers()
            .await?
            .into_iter()
            .filter(|one| self.is_online(one))
            .map(slots)
            .sum())
    }

    fn online_since(&self) -> i64 {
        now() - 2 * (LONGEST_WAIT + self.settings.lease).as_millis() as i64
    }

    /// Refuses new jobs that the queue has no room for.
    pub(crate) async fn check_room(&self, caller: Option<&Caller>, count: usize) -> Result<()> {
        let ((own, total), wait) =
            (self.store.waiting(caller.map(|caller| caller.id)).await?, Duration::from_secs(5));
        let is_bounded = caller.is_some_and(|caller| !caller.is_service && !caller.is_staff());
        if total + count as i64 > self.settings.queue
            || caller.is_none() && own + count as i64 > self.settings.queue / 2
        {
            return Err(Fault::later(StatusCode::SERVICE_UNAVAILABLE, "queue is full", wait));
        } else if is_bounded && own + count as i64 > self.settings.queue_per_account {
            return Err(Fault::later(
                StatusCode::TOO_MANY_REQUESTS,
                format!("you have {own} jobs waiting already"),
                wait,
            ));
        }
        Ok(())
    }

    pub(crate) async fn check_language(&self, id: &str, version: Option<i64>) -> Result<()> {
        match self.store.can_meet([Need::Language(id.to_owned())].iter(), version).await? {
            true => Ok(()),
            false => Err(Fault::invalid(
                "language",
                format_args!(
                    "no worker has {id} and whatever else this needs: /api/v1/languages lists what they have"
                ),
            )),
        }
    }

    /// Those of every trusted worker that is known. Where they differ, the last to be heard from counts.
    pub(crate) async fn offered_languages(&self) -> Result<BTreeMap<String, api::Language>> {
        let workers = self.store.kinds_of_worker().await?;
        Ok(workers
            .into_iter()
            .flat_map(|worker| worker.capabilities.languages)
            .map(|language| (language.id.clone(), language))
            .collect())
    }

    /// The run of this token, once it has its report or else when `patience` is up.
    pub(crate) async fn once_run(&self, token: &str, patience: Duration) -> Result<Option<Run>> {
        let run = match self.store.run(token).await? {
            Some(run) if run.report.is_none() && !patience.is_zero() => run,
            other => return Ok(other),
        };
        let look = || async { Ok(self.store.run_by_id(run.id).await?) };
        self.watch(
            patience,
            |signal| signal == Signal::Run(run.id),
            look,
            |run| run.as_ref().is_none_or(|run| run.report.is_some()),
        )
        .await
    }

    async fn join(&self, token: i64, capabilities: &Capabilities) -> Result<()> {
        self.store.join(token, capabilities).await?;
        self.hold_donors_to_time_factors(&self.joined(token, &capabilities.name).await?).await?;
        tracing::info!(
            worker = capabilities.name,
            slots = capabilities.slots,
            "a worker has joined"
        );
        self.reap().await;
        Ok(())
    }

    async fn leave(&self, token: i64, name: &str) -> Result<()> {
        match self.store.worker(token, name).await? {
            Some(worker) => Ok(self.store.leave(worker.id).await?),
            None => Ok(()),
        }
    }

    async fn claim(&self, token: i64, name: &str, waits: bool) -> Result<Option<Lease>> {
        if self.stopping.is_cancelled() {
            return Err(Fault::new(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping"));
        }
        let (worker, deadline) = (self.joined(token, name).await?, Instant::now() + LONGEST_WAIT);
        if !waits {
            return self.lease_for(&worker).await;
        }
        let turn =
            self.stopping.run_until_cancelled(timeout_at(deadline, self.lobby.turn(&worker)));
        let Some(Ok(_turn)) = turn.await else { return Ok(None) };
        let look = || async { self.lease_for(&self.joined(token, name).await?).await };
        let patience = deadline.saturating_duration_since(Instant::now());
        self.watch(patience, |signal| signal == Signal::Queued, look, Option::is_some).await
    }

    /// One that has joined, and has just been heard from.
    async fn joined(&self, token: i64, name: &str) -> Result<Worker> {
        let worker = self.store.worker(token, name).await?.filter(|worker| !worker.has_left);
        let worker = worker.ok_or(Fault::conflict("this worker has not joined"))?;
        if now() - worker.seen_at > SEEN_EVERY_MS {
            self.store.see_worker(worker.id).await?;
        }
        Ok(worker)
    }

    async fn lease_for(&self, worker: &Worker) -> Result<Option<Lease>> {
        while let Some(job) = self.store.claim(worker, self.lease_end(1.0)).await? {
            if let Some(task) = self.task(&job).await? {
                return Ok(Some(Lease { id: job.lease, term: self.settings.lease, task }));
            }
        }
        Ok(None)
    }

    fn lease_end(&self, share: f64) -> i64 {
        now() + self.settings.lease.mul_f64(share).as_millis() as i64
    }

    /// None if what the job was for has been deleted since.
    async fn task(&self, job: &Job) -> Result<Option<Task>> {
        Ok(match job.subject {
            Subject::Prepare(version) => {
                self.store.version(version).await?.map(|version| Task::Prepare(version.package))
            }
            Subject::Verify(version) => self
                .store
                .version(version)
                .await?
                .and_then(|version| Some(Task::Verify(version.package, version.edition()?))),
            Subject::Run(run) => self.store.run_request(run).await?.map(Task::Run),
            Subject::Try { run, .. } => job
                .edition
                .zip(self.store.run_request(run).await?)
                .map(|(edition, run)| Task::Try(edition, run.upload)),
            Subject::Judge { submission, .. } => {
                let found = self.store.upload_to_judge(submission).await?;
                job.edition.zip(found).map(|(edition, (upload, shows_verdict))| {
                    // Which tests were skipped would tell a participant of the hidden ones.
                    let extent = if shows_verdict { Extent::Needed } else { Extent::All };
                    Task::Judge(edition, upload, extent)
                })
            }
        })
    }

    async fn heartbeat(&self, lease: &str, progress: Vec<Progress>) -> Result<bool> {
        let Some(job) = self.store.leased(lease).await? else { return Ok(false) };
        let held = Duration::from_millis((now() - job.leased_at).max(0) as u64);
        if job.donor.is_some() && held > self.settings.lease * LONGEST_LOAN {
            self.store.do_again(&job, Again::WithTrust).await?;
            return Ok(false);
        } else if job.expires_at < self.lease_end(0.8) {
            self.store.extend(&job, self.lease_end(1.0)).await?;
        }
        if let (Subject::Judge { submission, .. }, None) = (job.subject, job.donor) {
            self.tell_of_tests(submission, lease, progress).await?;
        }
        Ok(true)
    }
}
