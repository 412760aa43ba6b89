//! A problem's versions. One that is ready never changes.

use std::collections::BTreeMap;
use std::time::Duration;

use assize_model::{Bytes, Diagnostic, Verification};
use assize_protocol::{BlobId, Edition, Need, encode};

use crate::queue::Priority;
use crate::sql::{Packed, Transaction};
use crate::{Error, Problem, Result, Signal, Store, Subject, now};

const VERSIONS: &str = "SELECT id, problem_id, number, name, package, statement, prepared, time_limit_us, memory_limit, fault, created_at FROM versions";
const VERIFYING: &str = "SELECT id FROM jobs WHERE kind = 'verify' AND version_id = $1";

record! {
    /// One upload of a problem, or one change of its limits.
    pub struct Version {
        /// Its id.
        id: i64,
        /// Its problem's.
        problem_id: i64,
        /// From 1.
        number: i64,
        /// The title.
        name: String,
        /// The zip, as it was uploaded.
        package: BlobId,
        /// Its statement, with the figures and samples.
        statement: BlobId,
        /// The prepared problem, once it is ready.
        prepared: Option<BlobId>,
        /// Its time limit, in microseconds.
        time_limit_us: Option<i64>,
        /// Its memory limit, in bytes.
        memory_limit: Option<i64>,
        /// Why it could not be prepared.
        fault: Option<String>,
        /// When it was made.
        created_at: i64,
    }
}

/// An upload.
#[derive(Debug, Clone, Copy)]
pub struct NewVersion<'a> {
    /// The problem, which is made if it is new.
    pub slug: &'a str,
    /// The id of the course that a new one belongs to.
    pub course: Option<i64>,
    /// Whether to open or close it. A new one is closed.
    pub is_open: Option<bool>,
    /// For a new one.
    pub shows_verdict: bool,
    /// The title.
    pub name: &'a str,
    /// The zip, which has been stored.
    pub package: BlobId,
    /// Its statement, likewise.
    pub statement: BlobId,
    /// In place of its own.
    pub time_limit: Option<Duration>,
    /// Likewise.
    pub memory_limit: Option<Bytes>,
    /// Whether limits that were set for an earlier version stand, where it has none of those two.
    pub keeps_limits: bool,
    /// What a worker must have for it, and whether it must to judge too.
    pub needs: &'a BTreeMap<Need, bool>,
}

impl Version {
    /// What a worker is told of it, once it is ready.
    pub fn edition(&self) -> Option<Edition> {
        edition(self.prepared, self.time_limit_us, self.memory_limit)
    }
}

/// From a version's columns.
pub(crate) fn edition(
    prepared: Option<BlobId>,
    time_limit_us: Option<i64>,
    memory_limit: Option<i64>,
) -> Option<Edition> {
    let (time_limit, memory_limit) =
        (Duration::from_micros(time_limit_us? as u64), Bytes(memory_limit? as u64));
    Some(Edition { prepared: prepared?, time_limit, memory_limit })
}

impl Store {
    /// Adds a version, and the job that prepares it.
    pub async fn add_version(&self, new: NewVersion<'_>) -> Result<Version> {
        let mut tx = self.begin().await?;
        let upsert = "INSERT INTO problems (slug, is_open, shows_verdict, course_id, last_number) VALUES ($1, COALESCE($2, 0), $3, $4, 1)
            ON CONFLICT (slug) DO UPDATE SET is_open = COALESCE($2, problems.is_open), last_number = problems.last_number + 1 RETURNING *";
        let problem: Problem = tx
            .one(sql!(upsert, new.slug, new.is_open.map(i64::from), new.shows_verdict, new.course))
            .await?;
        if !new.keeps_limits {
            let clear =
                "UPDATE problems SET time_limit_us = NULL, memory_limit = NULL WHERE id = $1";
            tx.run(sql!(clear, problem.id)).await?;
        }
        tx.set_limits(problem.id, new.time_limit, new.memory_limit).await?;
        let insert = "INSERT INTO versions (problem_id, number, name, package, statement, time_limit_us, memory_limit, created_at)
            SELECT id, last_number, $2, $3, $4, time_limit_us, memory_limit, $5 FROM problems WHERE id = $1 RETURNING *";
        let version: Version = tx
            .one(sql!(
                insert,
                problem.id,
                new.name,
                new.package.to_string(),
                new.statement.to_string(),
                now()
            ))
            .await?;
        for (need, &is_for_judging) in new.needs {
            tx.run(sql!(
                "INSERT INTO needs VALUES ($1, $2, $3)",
                version.id,
                need.to_string(),
                is_for_judging
            ))
            .await?;
        }
        tx.enqueue(Subject::Prepare(version.id), None, 0, Priority::Live).await?;
        tx.signals.push(Signal::Problem(problem.id));
        tx.commit().await.map(|()| version)
    }

    /// The version of this id.
    pub async fn version(&self, id: i64) -> Result<Option<Version>> {
        self.first(sql!(format!("{VERSIONS} WHERE id = $1"), id)).await
    }

    /// A problem's version of this number.
    pub async fn numbered_version(&self, problem_id: i64, number: i64) -> Result<Option<Version>> {
        self.first(sql!(
            format!("{VERSIONS} WHERE problem_id = $1 AND number = $2"),
            problem_id,
            number
        ))
        .await
    }

    /// Its warnings, and what verifying it has found.
    pub async fn findings(&self, version: i64) -> Result<(Vec<Diagnostic>, Option<Verification>)> {
        record! { struct Findings { warnings: Option<Packed<Vec<Diagnostic>>>, verification: Option<Packed<Verification>>, } }
        let found: Findings = self
            .one(sql!("SELECT warnings, verification FROM versions WHERE id = $1", version))
            .await?;
        Ok((
            found.warnings.map(|packed| packed.0).unwrap_or_default(),
            found.verification.map(|packed| packed.0),
        ))
    }

    /// Whether its verification waits or runs.
    pub async fn is_verifying(&self, version: i64) -> Result<bool> {
        Ok(self.first::<i64>(sql!(VERIFYING, version)).await?.is_some())
    }

    /// Queues its verification, unless that is queued.
    pub async fn verify(&self, version: &Version) -> Result<()> {
        let mut tx = self.begin().await?;
        if tx.first::<i64>(sql!(VERIFYING, version.id)).await?.is_none() {
            tx.run(sql!("UPDATE versions SET verification = NULL WHERE id = $1", version.id))
                .await?;
            tx.enqueue(Subject::Verify(version.id), None, 0, Priority::Background).await?;
        }
        tx.commit().await
    }
}

impl Transaction<'_> {
    /// Adds the version of the problem's last number, which is its current one but for these limits.
    pub async fn copy_version(
        &mut self,
        problem: i64,
        current: Option<i64>,
        time: Option<Duration>,
        memory: Option<Bytes>,
    ) -> Result<()> {
        let preparing = "SELECT COUNT(*) FROM versions WHERE problem_id = $1 AND prepared IS NULL AND fault IS NULL";
        if current.is_none() || self.one::<i64>(sql!(preparing, problem)).await? > 0 {
            return Err(Error::Conflict(
                "limits can be changed once the latest upload is ready".to_owned(),
            ));
        }
        let copy = "INSERT INTO versions (problem_id, number, name, package, statement, prepared, time_limit_us, memory_limit, full_score, secrecy, warnings, created_at)
            SELECT p.id, p.last_number, name, package, statement, prepared, COALESCE(p.time_limit_us, v.time_limit_us),
                COALESCE(p.memory_limit, v.memory_limit), full_score, secrecy, warnings, $2
            FROM versions v JOIN problems p ON p.id = v.problem_id WHERE v.id = $1 RETURNING id";
        self.set_limits(problem, time, memory).await?;
        let version: i64 = self.one(sql!(copy, current, now())).await?;
        self.run(sql!(
            "INSERT INTO needs SELECT $2, need, is_for_judging FROM needs WHERE version_id = $1",
            current,
            version
        ))
        .await?;
        self.make_current(problem, version).await
    }

    /// It becomes the current one, unless a later one is.
    pub async fn mark_ready(
        &mut self,
        id: i64,
        blob: BlobId,
        problem: &assize_model::Problem,
        warnings: &[Diagnostic],
    ) -> Result<()> {
        let (time, memory) =
            (problem.time_limit.as_micros() as i64, problem.definition.limits.memory.0 as i64);
        let update = "UPDATE versions SET prepared = $2, time_limit_us = COALESCE(time_limit_us, $3),
            memory_limit = COALESCE(memory_limit, $4), warnings = $5, full_score = $6, secrecy = $7 WHERE id = $1 RETURNING problem_id";
        let (root, warnings) = (&problem.definition.root, encode(&warnings));
        let secrecy = root.tests().iter().map(|test| test.visibility).max().unwrap_or_default();
        let (full, secrecy) = (root.rule.max_score, encode(&secrecy));
        let problem: i64 = self
            .one(sql!(update, id, blob.to_string(), time, memory, warnings, full, secrecy))
            .await?;
        self.signals.push(Signal::Problem(problem));
        self.make_current(problem, id).await
    }

    async fn set_limits(
        &mut self,
        problem: i64,
        time: Option<Duration>,
        memory: Option<Bytes>,
    ) -> Result<()> {
        let update = "UPDATE problems SET time_limit_us = COALESCE($2, time_limit_us), memory_limit = COALESCE($3, memory_limit) WHERE id = $1";
        let (time, memory) =
            (time.map(|time| time.as_micros() as i64), memory.map(|memory| memory.0 as i64));
        self.run(sql!(update, problem, time, memory)).await
    }

    /// Unless a later one is. A contest keeps the version that it had if it is final, or if it has ended and one that
    /// has not has the problem too: its pages would give the new version away.
    async fn make_current(&mut self, problem: i64, version: i64) -> Result<()> {
        let lock = self.store.db.only_postgres("FOR NO KEY UPDATE");
        let query = format!("SELECT version_id FROM problems WHERE id = $1 {lock}");
        let old = self.one::<Option<i64>>(sql!(query, problem)).await?;
        if old >= Some(version) {
            return Ok(());
        }
        let keep = "UPDATE placements SET kept_version_id = (
            SELECT COALESCE(placements.kept_version_id, $2) FROM contests c WHERE c.id = placements.contest_id
            AND (c.is_final = 1 OR c.ends_at <= $3 AND EXISTS (SELECT 1 FROM placements l JOIN contests o ON o.id = l.contest_id
                WHERE l.problem_id = $1 AND (o.ends_at IS NULL OR o.ends_at > $3)))) WHERE problem_id = $1";
        self.run(sql!(keep, problem, old, now())).await?;
        self.run(sql!("UPDATE problems SET version_id = $2 WHERE id = $1", problem, version)).await
    }

    pub async fn mark_failed(&mut self, id: i64, fault: &str) -> Result<()> {
        let problem = self
            .one(sql!(
                "UPDATE versions SET fault = $2 WHERE id = $1 RETURNING problem_id",
                id,
                fault
            ))
            .await?;
        self.signals.push(Signal::Problem(problem));
        Ok(())
    }

    pub async fn mark_verified(&mut self, id: i64, found: &Verification) -> Result<()> {
        let problem = self
            .one(sql!(
                "UPDATE versions SET verification = $2 WHERE id = $1 RETURNING problem_id",
                id,
                encode(found)
            ))
            .await?;
        self.signals.push(Signal::Problem(problem));
        Ok(())
    }
}
