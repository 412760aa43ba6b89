//! Untrusted workers: what they have said, and undoing their work once their token is suspended.

use assize_model::Verdict;
use assize_protocol::BlobId;
use serde::{Deserialize, Serialize};

use crate::queue::Priority;
use crate::sql::Transaction;
use crate::{Note, Result, Signal, Store, now};

/// What an untrusted worker has made of a submission. It is kept with the job while a trusted one does that again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    /// Its token's id.
    pub donor: i64,
    /// The verdict.
    pub verdict: Verdict,
    /// The score, and then each subtask's.
    pub scores: Vec<f64>,
    /// Whether any test was too slow.
    pub has_tle: bool,
}

impl Store {
    /// The prepared problems of the jobs that an untrusted token holds now.
    pub async fn lent_problems(&self, donor: i64) -> Result<Vec<BlobId>> {
        let query = "SELECT DISTINCT v.prepared FROM jobs j JOIN versions v ON v.id = j.version_id WHERE j.lease IS NOT NULL AND j.donor_id = $1";
        self.all(sql!(query, donor)).await
    }

    /// Shuts an untrusted token out, and has trusted workers do its work again. Returns how many submissions that
    /// is, or None if no such token was in good standing.
    pub async fn suspend(&self, donor: i64, by: &str, reason: &str) -> Result<Option<usize>> {
        let mut tx = self.begin().await?;
        tx.wait_for_other_rejudges().await?;
        let shut = "UPDATE tokens SET suspension = $2 WHERE id = $1 AND is_trusted = 0 AND suspension IS NULL RETURNING name";
        // A token that has been revoked is known only by its work.
        let left =
            "SELECT '(revoked)' FROM judgements WHERE donor_id = $1 AND is_discredited = 0 LIMIT 1";
        let name = match tx.first::<String>(sql!(shut, donor, reason)).await? {
            None => tx.first(sql!(left, donor)).await?,
            found => found,
        };
        let Some(name) = name else { return Ok(None) };
        // Its jobs go first, so that no result comes in after the others have been marked.
        let leave = "UPDATE workers SET has_left = 1 WHERE token_id = $1 RETURNING id";
        for worker in tx.all(sql!(leave, donor)).await? {
            tx.take_back(worker).await?;
        }
        tx.run(sql!("UPDATE judgements SET is_discredited = 1 WHERE donor_id = $1", donor)).await?;
        let count = tx.redo_discredited().await?;
        let text = format!(
            "Suspended the workers' token {name}, and queued {count} of its verdicts again: {reason}"
        );
        tx.run(Note { account: by, text: &text }.insert(None, None)).await?;
        tx.commit().await.map(|()| Some(count))
    }

    /// Lets a suspended token in again, and says whether there was one. Its earlier work stays discredited.
    pub async fn resume(&self, donor: i64, by: &str) -> Result<bool> {
        let mut tx = self.begin().await?;
        let open = "UPDATE tokens SET suspension = NULL WHERE id = $1 AND suspension IS NOT NULL RETURNING name";
        let Some(name) = tx.first::<String>(sql!(open, donor)).await? else { return Ok(false) };
        let text = format!("Resumed the workers' token {name}");
        tx.run(Note { account: by, text: &text }.insert(None, None)).await?;
        tx.commit().await.map(|()| true)
    }
}

impl Transaction<'_> {
    /// Queues each submission whose judgement, current or held back, is a suspended worker's. It is judged on the
    /// same version, so that nothing else changes. A final contest's stay.
    pub async fn redo_discredited(&mut self) -> Result<usize> {
        let queue = "INSERT INTO jobs (kind, submission_id, version_id, language, owner, priority, turn, attempts, needs_trust, created_at)
            SELECT 'judge', s.id, j.version_id, s.language, 0, $1, 0, 0, 1, $2
            FROM judgements j JOIN submissions s ON s.id = j.submission_id LEFT JOIN contests c ON c.id = s.contest_id
            LEFT JOIN rejudged r ON r.submission_id = s.id AND r.rejudging_id = s.rejudging_id
            WHERE j.is_discredited = 1 AND COALESCE(c.is_final, 0) = 0
            AND j.id = CASE WHEN s.rejudging_id IS NULL THEN s.judgement_id ELSE r.new_judgement_id END
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE submission_id = s.id) ORDER BY s.id RETURNING id";
        let queued: Vec<i64> = self.all(sql!(queue, Priority::Background as i64, now())).await?;
        let reopen = "UPDATE rejudged SET new_judgement_id = NULL WHERE rejudging_id IN (SELECT id FROM rejudgings WHERE state = 'open')
            AND new_judgement_id IN (SELECT id FROM judgements WHERE is_discredited = 1)";
        self.signals.push(Signal::Queued);
        self.run(sql!(reopen)).await.map(|()| queued.len())
    }
}
