//! What the engine says while it works.

use std::time::Duration;

use assize_model::{Diagnostic, TestResult};
use serde::{Deserialize, Serialize};

/// A step of a job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Something is odd, and the job goes on.
    Warning(Diagnostic),
    /// Generators or the reference solution are being run, to make test data.
    Generating,
    /// One of the jury's submissions is being run, to find the time limit.
    Timing {
        /// Its name.
        submission: String,
    },
    /// The time limit has been found.
    TimeLimitInferred {
        /// The limit.
        limit: Duration,
        /// The slowest run that has to be fast enough.
        slowest: Duration,
    },
    /// One of a package's own programs is being built or run, to check the package.
    Verifying {
        /// Its name.
        program: String,
    },
    /// The submission is being built.
    Building,
    /// The submission has been built, and its tests begin.
    Testing,
    /// A test has its result. These come in the problem's order.
    Tested {
        /// The test's full name.
        name: String,
        /// Its result.
        result: TestResult,
    },
}
