//! What became of a submission.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Award, Bytes, Verdict};

/// What happened on one test.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The verdict.
    pub verdict: Verdict,
    /// The reason for it: the first difference, the limit, the signal, or the validator's words.
    pub message: String,
    /// What the validator says that it deserves.
    pub award: Option<Award>,
    /// The submission's CPU time. Of several passes it is the longest's, and so are the next two.
    pub cpu_time: Duration,
    /// Its wall time.
    pub wall_time: Duration,
    /// Its peak memory.
    pub memory: Bytes,
    /// Its exit code, if it exited.
    pub exit_code: Option<i32>,
    /// The signal that ended it, if one did.
    pub signal: Option<i32>,
    /// The beginning of its standard output, unless it was accepted or talked to an interactor.
    pub stdout: String,
    /// The beginning and end of its standard error, unless it was accepted.
    pub stderr: String,
    /// What a suite's test has measured, for a leaderboard.
    pub leaderboard: Option<Box<LeaderboardEntry>>,
}

/// One submission's value in one column of a leaderboard.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaderboardEntry {
    /// The column.
    pub name: String,
    /// A number or a string, as JSON.
    pub value: String,
    /// Whether less is better.
    pub ascending: bool,
}

impl Outcome {
    /// A verdict that no run of the submission stands behind.
    pub fn without_run(verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            message,
            award: None,
            cpu_time: Duration::ZERO,
            wall_time: Duration::ZERO,
            memory: Bytes(0),
            exit_code: None,
            signal: None,
            stdout: String::new(),
            stderr: String::new(),
            leaderboard: None,
        }
    }
}

/// A submission's verdict and score, with a result for every group and test of the problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// The verdict of the whole.
    pub verdict: Verdict,
    /// The score of the whole, which is 1 or 0 where the problem has no scores.
    pub score: f64,
    /// Why it is `JE`, if no test says so.
    pub message: String,
    /// The id of the submission's language, if it is a program.
    pub language: Option<String>,
    /// The CPU time that it had for each test.
    pub time_limit: Duration,
    /// What the compiler said.
    pub compile_output: String,
    /// Every group but the root, each before those within it.
    pub groups: Vec<GroupResult>,
    /// Every test by its number, unless it was skipped.
    pub tests: Vec<Option<TestResult>>,
}

/// A group's part of a [`Judgement`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    /// The group's full name.
    pub name: String,
    /// Its verdict, unless it was skipped.
    pub verdict: Option<Verdict>,
    /// Its score.
    pub score: f64,
    /// The best that it could have been, if there is a best.
    pub max_score: Option<f64>,
}

/// A test's part of a [`Judgement`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    /// What happened. Linked copies share it.
    pub outcome: Arc<Outcome>,
    /// What that scores.
    pub score: f64,
}

impl Judgement {
    /// The tests that ran, with their numbers.
    pub fn outcomes(&self) -> impl Iterator<Item = (usize, &Outcome)> {
        let numbered = self.tests.iter().enumerate();
        numbered.filter_map(|(number, result)| Some((number, &*result.as_ref()?.outcome)))
    }
}
