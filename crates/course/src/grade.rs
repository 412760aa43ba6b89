//! What a student's work is worth.

use std::time::Duration;

use assize_model::Verdict;
use jiff::Timestamp;

use crate::{Assignment, Attempt, Counts, Dossier, Judged, Mark};

/// An attempt, with what it would give.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scored<'a> {
    /// The attempt.
    pub attempt: &'a Attempt,
    /// Its tests' points, once it has been judged without an error of ours.
    pub points: Option<f64>,
    /// How long after this student's due date it came. Partners' dates may differ.
    pub delay: Duration,
    /// The percentage that it loses by that.
    pub penalty: f64,
    /// Whether it came after the last moment for this student, and so cannot count.
    pub is_too_late: bool,
}

/// One student's result on one assignment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grade<'a> {
    /// The attempt that counts.
    pub counted: Option<Scored<'a>>,
    /// The tests' points and the mark's, less the penalty. There is none where there are neither.
    pub total: Option<f64>,
    /// Whether an attempt is still to be judged.
    pub is_pending: bool,
    /// Whether one that could count has met an error of ours, so that staff should regrade it.
    pub has_error: bool,
}

fn less(points: f64, percent: f64) -> f64 {
    points * (100.0 - percent) / 100.0
}

/// To hundredths, so that what is shown, exported and added up is the same number.
fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0
}

impl Assignment {
    /// A student's own due date.
    pub fn due(&self, dossier: &Dossier) -> Option<Timestamp> {
        self.rules.due.max(self.rules.due.and(dossier.extension.and_then(|own| own.due)))
    }

    /// The last moment at which their work is taken.
    pub fn closes(&self, dossier: &Dossier) -> Option<Timestamp> {
        let late = self.rules.late.max(dossier.extension.and_then(|own| own.late));
        self.due(dossier).map(|due| late.map_or(due, |late| late.max(due)))
    }

    /// How late a moment is for them.
    pub(crate) fn delay(&self, dossier: &Dossier, time: Timestamp) -> Duration {
        let delay = self.due(dossier).map(|due| time.duration_since(due));
        delay.and_then(|delay| delay.try_into().ok()).unwrap_or_default()
    }

    /// What a judgement's score comes to in this assignment's points, whichever version of its tests gave it.
    pub fn points(&self, judged: &Judged) -> f64 {
        rounded(match (self.test_points(), judged.full_score.filter(|&full| full > 0.0)) {
            (Some(points), Some(full)) => judged.score / full * points,
            (Some(points), None) => judged.score.min(points),
            (None, _) => judged.score,
        })
    }

    /// One of a student's attempts, by their own dates.
    pub fn score<'a>(&self, dossier: &Dossier, attempt: &'a Attempt) -> Scored<'a> {
        let (judged, delay) = (attempt.judged.as_ref(), self.delay(dossier, attempt.time));
        Scored {
            attempt,
            points: judged.filter(|one| one.verdict != Verdict::JE).map(|one| self.points(one)),
            delay,
            penalty: self.rules.penalty.after(delay),
            is_too_late: self.closes(dossier).is_some_and(|last| attempt.time > last),
        }
    }

    /// A student's grade, as staff see it.
    pub fn grade<'a>(&self, dossier: &'a Dossier) -> Grade<'a> {
        self.grade_with(dossier, dossier.mark.as_ref())
    }

    /// Work that does not build counts only where there is no other.
    pub(crate) fn grade_with<'a>(&self, dossier: &'a Dossier, mark: Option<&Mark>) -> Grade<'a> {
        let all = || {
            let scored = dossier.attempts.iter().map(|attempt| self.score(dossier, attempt));
            scored.filter(|one| !one.attempt.is_struck && !one.is_too_late)
        };
        let manual = mark.and_then(|mark| mark.points);
        let total = |one: &Scored<'_>| {
            less((one.points.unwrap_or(0.0) + manual.unwrap_or(0.0)).max(0.0), one.penalty)
        };
        // A mark is given for the work that counts, and so has no say in which that is.
        let merit = |one: &Scored<'_>| less(one.points.unwrap_or(0.0), one.penalty);
        let judged = || all().filter(|one| one.points.is_some());
        let mut spent = judged().filter(|one| one.attempt.is_spent());
        let counted = match self.rules.counts {
            Counts::Best => spent
                .max_by(|a, b| merit(a).total_cmp(&merit(b)).then(b.penalty.total_cmp(&a.penalty))),
            Counts::Latest => spent.next_back(),
        };
        let counted = counted.or_else(|| judged().next_back());
        Grade {
            counted,
            total: counted.as_ref().map(total).or(manual.map(|own| own.max(0.0))).map(rounded),
            is_pending: all().any(|one| one.attempt.judged.is_none()),
            has_error: all().any(|one| one.attempt.judged.is_some() && one.points.is_none()),
        }
    }
}
