//! A problem as its author wrote it, before any code has run.

use std::time::Duration;

use crate::{Definition, Program};

/// What a reader makes of a problem's files. Preparing it yields a [`Problem`](crate::Problem).
#[derive(Debug, Clone, PartialEq)]
pub struct Package {
    /// All that can be known without running code.
    pub definition: Definition,
    /// The limit on CPU time, or how to find one.
    pub time_limit: TimeLimit,
    /// The jury's correct submissions.
    pub accepted: Vec<Program>,
}

/// Where a package's time limit comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TimeLimit {
    /// It is given.
    Stated(Duration),
    /// It follows from the slowest run of an accepted submission.
    Inferred {
        /// The limit is at least this many times that run,
        multiplier: f64,
        /// and a whole number of these steps.
        resolution: Duration,
    },
}
