//! What the organisers decide: when a contest runs, how it is scored, and who may take part.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A contest's settings. A server stores them as they are serialised here.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contest {
    /// What URLs and the ICPC's tools call it.
    pub key: String,
    /// Its title.
    pub name: String,
    /// When it starts, once that is known.
    pub start: Option<Timestamp>,
    /// How long it runs.
    pub duration: Duration,
    /// For how long before the end the scoreboard is frozen. Zero is no freeze.
    pub freeze: Duration,
    /// When the frozen results become public, once that is known.
    pub thaw: Option<Timestamp>,
    /// When the results were declared final.
    pub finalized: Option<Timestamp>,
    /// How teams are ranked.
    pub scoring: Scoring,
    /// What a rejected try at a solved problem costs, under the ICPC's scoring.
    pub penalty: Duration,
    /// How many ranks get each medal.
    pub medals: Medals,
    /// Whether those who have no team in it may follow it.
    pub is_public: bool,
    /// Whether anybody with an account may enter it.
    pub is_open: bool,
    /// The ids of the languages that it allows. None means all.
    pub languages: Vec<String>,
}

/// How teams are ranked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    /// By problems solved, then by time with penalties, then by the last solve.
    #[default]
    Icpc,
    /// By points, where each subtask counts with its best score in any submission.
    Ioi,
    /// By points, where each problem counts with its best submission.
    Best,
}

/// How many ranks get each medal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Medals {
    /// From the first.
    pub gold: u32,
    /// After those.
    pub silver: u32,
    /// After those.
    pub bronze: u32,
}

/// How far a contest has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    /// It has not started.
    Before,
    /// It takes submissions.
    Running,
    /// It has ended.
    Over,
}

impl Contest {
    /// These settings, as a change to `old` at `now`. Another end must not uncover what the freeze has been hiding,
    /// so a freeze that has begun keeps its moment while that lies within the contest. A thaw before the end is dropped.
    pub fn following(mut self, old: &Self, now: Timestamp) -> Self {
        if let Some((since, end)) = old.freeze_time().zip(self.end())
            && old.is_frozen(now)
            && self.freeze == old.freeze
        {
            let left = Duration::try_from(end.duration_since(since)).ok();
            let left = left.filter(|left| !left.is_zero() && *left <= self.duration);
            self.freeze = left.unwrap_or(self.freeze.min(self.duration));
        }
        if self.end() != old.end() {
            self.thaw = self.thaw.filter(|&thaw| self.end().is_some_and(|end| thaw >= end));
        }
        self
    }

    /// A public ICPC contest of five hours, with no date yet.
    pub fn new(key: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            name: name.into(),
            start: None,
            duration: Duration::from_hours(5),
            freeze: Duration::ZERO,
            thaw: None,
            finalized: None,
            scoring: Scoring::Icpc,
            penalty: Duration::from_mins(20),
            medals: Medals::default(),
            is_public: true,
            is_open: false,
            languages: Vec::new(),
        }
    }

    /// The first moment that is no longer part of it.
    pub fn end(&self) -> Option<Timestamp> {
        self.start?.checked_add(self.duration).ok()
    }

    /// When the scoreboard freezes, if it does.
    pub fn freeze_time(&self) -> Option<Timestamp> {
        let open = self.duration.saturating_sub(self.freeze);
        self.start.filter(|_| !self.freeze.is_zero())?.checked_add(open).ok()
    }

    /// How far it has come by then.
    pub fn phase(&self, now: Timestamp) -> Phase {
        match (self.start, self.end()) {
            (_, Some(end)) if now >= end => Phase::Over,
            (Some(start), _) if now >= start => Phase::Running,
            _ => Phase::Before,
        }
    }

    /// Whether results are being withheld then.
    pub fn is_frozen(&self, now: Timestamp) -> bool {
        self.freeze_time().is_some_and(|freeze| now >= freeze)
            && self.thaw.is_none_or(|thaw| now < thaw)
    }

    /// The next moment at which the clock alone changes what somebody may see.
    pub fn next_turn(&self, now: Timestamp) -> Option<Timestamp> {
        let turns = [self.start, self.freeze_time(), self.end(), self.thaw];
        turns.into_iter().flatten().filter(|&turn| turn > now).min()
    }
}
