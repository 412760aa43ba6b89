//! Who is owed a balloon.

use jiff::Timestamp;

use crate::standings::fill;
use crate::{Audience, Record};

/// A team has solved a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Balloon {
    /// The id of the submission that did it.
    pub submission: i64,
    /// The team's id.
    pub team: i64,
    /// The problem's id.
    pub problem: i64,
    /// When the submission was received.
    pub time: Timestamp,
    /// Whether it is the problem's first solve.
    pub is_first: bool,
}

impl Record {
    /// From the earliest. The whole hall sees a balloon, so these are the solves that the public knows
    /// of at `now`: none of a hidden team, and none made in the freeze until the thaw.
    pub fn balloons(&self, now: Timestamp) -> Vec<Balloon> {
        let (view, mut balloons) = (self.view(Audience::Public, now), Vec::new());
        fill(&view, None, |one, is_first| {
            balloons.extend(view.submission(one.id).map(|seen| Balloon {
                submission: seen.id,
                team: self.teams[one.team].id,
                problem: seen.problem,
                time: seen.time,
                is_first,
            }));
        });
        balloons
    }
}
