//! One team's tries at one problem.

use std::time::Duration;

use assize_model::Verdict;

use crate::view::Try;
use crate::{Judged, Scale, Scoring};

/// How a team stands on a problem. Tries after the one that cannot be bettered are left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cell {
    /// How many have been judged, apart from those that did not compile.
    pub tries: u32,
    /// How many wait for a verdict, or for the thaw.
    pub pending: u32,
    /// How long after the start it was solved. This is not rounded.
    pub solved_at: Option<Duration>,
    /// Its points, where those are counted and a try has been judged.
    pub score: Option<f64>,
    /// How long after the start it was solved or, where points are counted, last gained any.
    pub improved_at: Option<Duration>,
    /// Whether no official team solved it earlier, or may yet turn out to have.
    pub is_first: bool,
}

/// What a try did to its cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    MaySolve,
    Solves,
}

/// The best score so far on each of a cell's subtasks.
pub(super) type Bests<'a> = Vec<(&'a str, f64)>;

impl Cell {
    /// What these judgements of one team's come to, with no regard to time.
    pub fn of<'a>(all: impl Iterator<Item = &'a Judged>, scoring: Scoring, scale: Scale) -> Self {
        let (mut cell, mut bests) = (Self::default(), Bests::new());
        for judged in all.map(Some) {
            let one = Try { id: 0, team: 0, problem: 0, time: Duration::ZERO, judged };
            cell.add(&one, (scoring, scale), &mut bests);
        }
        cell
    }

    /// Counts the next try. `bests` is touched only under the IOI's scoring.
    pub(super) fn add<'a>(
        &mut self,
        one: &Try<'a>,
        (scoring, scale): (Scoring, Scale),
        bests: &mut Bests<'a>,
    ) -> Effect {
        let was_solved = self.solved_at.is_some();
        if was_solved && (scoring == Scoring::Icpc || scale.most().is_some()) {
            return Effect::None;
        }
        let Some(judged) = one.judged.filter(|judged| judged.verdict != Verdict::JE) else {
            self.pending += 1;
            return if was_solved { Effect::None } else { Effect::MaySolve };
        };
        if judged.verdict == Verdict::CE {
            return Effect::None;
        }
        self.tries += 1;
        let mut solves = scale.is_solved_by(judged);
        if scoring != Scoring::Icpc {
            let merges = scoring == Scoring::Ioi && scale != Scale::PassFail;
            let merged = if merges { merge(bests, judged) } else { 0.0 };
            solves |= merged > 0.0 && scale.is_full(merged);
            // Without rounding, the order of a sum could pass for an improvement.
            let points = (scale.points(judged).max(merged) * 1e9).round() / 1e9;
            let before = *self.score.get_or_insert(0.0);
            if points > before {
                (self.score, self.improved_at) = (Some(points), Some(one.time));
            }
        }
        if !solves || was_solved {
            return Effect::None;
        }
        self.solved_at = Some(one.time);
        self.improved_at.get_or_insert(one.time);
        Effect::Solves
    }
}

/// The sum of the subtasks' best scores, once these are among them.
fn merge<'a>(bests: &mut Bests<'a>, judged: &'a Judged) -> f64 {
    // Those of a version with other groups must not add to these.
    if !judged.subtasks.is_empty() {
        bests.retain(|(old, _)| judged.subtasks.iter().any(|(name, _)| name == old));
    }
    for (index, (name, score)) in judged.subtasks.iter().enumerate() {
        // They come in one order, unless the problem was replaced between two tries.
        let usual = bests.get(index).filter(|(other, _)| other == name).map(|_| index);
        match usual.or_else(|| bests.iter().position(|(other, _)| other == name)) {
            Some(place) => bests[place].1 = bests[place].1.max(*score),
            None => bests.push((name, *score)),
        }
    }
    bests.iter().map(|(_, score)| score).sum()
}
