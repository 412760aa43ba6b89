//! Submissions, and their files.

use assize_model::Upload;
use assize_protocol::encode;

use crate::queue::Priority;
use crate::sql::{Packed, Query};
use crate::{Error, Result, Signal, Store, Subject, Version};

/// Whether the owner of the submission `s` is told its verdict and its score, as they always are in a contest.
const SHOWS_VERDICT: &str = "COALESCE(s.contest_id, (SELECT shows_verdict FROM problems WHERE id = s.problem_id)) AS shows_verdict";

/// One that is handed in.
#[derive(Debug, Clone, Copy)]
pub struct NewSubmission<'a> {
    /// Whose it is.
    pub account_id: i64,
    /// Its problem's slug.
    pub problem: &'a str,
    /// What its client would send again with it.
    pub client_key: Option<&'a str>,
    /// Its files.
    pub upload: &'a Upload,
    /// Its place in a contest, if it has one.
    pub contest: Option<InContest>,
    /// Or else in a course. With neither, it is practice.
    pub coursework: Option<Coursework<'a>>,
    /// When it was received.
    pub created_at: i64,
}

/// A submission's place in a contest.
#[derive(Debug, Clone, Copy)]
pub struct InContest {
    /// The contest's id.
    pub id: i64,
    /// Its team's, unless it is a jury member's.
    pub team: Option<i64>,
}

/// A submission's place in a course.
#[derive(Debug, Clone, Copy)]
pub struct Coursework<'a> {
    /// Its assignment's id.
    pub assignment: i64,
    /// Those of the accounts that it counts for.
    pub authors: &'a [i64],
    /// How many submissions they were seen to have between them, where attempts are limited.
    pub counted: Option<usize>,
}

record! {
    /// A submission, with the gist of its current judgement.
    pub struct Submission {
        /// Its id.
        id: i64,
        /// Its account's.
        account_id: i64,
        /// That account's name.
        account: String,
        /// Its problem's slug.
        problem: String,
        /// Its contest's slug, unless it is practice.
        contest: Option<String>,
        /// Its team's id, if it has one.
        team_id: Option<i64>,
        /// Its assignment's, likewise.
        assignment_id: Option<i64>,
        /// Whether its owner is told the verdict and the score, as they always are in a contest.
        shows_verdict: bool,
        /// Its language's id.
        language: Option<String>,
        /// When it was received.
        created_at: i64,
        /// The id of the version that its job is for, while it has one whose result will count.
        next_version_id: Option<i64>,
        /// That job's lease, while it has one.
        lease: Option<String>,
        /// The id of the open rejudging that it is part of.
        rejudging_id: Option<i64>,
        /// Its current judgement's id.
        judgement_id: Option<i64>,
        /// The id of the version that was used for that.
        version_id: Option<i64>,
        /// That version's number.
        version: Option<i64>,
        /// The verdict.
        verdict: Option<String>,
        /// The score.
        score: Option<f64>,
        /// The verdict, as far as visible tests give it away.
        open_verdict: Option<String>,
        /// Whether all tests are visible.
        is_whole: Option<bool>,
    }
}

/// Which submissions are wanted, from the latest.
#[derive(Debug, Clone, Copy, Default)]
pub struct Filter {
    /// One account's.
    pub account_id: Option<i64>,
    /// One problem's.
    pub problem_id: Option<i64>,
    /// Those before this one.
    pub before: Option<i64>,
}

/// The page is picked first, from an index alone, so that its cost does not grow with the table.
fn described(page: &str) -> String {
    format!(
        "SELECT s.id, s.account_id, a.name AS account, p.slug AS problem, c.slug AS contest, s.team_id, s.assignment_id, s.language, s.created_at,
            {SHOWS_VERDICT}, s.rejudging_id,
            q.version_id AS next_version_id, q.lease, s.judgement_id, j.version_id, v.number AS version, j.verdict, j.score, j.open_verdict, j.is_whole
        FROM (SELECT * FROM submissions WHERE {page}) s
        LEFT JOIN accounts a ON a.id = s.account_id LEFT JOIN problems p ON p.id = s.problem_id LEFT JOIN contests c ON c.id = s.contest_id
        LEFT JOIN jobs q ON q.submission_id = s.id AND s.rejudging_id IS NULL
        LEFT JOIN judgements j ON j.id = s.judgement_id LEFT JOIN versions v ON v.id = j.version_id ORDER BY s.id DESC"
    )
}

impl NewSubmission<'_> {
    fn digest(&self) -> String {
        blake3::hash(&encode(&(self.problem, self.upload, self.contest.map(|contest| contest.id))))
            .to_string()
    }

    fn earlier(&self) -> Query {
        sql!(
            "SELECT id, digest FROM submissions WHERE account_id = $1 AND client_key = $2",
            self.account_id,
            self.client_key
        )
    }

    fn same_as(&self, earlier: Earlier) -> Result<i64> {
        let conflict = || {
            Error::Conflict("this Idempotency-Key came with another submission before".to_owned())
        };
        (earlier.digest == self.digest()).then_some(earlier.id).ok_or_else(conflict)
    }
}

record! { struct Earlier { id: i64, digest: String, } }

impl Store {
    /// The id of the submission that came with its key before, if one did.
    pub async fn repeated(&self, new: NewSubmission<'_>) -> Result<Option<i64>> {
        match new.client_key {
            Some(_) => {
                self.first(new.earlier()).await?.map(|earlier| new.same_as(earlier)).transpose()
            }
            None => Ok(None),
        }
    }

    /// Stores it with its job, unless it is [repeated](Self::repeated), and returns its id.
    pub async fn submit(
        &self,
        new: NewSubmission<'_>,
        version: &Version,
        language: Option<&str>,
    ) -> Result<i64> {
        let (NewSubmission { account_id, client_key, upload, contest, .. }, mut tx) =
            (new, self.begin().await?);
        let insert = "INSERT INTO submissions (account_id, problem_id, language, client_key, digest, contest_id, team_id, assignment_id, is_ignored, created_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9) ON CONFLICT DO NOTHING RETURNING id";
        let Some(id) = tx
            .first(sql!(
                insert,
                account_id,
                version.problem_id,
                language,
                client_key,
                new.digest(),
                contest.map(|contest| contest.id),
                contest.and_then(|contest| contest.team),
                new.coursework.map(|work| work.assignment),
                new.created_at
            ))
            .await?
        else {
            return new.same_as(tx.one(new.earlier()).await?);
        };
        if let Some(work) = new.coursework {
            tx.add_authors(id, work).await?;
        }
        tx.run(sql!("INSERT INTO sources VALUES ($1, $2)", id, encode(upload))).await?;
        tx.enqueue(
            Subject::Judge { submission: id, version: version.id },
            language,
            account_id,
            Priority::Live,
        )
        .await?;
        tx.signals.push(Signal::Submission(id));
        tx.commit().await.map(|()| id)
    }

    /// The one of this id.
    pub async fn submission(&self, id: i64) -> Result<Option<Submission>> {
        self.first(sql!(described("id = $1"), id)).await
    }

    /// From the latest, without any course's.
    pub async fn submissions(&self, filter: Filter, limit: i64) -> Result<Vec<Submission>> {
        let (mut page, mut query) = (
            "id < $2 AND assignment_id IS NULL".to_owned(),
            sql!("", limit, filter.before.unwrap_or(i64::MAX)),
        );
        for (column, id) in [("account_id", filter.account_id), ("problem_id", filter.problem_id)]
            .into_iter()
            .filter(|(_, id)| id.is_some())
        {
            query.values.push(id.into());
            page += &format!(" AND {column} = ${}", query.values.len());
        }
        self.all(Query {
            text: described(&format!("{page} ORDER BY id DESC LIMIT $1")).into(),
            ..query
        })
        .await
    }

    /// Removes one, with its job and its judgements.
    pub async fn delete_submission(&self, id: i64) -> Result<()> {
        let mut tx = self.begin().await?;
        // A result that is being stored locks its job first too, and so cannot deadlock with this.
        tx.run(sql!("DELETE FROM jobs WHERE submission_id = $1", id)).await?;
        tx.run(sql!("DELETE FROM submissions WHERE id = $1", id)).await?;
        tx.commit().await
    }

    /// A submission's files.
    pub async fn upload(&self, submission: i64) -> Result<Option<Upload>> {
        Ok(self
            .first(sql!("SELECT upload FROM sources WHERE submission_id = $1", submission))
            .await?
            .map(|Packed(upload)| upload))
    }

    /// The same, with whether its author is shown its verdict, as cheaply as a job needs that.
    pub async fn upload_to_judge(&self, submission: i64) -> Result<Option<(Upload, bool)>> {
        record! { struct Found { upload: Packed<Upload>, shows_verdict: bool, } }
        let query = format!(
            "SELECT (SELECT upload FROM sources WHERE submission_id = $1) AS upload, {SHOWS_VERDICT} FROM submissions s WHERE id = $1"
        );
        let found = self.first::<Found>(sql!(query, submission)).await?;
        Ok(found.map(|found| (found.upload.0, found.shows_verdict)))
    }
}
