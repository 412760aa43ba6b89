//! The ways to isolate a run. Each prepares a [`Site`], where the same launcher then starts the
//! program and the same supervisor watches it.

mod host;
mod landlock;
pub(crate) mod layout;
mod namespace;
mod ptrace;
mod recent;

use std::os::fd::{BorrowedFd, OwnedFd};
use std::rc::Rc;
use std::{fmt, fs};

use rustix::fs::Mode;
use rustix::process::{Gid, Uid};
use serde::{Deserialize, Serialize};

pub(crate) use self::host::Outsider;
use self::layout::Layout;
use crate::Scratch;
use crate::error::{Result, Step};
use crate::sys::process::Sleeper;
use crate::wire::{Job, Setup};

/// What isolates a run from the host and from other runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Backend {
    /// Linux namespaces. It needs Linux 5.14, and root or the right to make user namespaces.
    Namespace,
    /// Landlock. It needs Linux 5.19, and works in a restricted container.
    Landlock,
    /// A tracer that checks each path. It needs only the right to trace a child.
    Ptrace,
}

impl Backend {
    /// Every backend, the preferred first.
    pub const ALL: &[Self] = &[Self::Namespace, Self::Landlock, Self::Ptrace];

    /// Whether runs live among the host's own files and processes.
    pub(crate) fn shares_host(self) -> bool {
        self != Self::Namespace
    }

    /// Each promise, with what keeps it.
    pub(crate) fn promises(self) -> [(&'static str, &'static str); 4] {
        let (network, counted) = ("seccomp", "process group, counted by the supervisor");
        let [files, scratch, network, processes] = match self {
            Self::Namespace => [
                "mount namespace",
                "private tmpfs",
                "empty network namespace",
                "PID namespace and rlimit",
            ],
            Self::Landlock => ["Landlock and seccomp", "sampling", network, counted],
            Self::Ptrace => ["each path checked by a tracer", "sampling", network, counted],
        };
        [("files", files), ("scratch", scratch), ("network", network), ("processes", processes)]
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Namespace => "namespace",
            Self::Landlock => "landlock",
            Self::Ptrace => "ptrace",
        })
    }
}

/// Turns the calling launcher into one that starts runs in this way, or says why it cannot.
pub(crate) fn enter(setup: &Setup) -> Result<Box<dyn Isolation>> {
    // If the host runs out of memory, runs should be the first to go. They inherit this.
    fs::write("/proc/self/oom_score_adj", "1000").step("adjust the OOM score")?;
    rustix::process::umask(Mode::from_raw_mode(0o022));
    Ok(match setup.backend {
        Backend::Namespace => Box::new(namespace::Namespaces::enter(setup)?),
        Backend::Landlock => Box::new(landlock::Landlock::enter(setup)?),
        Backend::Ptrace => Box::new(ptrace::Ptrace::enter(setup)?),
    })
}

/// A backend inside a launcher, with whatever it keeps between runs.
pub(crate) trait Isolation {
    fn leave_last_site(&mut self) -> Result<()> {
        Ok(())
    }

    /// Afterwards the launcher sees files as the run will, and its next child is born in the site.
    fn prepare(&mut self, job: &Job, stdin: BorrowedFd<'_>) -> Result<Site>;
}

/// Where one run will live.
pub(crate) struct Site {
    pub walls: Walls,
    pub layout: Rc<Layout>,
    pub scratch: Scratch,
    /// The ids that the run has to switch to.
    pub identity: Option<(Uid, Gid)>,
}

pub(crate) enum Walls {
    Namespaces {
        init: Sleeper,
        /// How many of the launcher's own tasks the kernel counts together with the run's.
        tasks_of_our_own: u64,
    },
    Landlock {
        ruleset: OwnedFd,
        confines_signals: bool,
    },
    /// The supervisor is all there is.
    Checks,
}
