//! Jobs, and what comes of them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use assize_model::{
    Bytes, Diagnostic, Extent, FileId, Judgement, Problem, RunReport, RunRequest, TestResult,
    Upload, Verification,
};
use serde::{Deserialize, Serialize};

use crate::BlobId;

/// A worker lets each run go on for so many times its limit, to show whether a `TLE` was close.
pub const OVERTIME: f64 = 1.25;

/// Something that a worker must have for a job.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The language of this id.
    Language(String),
    /// The environment of this name.
    Environment(String),
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Language(id) => write!(f, "language {id}"),
            Self::Environment(name) => write!(f, "environment {name}"),
        }
    }
}

/// A job, for as long as its worker keeps saying that it is at it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lease {
    /// Names this one attempt, and cannot be guessed.
    pub id: String,
    /// How long it lasts after each heartbeat.
    pub term: Duration,
    /// The work.
    pub task: Task,
}

/// A piece of work.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Task {
    /// Make a [`Prepared`] problem of this zip.
    Prepare(BlobId),
    /// Check this zip against itself, under these limits.
    Verify(BlobId, Edition),
    /// Judge a submission.
    Judge(Edition, Upload, Extent),
    /// Try a program on a problem's visible tests. Each is reported as one run.
    Try(Edition, Upload),
    /// Run a program on some inputs.
    Run(RunRequest),
}

/// One version of a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    /// The [`Prepared`] problem, encoded.
    pub prepared: BlobId,
    /// In place of its own.
    pub time_limit: Duration,
    /// Likewise.
    pub memory_limit: Bytes,
}

impl Edition {
    /// The problem under these limits.
    pub fn apply<'a>(&self, problem: &'a Problem) -> Cow<'a, Problem> {
        let mut problem = Cow::Borrowed(problem);
        if (problem.time_limit, problem.definition.limits.memory)
            != (self.time_limit, self.memory_limit)
        {
            let Problem { time_limit, definition } = problem.to_mut();
            (*time_limit, definition.limits.memory) = (self.time_limit, self.memory_limit);
        }
        problem
    }
}

/// A problem that needs nothing but blobs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prepared {
    /// The problem.
    pub problem: Problem,
    /// What its file ids mean.
    pub files: BTreeMap<FileId, BlobId>,
}

/// One test's result, ahead of the judgement.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Progress {
    /// The test's number.
    pub test: usize,
    /// Its result.
    pub result: TestResult,
}

/// How a job has ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Report {
    /// The blob of the problem, whose files have been sent too, and the warnings.
    Prepared(BlobId, Vec<Diagnostic>),
    /// What checking has found.
    Verified(Verification),
    /// The judgement.
    Judged(Judgement),
    /// The runs.
    Ran(RunReport),
    /// Somebody's files are at fault, and another attempt would end alike.
    Refused(Diagnostic),
    /// The worker is at fault, and another attempt may succeed.
    Failed(String),
}
