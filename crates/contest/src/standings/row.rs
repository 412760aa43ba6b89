//! One team's line, and the order of lines.

use std::cmp::Ordering;
use std::time::Duration;

use super::Cell;
use crate::{Contest, Medals, Scoring};

/// How a team stands.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The team's id.
    pub team: i64,
    /// From 1, if the team is official. Equals share a rank, and the next ones are skipped.
    pub rank: Option<u32>,
    /// How many problems it has solved.
    pub solved: u32,
    /// Under the ICPC's scoring, the minutes of its solves, each rounded down, and their penalties.
    pub minutes: u64,
    /// How long after the start it last improved. This is not rounded.
    pub last: Option<Duration>,
    /// Its points, where those are counted.
    pub score: f64,
    /// What its rank would get it if the contest ended now. A team that has scored nothing gets none.
    pub medal: Option<Medal>,
    /// One for each problem, in their order.
    pub cells: Vec<Cell>,
}

/// A medal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Medal {
    /// For the first ranks.
    Gold,
    /// For the next.
    Silver,
    /// For those after them.
    Bronze,
}

impl Row {
    /// Adds up the cells, and leaves the row unranked.
    pub(crate) fn new(team: i64, cells: Vec<Cell>, contest: &Contest) -> Self {
        let (mut solved, mut minutes, mut rejected) = (0, 0, 0);
        for cell in &cells {
            if let Some(time) = cell.solved_at {
                solved += 1;
                minutes += minute(time);
                rejected += cell.tries - 1;
            }
        }
        let minutes = match contest.scoring {
            Scoring::Icpc => minutes + minute(contest.penalty.saturating_mul(rejected)),
            Scoring::Ioi | Scoring::Best => 0,
        };
        // Teams with the same points must tie, whichever problems those came from.
        let sum = cells.iter().filter_map(|cell| cell.score).fold(0.0, |sum, score| sum + score);
        let score = (sum * 1e6).round() / 1e6;
        let last = cells.iter().filter_map(|cell| cell.improved_at).max();
        Self { team, rank: None, solved, minutes, last, score, medal: None, cells }
    }

    /// `Less` if it ranks above `other`, and `Equal` if they share a rank.
    pub(crate) fn compare(&self, other: &Self, scoring: Scoring) -> Ordering {
        match scoring {
            Scoring::Icpc => (other.solved, self.minutes, self.last.map(minute)).cmp(&(
                self.solved,
                other.minutes,
                other.last.map(minute),
            )),
            Scoring::Ioi | Scoring::Best => other.score.total_cmp(&self.score),
        }
    }

    pub(crate) fn award(&mut self, rank: u32, Medals { gold, silver, bronze }: Medals) {
        self.rank = Some(rank);
        self.medal = match rank {
            _ if self.last.is_none() => None,
            _ if rank <= gold => Some(Medal::Gold),
            _ if rank - gold <= silver => Some(Medal::Silver),
            _ if rank - gold - silver <= bronze => Some(Medal::Bronze),
            _ => None,
        };
    }
}

fn minute(time: Duration) -> u64 {
    time.as_secs() / 60
}
