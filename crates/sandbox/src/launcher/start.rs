//! From a job to a running program, the same way under every backend.

use std::cell::OnceCell;
use std::ffi::CString;
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use rustix::process::{Resource, Rlimit, getrlimit};

use super::tree::Tree;
use crate::backend::{Site, Walls};
use crate::channel::{Means, Tracer};
use crate::error::{Result, Step};
use crate::mediator::HOSTS_FILE;
use crate::policy::{Limits, Network};
use crate::seccomp::{Filter, Filters, Variant};
use crate::sys::confine::{Placement, Plan};
use crate::sys::exec::Executor;
use crate::sys::signals::Lifeline;
use crate::wire::{Job, Setup};
use crate::{Backend, Error, accounting, sys};

const OPEN_FILES: u64 = 1024;
const QUEUED_SIGNALS: u64 = 1024;

pub(super) struct Starter {
    backend: Backend,
    sampled: bool,
    executor: Executor,
    filters: Filters,
    /// Not where the launcher's death ends a PID namespace.
    lifeline: Option<Lifeline>,
    tracing: OnceCell<Result<()>>,
    own_proc: File,
}

pub(crate) fn check_tracing() -> Result<()> {
    sys::ptrace::check_allowed().step("trace a child process").map_err(|error| {
        error.with_remedy(
            "set the sysctl kernel.yama.ptrace_scope to 0 or 1, use a container profile that \
             allows ptrace, and do not run Assize under a debugger",
        )
    })
}

impl Starter {
    pub fn new(setup: &Setup) -> Result<Self> {
        let lifeline = setup.backend.shares_host().then(Lifeline::new).transpose();
        Ok(Self {
            backend: setup.backend,
            sampled: setup.is_sampled(),
            executor: Executor::new().step("prepare to start programs")?,
            filters: Filters::default(),
            lifeline: lifeline.step("prepare to end programs")?,
            tracing: OnceCell::new(),
            own_proc: File::open("/proc").step("open /proc")?,
        })
    }

    /// Whether the run's calls go to a tracer. Finding out takes a child, so do it before a site is
    /// waiting for one.
    pub fn is_traced(&self, job: &Job) -> Result<bool> {
        let tracing = || self.tracing.get_or_init(check_tracing);
        if self.backend == Backend::Ptrace {
            return Ok(true);
        } else if job.network.kind == Network::Listed {
            let refusal = |error: Error| error.during("limit a run to some hosts");
            return tracing().clone().map(|()| true).map_err(refusal);
        }
        // A signal can make a call that waits for a listener fail with EINTR, which a shell does not
        // expect of `fork`, nor anybody of `stat`.
        let is_exposed = job.watched || (self.backend.shares_host() && job.limits.child_programs);
        Ok(is_exposed && tracing().is_ok())
    }

    pub fn start(
        &mut self,
        job: &Job,
        site: Site,
        traced: bool,
        streams: [OwnedFd; 3],
        placement: Placement<'_>,
    ) -> Result<(Tree, Means, Rc<Filter>)> {
        let (landlock, kernel_confines_signals) = match &site.walls {
            Walls::Namespaces { .. } => (None, true),
            Walls::Landlock { ruleset, confines_signals } => (Some(ruleset), *confines_signals),
            Walls::Checks => (None, false),
        };
        let filter = self.filters.get(Variant {
            backend: self.backend,
            sampled: self.sampled,
            kernel_confines_signals,
            traced,
            watched: job.watched,
            child_programs: job.limits.child_programs,
            symbolic_links: job.limits.symbolic_links,
            network: job.network.kind,
            extra_calls: job.extra_calls.clone(),
        })?;
        leave_gifts(job, &site, &streams[0]).step("put a file in the scratch folder")?;
        match &job.current_dir {
            Some(folder) => {
                rustix::process::chdir(folder).step(format_args!("start in {folder:?}"))
            }
            None => rustix::process::fchdir(site.scratch.as_fd()).step("enter the scratch folder"),
        }?;

        let mut program = self.executor.start(Plan {
            argv: &job.argv,
            env: &environment(job, &site.scratch.path),
            streams,
            placement,
            mounts_proc: !self.backend.shares_host(),
            lifeline: self.lifeline.as_ref(),
            rlimits: &rlimits(&job.limits, &site.walls),
            identity: site.identity,
            landlock: landlock.map(AsFd::as_fd),
            filter: &filter.program,
            exec_token: filter.exec_token,
            traced,
        })?;
        program.process.leads_group = filter.variant.is_one_group();
        // `Task::caller` relies on this.
        rustix::process::fchdir(&self.own_proc).step("enter /proc")?;
        let tracer = || Means::Tracer(Tracer::new(filter.variant.guards_pages()));
        let means = program.listener.take().map_or_else(tracer, Means::Listener);
        Ok((Tree::new(program, site, job.limits, job.gift_bytes), means, filter))
    }
}

/// The files that a run finds in its scratch folder. We write them, so no cgroup charges it for them.
fn leave_gifts(job: &Job, site: &Site, stdin: &OwnedFd) -> io::Result<()> {
    if let Some(name) = &job.input_file {
        let mut input = File::from(stdin.try_clone()?);
        io::copy(&mut input, &mut site.scratch.create(name, site.identity)?)?;
        input.rewind()?;
    }
    if job.network.kind == Network::Listed {
        let hosts = job.network.hosts_file();
        io::copy(&mut hosts.as_bytes(), &mut site.scratch.create(HOSTS_FILE, site.identity)?)?;
    }
    Ok(())
}

/// Programs look for `/tmp` unless they are told otherwise.
fn environment(job: &Job, scratch: &Path) -> Vec<CString> {
    let is_told = job.env.iter().any(|variable| variable.as_bytes().starts_with(b"TMPDIR="));
    let variable = CString::new([b"TMPDIR=", scratch.as_os_str().as_bytes()].concat()).ok();
    let needed = variable.filter(|_| !is_told && scratch != Path::new("/tmp"));
    job.env.iter().cloned().chain(needed).collect()
}

fn rlimits(limits: &Limits, walls: &Walls) -> Vec<(Resource, Rlimit)> {
    let fixed = |resource, value| (resource, Rlimit { current: Some(value), maximum: Some(value) });
    let at_most = |resource, value: u64| {
        fixed(resource, value.min(getrlimit(resource).maximum.unwrap_or(value)))
    };
    // Programs often raise their own stack limit. The memory limit holds them all the same.
    // Each thread gets a stack of this size too, and the kernel refuses one that the host could not hold.
    let stack = limits.memory.min(accounting::host_memory() / 2);
    let whole_memory = Rlimit { current: Some(stack), ..getrlimit(Resource::Stack) };
    let mut rlimits = vec![
        limits.stack.map_or((Resource::Stack, whole_memory), |stack| fixed(Resource::Stack, stack)),
        fixed(Resource::Fsize, limits.largest_file()),
        at_most(Resource::Nofile, OPEN_FILES),
        at_most(Resource::Sigpending, QUEUED_SIGNALS),
        fixed(Resource::Memlock, 0),
        // Zero stops core files, but only 1 also stops the host's crash handler.
        at_most(Resource::Core, 1),
    ];
    if let Walls::Namespaces { tasks_of_our_own, .. } = walls {
        rlimits.push(fixed(Resource::Nproc, u64::from(limits.tasks) + tasks_of_our_own));
    }
    rlimits
}
