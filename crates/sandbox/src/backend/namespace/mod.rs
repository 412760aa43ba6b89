//! Isolation by namespaces.
//!
//! A launcher lives in namespaces of its own (see [`home`]), and lends its empty network to one run
//! after another. Each run gets new PID and IPC namespaces, and a copy of a mount [`template`] with a
//! new scratch folder and `/proc`.
//!
//! The run's PID 1 only sleeps: killing it kills the run. The program is PID 2, so that signals work
//! as usual, but it is the launcher's own child, so that its exit is seen without a go-between.

mod home;
mod identity;
mod layout;
mod template;

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit};
use rustix::thread::UnshareFlags;

use self::home::Home;
use self::template::Templates;
use super::{Isolation, Tree};
use crate::error::{Result, Step};
use crate::policy::Limits;
use crate::seccomp::Filters;
use crate::sys::exec::{Executor, Placement, Plan, Started};
use crate::sys::process::{Exit, Sleeper};
use crate::wire::Job;
use crate::{Accounting, procfs, sys};

pub(super) const PROMISES: &[(&str, &str)] = &[
    ("files", "mount namespace"),
    ("scratch", "private tmpfs"),
    ("network", "empty network namespace"),
    ("processes", "PID namespace and rlimit"),
];

const OPEN_FILES: u64 = 1024;
const QUEUED_SIGNALS: u64 = 1024;

pub(super) struct Namespaces {
    home: Home,
    templates: Templates,
    filters: Filters,
    executor: Executor,
}

impl Namespaces {
    pub fn enter(accounting: Accounting) -> Result<Self> {
        let sampled = accounting == Accounting::Sampling;
        Ok(Self {
            home: Home::enter()?,
            templates: Templates::new(sampled),
            filters: Filters::new(sampled)?,
            executor: Executor::new().step("prepare to start programs")?,
        })
    }

    fn rlimits(&self, limits: &Limits) -> [(Resource, Rlimit); 7] {
        let fixed =
            |resource, value| (resource, Rlimit { current: Some(value), maximum: Some(value) });
        let at_most = |resource, value: u64| {
            fixed(resource, value.min(getrlimit(resource).maximum.unwrap_or(value)))
        };
        // Programs often raise their own stack limit. The memory limit holds them all the same.
        let whole_memory = Rlimit { current: Some(limits.memory), ..getrlimit(Resource::Stack) };
        [
            limits
                .stack
                .map_or((Resource::Stack, whole_memory), |stack| fixed(Resource::Stack, stack)),
            fixed(Resource::Fsize, limits.file_size.unwrap_or(limits.scratch)),
            fixed(Resource::Nproc, u64::from(limits.tasks) + self.home.identity.tasks_of_our_own()),
            at_most(Resource::Nofile, OPEN_FILES),
            at_most(Resource::Sigpending, QUEUED_SIGNALS),
            fixed(Resource::Memlock, 0),
            // Zero stops core files, but only 1 also stops the host's crash handler.
            at_most(Resource::Core, 1),
        ]
    }
}

impl Isolation for Namespaces {
    fn start(
        &mut self,
        job: &Job,
        streams: [OwnedFd; 3],
        placement: Placement<'_>,
    ) -> Result<Box<dyn Tree + '_>> {
        let rlimits = self.rlimits(&job.limits);
        self.home.come_back()?;
        let template = self.templates.get(&job.grants, &self.home)?;
        let scratch = template.enter_copy(job.limits.scratch, self.home.identity)?;
        if let Some(folder) = &job.current_dir {
            rustix::process::chdir(folder).step(format_args!("start in {folder:?}"))?;
        }
        sys::process::unshare(UnshareFlags::NEWIPC).step("make an IPC namespace")?;
        let init = self.home.start_init()?;

        let (filter, exec_token) = self.filters.get(job.limits.child_programs);
        let plan = Plan {
            argv: &job.argv,
            env: &job.env,
            streams,
            rlimits: &rlimits,
            identity: self.home.identity.to_assume(),
            filter,
            exec_token,
            placement,
        };
        let program = self.executor.start(plan)?;
        Ok(Box::new(Run { program, init, scratch, alone: !job.limits.child_programs }))
    }
}

/// The program must be dropped first: an init cannot die until all its processes are reaped.
struct Run {
    program: Started,
    init: Sleeper,
    scratch: OwnedFd,
    alone: bool,
}

impl Tree for Run {
    fn started_at(&self) -> Duration {
        self.program.at
    }

    fn setup_time(&self) -> Duration {
        self.program.setup_time
    }

    fn exit_notifier(&self) -> BorrowedFd<'_> {
        self.program.process.as_fd()
    }

    fn seccomp_listener(&self) -> BorrowedFd<'_> {
        self.program.listener.as_fd()
    }

    fn scratch(&self) -> &OwnedFd {
        &self.scratch
    }

    fn pids(&self) -> Vec<u32> {
        // The launcher stays in the run's mount namespace, so this is the run's own `/proc`.
        procfs::numbered("/proc").into_iter().filter(|&pid| pid != 1).collect()
    }

    fn end(&mut self) -> Result<Exit> {
        if self.alone {
            return self.program.process.end().step("end the run");
        }
        self.init.process.kill();
        let exit = self.program.process.end().step("end the run")?;
        self.init.process.end().step("end the run's other processes")?;
        Ok(exit)
    }
}
