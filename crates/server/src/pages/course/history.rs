//! What one student has handed in for one assignment, as they or staff are told of it.

use askama::Template;
use assize_course::{Attempt, Grade, Progress, Scored};
use assize_formats::figures;
use assize_model::{Verdict, Visibility};
use jiff::Timestamp;

use super::standing::{Chip, lateness};
use crate::courses::Visit;
use crate::pages::widgets;

#[derive(Template)]
#[template(path = "course/history.html")]
pub(super) struct History {
    root: String,
    /// From the latest.
    pub lines: Vec<Line>,
    sum: Option<Sum>,
    /// Whether the grade is not told yet.
    is_withheld: bool,
}

pub(super) struct Line {
    pub id: i64,
    /// From 1.
    pub number: usize,
    pub time: Timestamp,
    pub result: Chip,
    /// Why it counts, or counts for less.
    pub notes: Vec<Chip>,
    is_pending: bool,
}

/// How a grade has come about.
struct Sum {
    parts: Vec<(&'static str, String)>,
    total: String,
}

impl History {
    pub fn of(visit: &Visit, progress: &Progress<'_>) -> Self {
        let Progress { assignment, dossier, .. } = *progress;
        let (grade, mark) = match visit.is_staff() {
            true => (Some(assignment.grade(dossier)), dossier.mark.as_ref()),
            false => (progress.grade(), progress.mark()),
        };
        let counted = grade.and_then(|grade| grade.counted).map(|one| one.attempt.id);
        let line = |(place, attempt): (usize, &Attempt)| {
            let scored = assignment.score(dossier, attempt);
            Line {
                id: attempt.id,
                number: place + 1,
                time: attempt.time,
                result: result(visit, progress, &scored),
                notes: notes(progress, &scored, counted == Some(attempt.id)),
                is_pending: attempt.judged.is_none(),
            }
        };
        let is_whole = visit.is_staff() || progress.is_published();
        let sum = |Grade { counted, total, .. }| {
            let tests = counted.and_then(|one| one.points);
            let manual = Some(assignment.rules.manual_points).filter(|&most| most > 0.0);
            let parts = [
                ("Tests", tests.map(|points| figures::out_of(points, assignment.test_points()))),
                ("By hand", mark.and_then(|mark| Some(figures::out_of(mark.points?, manual)))),
                (
                    "Late",
                    counted
                        .filter(|one| one.penalty > 0.0)
                        .map(|one| format!("−{}%", figures::score(one.penalty))),
                ),
            ];
            let parts = parts.into_iter().filter_map(|(name, part)| Some((name, part?))).collect();
            let most = if is_whole { assignment.most() } else { assignment.test_points() };
            Some(Sum { parts, total: figures::out_of(total?, most) })
        };
        let lines = dossier.attempts.iter().enumerate().rev().map(line).collect();
        Self { root: visit.root(), lines, sum: grade.and_then(sum), is_withheld: grade.is_none() }
    }

    fn is_pending(&self) -> bool {
        self.lines.iter().any(|line| line.is_pending)
    }
}

fn result(visit: &Visit, progress: &Progress<'_>, scored: &Scored<'_>) -> Chip {
    let Some(judged) = scored.attempt.judged else { return ("pending", "Being graded".into()) };
    let is_told = visit.is_staff() || progress.knows_score(scored.attempt);
    match (judged.verdict, scored.points.filter(|_| is_told), judged.open_verdict) {
        (verdict @ (Verdict::CE | Verdict::JE), ..) => ("odd", verdict.title().into()),
        (_, Some(points), _) => {
            let most = progress.assignment.rules.points.or(judged.full_score);
            let class = if most.is_none_or(|most| points >= most) { "good" } else { "bad" };
            (class, figures::out_of(points, most))
        }
        (_, None, Some(verdict)) => ("bad", verdict.title().into()),
        _ if progress.viewer().0 == Visibility::Visible => ("", "No visible test fails".into()),
        _ => ("", "Graded".into()),
    }
}

fn notes(progress: &Progress<'_>, scored: &Scored<'_>, counts: bool) -> Vec<Chip> {
    let Scored { attempt, delay, penalty, is_too_late, .. } = *scored;
    let cost =
        if penalty > 0.0 { format!(", −{}%", figures::score(penalty)) } else { String::new() };
    let all = [
        (counts, "good", "Counts".to_owned()),
        (attempt.is_struck, "odd", "Set aside".to_owned()),
        (is_too_late, "odd", "Too late to count".to_owned()),
        (!is_too_late && !delay.is_zero(), "odd", format!("{} late{cost}", lateness(delay))),
        (!attempt.is_spent() && progress.limit().is_some(), "", "Used no attempt".to_owned()),
    ];
    all.into_iter().filter_map(|(holds, class, words)| holds.then_some((class, words))).collect()
}
