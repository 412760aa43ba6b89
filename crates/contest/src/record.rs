//! All that has happened in a contest.

use std::sync::Arc;
use std::time::Duration;

use assize_model::{Limits, Verdict};
use jiff::Timestamp;

use crate::{Contest, Team};

/// A contest as the jury knows it. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Record {
    /// Its settings.
    pub contest: Contest,
    /// Its problems, in their order.
    pub problems: Vec<Problem>,
    /// Its teams, in the order of their ids.
    pub teams: Arc<[Team]>,
    /// In the order of their ids. Some may be of problems that have since been taken out.
    pub submissions: Vec<Arc<Submission>>,
    /// Questions, answers and announcements, in the order of their ids.
    pub clarifications: Arc<[Clarification]>,
}

impl Record {
    /// Where the team with this id is in `teams`.
    pub(crate) fn team_index(&self, id: i64) -> Option<usize> {
        // Teams are mostly imported together, and so have ids in a row.
        let guess = usize::try_from(id.wrapping_sub(self.teams.first()?.id)).ok();
        guess
            .filter(|&index| self.teams.get(index).is_some_and(|team| team.id == id))
            .or_else(|| self.teams.binary_search_by_key(&id, |team| team.id).ok())
    }
}

/// A problem's place in a contest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Problem {
    /// What submissions and clarifications call it.
    pub id: i64,
    /// What the archive and the ICPC's tools call it.
    pub key: String,
    /// Its letter.
    pub label: String,
    /// Its title.
    pub name: String,
    /// Its balloon's colour, as `#rrggbb`.
    pub rgb: Option<String>,
    /// That colour's name.
    pub color: Option<String>,
    /// What a submission can get for it.
    pub scale: Scale,
    /// A submission's CPU time on each test.
    pub time_limit: Duration,
    /// The other limits.
    pub limits: Limits,
    /// How many tests it has.
    pub tests: usize,
}

/// What a submission can get for a problem.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Scale {
    /// A verdict alone. Where points are counted, it is worth 100.
    #[default]
    PassFail,
    /// Points, up to a most if there is one. It is solved by an accepted submission that gets them all.
    Points(Option<f64>),
}

/// A team's submission, or a jury member's.
#[derive(Debug, Clone, PartialEq)]
pub struct Submission {
    /// Its id.
    pub id: i64,
    /// Its team's id, unless it is a jury member's.
    pub team: Option<i64>,
    /// Its problem's id.
    pub problem: i64,
    /// Its language's id, if it is a program.
    pub language: Option<String>,
    /// When it was received. Only those between the start and the end count.
    pub time: Timestamp,
    /// Whether the jury has struck it out. It then counts for nothing.
    pub is_ignored: bool,
    /// Its current judgement.
    pub judged: Option<Judged>,
    /// A number that grows whenever any of this changes, and is shared by the whole record.
    pub revision: i64,
}

/// As much of a judgement as standings need.
#[derive(Debug, Clone, PartialEq)]
pub struct Judged {
    /// Its id.
    pub id: i64,
    /// The verdict.
    pub verdict: Verdict,
    /// The score.
    pub score: f64,
    /// Each subtask's name and score, if the score is their sum.
    pub subtasks: Vec<(String, f64)>,
    /// When it was stored.
    pub time: Timestamp,
}

/// A team's question, or the jury's answer or announcement.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clarification {
    /// Its id.
    pub id: i64,
    /// The id of the team that asks, unless it is the jury's.
    pub from: Option<i64>,
    /// The id of the team that the jury tells, unless it tells all.
    pub to: Option<i64>,
    /// The id of the question that it answers.
    pub reply_to: Option<i64>,
    /// The id of the problem that it is about.
    pub problem: Option<i64>,
    /// Plain text.
    pub text: String,
    /// When it was sent.
    pub time: Timestamp,
}
