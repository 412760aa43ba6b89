//! What an edit has taken for granted. It is checked again once the contest is locked.

use assize_contest::Contest;

use super::{Edit, Placed};
use crate::sql::Transaction;
use crate::{Error, Result};

/// A contest as its editor has seen it.
#[derive(Debug, Clone, Copy)]
pub struct Basis<'a> {
    /// Its id.
    pub id: i64,
    /// Its settings.
    pub contest: &'a Contest,
    /// Its problems.
    pub problems: &'a [Placed],
}

fn refuse_if(is_refused: bool, reason: &str) -> Result<()> {
    if is_refused { Err(Error::Conflict(reason.to_owned())) } else { Ok(()) }
}

impl Transaction<'_> {
    /// Refuses edits that would undo somebody else's, or change results that are final.
    pub(super) async fn lock_contest(&mut self, basis: Basis<'_>, edits: &[Edit]) -> Result<()> {
        const STALE: &str = "somebody has changed the contest meanwhile: try again";
        // This puts one contest's edits in order, and lets submissions through.
        let lock = self.store.db.only_postgres("FOR NO KEY UPDATE");
        let query = sql!(format!("SELECT settings FROM contests WHERE id = $1 {lock}"), basis.id);
        let stored = self.first::<Contest>(query).await?;
        let stored = stored.ok_or(Error::Conflict("this contest has been deleted".to_owned()))?;
        refuse_if(
            stored.finalized.is_some() && edits.iter().any(Edit::bears_on_results),
            "the results are final: reopen them first",
        )?;
        for edit in edits {
            match edit {
                Edit::Settings(new) => {
                    refuse_if(stored != *basis.contest, STALE)?;
                    if new.finalized.is_some() && stored.finalized.is_none() {
                        self.check_is_settled(basis.id).await?;
                    }
                }
                Edit::Problems(_) => {
                    let stored = self.placed(basis.id).await?;
                    let [stored, seen] = [&stored, basis.problems]
                        .map(|all| all.iter().map(|placed| &placed.placement));
                    refuse_if(stored.ne(seen), STALE)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Refuses while a team's verdict may yet change by itself.
    async fn check_is_settled(&mut self, contest: i64) -> Result<()> {
        self.wait_for_other_rejudges().await?;
        let open = "SELECT s.id FROM submissions s WHERE s.contest_id = $1 AND s.team_id IS NOT NULL AND s.is_ignored = 0
            AND (s.rejudging_id IS NOT NULL OR EXISTS (SELECT 1 FROM jobs WHERE submission_id = s.id)) LIMIT 1";
        let found = self.first::<i64>(sql!(open, contest)).await?;
        refuse_if(found.is_some(), "a submission is being judged again: wait for its verdict")
    }
}

impl Edit {
    /// Settings are left to their editor, as some of them do not.
    fn bears_on_results(&self) -> bool {
        match self {
            Self::Problems(_)
            | Self::Team(_)
            | Self::RemoveTeam(_)
            | Self::Ignore(..)
            | Self::Rule(..)
            | Self::Rejudge(..)
            | Self::Apply(_) => true,
            Self::Settings(_)
            | Self::Issue { .. }
            | Self::Join(..)
            | Self::Leave(_)
            | Self::Say(_)
            | Self::Balloon(..)
            | Self::Cancel(_) => false,
        }
    }
}
