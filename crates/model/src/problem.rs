//! A problem: its tests, how each is run, and how its output is checked.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Bytes, FileId, Permissions, Program};

/// A problem that is ready to judge submissions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// What its package said.
    pub definition: Definition,
    /// A submission's CPU time on each test.
    pub time_limit: Duration,
}

/// The part of a problem that can be read from its files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The title.
    pub name: String,
    /// Every limit but that on a submission's time.
    pub limits: Limits,
    /// The ids of the languages that submissions may use, where not all are allowed.
    pub languages: Option<Vec<String>>,
    /// How a test is run.
    pub execution: Execution,
    /// The problem's own output validators. Each must accept.
    pub validators: Vec<Program>,
    /// The files that a submission may use in place of the standard streams.
    pub files: NamedFiles,
    /// What its submissions need beyond the usual. The limits that every problem has are not in here.
    pub request: Permissions,
    /// All tests.
    pub root: Group,
}

/// The names of files in a submission's own folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedFiles {
    /// A copy of the input.
    pub input: Option<String>,
    /// What is judged in place of standard output, if anything is written to it.
    pub output: Option<String>,
}

/// What submissions, compilers and validators may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// A submission's memory.
    pub memory: Bytes,
    /// A submission's standard output and standard error together.
    pub output: Bytes,
    /// The size of a submission's files.
    pub code: Option<Bytes>,
    /// What a compiler gets.
    pub build: Resources,
    /// What a validator gets.
    pub validation: Resources,
}

/// The limits of a program that is not a submission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    /// CPU time.
    pub time: Duration,
    /// Memory in use.
    pub memory: Bytes,
    /// Standard output and standard error together.
    pub output: Bytes,
}

/// The usual limits of the ICPC package format.
impl Default for Limits {
    fn default() -> Self {
        let (time, memory, output) = (Duration::from_secs(60), Bytes::mib(2048), Bytes::mib(8));
        let validation = Resources { time, memory, output };
        Self { memory, output, code: None, build: validation, validation }
    }
}

/// How a submission meets a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Execution {
    /// It reads the input, and its output is checked.
    Batch,
    /// It talks to the problem's one validator, which alone sees the input.
    Interactive,
}

/// Tests and smaller groups, in the order in which they are judged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// The full name, such as `secret/small`. The root's is empty.
    pub name: String,
    /// Its members.
    pub children: Vec<Node>,
}

/// A member of a [`Group`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Node {
    /// One test.
    Test(Test),
    /// A group within the group.
    Group(Group),
}

impl Group {
    /// The tests at any depth, in order.
    pub fn tests(&self) -> Vec<&Test> {
        let nested = self.children.iter().map(|child| match child {
            Node::Test(test) => vec![test],
            Node::Group(group) => group.tests(),
        });
        nested.flatten().collect()
    }
}

/// One input, and the means to check what a submission makes of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// The full name, such as `secret/small/01`.
    pub name: String,
    /// The input.
    pub input: FileId,
    /// The answer. Where there is none, an empty one stands in.
    pub answer: Option<FileId>,
    /// The submission's command-line arguments.
    pub args: Vec<String>,
    /// How its output is checked.
    pub check: Check,
}

/// How output is checked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Check {
    /// Against the answer, token by token.
    Tokens(TokenRules),
    /// By the problem's validators, which get these extra arguments.
    Validators(Vec<String>),
}

/// The settings of the ICPC's default output validator.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct TokenRules {
    /// Whether the case of ASCII letters counts.
    pub case_sensitive: bool,
    /// Whether the kind and amount of white space counts.
    pub space_sensitive: bool,
    /// How far a number may be from the answer's.
    pub absolute_tolerance: Option<f64>,
    /// The same, as a fraction of the answer's. Either tolerance is enough.
    pub relative_tolerance: Option<f64>,
}
