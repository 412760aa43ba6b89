//! What became of a submission.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Bytes, Group, Node};

/// The verdicts, named by their CLICS ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// Accepted.
    AC,
    /// Wrong answer.
    WA,
    /// Time limit exceeded.
    TLE,
    /// Memory limit exceeded.
    MLE,
    /// Output limit exceeded.
    OLE,
    /// Run-time error.
    RTE,
    /// Security violation.
    SV,
    /// Compile error.
    CE,
    /// Judging error: the problem is at fault, and not the submission.
    JE,
}

impl Verdict {
    /// The verdict in words.
    pub fn title(self) -> &'static str {
        match self {
            Self::AC => "Accepted",
            Self::WA => "Wrong answer",
            Self::TLE => "Time limit exceeded",
            Self::MLE => "Memory limit exceeded",
            Self::OLE => "Output limit exceeded",
            Self::RTE => "Run-time error",
            Self::SV => "Security violation",
            Self::CE => "Compile error",
            Self::JE => "Judging error",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

/// What happened on one test.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The verdict.
    pub verdict: Verdict,
    /// The reason for it: the first difference, the limit, the signal, or the validator's words.
    pub message: String,
    /// The submission's CPU time.
    pub cpu_time: Duration,
    /// Its wall time.
    pub wall_time: Duration,
    /// Its peak memory.
    pub memory: Bytes,
    /// Its exit code, if it exited.
    pub exit_code: Option<i32>,
    /// The signal that ended it, if one did.
    pub signal: Option<i32>,
    /// The beginning and end of its standard error, unless it was accepted.
    pub stderr: String,
}

impl Outcome {
    /// A run-time error before the program's first instruction.
    pub fn not_started(message: String) -> Self {
        Self {
            verdict: Verdict::RTE,
            message,
            cpu_time: Duration::ZERO,
            wall_time: Duration::ZERO,
            memory: Bytes(0),
            exit_code: None,
            signal: None,
            stderr: String::new(),
        }
    }
}

/// A submission's verdict, with a result for every group and test of the problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// The verdict of the whole.
    pub verdict: Verdict,
    /// The id of the submission's language.
    pub language: String,
    /// What the compiler said.
    pub compile_output: String,
    /// Every group but the root, each before those within it.
    pub groups: Vec<GroupResult>,
    /// Every test's name, in order, with its outcome unless it was skipped.
    pub tests: Vec<(String, Option<Outcome>)>,
}

/// A group's part of a [`Judgement`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    /// The group's full name.
    pub name: String,
    /// The verdict of its first test that was not accepted, which is none for a skipped test.
    pub verdict: Option<Verdict>,
}

impl Judgement {
    /// Sums up the outcomes of the first tests of `root`. The rest were skipped, and if that is all
    /// of them, the submission did not build.
    pub fn new(
        root: &Group,
        language: String,
        compile_output: String,
        outcomes: Vec<Outcome>,
    ) -> Self {
        let mut judgement = Self {
            verdict: Verdict::CE,
            language,
            compile_output,
            groups: Vec::new(),
            tests: Vec::new(),
        };
        judgement.verdict = judgement.add(root, &mut outcomes.into_iter()).unwrap_or(Verdict::CE);
        judgement
    }

    fn add(
        &mut self,
        group: &Group,
        outcomes: &mut impl Iterator<Item = Outcome>,
    ) -> Option<Verdict> {
        let mut overall = Some(Verdict::AC);
        for child in &group.children {
            let verdict = match child {
                Node::Test(test) => {
                    let outcome = outcomes.next();
                    let verdict = outcome.as_ref().map(|outcome| outcome.verdict);
                    self.tests.push((test.name.clone(), outcome));
                    verdict
                }
                Node::Group(inner) => {
                    let place = self.groups.len();
                    let verdict = self.add(inner, outcomes);
                    self.groups.insert(place, GroupResult { name: inner.name.clone(), verdict });
                    verdict
                }
            };
            if overall == Some(Verdict::AC) {
                overall = verdict;
            }
        }
        overall
    }

    /// The tests that ran, with their names.
    pub fn outcomes(&self) -> impl Iterator<Item = (&str, &Outcome)> {
        self.tests.iter().filter_map(|(name, outcome)| Some((name.as_str(), outcome.as_ref()?)))
    }
}
