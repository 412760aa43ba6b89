//! Judging submissions again, with the results held back until staff have seen them.

use assize_model::Verdict;
use jiff::Timestamp;

use crate::queue::Priority;
use crate::sql::{Transaction, Value, id_list};
use crate::{Error, Result, Signal, Store, now};

/// Whose submissions a rejudging has.
#[derive(Debug, Clone, Copy)]
pub enum Venue {
    /// The contest's with this id.
    Contest(i64),
    /// The assignment's with this one.
    Assignment(i64),
}

impl Venue {
    fn column(self) -> (&'static str, i64) {
        match self {
            Self::Contest(id) => ("contest_id", id),
            Self::Assignment(id) => ("assignment_id", id),
        }
    }
}

/// What has become of a rejudging.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RejudgingState {
    /// It runs, or waits for the jury's decision.
    Open,
    /// Its results count.
    Applied,
    /// They were dropped.
    Cancelled,
}

fields! {
    RejudgingState: Value::Text(state) => match &*state? {
        "open" => Some(Self::Open),
        "applied" => Some(Self::Applied),
        "cancelled" => Some(Self::Cancelled),
        _ => None,
    },
}

record! {
    /// A rejudging.
    pub struct Rejudging {
        /// Its id.
        id: i64,
        /// Why it was started.
        reason: String,
        /// What has become of it.
        state: RejudgingState,
        /// How many submissions it has.
        total: i64,
        /// How many of them have their new judgement.
        done: i64,
        /// When it was started.
        created_at: Timestamp,
    }
}

record! {
    /// A submission whose new judgement differs from its old one.
    pub struct Rejudged {
        /// Its id.
        submission: i64,
        /// The old verdict.
        old_verdict: Verdict,
        /// The old score.
        old_score: f64,
        /// The new judgement's id.
        judgement: i64,
        /// The best score on its version, if there is a best.
        full_score: Option<f64>,
        /// The new verdict.
        verdict: Verdict,
        /// The new score.
        score: f64,
        /// The new scores of its subtasks.
        subtasks: Vec<(String, f64)>,
    }
}

impl Store {
    /// From the latest.
    pub async fn rejudgings(&self, venue: Venue) -> Result<Vec<Rejudging>> {
        let (column, id) = venue.column();
        let query = format!(
            "SELECT r.*, (SELECT COUNT(*) FROM rejudged WHERE rejudging_id = r.id) AS total,
            (SELECT COUNT(new_judgement_id) FROM rejudged WHERE rejudging_id = r.id) AS done
            FROM rejudgings r WHERE r.{column} = $1 ORDER BY r.id DESC"
        );
        self.all(sql!(query, id)).await
    }

    /// What one has changed or would change, so far.
    pub async fn rejudged(&self, rejudging: i64) -> Result<Vec<Rejudged>> {
        let query = "SELECT r.submission_id AS submission, o.verdict AS old_verdict, o.score AS old_score, n.id AS judgement, b.full_score, n.verdict, n.score, n.subtasks
            FROM rejudged r JOIN judgements o ON o.id = r.old_judgement_id JOIN judgements n ON n.id = r.new_judgement_id
            JOIN versions a ON a.id = o.version_id JOIN versions b ON b.id = n.version_id
            WHERE r.rejudging_id = $1 AND (o.verdict <> n.verdict OR o.score <> n.score OR o.subtasks <> n.subtasks OR a.full_score IS DISTINCT FROM b.full_score) ORDER BY r.submission_id";
        self.all(sql!(query, rejudging)).await
    }
}

impl Transaction<'_> {
    /// It passes over those that are being judged, or are part of another. A ruling is rejudged only by itself.
    pub async fn open_rejudging(
        &mut self,
        venue: Venue,
        submissions: &[i64],
        reason: &str,
    ) -> Result<i64> {
        self.wait_for_other_rejudges().await?;
        let (column, venue) = venue.column();
        let insert = format!(
            "INSERT INTO rejudgings ({column}, reason, state, created_at) VALUES ($1, $2, 'open', $3) RETURNING id"
        );
        let (id, list) = (
            self.one(sql!(insert, venue, reason, now())).await?,
            id_list(submissions.iter().copied()),
        );
        let take = format!(
            "UPDATE submissions SET rejudging_id = $1 WHERE id IN ({list}) AND rejudging_id IS NULL
            AND EXISTS (SELECT 1 FROM judgements j WHERE j.id = judgement_id AND (j.is_ruling = 0 OR $2 = 1))
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE submission_id = submissions.id) RETURNING id"
        );
        if self.all::<i64>(sql!(take, id, submissions.len() == 1)).await?.is_empty() {
            return Err(Error::Conflict(
                "there is nothing to rejudge that is not being judged already, or overridden"
                    .to_owned(),
            ));
        }
        let own = format!("s.{column} = $1 AND s.rejudging_id = $2");
        let note = format!(
            "INSERT INTO rejudged SELECT $2, s.id, s.judgement_id, NULL FROM submissions s WHERE {own}"
        );
        self.run(sql!(note, venue, id)).await?;
        let queue = format!(
            "INSERT INTO jobs (kind, submission_id, version_id, language, owner, priority, turn, attempts, created_at)
            SELECT 'judge', s.id, COALESCE(l.kept_version_id, p.version_id), s.language, 0, $3,
                ROW_NUMBER() OVER (ORDER BY s.id) + (SELECT COALESCE(MAX(turn), 0) FROM jobs WHERE priority = $3), 0, $4
            FROM submissions s JOIN problems p ON p.id = s.problem_id
            LEFT JOIN placements l ON l.contest_id = s.contest_id AND l.problem_id = p.id WHERE {own}"
        );
        self.signals.push(Signal::Queued);
        self.run(sql!(queue, venue, id, Priority::Background as i64, now())).await.map(|()| id)
    }

    pub async fn apply_rejudging(&mut self, id: i64) -> Result<()> {
        self.wait_for_other_rejudges().await?;
        self.close_rejudging(id, "applied").await?;
        let waiting =
            "SELECT COUNT(*) FROM rejudged WHERE rejudging_id = $1 AND new_judgement_id IS NULL";
        if self.one::<i64>(sql!(waiting, id)).await? > 0 {
            return Err(Error::Conflict("this rejudging is still running".to_owned()));
        }
        let update = "UPDATE submissions SET rejudging_id = NULL,
            judgement_id = (SELECT new_judgement_id FROM rejudged r WHERE r.rejudging_id = $1 AND r.submission_id = submissions.id)
            WHERE id IN (SELECT submission_id FROM rejudged WHERE rejudging_id = $1) RETURNING id";
        let changed = self.all(sql!(update, id)).await?;
        self.signals.extend(changed.into_iter().map(Signal::Submission));
        Ok(())
    }

    pub async fn cancel_rejudging(&mut self, id: i64) -> Result<()> {
        self.wait_for_other_rejudges().await?;
        self.close_rejudging(id, "cancelled").await?;
        let own = "(SELECT submission_id FROM rejudged WHERE rejudging_id = $1)";
        // The jobs go first, so that none ends after this and finds its result no longer held back.
        self.run(sql!(format!("DELETE FROM jobs WHERE submission_id IN {own}"), id)).await?;
        self.run(sql!(format!("UPDATE submissions SET rejudging_id = NULL WHERE id IN {own}"), id))
            .await?;
        self.redo_discredited().await.map(drop)
    }

    async fn close_rejudging(&mut self, id: i64, state: &str) -> Result<()> {
        let update =
            "UPDATE rejudgings SET state = $2 WHERE id = $1 AND state = 'open' RETURNING id";
        let closed = self.first::<i64>(sql!(update, id, state)).await?;
        closed
            .map(drop)
            .ok_or(Error::Conflict("this rejudging has been decided already".to_owned()))
    }
}
