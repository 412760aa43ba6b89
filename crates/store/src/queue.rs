//! The order in which jobs wait.
//!
//! Live work goes before background work. Within each, owners take turns: a job's turn is the one after
//! its owner's last, or after the one that is being served. So a flood delays nobody by more than two jobs.

use crate::sql::Transaction;
use crate::{Result, Signal, Store, now};

/// The owner of the runs that come with no token.
pub(crate) const ANYBODY: i64 = -1;

/// What a job is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// Preparing a version.
    Prepare(i64),
    /// Verifying one.
    Verify(i64),
    /// Judging a submission.
    Judge {
        /// Its id.
        submission: i64,
        /// The id of the version to judge it on.
        version: i64,
    },
    /// A bare run.
    Run(i64),
    /// Trying a program on a problem's visible tests.
    Try {
        /// The id of the run that has the program.
        run: i64,
        /// The id of the problem's version.
        version: i64,
    },
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Priority {
    Live,
    Background,
}

record! {
    /// How much work there is.
    pub struct Backlog {
        /// Live jobs that wait.
        live: i64,
        /// Rejudges and verifications that wait.
        background: i64,
        /// Jobs that workers are at.
        running: i64,
    }
}

impl Transaction<'_> {
    /// `owner` is an account's id, or 0 for the judge's own work.
    pub async fn enqueue(
        &mut self,
        subject: Subject,
        language: Option<&str>,
        owner: i64,
        priority: Priority,
    ) -> Result<()> {
        let (kind, submission, run, version) = match subject {
            Subject::Prepare(version) => ("prepare", None, None, Some(version)),
            Subject::Verify(version) => ("verify", None, None, Some(version)),
            Subject::Judge { submission, version } => {
                ("judge", Some(submission), None, Some(version))
            }
            Subject::Run(run) => ("run", None, Some(run), None),
            Subject::Try { run, version } => ("try", None, Some(run), Some(version)),
        };
        let insert = "INSERT INTO jobs (kind, submission_id, run_id, version_id, language, owner, priority, turn, attempts, created_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7, 1 + (SELECT MAX(turn) FROM (
                SELECT MAX(turn) AS turn FROM jobs WHERE lease IS NULL AND owner = $6 AND priority = $7
                UNION ALL SELECT COALESCE(
                    (SELECT MAX(turn) FROM jobs WHERE lease IS NOT NULL AND priority = $7),
                    (SELECT MIN(turn) FROM jobs WHERE lease IS NULL AND priority = $7), 0)) turns), 0, $8)";
        self.signals.push(Signal::Queued);
        self.run(sql!(
            insert,
            kind,
            submission,
            run,
            version,
            language,
            owner,
            priority as i64,
            now()
        ))
        .await
    }
}

impl Store {
    /// The whole queue's.
    pub async fn backlog(&self) -> Result<Backlog> {
        let query =
            "SELECT (SELECT COUNT(*) FROM jobs WHERE lease IS NULL AND priority = 0) AS live,
            (SELECT COUNT(*) FROM jobs WHERE lease IS NULL AND priority = 1) AS background,
            (SELECT COUNT(*) FROM jobs WHERE lease IS NOT NULL) AS running";
        self.one(sql!(query)).await
    }

    /// Whether any upload is being prepared.
    pub async fn is_preparing(&self) -> Result<bool> {
        Ok(self
            .first::<i64>(sql!(
                "SELECT id FROM jobs WHERE kind = 'prepare' AND lease IS NOT NULL LIMIT 1"
            ))
            .await?
            .is_some())
    }

    /// How many live jobs wait: one account's or those of no account, and everybody's.
    pub async fn waiting(&self, account: Option<i64>) -> Result<(i64, i64)> {
        record! { struct Counts { own: i64, total: i64, } }
        let query = "SELECT (SELECT COUNT(*) FROM jobs WHERE lease IS NULL AND owner = $1 AND priority = 0) AS own,
            (SELECT COUNT(*) FROM jobs WHERE lease IS NULL AND priority = 0) AS total";
        self.one(sql!(query, account.unwrap_or(ANYBODY)))
            .await
            .map(|Counts { own, total }| (own, total))
    }
}
