//! Submissions and their judgements, of which the latest is the current one.

use assize_model::{Judgement, Upload, Verdict};
use assize_protocol::encode;

use crate::queue::Priority;
use crate::sql::{Packed, Query, Transaction};
use crate::{Error, Result, Signal, Store, Subject, Version, now};

/// How many are queued for a rejudge in one transaction, so that live ones get in between.
const REJUDGED_AT_ONCE: i64 = 100;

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
        /// That problem's setting.
        shows_verdict: bool,
        /// Its language's id.
        language: Option<String>,
        /// When it was received.
        created_at: i64,
        /// The id of the version that its job is for, while it has one.
        next_version_id: Option<i64>,
        /// That job's lease, while it has one.
        lease: Option<String>,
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

record! {
    /// One of a submission's judgements, in short.
    pub struct JudgementRow {
        /// Its id.
        id: i64,
        /// The number of the version that was used.
        version: i64,
        /// The name of the worker that made it.
        worker: String,
        /// The verdict.
        verdict: String,
        /// The score.
        score: f64,
        /// When it was stored.
        created_at: i64,
    }
}

/// What a judgement's visible tests give away, so that lists need not work it out.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    /// The verdict, if they do.
    pub open_verdict: Option<Verdict>,
    /// Whether there are no others.
    pub is_whole: bool,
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

/// What to judge again, on its problem's current version.
#[derive(Debug, Clone, Copy)]
pub enum Rejudge {
    /// All of the problem with this id.
    Problem(i64),
    /// The submission with this one.
    Submission(i64),
}

/// The page is picked first, from an index alone, so that its cost does not grow with the table.
fn described(page: &str) -> String {
    format!(
        "SELECT s.id, s.account_id, a.name AS account, p.slug AS problem, p.shows_verdict, s.language, s.created_at,
            q.version_id AS next_version_id, q.lease, s.judgement_id, j.version_id, v.number AS version, j.verdict, j.score, j.open_verdict, j.is_whole
        FROM (SELECT * FROM submissions WHERE {page}) s
        LEFT JOIN accounts a ON a.id = s.account_id LEFT JOIN problems p ON p.id = s.problem_id LEFT JOIN jobs q ON q.submission_id = s.id
        LEFT JOIN judgements j ON j.id = s.judgement_id LEFT JOIN versions v ON v.id = j.version_id ORDER BY s.id DESC"
    )
}

impl NewSubmission<'_> {
    fn digest(&self) -> String {
        blake3::hash(&encode(&(self.problem, self.upload))).to_string()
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
        let (NewSubmission { account_id, client_key, upload, .. }, mut tx) =
            (new, self.begin().await?);
        let insert = "INSERT INTO submissions (account_id, problem_id, language, client_key, digest, created_at)
            VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING id";
        let Some(id) = tx
            .first(sql!(
                insert,
                account_id,
                version.problem_id,
                language,
                client_key,
                new.digest(),
                now()
            ))
            .await?
        else {
            return new.same_as(tx.one(new.earlier()).await?);
        };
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

    /// From the latest.
    pub async fn submissions(&self, filter: Filter, limit: i64) -> Result<Vec<Submission>> {
        let (mut page, mut query) =
            ("id < $2".to_owned(), sql!("", limit, filter.before.unwrap_or(i64::MAX)));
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

    /// A submission's files.
    pub async fn upload(&self, submission: i64) -> Result<Option<Upload>> {
        Ok(self
            .first(sql!("SELECT upload FROM sources WHERE submission_id = $1", submission))
            .await?
            .map(|Packed(upload)| upload))
    }

    /// The whole of a judgement.
    pub async fn judgement(&self, id: i64) -> Result<Option<Judgement>> {
        Ok(self
            .first(sql!("SELECT details FROM judgements WHERE id = $1", id))
            .await?
            .map(|Packed(judgement)| judgement))
    }

    /// All of a submission's, from the first.
    pub async fn judgements(&self, submission: i64) -> Result<Vec<JudgementRow>> {
        let query = "SELECT j.id, v.number AS version, j.worker, j.verdict, j.score, j.created_at
            FROM judgements j JOIN versions v ON v.id = j.version_id WHERE j.submission_id = $1 ORDER BY j.id";
        self.all(sql!(query, submission)).await
    }

    /// Queues them in the background, and says how many. One that has a job keeps its place, and starts again.
    pub async fn rejudge(&self, what: Rejudge) -> Result<usize> {
        record! { struct Due { id: i64, language: Option<String>, version_id: i64, } }
        let (column, wanted) = match what {
            Rejudge::Problem(id) => ("problem_id", id),
            Rejudge::Submission(id) => ("id", id),
        };
        let query = format!(
            "SELECT s.id, s.language, p.version_id FROM submissions s JOIN problems p ON p.id = s.problem_id
            WHERE s.{column} = $1 AND s.id > $2 ORDER BY s.id LIMIT $3"
        );
        let (mut count, mut last) = (0, 0);
        loop {
            let mut tx = self.begin().await?;
            tx.run_on_postgres(sql!("SELECT pg_advisory_xact_lock(1919249013)")).await?;
            let page: Vec<Due> =
                tx.all(sql!(query.clone(), wanted, last, REJUDGED_AT_ONCE)).await?;
            let Some(end) = page.last() else { return Ok(count) };
            (count, last) = (count + page.len(), end.id);
            for Due { id, language, version_id } in page {
                let restart = "UPDATE jobs SET version_id = $2, lease = NULL, attempts = 0 WHERE submission_id = $1 RETURNING id";
                if tx.first::<i64>(sql!(restart, id, version_id)).await?.is_none() {
                    tx.enqueue(
                        Subject::Judge { submission: id, version: version_id },
                        language.as_deref(),
                        0,
                        Priority::Background,
                    )
                    .await?;
                }
            }
            tx.signals.push(Signal::Queued);
            tx.commit().await?;
        }
    }
}

impl Transaction<'_> {
    pub async fn add_judgement(
        &mut self,
        submission: i64,
        version: i64,
        worker: i64,
        summary: &Summary,
        judgement: &Judgement,
    ) -> Result<()> {
        let insert = "INSERT INTO judgements (submission_id, version_id, worker, verdict, score, open_verdict, is_whole, created_at, details)
            VALUES ($1, $2, COALESCE((SELECT name FROM workers WHERE id = $3), ''), $4, $5, $6, $7, $8, $9) RETURNING id";
        let (verdict, open) = (
            judgement.verdict.to_string(),
            summary.open_verdict.map(|verdict| verdict.to_string()),
        );
        let query = sql!(
            insert,
            submission,
            version,
            worker,
            verdict,
            judgement.score,
            open.as_deref(),
            summary.is_whole,
            now(),
            encode(judgement)
        );
        let id: i64 = self.one(query).await?;
        self.signals.push(Signal::Submission(submission));
        self.run(sql!("UPDATE submissions SET judgement_id = $2 WHERE id = $1", submission, id))
            .await
    }
}
