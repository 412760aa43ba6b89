//! Jobs in workers' hands. A result is stored in the transaction that removes its job, and only while the
//! lease still stands, so no job has two.

use assize_model::{Diagnostic, Judgement, Problem, RunReport, Verification};
use assize_protocol::BlobId;

use crate::sql::{Record, Row};
use crate::{Result, Signal, Store, Subject, Summary, Worker, now, secret};

/// A job that has been claimed.
#[derive(Debug, Clone)]
pub struct Job {
    /// The id of its lease.
    pub lease: String,
    /// What it is for.
    pub subject: Subject,
    /// How often it has been claimed.
    pub attempts: i64,
    /// Its worker's id.
    pub worker_id: i64,
    /// When its lease ends.
    pub expires_at: i64,
    /// When it was queued.
    pub created_at: i64,
}

impl Record for Job {
    fn read(row: &Row) -> Result<Self> {
        let subject = match row.get::<String>("kind")?.as_str() {
            "prepare" => Subject::Prepare(row.get("version_id")?),
            "verify" => Subject::Verify(row.get("version_id")?),
            "judge" => Subject::Judge {
                submission: row.get("submission_id")?,
                version: row.get("version_id")?,
            },
            "try" => Subject::Try { run: row.get("run_id")?, version: row.get("version_id")? },
            _ => Subject::Run(row.get("run_id")?),
        };
        let (lease, attempts) = (row.get("lease")?, row.get("attempts")?);
        Ok(Self {
            lease,
            subject,
            attempts,
            worker_id: row.get("worker_id")?,
            expires_at: row.get("expires_at")?,
            created_at: row.get("created_at")?,
        })
    }
}

/// A job's result, by the id of what it was for.
#[derive(Debug)]
pub enum Ending<'a> {
    /// A version is ready, with these warnings.
    Prepared(i64, BlobId, &'a Problem, &'a [Diagnostic]),
    /// A version never will be, for this reason.
    Unprepared(i64, String),
    /// A version has been verified.
    Verified(i64, Verification),
    /// A submission has been judged on a version.
    Judged(i64, i64, Summary, Judgement),
    /// A run has been done, or could not be.
    Ran(i64, std::result::Result<RunReport, String>),
}

impl Store {
    /// The next job that the worker can do, which is its own until then.
    pub async fn claim(&self, worker: &Worker, until: i64) -> Result<Option<Job>> {
        let met: String = worker.capabilities.needs_met().map(|need| format!("<{need}>")).collect();
        let lock = self.db.only_postgres("FOR UPDATE SKIP LOCKED");
        let update = format!(
            "UPDATE jobs SET lease = $1, worker_id = $2, expires_at = $3, attempts = attempts + 1 WHERE id = (
                SELECT id FROM jobs WHERE lease IS NULL
                AND (language IS NULL OR REPLACE($4, '<language ' || language || '>', '') <> $4)
                AND NOT EXISTS (SELECT 1 FROM needs WHERE version_id = jobs.version_id
                    AND (is_for_judging = 1 OR kind IN ('prepare', 'verify')) AND REPLACE($4, '<' || need || '>', '') = $4)
                ORDER BY priority, turn, id LIMIT 1 {lock}) RETURNING *"
        );
        Ok(self.write(sql!(update, secret(), worker.id, until, met)).await?.pop())
    }

    /// The job, if its lease still stands.
    pub async fn leased(&self, lease: &str) -> Result<Option<Job>> {
        self.first(sql!("SELECT * FROM jobs WHERE lease = $1", lease)).await
    }

    /// Has a lease last until then.
    pub async fn extend(&self, job: &Job, until: i64) -> Result<()> {
        self.write::<i64>(sql!(
            "UPDATE jobs SET expires_at = $2 WHERE lease = $1",
            &*job.lease,
            until
        ))
        .await?;
        self.see_worker(job.worker_id).await
    }

    /// The jobs whose workers have gone silent.
    pub async fn overdue(&self) -> Result<Vec<Job>> {
        self.all(sql!("SELECT * FROM jobs WHERE lease IS NOT NULL AND expires_at < $1", now()))
            .await
    }

    /// Takes a job from its worker, and has it be overdue only then.
    pub async fn rest(&self, job: &Job, until: i64) -> Result<()> {
        self.write::<i64>(sql!(
            "UPDATE jobs SET lease = $2, expires_at = $3, worker_id = 0 WHERE lease = $1",
            &*job.lease,
            secret(),
            until
        ))
        .await
        .map(drop)
    }

    /// Puts a job back in its old place.
    pub async fn retry(&self, lease: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.run(sql!("UPDATE jobs SET lease = NULL WHERE lease = $1", lease)).await?;
        tx.signals.push(Signal::Queued);
        tx.commit().await
    }

    /// Stores a result, and says whether the lease still stood.
    pub async fn finish(&self, lease: &str, ending: &Ending<'_>) -> Result<bool> {
        let mut tx = self.begin().await?;
        let Some(worker) =
            tx.first(sql!("DELETE FROM jobs WHERE lease = $1 RETURNING worker_id", lease)).await?
        else {
            return Ok(false);
        };
        match ending {
            Ending::Prepared(version, blob, problem, warnings) => {
                tx.mark_ready(*version, *blob, problem, warnings).await
            }
            Ending::Unprepared(version, fault) => tx.mark_failed(*version, fault).await,
            Ending::Verified(version, found) => tx.mark_verified(*version, found).await,
            Ending::Judged(submission, version, summary, judgement) => {
                tx.add_judgement(*submission, *version, worker, summary, judgement).await
            }
            Ending::Ran(run, report) => tx.end_run(*run, report).await,
        }?;
        tx.commit().await.map(|()| true)
    }
}
