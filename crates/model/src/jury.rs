//! What a package's authors have put in to check it against.

use std::time::Duration;

use crate::{Bytes, Expectation, FileId, Program, Test};

/// The parts of a package that no submission's judgement depends on.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Jury {
    /// Right and wrong submissions.
    pub submissions: Vec<JurySubmission>,
    /// The place among them of the reference solution, if the package names one.
    pub reference: Option<usize>,
    /// The programs that every input has to satisfy.
    pub input_validators: Vec<InputValidator>,
    /// Inputs that one of them has to reject.
    pub invalid_inputs: Vec<Test>,
    /// Outputs with a known verdict.
    pub outputs: Vec<KnownOutput>,
}

/// A submission that comes with the package.
#[derive(Debug, Clone, PartialEq)]
pub struct JurySubmission {
    /// Its path within the package.
    pub path: String,
    /// Its files.
    pub program: Program,
    /// What should become of it.
    pub expectation: Expectation,
    /// A time limit of its own.
    pub time_limit: Option<Duration>,
    /// A memory limit of its own.
    pub memory_limit: Option<Bytes>,
}

impl JurySubmission {
    /// One that runs under the problem's limits.
    pub fn new(path: String, program: Program, expectation: Expectation) -> Self {
        Self { path, program, expectation, time_limit: None, memory_limit: None }
    }
}

/// A program that reads an input, and exits with one code if that is valid.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputValidator {
    /// The name that tests give it arguments by.
    pub name: String,
    /// Its files.
    pub program: Program,
    /// The exit code.
    pub accepts: i32,
}

/// An output that tries the problem's way of checking.
#[derive(Debug, Clone, PartialEq)]
pub struct KnownOutput {
    /// Its file's name, for messages.
    pub name: String,
    /// The test that it is for.
    pub test: Test,
    /// Its contents.
    pub output: FileId,
    /// Whether it has to be accepted, or else rejected.
    pub valid: bool,
}
