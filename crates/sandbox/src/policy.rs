//! What a run may see and use.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What the dynamic loader needs.
const LIBRARIES: &[&str] = &[
    "/etc/ld.so.cache",
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
];

/// The rest of the system's software. `/usr` is not granted whole, because container images keep
/// their own data in `/usr/src` and `/usr/local`.
const PROGRAMS: &[&str] = &[
    "/bin",
    "/etc/alternatives",
    "/sbin",
    "/usr/bin",
    "/usr/include",
    "/usr/libexec",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/libexec",
    "/usr/sbin",
    "/usr/share",
];

/// What a run may see and use. Whatever it does not grant is denied.
///
/// Every run also gets a private scratch folder, its own `/proc` entries and the harmless devices.
/// No run has a network.
#[derive(Debug, Clone)]
#[must_use]
pub struct Policy {
    pub(crate) grants: Vec<Grant>,
    pub(crate) limits: Limits,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Grant {
    #[serde(with = "crate::wire::path")]
    pub path: PathBuf,
    pub writable: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub cpu_time: Duration,
    pub wall_time: Duration,
    pub wall_time_excuses_load: bool,
    pub memory: u64,
    pub stack: Option<u64>,
    pub output: u64,
    pub scratch: u64,
    pub file_size: Option<u64>,
    pub tasks: u32,
    pub child_programs: bool,
}

impl Policy {
    /// Grants no path, which suits a static program. The limits are 10 s of CPU time, 30 s of wall
    /// time, 256 MiB of memory, 8 MiB of output, 64 MiB of scratch space and 64 threads, with no
    /// child programs.
    pub fn empty() -> Self {
        let limits = Limits {
            cpu_time: Duration::from_secs(10),
            wall_time: Duration::from_secs(30),
            wall_time_excuses_load: false,
            memory: 256 << 20,
            stack: None,
            output: 8 << 20,
            scratch: 64 << 20,
            file_size: None,
            tasks: 64,
            child_programs: false,
        };
        Self { grants: Vec::new(), limits }
    }

    /// [`Policy::empty`], and the system's shared libraries, read-only.
    pub fn libraries() -> Self {
        static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::empty().read_present(LIBRARIES));
        POLICY.clone()
    }

    /// [`Policy::libraries`], and the system's programs, headers and shared data, read-only.
    pub fn system() -> Self {
        static POLICY: LazyLock<Policy> =
            LazyLock::new(|| Policy::libraries().read_present(PROGRAMS));
        POLICY.clone()
    }

    fn read_present(self, paths: &[&str]) -> Self {
        paths.iter().filter(|path| Path::new(path).exists()).fold(self, Self::read)
    }

    /// Lets the run read and execute a file, or all that is in a folder. The path must be absolute,
    /// and keeps its name inside.
    pub fn read(mut self, path: impl Into<PathBuf>) -> Self {
        self.grants.push(Grant { path: path.into(), writable: false });
        self
    }

    /// Like [`Policy::read`], and lets the run make changes there. Only
    /// [`Policy::file_size_bytes`] bounds what it writes.
    pub fn write(mut self, path: impl Into<PathBuf>) -> Self {
        self.grants.push(Grant { path: path.into(), writable: true });
        self
    }

    /// Limits the CPU time of all the run's threads and processes together.
    pub fn cpu_time(mut self, limit: Duration) -> Self {
        self.limits.cpu_time = limit;
        self
    }

    /// Limits the time from the run's start to its end.
    pub fn wall_time(mut self, limit: Duration) -> Self {
        self.limits.wall_time = limit;
        self
    }

    /// Extends the wall limit, to at most ten times its length, by the time that the run was ready
    /// but other work had the processors. A busy host then does not change the outcome.
    pub fn wall_time_excuses_load(mut self, excuse: bool) -> Self {
        self.limits.wall_time_excuses_load = excuse;
        self
    }

    /// Limits the memory in use, scratch files included. Address space is not limited.
    pub fn memory_bytes(mut self, limit: u64) -> Self {
        self.limits.memory = limit;
        self
    }

    /// Limits the main thread's stack, which may otherwise use the whole memory limit.
    pub fn stack_bytes(mut self, limit: u64) -> Self {
        self.limits.stack = Some(limit);
        self
    }

    /// Limits standard output and standard error together.
    pub fn output_bytes(mut self, limit: u64) -> Self {
        self.limits.output = limit;
        self
    }

    /// Sets the size of the scratch folder. A write beyond it fails.
    pub fn scratch_bytes(mut self, limit: u64) -> Self {
        self.limits.scratch = limit;
        self
    }

    /// Limits each file that the run writes, which may otherwise be as large as the scratch folder.
    pub fn file_size_bytes(mut self, limit: u64) -> Self {
        self.limits.file_size = Some(limit);
        self
    }

    /// Limits how many threads and processes exist at once. Starting one more fails.
    pub fn tasks(mut self, limit: u32) -> Self {
        self.limits.tasks = limit;
        self
    }

    /// Whether the run may fork and execute other programs. Where it may not, trying ends it.
    pub fn child_programs(mut self, allowed: bool) -> Self {
        self.limits.child_programs = allowed;
        self
    }

    /// The granted path through which a run could read `path`, if there is one.
    pub fn grant_covering(&self, path: &Path) -> Option<&Path> {
        let path = path.canonicalize().ok()?;
        let mut grants = self.grants.iter().map(|grant| grant.path.as_path());
        grants.find(|grant| grant.canonicalize().is_ok_and(|grant| path.starts_with(grant)))
    }
}
