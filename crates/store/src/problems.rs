//! Problems, their settings, and which of them are in the archive.

use std::time::Duration;

use assize_model::Bytes;

use crate::{Error, Result, Signal, Store, now};

/// Of the problem `p`, at the time `$1`. A contest keeps its problems to itself until it is over.
const IS_IN_ARCHIVE: &str = "p.is_open = 1 AND p.version_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM placements l
    JOIN contests c ON c.id = l.contest_id WHERE l.problem_id = p.id AND (c.ends_at IS NULL OR c.ends_at > $1))";

record! {
    /// A problem.
    pub struct Problem {
        /// Its id.
        id: i64,
        /// What URLs call it.
        slug: String,
        /// Whether participants see it.
        is_open: bool,
        /// Whether they get the verdict and the score, although tests are hidden.
        shows_verdict: bool,
        /// Whether untrusted workers may judge it, and so see its tests.
        allows_untrusted: bool,
        /// The number of its latest version, ready or not.
        last_number: i64,
        /// The id of the latest version that is ready.
        version_id: Option<i64>,
    }
}

record! {
    /// A line of the archive.
    pub struct Listed {
        /// The problem's id.
        id: i64,
        /// What URLs call it.
        slug: String,
        /// Its latest title.
        name: String,
        /// Whether participants see it now.
        is_in_archive: bool,
        /// Whether a version of it is ready.
        is_ready: bool,
        /// Whether its latest version has failed.
        has_failed: bool,
        /// How often the reader has submitted to it.
        tries: i64,
        /// Whether the reader has been told that one of those was accepted.
        is_solved: bool,
    }
}

/// What to change of a problem. The rest stays.
#[derive(Debug, Clone, Copy, Default)]
pub struct ProblemChange {
    /// Whether participants see it.
    pub is_open: Option<bool>,
    /// Whether they get the verdict and the score, although tests are hidden.
    pub shows_verdict: Option<bool>,
    /// Whether untrusted workers may judge it.
    pub allows_untrusted: Option<bool>,
    /// Its time limit.
    pub time: Option<Duration>,
    /// Its memory limit.
    pub memory: Option<Bytes>,
}

impl ProblemChange {
    /// Opens or closes it.
    pub fn opening(is_open: bool) -> Self {
        Self { is_open: Some(is_open), ..Self::default() }
    }
}

impl Store {
    /// Changes its settings. A limit makes a new version, which is the current one but for that.
    pub async fn change_problem(&self, id: i64, change: ProblemChange) -> Result<()> {
        let ProblemChange { is_open, shows_verdict, allows_untrusted, time, memory } = change;
        let (mut tx, has_limits) = (self.begin().await?, time.is_some() || memory.is_some());
        let update = "UPDATE problems SET is_open = COALESCE($2, is_open), shows_verdict = COALESCE($3, shows_verdict),
            allows_untrusted = COALESCE($5, allows_untrusted), last_number = last_number + $4 WHERE id = $1 RETURNING *";
        let problem: Option<Problem> = tx
            .first(sql!(
                update,
                id,
                is_open.map(i64::from),
                shows_verdict.map(i64::from),
                has_limits,
                allows_untrusted.map(i64::from)
            ))
            .await?;
        if let Some(Problem { version_id, .. }) = problem.filter(|_| has_limits) {
            tx.copy_version(id, version_id, time, memory).await?;
        }
        tx.signals.extend([Signal::Problem(id), Signal::Queued]);
        tx.commit().await
    }

    /// Refused while it has submissions, or is in a contest.
    pub async fn delete_problem(&self, id: i64) -> Result<()> {
        let mut tx = self.begin().await?;
        if tx
            .first::<i64>(sql!("SELECT id FROM submissions WHERE problem_id = $1 LIMIT 1", id))
            .await?
            .is_some()
        {
            return Err(Error::Conflict(
                "this problem has submissions: close it instead".to_owned(),
            ));
        }
        let holder = "SELECT c.slug FROM placements l JOIN contests c ON c.id = l.contest_id WHERE l.problem_id = $1 LIMIT 1";
        if let Some(contest) = tx.first::<String>(sql!(holder, id)).await? {
            return Err(Error::Conflict(format!(
                "this problem is in the contest {contest}: take it out first"
            )));
        }
        tx.run(sql!("DELETE FROM problems WHERE id = $1", id)).await?;
        tx.signals.push(Signal::Problem(id));
        tx.commit().await
    }

    /// A course's problem, which [its slug](Self::problem) does not find.
    pub async fn course_problem(&self, id: i64) -> Result<Option<Problem>> {
        self.first(sql!("SELECT * FROM problems WHERE id = $1", id)).await
    }

    /// The one of this slug, unless it is a course's. No list has those either.
    pub async fn problem(&self, slug: &str) -> Result<Option<Problem>> {
        self.first(sql!("SELECT * FROM problems WHERE slug = $1 AND course_id IS NULL", slug)).await
    }

    /// In the order in which they were made.
    pub async fn problems(&self, only_open: bool, after: i64, limit: i64) -> Result<Vec<Problem>> {
        let query = format!(
            "SELECT * FROM problems p WHERE id > $2 AND course_id IS NULL AND ($3 = 0 OR {IS_IN_ARCHIVE}) ORDER BY id LIMIT $4"
        );
        self.all(sql!(query, now(), after, only_open, limit)).await
    }

    /// Whether participants may practise on it now.
    pub async fn is_in_archive(&self, id: i64) -> Result<bool> {
        let query = format!("SELECT id FROM problems p WHERE id = $2 AND {IS_IN_ARCHIVE}");
        Ok(self.first::<i64>(sql!(query, now(), id)).await?.is_some())
    }

    /// Every problem by its slug, with how far an account has come on it.
    pub async fn listing(&self, account: Option<i64>) -> Result<Vec<Listed>> {
        let query = format!(
            "SELECT p.id, p.slug, v.name, COALESCE(own.tries, 0) AS tries, CAST(COALESCE(own.is_solved, 0) AS BIGINT) AS is_solved,
                CAST(CASE WHEN {IS_IN_ARCHIVE} THEN 1 ELSE 0 END AS BIGINT) AS is_in_archive,
                COALESCE(p.version_id, 0) AS is_ready, CAST(CASE WHEN v.fault IS NULL THEN 0 ELSE 1 END AS BIGINT) AS has_failed
            FROM problems p JOIN versions v ON v.problem_id = p.id AND v.number = p.last_number LEFT JOIN (
                SELECT s.problem_id, COUNT(*) AS tries,
                    MAX(CASE WHEN j.verdict = 'AC' AND (q.shows_verdict = 1 OR j.is_whole = 1) THEN 1 ELSE 0 END) AS is_solved
                FROM submissions s JOIN problems q ON q.id = s.problem_id LEFT JOIN judgements j ON j.id = s.judgement_id
                WHERE s.account_id = $2 GROUP BY s.problem_id
            ) own ON own.problem_id = p.id WHERE p.course_id IS NULL ORDER BY p.slug"
        );
        self.all(sql!(query, now(), account)).await
    }
}
