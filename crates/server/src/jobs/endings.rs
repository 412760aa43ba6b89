//! How an attempt at a job ends: with a result, with another attempt, or after too many with a visible failure.

use std::time::Duration;

use assize_model::{Diagnostic, Judgement, Outcome, Problem, Verdict, Verification, Viewer};
use assize_protocol::Report;
use assize_store::{Again, Ending, Job, Subject, Summary, now};

use crate::Server;
use crate::fault::{Fault, Result};

const MOST_ATTEMPTS: i64 = 5;
const LONGEST_RUN: Duration = Duration::from_hours(1000);

/// Whether it has the shape of the problem's, and nothing that would upset a sum.
fn fits(judgement: &Judgement, blank: &Judgement) -> bool {
    let shape = |of: &Judgement| {
        let groups = of.groups.iter().map(|group| (group.name.clone(), group.max_score));
        (of.tests.len(), Vec::from_iter(groups))
    };
    let tests = judgement.tests.iter().flatten().map(|test| test.score);
    let groups = judgement.groups.iter().map(|group| group.score);
    let is_timely = |(_, run): (_, &Outcome)| run.cpu_time.max(run.wall_time) < LONGEST_RUN;
    shape(judgement) == shape(blank)
        && tests.chain(groups).chain([judgement.score]).all(f64::is_finite)
        && judgement.outcomes().all(is_timely)
        && judgement.time_limit < LONGEST_RUN
}

impl Server {
    pub(super) async fn report(&self, lease: &str, report: Report) -> Result<()> {
        let Some(job) = self.store.leased(lease).await? else {
            self.metrics.note_job("stale", None);
            return Ok(());
        };
        if let (Report::Failed(reason), ..MOST_ATTEMPTS, None) = (&report, job.attempts, job.donor)
        {
            // What has failed may take a while to mend. The job rests until it is reaped.
            tracing::warn!(subject = ?job.subject, reason, "a worker has failed at a job");
            return Ok(self.store.rest(&job, self.lease_end(job.attempts as f64 / 4.0)).await?);
        }
        self.end(&job, report).await
    }

    /// Ends the attempts that are overdue. What fails here has been logged, and is tried again the next time.
    pub(crate) async fn reap(&self) {
        for job in self.store.overdue().await.map_err(Fault::from).unwrap_or_default() {
            _ = self
                .end(&job, Report::Failed("its worker gave no result in time".to_owned()))
                .await;
        }
    }

    async fn end(&self, job: &Job, report: Report) -> Result<()> {
        let fault = match (job.subject, report) {
            (Subject::Prepare(version), Report::Prepared(blob, warnings)) => {
                return self
                    .conclude(
                        job,
                        Ending::Prepared(version, blob, &self.problem_in(blob).await?, &warnings),
                    )
                    .await;
            }
            (Subject::Verify(version), Report::Verified(found)) => {
                return self.conclude(job, Ending::Verified(version, found)).await;
            }
            (Subject::Run(run) | Subject::Try { run, .. }, Report::Ran(report)) => {
                return self.conclude(job, Ending::Ran(run, Ok(report))).await;
            }
            (Subject::Judge { submission, version }, Report::Judged(judgement)) => {
                return self.judged(job, submission, version, Ok(judgement)).await;
            }
            _ if job.donor.is_some() => return self.do_again(job, Again::WithTrust).await,
            (_, Report::Refused(fault)) => fault.with_remedy(),
            (_, Report::Failed(reason)) if job.attempts < MOST_ATTEMPTS => {
                tracing::warn!(subject = ?job.subject, attempt = job.attempts, reason, "a job will be tried again");
                self.metrics.note_job("retried", None);
                return Ok(self.store.retry(&job.lease).await?);
            }
            (_, Report::Failed(reason)) => {
                format!("this was given up after {MOST_ATTEMPTS} attempts; the last time, {reason}")
            }
            _ => "its worker reported on another kind of job".to_owned(),
        };
        tracing::warn!(subject = ?job.subject, fault, "a job has failed");
        let ending = match job.subject {
            Subject::Prepare(version) => Ending::Unprepared(version, fault),
            Subject::Verify(version) => Ending::Verified(
                version,
                Verification {
                    errors: vec![Diagnostic::new("problem.zip", fault, "verify it again")],
                    ..Verification::default()
                },
            ),
            Subject::Run(run) | Subject::Try { run, .. } => Ending::Ran(run, Err(fault)),
            Subject::Judge { submission, version } => {
                return self.judged(job, submission, version, Err(fault)).await;
            }
        };
        self.conclude(job, ending).await
    }

    async fn judged(
        &self,
        job: &Job,
        submission: i64,
        version: i64,
        result: Result<Judgement, String>,
    ) -> Result<()> {
        // A failure has to be stored even if the problem's own blob is what is missing.
        let problem = match self.problem_of(job.edition).await {
            Err(_) if result.is_err() => {
                Problem { definition: Default::default(), time_limit: Duration::ZERO }.into()
            }
            other => other?,
        };
        let blank =
            Judgement::unbuilt(&problem.definition.root, None, problem.time_limit, String::new());
        let judgement = match result {
            Ok(judgement) if fits(&judgement, &blank) => judgement,
            other => Judgement {
                verdict: Verdict::JE,
                message: other
                    .err()
                    .unwrap_or("its worker's judgement does not fit the problem".to_owned()),
                ..blank
            },
        };
        let view = Viewer::PARTICIPANT.view(&problem.definition, &judgement);
        // Whoever submitted has to know that the fault is not theirs.
        let open_verdict =
            if judgement.verdict == Verdict::JE { Some(Verdict::JE) } else { view.verdict };
        let subtasks = assize_contest::subtasks(&problem, &judgement);
        let summary = Summary { open_verdict, is_whole: view.concealed == 0, subtasks };
        let root = &problem.definition.root;
        if let Some(again) = self.review(job, submission, root, &judgement, &summary).await? {
            return self.do_again(job, again).await;
        }
        tracing::info!(submission, verdict = %judgement.verdict, score = judgement.score, "judged");
        self.conclude(job, Ending::Judged(submission, version, summary, judgement)).await?;
        self.live.remove(submission, &job.lease);
        Ok(())
    }

    async fn do_again(&self, job: &Job, again: Again) -> Result<()> {
        let ending = match again {
            Again::ToConfirm => "to_confirm",
            Again::WithTrust => "passed_on",
            Again::ToCheck(_) => "to_check",
        };
        tracing::info!(subject = ?job.subject, ending, "a job goes to a trusted worker");
        self.metrics.note_job(ending, None);
        Ok(self.store.do_again(job, again).await?)
    }

    async fn conclude(&self, job: &Job, ending: Ending<'_>) -> Result<()> {
        if !self.store.finish(job, &ending).await? {
            self.metrics.note_job("stale", None);
            return Ok(());
        }
        self.metrics
            .note_job("done", Some(Duration::from_millis((now() - job.created_at).max(0) as u64)));
        if let Subject::Run(run) = job.subject {
            self.call_back(run).await;
        }
        Ok(())
    }
}
