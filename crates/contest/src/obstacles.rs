//! Why a contest's results cannot be declared final yet.

use std::collections::HashSet;
use std::fmt;

use assize_model::Verdict;
use jiff::Timestamp;

use crate::{Audience, Phase, Record, View};

/// Something that could still change the results. It is shown as a sentence with the remedy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// The contest has not ended.
    NotOver,
    /// So many submissions that count have no verdict.
    Unjudged(usize),
    /// So many have `JE`.
    JudgingErrors(usize),
    /// So many questions have no answer.
    Unanswered(usize),
}

impl Record {
    /// All that stands in the way of finalising at `now`. Hidden teams' submissions are among it, as
    /// the ICPC's Resolver refuses a contest in which any is unjudged.
    pub fn obstacles(&self, now: Timestamp) -> Vec<Obstacle> {
        let tries = self.view(Audience::Jury, now).tries();
        let with = |verdict: Option<Verdict>| {
            tries.iter().filter(|one| one.judged.map(|judged| judged.verdict) == verdict).count()
        };
        let unanswered = self.view(Audience::Jury, now).open_questions().len();
        let any = |count: usize| Some(count).filter(|&count| count > 0);
        let obstacles = [
            (self.contest.phase(now) != Phase::Over).then_some(Obstacle::NotOver),
            any(with(None)).map(Obstacle::Unjudged),
            any(with(Some(Verdict::JE))).map(Obstacle::JudgingErrors),
            any(unanswered).map(Obstacle::Unanswered),
        ];
        obstacles.into_iter().flatten().collect()
    }
}

impl View<'_> {
    /// The ids of those that the jury has not answered.
    pub fn open_questions(&self) -> Vec<i64> {
        let (questions, said): (Vec<_>, Vec<_>) =
            self.clarifications().partition(|one| one.from.is_some());
        let answered: HashSet<_> = said.iter().filter_map(|one| one.reply_to).collect();
        questions.iter().map(|one| one.id).filter(|id| !answered.contains(id)).collect()
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, noun, fault, remedy) = match *self {
            Self::NotOver => return f.write_str("The contest has not ended."),
            Self::Unjudged(count) => (count, "submission", "no verdict yet", "Wait for"),
            Self::JudgingErrors(count) => {
                (count, "submission", "a judging error", "Rejudge or override")
            }
            Self::Unanswered(count) => (count, "question", "no answer", "Answer"),
        };
        match count {
            1 => write!(f, "1 {noun} has {fault}. {remedy} it."),
            _ => write!(f, "{count} {noun}s have {fault}. {remedy} them."),
        }
    }
}
