//! Who is told of which tests. Whatever a student reads is made from a [`View`].

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Definition, Judgement, Test, TestResult, Verdict};

/// When a student is told of a test, from the earliest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// At once.
    #[default]
    Visible,
    /// Once the work is due.
    AfterDueDate,
    /// Once the grades are published.
    AfterPublished,
    /// Never.
    Hidden,
}

/// Somebody who reads results, by the last visibility that they see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewer(pub Visibility);

impl Viewer {
    /// They see everything.
    pub const STAFF: Self = Self(Visibility::Hidden);
    /// They see what is told at once.
    pub const PARTICIPANT: Self = Self(Visibility::Visible);

    /// The tests that they are told of.
    pub fn tests(self, problem: &Definition) -> Vec<&Test> {
        problem.root.tests().into_iter().filter(|test| self.sees(test)).collect()
    }

    /// Whether they are told of this test.
    pub fn sees(self, test: &Test) -> bool {
        test.visibility <= self.0
    }

    /// What they are told of a judgement.
    pub fn view<'a>(self, problem: &'a Definition, judgement: &'a Judgement) -> View<'a> {
        let all = problem.root.tests().into_iter().zip(&judgement.tests);
        let mut tests: Vec<_> = all
            .filter(|(test, _)| self.sees(test))
            .map(|(test, result)| Shown { test, result: result.as_ref() })
            .collect();
        let concealed = judgement.tests.len() - tests.len();
        let mut verdicts = tests.iter().filter_map(|shown| Some(shown.result?.outcome.verdict));
        let verdict = match judgement.verdict {
            verdict if concealed == 0 || verdict == Verdict::CE => Some(verdict),
            _ => verdicts.find(|&verdict| verdict != Verdict::AC),
        };
        // What a failed checker has said is about the problem, and may quote it.
        for shown in tests.iter_mut().filter(|_| self != Self::STAFF) {
            shown.result.take_if(|result| result.outcome.verdict == Verdict::JE);
        }
        View {
            verdict,
            whole: (concealed == 0).then_some(judgement),
            language: judgement.language.as_deref(),
            time_limit: judgement.time_limit,
            compile_output: &judgement.compile_output,
            tests,
            concealed,
        }
    }
}

/// A judgement, less all that depends on tests which its viewer may not see.
#[derive(Debug)]
pub struct View<'a> {
    /// While tests are concealed, this is the first failure among the others, if there is one.
    pub verdict: Option<Verdict>,
    /// The judgement with its score and groups, if no test is concealed.
    pub whole: Option<&'a Judgement>,
    /// The id of the submission's language.
    pub language: Option<&'a str>,
    /// The CPU time that it had for each test.
    pub time_limit: Duration,
    /// What the compiler said.
    pub compile_output: &'a str,
    /// The tests that may be seen.
    pub tests: Vec<Shown<'a>>,
    /// How many others there are.
    pub concealed: usize,
}

/// One test in a [`View`].
#[derive(Debug, Clone, Copy)]
pub struct Shown<'a> {
    /// The test.
    pub test: &'a Test,
    /// Its result, unless it was skipped.
    pub result: Option<&'a TestResult>,
}
