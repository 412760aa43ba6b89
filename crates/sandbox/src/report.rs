//! What happened in a run, as its supervisor saw it.

use std::fmt;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::policy::Network;
use crate::{Accounting, Backend};

/// How a run ended and what it used. The run has no part in any of these figures.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// Why the run ended.
    pub status: Status,
    /// The first process's exit code, if it exited by itself.
    pub exit_code: Option<i32>,
    /// The signal that ended the first process, if one did.
    pub signal: Option<i32>,
    /// User and system time of all threads and processes, without the sandbox's set-up.
    pub cpu_time: Duration,
    /// The time from the start of the program to its end.
    pub wall_time: Duration,
    /// How long other work, or the supervisor, kept it from going on. This is measured only under
    /// [`Policy::wall_time_excuses_load`](crate::Policy::wall_time_excuses_load), and not for brief runs.
    pub queued_time: Duration,
    /// The most memory that was in use at once.
    pub memory_bytes: u64,
    /// The parts that [`Handle::lap`](crate::Handle::lap) has cut the run into, the last included.
    pub laps: Vec<Lap>,
    /// When the run ended.
    pub ended_at: Instant,
    /// What confined the run.
    pub enforcement: Enforcement,
}

impl Report {
    /// Whether the run exited with 0, within its limits.
    pub fn success(&self) -> bool {
        self.status == Status::Exited && self.exit_code == Some(0)
    }
}

/// What one part of a run used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lap {
    /// Its CPU time.
    pub cpu_time: Duration,
    /// Its wall time.
    pub wall_time: Duration,
    /// The run's peak memory up to its end.
    pub memory_bytes: u64,
}

/// Why a run ended. A run that exits by itself after passing a limit has that limit's status.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It exited by itself.
    Exited,
    /// A signal ended it, and not one of the sandbox's.
    Signaled,
    /// It passed the limit on CPU time.
    TimeLimit,
    /// It passed the limit on wall time.
    WallLimit,
    /// It passed the limit on memory.
    MemoryLimit,
    /// It passed the limit on output, or on the size of a file.
    OutputLimit,
    /// It kept too much in a scratch folder that cannot refuse a write.
    ScratchLimit,
    /// It tried something that the policy forbids.
    Forbidden(Violation),
    /// The caller ended it, through a [`Handle`](crate::Handle).
    Killed,
}

/// A forbidden system call, which was stopped before it had any effect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// The call's name, or its number where it has no name on this architecture.
    pub system_call: String,
    /// What the call was for, where its name does not say.
    pub purpose: Option<String>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "forbidden system call {}", self.system_call)?;
        self.purpose.as_ref().map_or(Ok(()), |purpose| write!(f, " ({purpose})"))
    }
}

/// The means that confine and measure runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Enforcement {
    /// What isolates a run.
    pub backend: Backend,
    /// What measures its time and memory.
    pub accounting: Accounting,
    pub(crate) network: Network,
    pub(crate) any_files: bool,
    pub(crate) any_time: bool,
}

impl Enforcement {
    pub(crate) fn new(backend: Backend, accounting: Accounting) -> Self {
        Self { backend, accounting, network: Network::Closed, any_files: false, any_time: false }
    }

    /// Each promise of a [`Policy`](crate::Policy), with what keeps it. That is `nothing` for a
    /// [`Layer`](crate::Layer) that is switched off, and `sampling` for a limit that can be overshot.
    pub fn promises(&self) -> Vec<(&'static str, &'static str)> {
        let everywhere = [
            ("system_calls", "seccomp allow-list"),
            ("wall_time", "supervisor"),
            ("output", "counted pipes"),
            ("stack", "rlimit"),
        ];
        let usual =
            [&self.backend.promises()[..], &self.accounting.promises(), &everywhere].concat();
        let actual = |(promise, means)| match (promise, self.network) {
            ("network", Network::Listed) => (promise, "each address checked by a tracer"),
            ("network", Network::Open) => (promise, "nothing"),
            ("files", _) if self.any_files => (promise, "nothing"),
            ("cpu_time" | "wall_time", _) if self.any_time => (promise, "nothing"),
            _ => (promise, means),
        };
        usual.into_iter().map(actual).collect()
    }
}
