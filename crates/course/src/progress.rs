//! Where a student stands in an assignment at one moment: what they may do, and what they may know.

use assize_model::{Viewer, Visibility};
use jiff::Timestamp;

use crate::{Assignment, Attempt, Dossier, Grade, Ledger, Mark};

/// Whether a student's work is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It is, and on time.
    Open,
    /// It is, at a penalty.
    Late,
    /// It no longer is.
    Closed,
}

/// One student in one assignment. All that they are shown of it comes through this.
#[derive(Debug, Clone)]
pub struct Progress<'a> {
    /// The assignment.
    pub assignment: &'a Assignment,
    /// Their part in it.
    pub dossier: &'a Dossier,
    /// Their partners' ids.
    pub partners: Vec<i64>,
    ledger: &'a Ledger,
    now: Timestamp,
}

impl Assignment {
    /// Publishing closes it, but for those whose extensions are still running.
    fn stage(&self, dossier: &Dossier, now: Timestamp) -> Stage {
        let is_extended =
            dossier.extension.and_then(|own| own.due.max(own.late)).is_some_and(|end| now <= end);
        match self.closes(dossier) {
            Some(last) if now > last => Stage::Closed,
            _ if self.is_published && !is_extended => Stage::Closed,
            _ if self.delay(dossier, now).is_zero() => Stage::Open,
            _ => Stage::Late,
        }
    }

    /// How many attempts a student has in all, if that is limited.
    fn limit(&self, dossier: &Dossier) -> Option<u32> {
        Some(self.rules.attempts?.saturating_add(dossier.extension.map_or(0, |own| own.attempts)))
    }
}

impl Ledger {
    /// The ledger has to have the dossiers of this student's partners too.
    pub fn progress<'a>(
        &'a self,
        assignment: &'a Assignment,
        account: i64,
        now: Timestamp,
    ) -> Progress<'a> {
        let (dossier, partners) =
            (self.dossier(assignment.id, account), self.partners(assignment.id, account));
        Progress { assignment, dossier, partners, ledger: self, now }
    }
}

impl<'a> Progress<'a> {
    /// Their own dossier, and their partners'.
    pub fn team(&self) -> impl Iterator<Item = &'a Dossier> {
        let others = self.partners.iter().map(|&id| self.ledger.dossier(self.assignment.id, id));
        std::iter::once(self.dossier).chain(others)
    }

    /// Whether their work is taken now.
    pub fn stage(&self) -> Stage {
        self.assignment.stage(self.dossier, self.now)
    }

    /// The percentage that work would lose if it came now.
    pub fn penalty(&self) -> f64 {
        self.assignment.rules.penalty.after(self.assignment.delay(self.dossier, self.now))
    }

    /// How many attempts they have in all, if that is limited.
    pub fn limit(&self) -> Option<u32> {
        self.assignment.limit(self.dossier)
    }

    /// How many of those are left. A team has as many as its member with the fewest.
    pub fn attempts_left(&self) -> Option<u32> {
        let left = |dossier: &Dossier| {
            let spent = dossier.attempts.iter().filter(|one| one.is_spent()).count();
            Some(self.assignment.limit(dossier)?.saturating_sub(spent as u32))
        };
        self.team().filter_map(left).min()
    }

    /// Which tests they are told of. None is given away while they or a partner could still hand in.
    pub fn viewer(&self) -> Viewer {
        let is_over = self.team().all(|one| self.assignment.stage(one, self.now) == Stage::Closed);
        Viewer(match (is_over, self.assignment.is_published) {
            (false, _) => Visibility::Visible,
            (true, false) => Visibility::AfterDueDate,
            (true, true) => Visibility::AfterPublished,
        })
    }

    /// Whether they have been given their grade.
    pub fn is_published(&self) -> bool {
        self.viewer().0 == Visibility::AfterPublished
    }

    /// Whether they are told an attempt's score.
    pub fn knows_score(&self, attempt: &Attempt) -> bool {
        self.assignment.rules.tells_score
            || self.is_published()
            || attempt.judged.is_none_or(|judged| judged.secrecy <= self.viewer().0)
    }

    /// Their mark, once they have been given it.
    pub fn mark(&self) -> Option<&'a Mark> {
        self.dossier.mark.as_ref().filter(|_| self.is_published())
    }

    /// Their grade, without a mark that they have not been given. Which attempt is the best would tell of its score,
    /// so there is none unless they know all of those.
    pub fn grade(&self) -> Option<Grade<'a>> {
        let attempts = &self.dossier.attempts;
        let is_told = attempts.iter().all(|one| self.knows_score(one));
        is_told.then(|| self.assignment.grade_with(self.dossier, self.mark()))
    }
}
