//! A problem: how its tests are run, and what comes with them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{FileId, FileSet, Function, Group, Limits, Permissions, Program, Suite, Validator};

/// A problem that is ready to judge submissions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// What its package said.
    pub definition: Definition,
    /// A submission's CPU time on each test, before its language's factor.
    pub time_limit: Duration,
}

/// The part of a problem that can be read from its files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The title.
    pub name: String,
    /// Every limit but that on a submission's time.
    pub limits: Limits,
    /// The ids of the languages that submissions may use, where not all are allowed.
    pub languages: Option<Vec<String>>,
    /// How a test is run.
    pub execution: Execution,
    /// How often a submission may be run on one test, where its validator can ask for more than once.
    pub passes: Option<u32>,
    /// Whether there is more to a result than its verdict.
    pub scored: bool,
    /// What test data is taken for.
    pub data: DataKind,
    /// The problem's own output validators and interactors, which its tests call on.
    pub validators: Vec<Validator>,
    /// The program that sums up the groups that ask for it.
    pub grader: Option<Program>,
    /// Files that are added to submissions, by the id of their language or else under `default`.
    pub included: BTreeMap<String, FileSet>,
    /// What a submission's compiler is told besides the usual.
    pub flags: Vec<String>,
    /// The files that a submission may use in place of the standard streams.
    pub files: NamedFiles,
    /// Whether a submission starts in a folder that it cannot write to.
    pub read_only_folder: bool,
    /// Whether a submission is spared flushing its output.
    pub unbuffered: bool,
    /// What its submissions need beyond the usual. The limits that every problem has are not in here.
    pub request: Permissions,
    /// The name of the operator's folder of libraries that it needs.
    pub environment: Option<String>,
    /// All tests.
    pub root: Group,
}

impl Definition {
    /// Every file that a judgement can depend on.
    pub fn file_ids(&self) -> BTreeSet<FileId> {
        let (tests, programs) =
            (self.root.tests(), self.validators.iter().map(|one| &one.program).chain(&self.grader));
        let mut sets: Vec<_> =
            programs.map(|program| &program.files).chain(self.included.values()).collect();
        sets.extend(tests.iter().map(|test| &test.setup.files));
        if let Execution::Suite(suite) = &self.execution {
            sets.extend([&suite.files, &suite.data]);
        }
        let data = tests.iter().flat_map(|test| [Some(test.input), test.answer]).flatten();
        sets.into_iter().flat_map(|set| set.values().copied()).chain(data).collect()
    }
}

/// The names of files in a submission's own folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedFiles {
    /// A copy of the input.
    pub input: Option<String>,
    /// What is judged in place of standard output, if anything is written to it.
    pub output: Option<String>,
}

/// How a submission meets a test.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Execution {
    /// It reads the input, and its output is checked.
    #[default]
    Batch,
    /// It talks to the test's first validator, which alone sees the input. Any further ones check
    /// what the first wrote to its output file.
    Interactive,
    /// It is no program, but the outputs themselves.
    SubmitAnswer,
    /// It is a function or a class, which is given arguments and whose results are compared outside.
    Function(Box<Function>),
    /// Unit tests try it.
    Suite(Box<Suite>),
}

impl Execution {
    /// Whether tests are [`Case`](crate::Case)s, and one run serves several.
    pub fn shares_runs(&self) -> bool {
        matches!(self, Self::Function(_) | Self::Suite(_))
    }

    /// Whether the key, the comparison and the score are out of the submission's reach.
    pub fn protects_grade(&self) -> bool {
        !matches!(self, Self::Suite(suite) if !suite.is_bridged())
    }
}

/// How far inputs and answers are tidied before they are used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DataKind {
    /// What editors do is undone: a byte-order mark, UTF-16 and CRLF.
    #[default]
    Text,
    /// As for text, and every line ends in a newline, even the last or one that had only a CR.
    Lines,
    /// Not a byte is changed.
    Binary,
}
