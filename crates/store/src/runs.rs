//! Runs, which count for nothing and are not kept for long.

use assize_model::{RunReport, RunRequest};
use assize_protocol::encode;

use crate::queue::{ANYBODY, Priority};
use crate::sql::{Field, Packed, Transaction, Value};
use crate::{Result, Signal, Store, Subject, now};

const RUNS: &str =
    "SELECT r.id, r.token, r.account_id, r.created_at, r.finished_at, r.judge0, r.report, q.lease
    FROM runs r LEFT JOIN jobs q ON q.run_id = r.id";

type Report = std::result::Result<RunReport, String>;

impl Field for Report {
    fn from_value(value: Option<Value>) -> Option<Self> {
        Packed::from_value(value).map(|packed| packed.0)
    }
}

/// One that is asked for.
#[derive(Debug, Clone)]
pub struct NewRun {
    /// What its client will call it.
    pub token: String,
    /// What to do.
    pub request: RunRequest,
    /// The id of a version on whose visible tests its program is tried, in place of its own inputs.
    pub version: Option<i64>,
    /// The language that a worker needs for it.
    pub language: Option<String>,
    /// What the Judge0 API keeps with it.
    pub judge0: Option<Vec<u8>>,
}

record! {
    /// A run.
    pub struct Run {
        /// Its id.
        id: i64,
        /// What its client calls it.
        token: String,
        /// Whose it is, if anybody's.
        account_id: Option<i64>,
        /// When it was asked for.
        created_at: i64,
        /// When it got its report.
        finished_at: Option<i64>,
        /// What the Judge0 API keeps with it.
        judge0: Option<Vec<u8>>,
        /// What came of it, or why nothing could.
        report: Option<Report>,
        /// Its job's lease, while a worker is at it.
        lease: Option<String>,
    }
}

impl Store {
    /// Stores all of them with their jobs, or none.
    pub async fn add_runs(&self, account_id: Option<i64>, runs: Vec<NewRun>) -> Result<()> {
        let mut tx = self.begin().await?;
        for NewRun { token, request, version, language, judge0 } in runs {
            let insert = "INSERT INTO runs (token, account_id, created_at, judge0, request) VALUES ($1, $2, $3, $4, $5) RETURNING id";
            let id =
                tx.one(sql!(insert, token, account_id, now(), judge0, encode(&request))).await?;
            tx.enqueue(
                version.map_or(Subject::Run(id), |version| Subject::Try { run: id, version }),
                language.as_deref(),
                account_id.unwrap_or(ANYBODY),
                Priority::Live,
            )
            .await?;
        }
        tx.commit().await
    }

    /// The one of this token.
    pub async fn run(&self, token: &str) -> Result<Option<Run>> {
        self.first(sql!(format!("{RUNS} WHERE r.token = $1"), token)).await
    }

    /// The one of this id.
    pub async fn run_by_id(&self, id: i64) -> Result<Option<Run>> {
        self.first(sql!(format!("{RUNS} WHERE r.id = $1"), id)).await
    }

    /// A page of those that came through the Judge0 API, from the latest, and how many there are.
    pub async fn judge0_runs(&self, skipped: i64, limit: i64) -> Result<(Vec<Run>, i64)> {
        let page = self
            .all(sql!(
                format!("{RUNS} WHERE r.judge0 IS NOT NULL ORDER BY r.id DESC LIMIT $1 OFFSET $2"),
                limit,
                skipped
            ))
            .await?;
        Ok((page, self.one(sql!("SELECT COUNT(*) FROM runs WHERE judge0 IS NOT NULL")).await?))
    }

    /// What a run was asked to do.
    pub async fn run_request(&self, id: i64) -> Result<Option<RunRequest>> {
        Ok(self
            .first(sql!("SELECT request FROM runs WHERE id = $1 AND request IS NOT NULL", id))
            .await?
            .map(|Packed(request)| request))
    }

    /// Removes one.
    pub async fn delete_run(&self, id: i64) -> Result<()> {
        self.write::<i64>(sql!("DELETE FROM runs WHERE id = $1", id)).await.map(drop)
    }

    /// Removes those that ended before then, a few at a time.
    pub async fn expire_runs(&self, before: i64) -> Result<()> {
        let delete = "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE finished_at < $1 LIMIT 500) RETURNING id";
        while !self.write::<i64>(sql!(delete, before)).await?.is_empty() {}
        Ok(())
    }
}

impl Transaction<'_> {
    pub async fn end_run(&mut self, id: i64, report: &Report) -> Result<()> {
        self.signals.push(Signal::Run(id));
        self.run(sql!(
            "UPDATE runs SET report = $2, finished_at = $3, request = NULL WHERE id = $1",
            id,
            encode(report),
            now()
        ))
        .await
    }
}
