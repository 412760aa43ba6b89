//! Reading a contest: all of it once, and after that what the log says has changed.

use assize_contest::{Clarification, Contest, Judged, Submission, Team};
use futures_util::TryStreamExt;

use super::Placement;
use crate::sql::{Field, Packed, Record, Row, Transaction, Value};
use crate::{Result, Store};

const LAST_CHANGE: &str = "SELECT value FROM counters WHERE name = 'changes'";
const SUBMISSIONS: &str =
    "SELECT s.id, s.team_id, s.problem_id, s.language, s.created_at, s.is_ignored,
    j.id AS judgement_id, j.verdict, j.score, j.subtasks, j.created_at AS judged_at
    FROM submissions s LEFT JOIN judgements j ON j.id = s.judgement_id";

/// What has changed in a contest since an entry of the log.
#[derive(Debug)]
pub struct News {
    /// The log's last entry, which they take in.
    pub number: i64,
    /// Whether they are all of the contest.
    pub is_whole: bool,
    /// The rest of it, if any of that may have changed.
    pub head: Option<Head>,
    /// The submissions that may have, in the order of their ids.
    pub submissions: Vec<Submission>,
}

/// All of a contest but its submissions.
#[derive(Debug)]
pub struct Head {
    /// Its settings.
    pub contest: Contest,
    /// In their order.
    pub problems: Vec<Placed>,
    /// In the order of their ids.
    pub teams: Vec<Team>,
    /// In the order of their accounts' ids.
    pub members: Vec<Member>,
    /// In the order of their ids.
    pub clarifications: Vec<Clarification>,
}

/// A contest's problem.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placed {
    /// Its place there.
    pub placement: Placement,
    /// What the archive calls it.
    pub slug: String,
    /// The id of the version that the contest has, once one is ready.
    pub version: Option<i64>,
}

record! {
    /// An account in a team.
    pub struct Member {
        /// The account's id.
        account_id: i64,
        /// Its name.
        name: String,
        /// Whether the jury may give it a new password.
        is_issued: bool,
        /// The team's id.
        team_id: i64,
    }
}

impl Field for Vec<(String, f64)> {
    fn from_value(value: Option<Value>) -> Option<Self> {
        Packed::from_value(value).map(|packed| packed.0)
    }
}

impl Record for Placed {
    fn read(row: &Row) -> Result<Self> {
        let placement = Placement {
            problem: row.get("problem_id")?,
            label: row.get("label")?,
            rgb: row.get("rgb")?,
            color: row.get("color")?,
        };
        Ok(Self { placement, slug: row.get("slug")?, version: row.get("version_id")? })
    }
}

impl Record for Team {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self { id: row.get("id")?, ..row.get::<Packed<Self>>("details")?.0 })
    }
}

impl Record for Clarification {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            from: row.get("from_team")?,
            to: row.get("to_team")?,
            reply_to: row.get("reply_to")?,
            problem: row.get("problem_id")?,
            text: row.get("text")?,
            time: row.get("created_at")?,
        })
    }
}

fn submission(row: &Row, revision: i64) -> Result<Submission> {
    let judged = |id| {
        Result::Ok(Judged {
            id,
            verdict: row.get("verdict")?,
            score: row.get("score")?,
            subtasks: row.get("subtasks")?,
            time: row.get("judged_at")?,
        })
    };
    Ok(Submission {
        id: row.get("id")?,
        team: row.get("team_id")?,
        problem: row.get("problem_id")?,
        language: row.get("language")?,
        time: row.get("created_at")?,
        is_ignored: row.get("is_ignored")?,
        judged: row.get::<Option<i64>>("judgement_id")?.map(judged).transpose()?,
        revision,
    })
}

impl Store {
    /// The number of the log's last entry.
    pub async fn last_change(&self) -> Result<i64> {
        self.one(sql!(LAST_CHANGE)).await
    }

    /// None if there is no such contest. With no entry to start from, or one that the log lacks, they are whole.
    pub async fn contest_news(&self, id: i64, since: Option<i64>) -> Result<Option<News>> {
        let mut tx = self.snapshot().await?;
        let number = tx.one(sql!(LAST_CHANGE)).await?;
        let since = since.filter(|&since| since <= number);
        let touched = "SELECT number FROM changes WHERE number > $2 AND (kind = 'contest' AND subject = $1
            OR kind = 'problem' AND subject IN (SELECT problem_id FROM placements WHERE contest_id = $1)) LIMIT 1";
        let mut head = None;
        if since.is_none() || tx.first::<i64>(sql!(touched, id, since)).await?.is_some() {
            let Some(found) = tx.head(id).await? else { return Ok(None) };
            head = Some(found);
        }
        // The sum keeps the database from going through the whole contest by its index.
        let changed = "s.id IN (SELECT subject FROM changes WHERE number > $2 AND kind = 'submission') AND s.contest_id + 0 = $1";
        let query = match since {
            Some(since) => sql!(format!("{SUBMISSIONS} WHERE {changed} ORDER BY s.id"), id, since),
            None => sql!(format!("{SUBMISSIONS} WHERE s.contest_id = $1 ORDER BY s.id"), id),
        };
        let rows = tx.rows(query).and_then(|row| std::future::ready(submission(&row, number)));
        Ok(Some(News {
            number,
            is_whole: since.is_none(),
            head,
            submissions: rows.try_collect().await?,
        }))
    }
}

impl Transaction<'_> {
    pub(super) async fn placed(&mut self, contest: i64) -> Result<Vec<Placed>> {
        let query = "SELECT l.*, p.slug, COALESCE(l.kept_version_id, p.version_id) AS version_id
            FROM placements l JOIN problems p ON p.id = l.problem_id WHERE l.contest_id = $1 ORDER BY l.ordinal";
        self.all(sql!(query, contest)).await
    }

    async fn head(&mut self, id: i64) -> Result<Option<Head>> {
        let Some(contest) =
            self.first(sql!("SELECT settings FROM contests WHERE id = $1", id)).await?
        else {
            return Ok(None);
        };
        let members = "SELECT m.account_id, a.name, m.team_id,
            CASE WHEN EXISTS (SELECT 1 FROM enrolments WHERE account_id = a.id) THEN 0 ELSE a.is_issued END AS is_issued
            FROM members m JOIN accounts a ON a.id = m.account_id WHERE m.contest_id = $1 ORDER BY m.account_id";
        Ok(Some(Head {
            contest,
            problems: self.placed(id).await?,
            teams: self
                .all(sql!("SELECT id, details FROM teams WHERE contest_id = $1 ORDER BY id", id))
                .await?,
            members: self.all(sql!(members, id)).await?,
            clarifications: self
                .all(sql!("SELECT * FROM clarifications WHERE contest_id = $1 ORDER BY id", id))
                .await?,
        }))
    }
}
