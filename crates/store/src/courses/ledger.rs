//! Reading what has happened in a course.

use std::collections::{BTreeSet, HashMap};

use assize_course::{Attempt, Extension, Judged, Ledger, Mark};
use assize_model::{Verdict, Visibility};
use futures_util::TryStreamExt;

use crate::sql::{Packed, Transaction, id_list};
use crate::{Result, Store};

/// How much of a course is wanted.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scope {
    /// Only the assignment with this id.
    pub assignment: Option<i64>,
    /// Only the student with this one, and their partners.
    pub account: Option<i64>,
}

record! {
    struct Entry {
        assignment_id: i64,
        account_id: i64,
        extension: Option<Packed<Extension>>,
        mark: Option<Packed<Mark>>,
        team: Option<i64>,
    }
}

record! { struct Scale { id: i64, full_score: Option<f64>, secrecy: Option<Packed<Visibility>>, } }

impl Store {
    /// As it is at one moment.
    pub async fn ledger(&self, course: i64, scope: Scope) -> Result<Ledger> {
        let (mut tx, mut ledger) = (self.snapshot().await?, Ledger::default());
        let query = "SELECT id FROM assignments WHERE course_id = $1 AND COALESCE($2, id) = id";
        let assignments = id_list(tx.all(sql!(query, course, scope.assignment)).await?);
        let query = format!(
            "SELECT * FROM dossiers d WHERE assignment_id IN ({assignments}) AND (COALESCE($1, account_id) = account_id
            OR team = (SELECT team FROM dossiers WHERE assignment_id = d.assignment_id AND account_id = $1))"
        );
        let mut accounts = BTreeSet::from_iter(scope.account);
        for entry in tx.all::<Entry>(sql!(query, scope.account)).await? {
            let dossier = ledger.entry(entry.assignment_id, entry.account_id);
            dossier.extension = entry.extension.map(|packed| packed.0);
            (dossier.mark, dossier.team) = (entry.mark.map(|packed| packed.0), entry.team);
            accounts.insert(entry.account_id);
        }
        let whose = scope.account.map(|_| format!("AND w.account_id IN ({})", id_list(accounts)));
        tx.read_attempts(&mut ledger, &assignments, &whose.unwrap_or_default()).await?;
        Ok(ledger)
    }
}

impl Transaction<'_> {
    async fn read_attempts(
        &mut self,
        ledger: &mut Ledger,
        assignments: &str,
        condition: &str,
    ) -> Result<()> {
        let query = format!(
            "SELECT v.id, v.full_score, v.secrecy FROM assignments a JOIN versions v ON v.problem_id = a.problem_id WHERE a.id IN ({assignments})"
        );
        let scales = self.all::<Scale>(sql!(query)).await?;
        let scales = HashMap::<_, _>::from_iter(scales.iter().map(|scale| (scale.id, scale)));
        let mut rows = self.rows(sql!(format!(
            "SELECT w.assignment_id, w.account_id, s.id, s.created_at, s.is_ignored, s.judgement_id, j.version_id, j.verdict, j.open_verdict, j.score
            FROM authors w JOIN submissions s ON s.id = w.submission_id LEFT JOIN judgements j ON j.id = s.judgement_id
            WHERE w.assignment_id IN ({assignments}) {condition} ORDER BY w.assignment_id, w.account_id, w.submission_id"
        )));
        while let Some(row) = rows.try_next().await? {
            let judged = |id| -> Result<_> {
                let version = row.get("version_id")?;
                let scale = scales.get(&version);
                let secrecy = scale.and_then(|scale| scale.secrecy.as_ref());
                Ok(Judged {
                    id,
                    version,
                    verdict: row.get("verdict")?,
                    open_verdict: row.get::<Option<Verdict>>("open_verdict")?,
                    score: row.get("score")?,
                    full_score: scale.and_then(|scale| scale.full_score),
                    secrecy: secrecy.map_or(Visibility::Hidden, |packed| packed.0),
                })
            };
            let attempt = Attempt {
                id: row.get("id")?,
                time: row.get("created_at")?,
                is_struck: row.get("is_ignored")?,
                judged: row.get::<Option<i64>>("judgement_id")?.map(judged).transpose()?,
            };
            ledger.entry(row.get("assignment_id")?, row.get("account_id")?).attempts.push(attempt);
        }
        Ok(())
    }
}
