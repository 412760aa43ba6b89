//! What programs may use.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Bytes;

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
    /// What a validator or a grader gets.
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
