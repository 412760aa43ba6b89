//! What checking a package has found.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Verdict};

/// The result of checking one package against itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    /// The problem's title.
    pub name: String,
    /// Its tests' names, by their numbers.
    pub tests: Vec<String>,
    /// Whether it has scores.
    pub scored: bool,
    /// The best of them, if there is a best.
    pub max_score: Option<f64>,
    /// The time limit, unless checking ended before it was known.
    pub time_limit: Option<Duration>,
    /// The run that the limit follows from, if it is not stated.
    pub inferred_from: Option<Duration>,
    /// The multiples of the limit that right submissions should stay below, and slow ones should pass.
    pub margins: (f64, f64),
    /// What is wrong with the package.
    pub errors: Vec<Diagnostic>,
    /// What is odd about it.
    pub warnings: Vec<Diagnostic>,
    /// The jury's submissions.
    pub submissions: Vec<VerifiedSubmission>,
}

impl Verification {
    /// Whether nothing is wrong.
    pub fn is_ok(&self) -> bool {
        self.errors.is_empty()
    }
}

/// What became of one of the jury's submissions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VerifiedSubmission {
    /// Its path within the package.
    pub path: String,
    /// How it was judged, or why that could not be done here.
    pub result: Result<Row, String>,
}

/// A submission's row in the grid.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The id of the language that it ran in.
    pub language: Option<String>,
    /// Its verdict.
    pub verdict: Verdict,
    /// Its score.
    pub score: f64,
    /// How that falls short of what the jury expects.
    pub miss: Option<String>,
    /// The CPU time that it had for each test.
    pub time_limit: Duration,
    /// Each test's verdict and CPU time by its number, unless it was skipped. A run is followed beyond
    /// the limit, as far as the safety margin.
    pub cells: Vec<Option<(Verdict, Duration)>>,
}

impl Row {
    /// The longest CPU time.
    pub fn slowest(&self) -> Option<Duration> {
        self.cells.iter().flatten().map(|&(_, time)| time).max()
    }

    /// That time as a multiple of the limit.
    pub fn share_of_limit(&self) -> Option<f64> {
        self.slowest().map(|time| time.div_duration_f64(self.time_limit))
    }
}
