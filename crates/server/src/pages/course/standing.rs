//! Where a student stands in an assignment, in the words that their pages use.

use std::time::Duration;

use assize_course::{Period, Progress, Rules, Stage};
use assize_formats::figures::{self, count};
use jiff::Timestamp;

use crate::pages::widgets;

/// A badge's class and its words.
pub(super) type Chip = (&'static str, String);

pub(super) struct Standing<'a> {
    pub progress: Progress<'a>,
    pub now: Timestamp,
}

/// As `10% a day`.
pub(super) fn penalty(rules: &Rules) -> String {
    let period = match rules.penalty.period {
        Period::Once => "",
        Period::Day => " a day",
        Period::Hour => " an hour",
    };
    format!("{}%{period}", figures::score(rules.penalty.percent))
}

/// As `2 hours 5 minutes`. A minute that has begun counts.
pub(super) fn lateness(delay: Duration) -> String {
    widgets::span(Duration::from_mins(delay.as_millis().div_ceil(60_000) as u64))
}

impl Standing<'_> {
    pub fn due(&self) -> Option<Timestamp> {
        self.progress.assignment.due(self.progress.dossier)
    }

    /// The last moment for late work, if any is taken.
    pub fn late(&self) -> Option<Timestamp> {
        self.progress
            .assignment
            .closes(self.progress.dossier)
            .filter(|&last| Some(last) > self.due())
    }

    pub fn is_extended(&self) -> bool {
        self.due() != self.progress.assignment.rules.due
    }

    pub fn is_closed(&self) -> bool {
        self.progress.stage() == Stage::Closed
    }

    pub fn chip(&self) -> Chip {
        let left = self.due().and_then(|due| Duration::try_from(due.duration_since(self.now)).ok());
        match (self.progress.stage(), left) {
            _ if !self.progress.assignment.is_released(self.now) => ("odd", "Not released".into()),
            (Stage::Open, Some(left)) => ("pending", format!("Due in {}", lateness(left))),
            (Stage::Open, None) => ("pending", "Open".into()),
            (Stage::Late, _) => ("odd", "Past due".into()),
            (Stage::Closed, _) if self.progress.is_published() => ("good", "Graded".into()),
            (Stage::Closed, _) => ("", "Closed".into()),
        }
    }

    /// Their grade if they are told it, and otherwise how things stand.
    pub fn outcome(&self) -> String {
        let (progress, assignment) = (&self.progress, self.progress.assignment);
        let most =
            if progress.is_published() { assignment.most() } else { assignment.test_points() };
        match progress.grade().map(|grade| (grade.total, grade.is_pending)) {
            Some((Some(total), _)) => figures::out_of(total, most),
            Some((None, true)) => "Being graded".to_owned(),
            Some((None, false)) if progress.dossier.attempts.is_empty() => {
                "Nothing handed in".to_owned()
            }
            Some((None, false)) => "Nothing that counts".to_owned(),
            None => "Handed in".to_owned(),
        }
    }

    pub fn attempts(&self) -> Option<String> {
        let (left, limit) = self.progress.attempts_left().zip(self.progress.limit())?;
        Some(format!("{left} of {} left", count(limit as usize, "attempt")))
    }
}
