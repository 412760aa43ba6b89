//! Choosing how runs are confined on this host, and starting them.

use std::ffi::{CString, OsString};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::accounting::Source;
use crate::error::{Result, Step};
use crate::output::{Drain, Streams};
use crate::pool::Pool;
use crate::wire::{self, Job, Request, Setup};
use crate::{Accounting, Backend, Command, Enforcement, Error, Policy, Running, launcher};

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
        let backend = self.backend.unwrap_or(Backend::Namespace);
        let source = Source::choose(self.accounting, self.cgroup.as_deref())?;
        let enforcement = Enforcement { backend, accounting: source.kind() };
        let pool = Pool::new(executable, Setup { backend, accounting: source });
        pool.put_back(pool.take()?);
        Ok(Sandbox { pool: Arc::new(pool), enforcement })
    }
}

impl Sandbox {
    /// Begins with the best that this host offers.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// What confines and measures this sandbox's runs.
    pub fn enforcement(&self) -> Enforcement {
        self.enforcement
    }

    /// Starts a run without waiting for it. A command that cannot be started is reported by
    /// [`Running::wait`].
    pub fn spawn(&self, policy: &Policy, command: Command) -> Result<Running> {
        let Command { program, args, env, current_dir, stdin, stdout, stderr, keep_scratch } =
            command;
        let env = env.into_iter().map(|(name, value)| [name, value].join("=".as_ref()));
        let job = Job {
            grants: policy.grants.clone(),
            limits: policy.limits,
            argv: [program.into()].into_iter().chain(args).map(c_string).collect::<Result<_>>()?,
            env: env.map(c_string).collect::<Result<_>>()?,
            current_dir: current_dir.map(|folder| c_string(folder.into())).transpose()?,
            keep_scratch,
        };

        let stdin = stdin.into_fd().step("open standard input")?;
        let (stdout, stdout_drain) = stdout.open().step("open standard output")?;
        let (stderr, stderr_drain) = match stderr {
            Some(stderr) => stderr.open(),
            None => stdout.try_clone().map(|fd| (fd, Drain::default())),
        }
        .step("open standard error")?;

        let launcher = self.pool.take()?;
        let fds = [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()];
        wire::send(&launcher.socket, &Request::Run(Box::new(job)), &fds)
            .step("reach the launcher")?;
        let streams = Streams::new(stdout_drain, stderr_drain, policy.limits.output);
        Ok(Running::new(launcher, Arc::clone(&self.pool), streams, self.enforcement))
    }
}

fn c_string(text: OsString) -> Result<CString> {
    CString::new(text.into_vec())
        .map_err(|_| Error::setup("an argument, variable or path contains a NUL byte"))
}
