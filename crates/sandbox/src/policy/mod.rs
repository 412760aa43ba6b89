//! What a run may see and use.

mod system;
mod terms;

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use self::system::{LIBRARIES, NETWORK_FILES, PROGRAMS, RESOLVER_FILES};
pub(crate) use self::terms::{Connections, Files, Grant, Limits, Network, Right};

/// A limit that no run reaches, and that can be added to.
const FOR_EVER: Duration = Duration::from_secs(1 << 40);

/// What a run may see and use. Whatever it does not grant is denied.
///
/// Every run also gets a private scratch folder, its own `/proc` entries and the harmless devices.
#[derive(Debug, Clone)]
#[must_use]
pub struct Policy {
    files: Files,
    pub(crate) network: Connections,
    pub(crate) extra_calls: BTreeSet<String>,
    limits: Limits,
    pub(crate) any_time: bool,
}

/// A part of the sandbox that can be switched off, for code that is trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// Without it, the run can use every file that its uid can, outside `/proc`, `/sys` and `/dev`.
    Files,
    /// Without it, the run has the host's network, though still no Unix sockets.
    Network,
    /// Without it, neither CPU time nor wall time is limited.
    Time,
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
            symbolic_links: true,
        };
        let (files, network, extra_calls) = Default::default();
        Self { files, network, extra_calls, limits, any_time: false }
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
    pub fn read(self, path: impl Into<PathBuf>) -> Self {
        self.grant(path.into(), Right::Read)
    }

    /// Like [`Policy::read`], and lets the run make changes there. Only
    /// [`Policy::file_size_bytes`] bounds what it writes.
    pub fn write(self, path: impl Into<PathBuf>) -> Self {
        self.grant(path.into(), Right::Write)
    }

    /// Lets the run read the names in a folder. Landlock also shows those in the folders beneath.
    pub fn list(self, folder: impl Into<PathBuf>) -> Self {
        self.grant(folder.into(), Right::List)
    }

    /// Takes a path out of the grants that hold it. The folders between such a grant and the path can
    /// then not be added to, nor listed under Landlock. Grants beneath the path stay.
    pub fn hide(self, path: impl Into<PathBuf>) -> Self {
        self.grant(path.into(), Right::Hide)
    }

    fn grant(mut self, path: PathBuf, right: Right) -> Self {
        self.files.grants.push(Grant { path, right });
        self
    }

    /// Lets the run open TCP connections to these addresses and ports, and read the system's
    /// certificates. Every IPv4 address sorts before every IPv6 address.
    ///
    /// Under every backend, this needs the right to trace a child.
    pub fn connect(
        mut self,
        addresses: RangeInclusive<IpAddr>,
        ports: RangeInclusive<u16>,
    ) -> Self {
        self.network.allowed.push((addresses, ports));
        if self.network.kind != Network::Closed {
            return self;
        }
        self.network.kind = Network::Listed;
        self.read_present(NETWORK_FILES)
    }

    /// Tells a run that may [`connect`](Policy::connect) the address of a host. It has no other way to
    /// look a name up.
    pub fn host_name(mut self, name: impl Into<String>, address: IpAddr) -> Self {
        self.network.names.push((name.into(), address));
        self
    }

    /// Adds a system call to the allow-list. Starting the run fails if that would break a promise.
    pub fn system_call(mut self, name: impl Into<String>) -> Self {
        self.extra_calls.insert(name.into());
        self
    }

    /// Switches one layer off, whatever else is said about it.
    pub fn unrestricted(mut self, layer: Layer) -> Self {
        match layer {
            Layer::Files => self.files.unrestricted = true,
            Layer::Time => self.any_time = true,
            Layer::Network => {
                self.network.kind = Network::Open;
                return self.read_present(NETWORK_FILES).read_present(RESOLVER_FILES);
            }
        }
        self
    }

    pub(crate) fn files(&self) -> Files {
        let everything = vec![Grant { path: "/".into(), right: Right::Write }];
        let unrestricted = self.files.unrestricted;
        Files {
            grants: if unrestricted { everything } else { self.files.grants.clone() },
            unrestricted,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        let unlimited = Limits { cpu_time: FOR_EVER, wall_time: FOR_EVER, ..self.limits };
        if self.any_time { unlimited } else { self.limits }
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

    /// Sets the size of the scratch folder. Under namespaces a write beyond it fails, and otherwise it
    /// ends the run.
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

    /// Whether the run may make symbolic links, as it may at first. One that is left in a writable grant
    /// can redirect a grant that another run has inside that folder.
    pub fn symbolic_links(mut self, allowed: bool) -> Self {
        self.limits.symbolic_links = allowed;
        self
    }

    /// The granted path through which a run could read `path`, if there is one.
    pub fn grant_covering(&self, path: &Path) -> Option<&Path> {
        let path = path.canonicalize().ok()?;
        let grants = self.files.grants.iter().filter(|grant| grant.right >= Right::Read);
        let mut grants = grants.map(|grant| grant.path.as_path());
        grants.find(|grant| grant.canonicalize().is_ok_and(|grant| path.starts_with(grant)))
    }
}
