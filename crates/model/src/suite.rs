//! Problems whose tests are unit tests.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::FileSet;

/// A set of unit tests, and what they need.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suite {
    /// What runs them.
    pub framework: Framework,
    /// The tests, and all else that is for them alone.
    pub files: FileSet,
    /// What the submission may read too.
    pub data: FileSet,
    /// The paths at which the tests may look for the submission's files.
    pub layout: Vec<String>,
    /// What the tests were seen to do with the reference solution.
    pub habits: Habits,
}

/// What runs a suite.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Framework {
    /// pytest, which runs unittest's tests too.
    Pytest {
        /// The modules that are handed in.
        modules: Vec<String>,
        /// Whether they run in a sandbox apart from the tests'.
        bridged: bool,
        /// Whether the tests may ask one of the submission's objects if it equals another.
        trusts_equality: bool,
    },
    /// JUnit 4 or 5.
    JUnit,
    /// A shell command that writes JUnit XML.
    Command {
        /// The command.
        command: String,
        /// A pattern for the files that it writes.
        results: String,
    },
    /// A `run_autograder` that was written for Gradescope.
    Gradescope,
}

impl Suite {
    /// Whether the submission runs apart from the tests.
    pub fn is_bridged(&self) -> bool {
        matches!(self.framework, Framework::Pytest { bridged: true, .. })
    }
}

/// The bridge lets a submission take part only in what the reference solution took part in. Where that
/// returned a set, the test's `difference(expected)` never crossed, and so no submission can get it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Habits {
    /// The attributes, operators and services that the tests used across the bridge.
    pub words: BTreeSet<String>,
    /// For each module, the names that `import *` takes from it.
    pub exports: BTreeMap<String, Vec<String>>,
}

/// What a suite says of one of its tests.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnitTest {
    /// What its framework selects it by.
    pub id: String,
    /// What people know it by, if not by its name.
    pub title: Option<String>,
    /// A label such as `2.3`.
    pub number: Option<String>,
    /// Other labels.
    pub tags: Vec<String>,
}
