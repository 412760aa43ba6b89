//! An assignment, and the rules that its teachers have set.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// One problem, set to a class.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// Its id.
    pub id: i64,
    /// What addresses call it, within its course.
    pub key: String,
    /// Its problem's id.
    pub problem: i64,
    /// The id of that problem's current version, once one is ready.
    pub version: Option<i64>,
    /// The best score on that version, if there is a best.
    pub full_score: Option<f64>,
    /// Whether students are told their grades.
    pub is_published: bool,
    /// Its rules.
    pub rules: Rules,
}

/// What a teacher sets. It may change at any time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// The title.
    pub name: String,
    /// When students learn of it. Until this is set, it is a draft.
    pub release: Option<Timestamp>,
    /// The last moment that is on time.
    pub due: Option<Timestamp>,
    /// The last at which late work is taken.
    pub late: Option<Timestamp>,
    /// What that costs.
    pub penalty: Penalty,
    /// How often a student may hand in.
    pub attempts: Option<u32>,
    /// Which submission gives the grade.
    pub counts: Counts,
    /// How many students may work together.
    pub team_size: u32,
    /// What the tests are worth together, if not their own sum.
    pub points: Option<f64>,
    /// What staff may add by hand.
    pub manual_points: f64,
    /// Whether students get their scores at once, even where tests are kept from them.
    pub tells_score: bool,
    /// The paths that a submission must have.
    pub files: Vec<String>,
    /// The ids of the languages that it may be in. None means all.
    pub languages: Vec<String>,
}

/// Which of a student's submissions gives their grade.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Counts {
    /// The one that scores most after its penalty, and of equals the first.
    Best,
    /// The last.
    Latest,
}

/// What late work loses.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Penalty {
    /// Of the points that it has earned.
    pub percent: f64,
    /// How often it loses that.
    pub period: Period,
}

/// How often a penalty is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Period {
    /// However late the work is.
    Once,
    /// For each 24 hours that have begun.
    Day,
    /// For each hour that has begun.
    Hour,
}

impl Penalty {
    /// The percentage that work loses for being this late.
    pub fn after(self, delay: Duration) -> f64 {
        let begun = |period: Duration| delay.as_nanos().div_ceil(period.as_nanos()) as f64;
        let times = match self.period {
            Period::Once => begun(Duration::MAX),
            Period::Day => begun(Duration::from_hours(24)),
            Period::Hour => begun(Duration::from_hours(1)),
        };
        (self.percent * times).min(100.0)
    }
}

impl Rules {
    /// Those of a draft, with no dates and no limits.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            release: None,
            due: None,
            late: None,
            penalty: Penalty { percent: 10.0, period: Period::Day },
            attempts: None,
            counts: Counts::Best,
            team_size: 1,
            points: None,
            manual_points: 0.0,
            tells_score: false,
            files: Vec::new(),
            languages: Vec::new(),
        }
    }
}

impl Assignment {
    /// Whether students may know of it.
    pub fn is_released(&self, now: Timestamp) -> bool {
        self.version.is_some() && self.rules.release.is_some_and(|release| release <= now)
    }

    /// What its tests are worth, if they have a best score.
    pub fn test_points(&self) -> Option<f64> {
        self.rules.points.or(self.full_score)
    }

    /// What it is worth as a whole.
    pub fn most(&self) -> Option<f64> {
        self.test_points().map(|points| points + self.rules.manual_points)
    }
}
