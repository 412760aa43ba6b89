//! Jobs in workers' hands. A result is stored in the transaction that removes its job, and only while the
//! lease still stands, so no job has two.

use assize_model::{Diagnostic, Judgement, Problem, RunReport, Verification};
use assize_protocol::{BlobId, Edition, encode};

use crate::sql::{Packed, Record, Row};
use crate::versions::edition;
use crate::{Opinion, Result, Signal, Store, Subject, Summary, Worker, now, secret};

/// So that they cannot hoard the queue, the workers of one untrusted token may hold only so many jobs at once, and
/// one more for each of their recent judgements.
const FIRST_LENT: i64 = 4;
const RECENT_MS: i64 = 600_000;
/// The most jobs that this can come to.
pub const MOST_LENT: i64 = 64;
const MOST_EARNED: i64 = MOST_LENT - FIRST_LENT;
/// A job's columns. `RETURNING` has no joins.
const JOB: &str = "*, (SELECT prepared FROM versions WHERE id = version_id) AS prepared,
    (SELECT time_limit_us FROM versions WHERE id = version_id) AS time_limit_us,
    (SELECT memory_limit FROM versions WHERE id = version_id) AS memory_limit";

/// A job that has been claimed.
#[derive(Debug, Clone)]
pub struct Job {
    /// The id of its lease.
    pub lease: String,
    /// What it is for.
    pub subject: Subject,
    /// That of its version, if it has one that is ready.
    pub edition: Option<Edition>,
    /// How often it has been claimed.
    pub attempts: i64,
    /// Its worker's id.
    pub worker_id: i64,
    /// That worker's token, if it is untrusted.
    pub donor: Option<i64>,
    /// What an untrusted worker has made of it before, if this attempt is to check that.
    pub opinion: Option<Opinion>,
    /// Whether this attempt is to confirm a `TLE`.
    pub is_repeat: bool,
    /// When its lease began.
    pub leased_at: i64,
    /// When it ends.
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
            edition: edition(
                row.get("prepared")?,
                row.get("time_limit_us")?,
                row.get("memory_limit")?,
            ),
            attempts,
            worker_id: row.get("worker_id")?,
            donor: row.get("donor_id")?,
            opinion: row.get::<Option<Packed<_>>>("opinion")?.map(|packed| packed.0),
            is_repeat: row.get("is_repeat")?,
            leased_at: row.get("leased_at")?,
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

/// Why a job that has been done goes to a trusted worker all the same.
#[derive(Debug)]
pub enum Again {
    /// To confirm a `TLE`.
    ToConfirm,
    /// An untrusted worker's result is of no use, through no fault of its own.
    WithTrust,
    /// To check an untrusted worker's result.
    ToCheck(Opinion),
}

impl Store {
    /// The next job that the worker can do, which is its own until then.
    pub async fn claim(&self, worker: &Worker, until: i64) -> Result<Option<Job>> {
        let lendable = worker.donor().map_or(String::new(), |_| {
            // The token's lock keeps a claim from slipping past its suspension.
            format!(
                "AND kind = 'judge' AND needs_trust = 0
                AND version_id IN (SELECT v.id FROM versions v JOIN problems p ON p.id = v.problem_id WHERE p.allows_untrusted = 1)
                AND EXISTS (SELECT 1 FROM tokens WHERE id = $5 AND suspension IS NULL {})
                AND (SELECT COUNT(*) FROM jobs WHERE lease IS NOT NULL AND donor_id = $5) < {FIRST_LENT} + (SELECT COUNT(*) FROM (
                    SELECT 1 FROM judgements WHERE donor_id = $5 AND created_at > $6 - {RECENT_MS} LIMIT {MOST_EARNED}) recent)",
                self.db.only_postgres("FOR SHARE")
            )
        });
        let lock = self.db.only_postgres("FOR UPDATE SKIP LOCKED");
        let update = format!(
            "UPDATE jobs SET lease = $1, worker_id = $2, expires_at = $3, attempts = attempts + 1,
                donor_id = $5, leased_at = $6, needs_trust = CASE WHEN $5 IS NULL THEN needs_trust ELSE 1 END WHERE id = (
                SELECT id FROM jobs WHERE lease IS NULL {lendable}
                AND (language IS NULL OR REPLACE($4, '<language ' || language || '>', '') <> $4)
                AND NOT EXISTS (SELECT 1 FROM needs WHERE version_id = jobs.version_id
                    AND (is_for_judging = 1 OR kind IN ('prepare', 'verify')) AND REPLACE($4, '<' || need || '>', '') = $4)
                ORDER BY priority, turn, id LIMIT 1 {lock}) RETURNING {JOB}"
        );
        Ok(self
            .write(sql!(update, secret(), worker.id, until, &*worker.met, worker.donor(), now()))
            .await?
            .pop())
    }

    /// The job, if its lease still stands.
    pub async fn leased(&self, lease: &str) -> Result<Option<Job>> {
        self.first(sql!(format!("SELECT {JOB} FROM jobs WHERE lease = $1"), lease)).await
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
        self.all(sql!(
            format!("SELECT {JOB} FROM jobs WHERE lease IS NOT NULL AND expires_at < $1"),
            now()
        ))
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

    /// The same, for trusted workers only, and with no attempt counted.
    pub async fn do_again(&self, job: &Job, again: Again) -> Result<()> {
        let is_repeat = job.is_repeat || matches!(again, Again::ToConfirm);
        let opinion = match &again {
            Again::ToCheck(opinion) => Some(encode(opinion)),
            _ => job.opinion.as_ref().map(encode),
        };
        let update = "UPDATE jobs SET lease = NULL, attempts = attempts - 1, needs_trust = 1, is_repeat = $2, opinion = $3 WHERE lease = $1";
        let mut tx = self.begin().await?;
        tx.run(sql!(update, &*job.lease, is_repeat, opinion)).await?;
        tx.signals.push(Signal::Queued);
        tx.commit().await
    }

    /// Stores a result, and says whether the lease still stood.
    pub async fn finish(&self, job: &Job, ending: &Ending<'_>) -> Result<bool> {
        let mut tx = self.begin().await?;
        let delete = sql!("DELETE FROM jobs WHERE lease = $1 RETURNING id", &*job.lease);
        if tx.first::<i64>(delete).await?.is_none() {
            return Ok(false);
        }
        // Its other workers may be waiting for their token to have room.
        tx.signals.extend(job.donor.map(|_| Signal::Queued));
        match ending {
            Ending::Prepared(version, blob, problem, warnings) => {
                tx.mark_ready(*version, *blob, problem, warnings).await
            }
            Ending::Unprepared(version, fault) => tx.mark_failed(*version, fault).await,
            Ending::Verified(version, found) => tx.mark_verified(*version, found).await,
            Ending::Judged(submission, version, summary, judgement) => {
                tx.add_judgement(*submission, *version, job, summary, judgement).await
            }
            Ending::Ran(run, report) => tx.end_run(*run, report).await,
        }?;
        tx.commit().await.map(|()| true)
    }
}
