//! The steps between `clone` and `execve`, in the child.
//!
//! The child shares the launcher's descriptor table, so what it opens is the launcher's at once.
//! Everything is prepared beforehand: it allocates nothing, and reports through a shared page.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd, RawFd};
use std::ptr::NonNull;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::mount::MountFlags;
use rustix::process::{Gid, Resource, Rlimit, Signal, Uid};
use rustix::time::ClockId;

use super::signals::Lifeline;

/// What a run that shares the host's `/proc` may read about itself. The rest tells about the host.
pub(crate) const OWN_PROC_FILES: [&CStr; 7] = [
    c"/proc/self/cmdline",
    c"/proc/self/environ",
    c"/proc/self/fd",
    c"/proc/self/maps",
    c"/proc/self/stat",
    c"/proc/self/statm",
    c"/proc/self/status",
];

/// How the program gets into its cgroups. A parent that moved it would stall for milliseconds.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Placement<'a> {
    /// There are none.
    Nowhere,
    /// It writes to these `tasks` files of cgroup v1.
    Join([BorrowedFd<'a>; 2]),
    /// It is born in this folder of cgroup v2.
    BornIn(BorrowedFd<'a>),
}

pub(crate) struct Plan<'a> {
    pub argv: &'a [CString],
    pub env: &'a [CString],
    pub streams: [OwnedFd; 3],
    pub placement: Placement<'a>,
    /// Whether it is in new namespaces, and needs their `/proc`.
    pub mounts_proc: bool,
    pub lifeline: Option<&'a Lifeline>,
    pub rlimits: &'a [(Resource, Rlimit)],
    pub identity: Option<(Uid, Gid)>,
    pub landlock: Option<BorrowedFd<'a>>,
    pub filter: &'a [libc::sock_filter],
    /// What the filter wants to see in the spare fourth argument of `execve`.
    pub exec_token: u64,
    /// Whether the filter holds calls for a tracer, and not for a listener.
    pub traced: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Stage {
    Setup(&'static str),
    Rlimit(Resource, u64),
    Execute,
}

/// What the child leaves for the launcher.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Record {
    pub failure: Option<(Stage, Errno)>,
    pub listener: Option<RawFd>,
    /// Landlock knows files by their inodes, and `/proc` keeps those only while they are open.
    pub proc_files: [Option<RawFd>; OWN_PROC_FILES.len()],
    pub setup_time: Duration,
    pub started_at: Duration,
}

pub(super) struct Context<'a> {
    pub plan: &'a Plan<'a>,
    pub argv: Vec<*const c_char>,
    pub env: Vec<*const c_char>,
    pub record: NonNull<Record>,
    /// Becomes readable once the tracer has attached.
    pub gate: Option<BorrowedFd<'a>>,
    /// The `cgroup.procs` to write to, where the kernel has no `clone3`.
    pub late_cgroup: Option<OwnedFd>,
}

pub(super) extern "C" fn child(context: *mut c_void) -> c_int {
    // SAFETY: the launcher passed a `Context`, and leaves the record alone until we execute or exit.
    let (context, record) = unsafe {
        let context = &*context.cast::<Context<'_>>();
        (context, &mut *context.record.as_ptr())
    };
    let Err(failure) = confine(context, record).and_then(|()| execute(context, record));
    record.failure = Some(failure);
    // SAFETY: this ends the process without running the launcher's exit handlers.
    unsafe { libc::_exit(127) }
}

type Result<T> = std::result::Result<T, (Stage, Errno)>;

fn during(what: &'static str) -> impl Fn(Errno) -> (Stage, Errno) {
    move |errno| (Stage::Setup(what), errno)
}

/// The order of these steps is the security argument: what needs rights comes before they are given
/// up, and the filter is in place before any of the program's code runs.
fn confine(context: &Context<'_>, record: &mut Record) -> Result<()> {
    let plan = context.plan;
    // Otherwise `kill(0, …)` would reach the launcher.
    rustix::process::setpgid(None, None).map_err(during("start a process group"))?;
    if let Some(lifeline) = plan.lifeline {
        lifeline.tie_our_group().map_err(during("tie the run to its launcher"))?;
    }
    if let Some(gate) = context.gate {
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))
            .and_then(|()| rustix::io::read(gate, &mut [0; 8]))
            .map_err(during("wait for the tracer"))?;
    }
    if let Some(procs) = &context.late_cgroup {
        rustix::io::write(procs.as_fd(), b"0").map_err(during("join the cgroup"))?;
    }
    if plan.mounts_proc {
        // Only a member of a PID namespace can mount its /proc. This one shows the run's processes,
        // without its init, and nothing about the host.
        let flags =
            MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
        rustix::mount::mount(c"proc", c"/proc", c"proc", flags, c"subset=pid,hidepid=ptraceable")
            .map_err(during("mount /proc"))?;
    }
    if let Some(ruleset) = plan.landlock {
        grant_own_proc(ruleset, record).map_err(during("grant the run's own /proc"))?;
    }
    for &(resource, limit) in plan.rlimits {
        rustix::process::setrlimit(resource, limit)
            .map_err(|errno| (Stage::Rlimit(resource, limit.current.unwrap_or(u64::MAX)), errno))?;
    }
    if let Some((uid, gid)) = plan.identity {
        rustix::thread::set_thread_groups(&[])
            .and_then(|()| rustix::thread::set_thread_res_gid(gid, gid, gid))
            .and_then(|()| rustix::thread::set_thread_res_uid(uid, uid, uid))
            .map_err(during("give up root"))?;
    }
    if !plan.mounts_proc {
        super::identity::drop_capabilities().map_err(during("drop capabilities"))?;
    }
    rustix::thread::set_no_new_privs(true).map_err(during("renounce new privileges"))?;
    if let Some(ruleset) = plan.landlock {
        super::landlock::restrict_self(ruleset).map_err(during("apply the Landlock rules"))?;
    }
    super::signals::block_only(None);
    record.listener = super::seccomp::install(plan.filter, !plan.traced)
        .map_err(during("install the seccomp filter"))?;
    Ok(())
}

fn grant_own_proc(ruleset: BorrowedFd<'_>, record: &mut Record) -> rustix::io::Result<()> {
    for (path, kept) in OWN_PROC_FILES.iter().zip(&mut record.proc_files) {
        let file = rustix::fs::open(*path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        super::landlock::allow_reading(ruleset, file.as_fd(), path.to_bytes().ends_with(b"/fd"))?;
        *kept = Some(file.into_raw_fd());
    }
    Ok(())
}

fn execute(context: &Context<'_>, record: &mut Record) -> Result<std::convert::Infallible> {
    record.setup_time = super::time(ClockId::ThreadCPUTime);
    if let Placement::Join(cgroups) = context.plan.placement {
        for tasks in cgroups {
            rustix::io::write(tasks, b"0").map_err(during("join the cgroup"))?;
        }
    }
    record.started_at = super::monotonic_time();
    let (argv, env, token) = (context.argv.as_ptr(), context.env.as_ptr(), context.plan.exec_token);
    // SAFETY: both lists end in a null pointer, and their strings are alive in the plan.
    let result = unsafe { libc::syscall(libc::SYS_execve, *argv, argv, env, token) };
    Err((Stage::Execute, super::check(result).err().unwrap_or(Errno::INVAL)))
}
