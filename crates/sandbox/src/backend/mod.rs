//! The ways to isolate a run. Each starts a process tree that the same supervisor then watches.

mod namespace;

use std::fmt;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Accounting;
use crate::error::Result;
use crate::sys::exec::Placement;
use crate::sys::process::Exit;
use crate::wire::Job;

/// What isolates a run from the host and from other runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Backend {
    /// Linux namespaces. It needs Linux 5.14, and root or the right to make user namespaces.
    Namespace,
}

impl Backend {
    /// Every backend, the preferred first.
    pub const ALL: &[Self] = &[Self::Namespace];

    /// Turns the calling launcher into one that starts runs in this way.
    pub(crate) fn enter(self, accounting: Accounting) -> Result<Box<dyn Isolation>> {
        match self {
            Self::Namespace => Ok(Box::new(namespace::Namespaces::enter(accounting)?)),
        }
    }

    pub(crate) fn promises(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Namespace => namespace::PROMISES,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Namespace => "namespace",
        })
    }
}

/// A backend inside a launcher, with whatever it keeps between runs.
pub(crate) trait Isolation {
    /// Returns once the program has been executed.
    fn start(
        &mut self,
        job: &Job,
        streams: [OwnedFd; 3],
        placement: Placement<'_>,
    ) -> Result<Box<dyn Tree + '_>>;
}

/// The processes of one run. Dropping it ends them all.
pub(crate) trait Tree {
    /// When the program was executed, on the monotonic clock.
    fn started_at(&self) -> Duration;

    /// The CPU time that the first process spent on setting up the sandbox.
    fn setup_time(&self) -> Duration;

    /// Becomes readable when the first process has ended.
    fn exit_notifier(&self) -> BorrowedFd<'_>;

    fn seccomp_listener(&self) -> BorrowedFd<'_>;

    fn scratch(&self) -> &OwnedFd;

    /// The run's processes, as the launcher's `/proc` numbers them.
    fn pids(&self) -> Vec<u32>;

    /// Kills whatever is left, and returns once it is gone.
    fn end(&mut self) -> Result<Exit>;
}
