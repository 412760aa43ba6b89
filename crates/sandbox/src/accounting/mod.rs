//! Measuring a run's CPU time and memory, and limiting its memory. This is a separate choice from
//! the backend.

mod cgroup;
mod container;
mod locate;
mod sampling;
mod v1;
mod v2;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::container::Container;
pub(crate) use self::container::host_memory;
use crate::error::Result;
use crate::launcher::Snapshot;
use crate::sys::child::Exit;
use crate::sys::confine::Placement;

/// What measures a run's CPU time and memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Accounting {
    /// The unified hierarchy, where its memory controller is delegated to us.
    CgroupV2,
    /// The `memory` and `cpuacct` hierarchies of cgroup v1.
    CgroupV1,
    /// No cgroup. One process's CPU time and resident peak are exact, and the rest is sampled.
    Sampling,
}

impl Accounting {
    /// Every kind, the preferred first.
    pub const ALL: &[Self] = &[Self::CgroupV2, Self::CgroupV1, Self::Sampling];

    pub(crate) fn promises(self) -> [(&'static str, &'static str); 2] {
        let means = match self {
            Self::CgroupV2 => "cgroup v2",
            Self::CgroupV1 => "cgroup v1",
            Self::Sampling => "sampling",
        };
        [("cpu_time", means), ("memory", means)]
    }
}

impl fmt::Display for Accounting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::CgroupV2 => "cgroup-v2",
            Self::CgroupV1 => "cgroup-v1",
            Self::Sampling => "sampling",
        })
    }
}

/// A kind of accounting, with the cgroups beneath which the runs' own are made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Source {
    CgroupV2(PathBuf),
    CgroupV1 { memory: PathBuf, cpuacct: PathBuf },
    Sampling(Option<Container>),
}

impl Source {
    /// What is asked for, or else the first kind that works.
    pub fn choose(kind: Option<Accounting>, cgroup: Option<&Path>) -> Result<Self> {
        let sampling = || Self::Sampling(Container::find());
        match kind.or(cgroup.map(|_| Accounting::CgroupV2)) {
            Some(Accounting::CgroupV2) => locate::v2(cgroup),
            Some(Accounting::CgroupV1) => locate::v1(),
            Some(Accounting::Sampling) => Ok(sampling()),
            None => Ok(locate::v2(None).or_else(|_| locate::v1()).unwrap_or_else(|_| sampling())),
        }
    }

    pub fn kind(&self) -> Accounting {
        match self {
            Self::CgroupV2(_) => Accounting::CgroupV2,
            Self::CgroupV1 { .. } => Accounting::CgroupV1,
            Self::Sampling(_) => Accounting::Sampling,
        }
    }

    pub fn meter(&self) -> Result<Box<dyn Meter>> {
        Ok(match self {
            Self::CgroupV2(parent) => Box::new(v2::CgroupV2::new(parent)?),
            Self::CgroupV1 { memory, cpuacct } => Box::new(v1::CgroupV1::new(memory, cpuacct)?),
            Self::Sampling(container) => Box::new(sampling::Sampler::new(container.as_ref())?),
        })
    }
}

/// How much memory all runs together can have: the host's, or most of our container's.
pub(crate) fn memory_available() -> u64 {
    Container::find().map_or_else(host_memory, |container| container.room)
}

/// What a run has used so far.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Usage {
    pub cpu_time: Duration,
    /// The peak, in bytes.
    pub memory: u64,
    pub out_of_memory: bool,
}

/// Measures a launcher's runs, one after another.
pub(crate) trait Meter {
    /// Begins a run.
    fn prepare(&mut self, memory_limit: u64) -> Result<Placement<'_>>;

    /// The longest time to leave between samples.
    fn interval(&self) -> Duration;

    fn sample(&mut self, run: &Snapshot) -> Result<Usage>;

    /// Counts memory that no sample would see. A cgroup sees all of it.
    fn note_shared_mapping(&mut self, _bytes: u64) {}

    /// Counts a process that may have lived between two samples.
    fn note_ended(&mut self, _pid: u32, _cpu_time: Duration) {}

    /// The final figures, once every process has gone.
    fn total(&mut self, run: &Snapshot, exit: &Exit) -> Result<Usage>;
}
