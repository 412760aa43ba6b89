//! Judgements. A submission's latest is its current one, unless a rejudging holds it back.

use assize_model::{Judgement, Verdict};
use assize_protocol::encode;

use crate::sql::{Packed, Transaction};
use crate::{Error, Job, Result, Signal, Store, now};

const INSERT: &str = "INSERT INTO judgements (submission_id, version_id, worker, verdict, score, open_verdict, is_whole, subtasks, is_ruling, created_at, details, donor_id)";

record! {
    /// One of a submission's judgements, in short.
    pub struct JudgementRow {
        /// Its id.
        id: i64,
        /// The number of the version that was used.
        version: i64,
        /// The name of the worker that made it.
        worker: String,
        /// Whether it is the jury's ruling, and `worker` its author.
        is_ruling: bool,
        /// The verdict.
        verdict: Verdict,
        /// The score.
        score: f64,
        /// When it was stored.
        created_at: i64,
    }
}

/// What lists and standings need of a judgement, so that they need not work it out.
#[derive(Debug, Clone)]
pub struct Summary {
    /// The verdict, if its visible tests give it away.
    pub open_verdict: Option<Verdict>,
    /// Whether there are no others.
    pub is_whole: bool,
    /// Each subtask's name and score, if the score is their sum.
    pub subtasks: Vec<(String, f64)>,
}

impl Store {
    /// The whole of a judgement.
    pub async fn judgement(&self, id: i64) -> Result<Option<Judgement>> {
        Ok(self
            .first(sql!("SELECT details FROM judgements WHERE id = $1", id))
            .await?
            .map(|Packed(judgement)| judgement))
    }

    /// All of a submission's, from the first.
    pub async fn judgements(&self, submission: i64) -> Result<Vec<JudgementRow>> {
        let query = "SELECT j.id, v.number AS version, j.worker, j.is_ruling, j.verdict, j.score, j.created_at
            FROM judgements j JOIN versions v ON v.id = j.version_id WHERE j.submission_id = $1 ORDER BY j.id";
        self.all(sql!(query, submission)).await
    }
}

impl Transaction<'_> {
    pub async fn add_judgement(
        &mut self,
        submission: i64,
        version: i64,
        job: &Job,
        summary: &Summary,
        judgement: &Judgement,
    ) -> Result<()> {
        let insert = format!(
            "{INSERT} VALUES ($1, $2, COALESCE((SELECT name FROM workers WHERE id = $3), ''), $4, $5, $6, $7, $8, 0, $9, $10, $11) RETURNING id"
        );
        let open = summary.open_verdict.map(|verdict| verdict.to_string());
        let query = sql!(
            insert,
            submission,
            version,
            job.worker_id,
            judgement.verdict.to_string(),
            judgement.score,
            open.as_deref(),
            summary.is_whole,
            encode(&summary.subtasks),
            now(),
            encode(judgement),
            job.donor
        );
        let id: i64 = self.one(query).await?;
        self.signals.push(Signal::Submission(submission));
        let update = "UPDATE submissions SET judgement_id = CASE WHEN rejudging_id IS NULL THEN $2 ELSE judgement_id END WHERE id = $1 RETURNING rejudging_id";
        let Some(rejudging) = self.one::<Option<i64>>(sql!(update, submission, id)).await? else {
            return Ok(());
        };
        let hold = "UPDATE rejudged SET new_judgement_id = $3 WHERE rejudging_id = $1 AND submission_id = $2";
        self.run(sql!(hold, rejudging, submission, id)).await
    }

    /// Puts the jury's word in the place of the current judgement, and ends any judging that would undo it. Its
    /// subtasks go on counting unless it lowers the score.
    pub async fn add_ruling(
        &mut self,
        submission: i64,
        author: &str,
        verdict: Verdict,
        score: f64,
    ) -> Result<()> {
        self.wait_for_other_rejudges().await?;
        self.run(sql!("DELETE FROM jobs WHERE submission_id = $1", submission)).await?;
        let copy = format!(
            "{INSERT} SELECT s.id, j.version_id, $2, $3, $4, $3, j.is_whole, CASE WHEN $4 < j.score THEN $5 ELSE j.subtasks END, 1, $6, j.details, NULL
            FROM submissions s JOIN judgements j ON j.id = s.judgement_id WHERE s.id = $1 RETURNING id"
        );
        let query =
            sql!(copy, submission, author, verdict.to_string(), score, encode(&[(); 0]), now());
        let id: i64 = self
            .first(query)
            .await?
            .ok_or(Error::Conflict("this submission has not been judged yet".to_owned()))?;
        let leave = "DELETE FROM rejudged WHERE submission_id = $1 AND rejudging_id = (SELECT rejudging_id FROM submissions WHERE id = $1)";
        self.run(sql!(leave, submission)).await?;
        self.signals.push(Signal::Submission(submission));
        self.run(sql!(
            "UPDATE submissions SET judgement_id = $2, rejudging_id = NULL WHERE id = $1",
            submission,
            id
        ))
        .await
    }
}
