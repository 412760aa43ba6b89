//! Judging submissions again, with results that count at once. A [rejudging](crate::Rejudging) holds its own back.

use crate::queue::Priority;
use crate::sql::Transaction;
use crate::{Result, Signal, Store, Subject};

/// How many are queued for a rejudge in one transaction, so that live ones get in between.
const REJUDGED_AT_ONCE: i64 = 100;

/// What to judge again, on its problem's current version.
#[derive(Debug, Clone, Copy)]
pub enum Rejudge {
    /// All of the problem with this id.
    Problem(i64),
    /// The submission with this one.
    Submission(i64),
}

impl Store {
    /// Queues them in the background, and says how many. One that has a job keeps its place, and starts again.
    /// What the jury has settled or is weighing stays: a final contest's, a ruling, and an open rejudging's.
    pub async fn rejudge(&self, what: Rejudge) -> Result<usize> {
        record! { struct Due { id: i64, language: Option<String>, version_id: i64, } }
        let (column, wanted) = match what {
            Rejudge::Problem(id) => ("problem_id", id),
            Rejudge::Submission(id) => ("id", id),
        };
        let query = format!(
            "SELECT s.id, s.language, COALESCE(l.kept_version_id, p.version_id) AS version_id FROM submissions s JOIN problems p ON p.id = s.problem_id
            LEFT JOIN placements l ON l.contest_id = s.contest_id AND l.problem_id = p.id
            LEFT JOIN contests c ON c.id = s.contest_id LEFT JOIN judgements j ON j.id = s.judgement_id
            WHERE s.{column} = $1 AND s.id > $2 AND s.rejudging_id IS NULL AND COALESCE(c.is_final, 0) + COALESCE(j.is_ruling, 0) = 0 ORDER BY s.id LIMIT $3"
        );
        let (mut count, mut last) = (0, 0);
        loop {
            let mut tx = self.begin().await?;
            tx.wait_for_other_rejudges().await?;
            let page: Vec<Due> =
                tx.all(sql!(query.clone(), wanted, last, REJUDGED_AT_ONCE)).await?;
            let Some(end) = page.last() else { return Ok(count) };
            (count, last) = (count + page.len(), end.id);
            for Due { id, language, version_id } in page {
                let restart = "UPDATE jobs SET version_id = $2, lease = NULL, attempts = 0, is_repeat = 0, opinion = NULL WHERE submission_id = $1 RETURNING id";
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
    /// Two at once could each find a submission without a job, and queue it.
    pub async fn wait_for_other_rejudges(&mut self) -> Result<()> {
        self.run_on_postgres(sql!("SELECT pg_advisory_xact_lock(1919249013)")).await
    }
}
