//! Choosing how runs are confined on this host, and starting them.

use std::ffi::{CString, OsString};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::FileType;

use crate::accounting::{self, Source};
use crate::backend::Outsider;
use crate::backend::layout::Access;
use crate::error::{Result, Step};
use crate::gift::{self, Gift};
use crate::output::{Drain, Streams};
use crate::policy::Network;
use crate::pool::Pool;
use crate::wire::{self, Job, Request, Setup};
use crate::{
    Accounting, Backend, Command, Enforcement, Error, Policy, Running, launcher, scratch, seccomp,
};

/// Starts runs. Any number of threads may share one, and its runs share nothing with each other.
#[derive(Debug, Clone)]
pub struct Sandbox {
    pool: Arc<Pool>,
    enforcement: Enforcement,
}

/// The choices that a [`Sandbox`] otherwise makes by itself.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    backend: Option<Backend>,
    accounting: Option<Accounting>,
    cgroup: Option<PathBuf>,
    launcher: Option<PathBuf>,
}

impl Builder {
    /// Insists on one backend, instead of the first that works.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend: Some(backend), ..self }
    }

    /// Insists on one kind of accounting, instead of the first that works.
    pub fn accounting(self, accounting: Accounting) -> Self {
        Self { accounting: Some(accounting), ..self }
    }

    /// Makes the runs' cgroups in this delegated cgroup v2 folder, instead of beneath our own.
    pub fn cgroup(self, folder: impl Into<PathBuf>) -> Self {
        Self { cgroup: Some(folder.into()), ..self }
    }

    /// Uses this executable as the launcher, instead of the current one. It must call
    /// [`init`](crate::init) from the same version of this crate, as `assize-launcher` does.
    pub fn launcher(self, executable: impl Into<PathBuf>) -> Self {
        Self { launcher: Some(executable.into()), ..self }
    }

    /// Starts the first launcher. Fails, with a remedy, where this host cannot confine a run.
    pub fn build(self) -> Result<Sandbox> {
        let executable = self.launcher.map_or_else(launcher::current_executable, Ok)?;
        let accounting = Source::choose(self.accounting, self.cgroup.as_deref())?;
        let start = |backend| Sandbox::start(backend, &accounting, &executable);
        if let Some(backend) = self.backend {
            return start(backend);
        }
        let (mut reasons, mut remedies) = (String::new(), Vec::new());
        for &backend in Backend::ALL {
            let error = match start(backend) {
                Ok(sandbox) => return Ok(sandbox),
                Err(error) => error,
            };
            reasons += &format!("\n{backend}: {error}");
            remedies.extend(error.remedy().map(|remedy| format!("for {backend}, {remedy}")));
        }
        let error = Error::setup(format!("no backend can confine a run on this host{reasons}"));
        Err(if remedies.is_empty() { error } else { error.with_remedy(remedies.join("\n")) })
    }
}

impl Sandbox {
    /// Begins with the best that this host offers.
    pub fn builder() -> Builder {
        Builder::default()
    }

    fn start(backend: Backend, accounting: &Source, executable: &Path) -> Result<Self> {
        let scratch_parent = std::path::absolute(std::env::temp_dir()).step("find TMPDIR")?;
        let mut outsider = None;
        if backend.shares_host() {
            outsider = Outsider::choose()?;
            scratch::sweep(&scratch_parent);
        }
        let (enforcement, accounting) =
            (Enforcement::new(backend, accounting.kind()), accounting.clone());
        let setup = Setup { backend, accounting, host_network: false, scratch_parent, outsider };
        let pool = Pool::new(executable.into(), setup);
        pool.put_back(pool.take(false)?);
        Ok(Self { pool: Arc::new(pool), enforcement })
    }

    /// The host's folder in which scratch folders are made, if they are: the temporary folder, under
    /// every backend but `namespace`. A run that is granted it can see into other runs'.
    pub fn scratch_parent(&self) -> Option<&Path> {
        self.enforcement.backend.shares_host().then_some(&self.pool.setup.scratch_parent)
    }

    /// How much memory all runs together can have: the host's, or most of our container's.
    pub fn memory_available(&self) -> u64 {
        accounting::memory_available()
    }

    /// Fails, with a remedy, if a run could not read `path` even when it is granted.
    ///
    /// That happens only under root without namespaces, where a run is a user who owns nothing.
    pub fn check_reach(&self, path: &Path) -> Result<()> {
        let Some(outsider) = self.pool.setup.outsider else { return Ok(()) };
        let real = path.canonicalize().step(format_args!("find {}", path.display()))?;
        outsider.check_reach(&real, Access::Read)
    }

    /// Lets runs reach what they are granted inside a folder of mode 0700, which stays closed to other
    /// users. It fails where they cannot get as far as the folder.
    pub fn admit(&self, folder: &Path) -> Result<()> {
        let Some(outsider) = self.pool.setup.outsider else { return Ok(()) };
        let what = format!("open {} to runs", folder.display());
        outsider.check_way_to(&folder.canonicalize().step(&what)?)?;
        outsider.admit(folder).step(what)
    }

    /// Fails, with a remedy, if the policy adds a system call that cannot be allowed here.
    pub fn check(&self, policy: &Policy) -> Result<()> {
        let check = |name: &String| seccomp::check_extra_call(name, self.enforcement);
        policy.extra_calls.iter().try_for_each(check)
    }

    /// What confines and measures this sandbox's runs.
    pub fn enforcement(&self) -> Enforcement {
        self.enforcement
    }

    /// Starts a run without waiting for it. A command that cannot be started is reported by
    /// [`Running::wait`].
    pub fn spawn(&self, policy: &Policy, command: Command) -> Result<Running> {
        self.check(policy)?;
        let Command { program, args, env, current_dir, stdin, stdout, stderr, input_file, .. } =
            command;
        let stdin = stdin.into_fd().step("open standard input")?;
        let (gifts, bundle) = gift::wrap(command.files)?;
        let env = env.into_iter().map(|(name, value)| [name, value].join("=".as_ref()));
        let job = Job {
            files: policy.files(),
            network: policy.network.clone(),
            extra_calls: policy.extra_calls.clone(),
            limits: policy.limits(),
            argv: [program.into()].into_iter().chain(args).map(c_string).collect::<Result<_>>()?,
            env: env.map(c_string).collect::<Result<_>>()?,
            current_dir: current_dir.map(|folder| c_string(folder.into())).transpose()?,
            gift_bytes: gift_bytes(policy, &gifts, input_file.as_deref(), &stdin)?,
            gifts,
            input_file,
            keep_scratch: command.keep_scratch,
            watched: command.watched,
        };
        let enforcement = Enforcement {
            network: job.network.kind,
            any_files: job.files.unrestricted,
            any_time: policy.any_time,
            ..self.enforcement
        };

        let (stdout, stdout_drain) = stdout.open().step("open standard output")?;
        let (stderr, stderr_drain) = match stderr {
            Some(stderr) => stderr.open(),
            None => stdout.try_clone().map(|fd| (fd, Drain::default())),
        }
        .step("open standard error")?;

        let launcher = self.pool.take(job.network.kind != Network::Closed)?;
        let streams = Streams::new(stdout_drain, stderr_drain, job.limits.output);
        let fds = [&stdin, &stdout, &stderr].into_iter().chain(&bundle);
        let fds: Vec<_> = fds.map(AsFd::as_fd).collect();
        wire::send(&launcher.socket, &Request::Run(Box::new(job)), &fds)
            .step("reach the launcher")?;

        Ok(Running::new(launcher, Arc::clone(&self.pool), streams, enforcement))
    }
}

/// The room that the files which a run is given take in its scratch folder.
fn gift_bytes(
    policy: &Policy,
    gifts: &[Gift],
    input_file: Option<&str>,
    stdin: &OwnedFd,
) -> Result<u64> {
    let mut sizes: Vec<_> = gifts.iter().map(|gift| gift.size).collect();
    if policy.network.kind == Network::Listed {
        sizes.push(policy.network.hosts_file().len() as u64);
    }
    if let Some(name) = input_file {
        let input = rustix::fs::fstat(stdin).step("inspect standard input")?;
        if name.contains('/') || !FileType::from_raw_mode(input.st_mode).is_file() {
            return Err(Error::setup(format!("cannot make {name:?} a copy of standard input"))
                .with_remedy("give it a name without a folder, and an input that is not a pipe"));
        }
        sizes.push(input.st_size as u64);
    }
    Ok(sizes.iter().map(|size| size.next_multiple_of(rustix::param::page_size() as u64)).sum())
}

fn c_string(text: OsString) -> Result<CString> {
    CString::new(text.into_vec())
        .map_err(|_| Error::setup("an argument, variable or path contains a NUL byte"))
}
