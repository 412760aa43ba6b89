//! What the engine says while it works.

use std::time::Duration;

use assize_model::{Diagnostic, Outcome};
use serde::{Deserialize, Serialize};

/// A step of a job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Something is odd, and the job goes on.
    Warning(Diagnostic),
    /// An accepted submission is being run, to find the time limit.
    Timing {
        /// Its name.
        submission: String,
    },
    /// The time limit has been found.
    TimeLimitInferred {
        /// The limit.
        limit: Duration,
        /// The slowest run of an accepted submission.
        slowest: Duration,
    },
    /// The submission is being built.
    Building,
    /// The submission has been built, and its tests begin.
    Testing,
    /// A test has its outcome. These come in the problem's order.
    Tested {
        /// The test's full name.
        name: String,
        /// Its outcome.
        outcome: Outcome,
    },
}
