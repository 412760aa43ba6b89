//! Starting the program: the steps between `clone` and `execve`.
//!
//! The launcher is suspended until the child has executed the program or failed. The child shares
//! its descriptor table, so the seccomp listener that it makes is the launcher's at once. Everything
//! is prepared beforehand: the child allocates nothing, and reports through a shared page.

use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::ptr::{self, NonNull};
use std::time::Duration;

use rustix::io::Errno;
use rustix::mm::{MapFlags, ProtFlags};
use rustix::mount::MountFlags;
use rustix::process::{Gid, Resource, Rlimit, Uid};
use rustix::time::ClockId;

use super::process::{Child, Stack};
use crate::error::{Result, Step};
use crate::{Error, ErrorKind};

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
    pub rlimits: &'a [(Resource, Rlimit)],
    pub identity: Option<(Uid, Gid)>,
    pub filter: &'a [libc::sock_filter],
    /// What the filter wants to see in the spare fourth argument of `execve`.
    pub exec_token: u64,
    pub placement: Placement<'a>,
}

/// A program that has been executed.
pub(crate) struct Started {
    pub process: Child,
    pub listener: OwnedFd,
    pub at: Duration,
    /// The CPU time that its process had used by then.
    pub setup_time: Duration,
}

#[derive(Debug, Clone, Copy)]
enum Stage {
    Setup(&'static str),
    Rlimit(Resource, u64),
    Execute,
}

/// What the child leaves for the launcher.
#[derive(Debug, Clone, Copy, Default)]
struct Record {
    failure: Option<(Stage, Errno)>,
    listener: Option<RawFd>,
    setup_time: Duration,
    started_at: Duration,
}

struct Context<'a> {
    plan: &'a Plan<'a>,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    record: NonNull<Record>,
}

pub(crate) struct Executor {
    /// In a shared mapping that lasts as long as the launcher.
    record: NonNull<Record>,
    stack: Stack,
    null: File,
}

impl Executor {
    pub fn new() -> io::Result<Self> {
        let (size, access) = (size_of::<Record>(), ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: the kernel chooses the address, so nothing is replaced.
        let page =
            unsafe { rustix::mm::mmap_anonymous(ptr::null_mut(), size, access, MapFlags::SHARED) }?;
        let record = NonNull::new(page.cast()).ok_or(Errno::NOMEM)?;
        Ok(Self { record, stack: Stack::new(), null: File::open("/dev/null")? })
    }

    pub fn start(&mut self, plan: Plan<'_>) -> Result<Started> {
        let pointers = |strings: &[CString]| {
            strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
        };
        let (argv, env) = (pointers(plan.argv), pointers(plan.env));
        let context = Context { plan: &plan, argv, env, record: self.record };

        // SAFETY: the page is ours alone until the child exists.
        unsafe { self.record.write(Record::default()) };
        set_streams(plan.streams.each_ref()).step("set the standard streams")?;
        let process = self.clone_child(&context);
        set_streams([&self.null; 3]).step("release the standard streams")?;
        let process = process.step("start a process")?;
        // SAFETY: the child has executed or died, so it no longer has the page.
        let record = unsafe { self.record.read() };
        // SAFETY: the child made this descriptor in our table, and nothing else knows of it.
        let listener = record.listener.map(|fd| unsafe { OwnedFd::from_raw_fd(fd) });

        match (record.failure, listener) {
            (Some((stage, errno)), _) => Err(explain(stage, errno, &plan)),
            (None, Some(listener)) if !record.started_at.is_zero() => {
                let Record { started_at: at, setup_time, .. } = record;
                Ok(Started { process, listener, at, setup_time })
            }
            (None, _) => Err(Error::setup("the run was killed before its program could start")
                .with_remedy("raise the memory limit")),
        }
    }

    fn clone_child(&mut self, context: &Context<'_>) -> rustix::io::Result<Child> {
        let flags = libc::CLONE_VFORK | libc::CLONE_FILES | libc::CLONE_PIDFD;
        let argument = ptr::from_ref(context).cast_mut().cast();
        let mut pidfd = -1;
        let memory = match context.plan.placement {
            Placement::BornIn(cgroup) => {
                const CLONE_INTO_CGROUP: u64 = 1 << 33;
                // SAFETY: the structure is all integers, for which zero means "not used".
                let mut args: libc::clone_args = unsafe { std::mem::zeroed() };
                args.flags = flags as u64 | CLONE_INTO_CGROUP;
                args.pidfd = (&raw mut pidfd).expose_provenance() as u64;
                args.exit_signal = libc::SIGCHLD as u64;
                args.cgroup = cgroup.as_raw_fd() as u64;
                // SAFETY: this forks, and with one thread no lock is held in the copy. `child`
                // never returns.
                return unsafe {
                    let pid = libc::syscall(libc::SYS_clone3, &raw mut args, size_of_val(&args));
                    if pid == 0 {
                        child(argument);
                    }
                    Child::from_clone(pid as c_int, pidfd)
                };
            }
            Placement::Join(_) => libc::CLONE_VM,
            // Sharing is quicker, but all our pages would count in the program's resident peak.
            Placement::Nowhere => 0,
        };
        let flags = flags | memory | libc::SIGCHLD;
        // SAFETY: we are suspended while the child uses `context` and the stack, and it changes no
        // memory but that stack, the record and `errno`.
        unsafe {
            let pid = libc::clone(child, self.stack.top(), flags, argument, &raw mut pidfd);
            Child::from_clone(pid, pidfd)
        }
    }
}

fn set_streams(streams: [&impl std::os::fd::AsFd; 3]) -> rustix::io::Result<()> {
    rustix::stdio::dup2_stdin(streams[0])?;
    rustix::stdio::dup2_stdout(streams[1])?;
    rustix::stdio::dup2_stderr(streams[2])
}

extern "C" fn child(context: *mut c_void) -> c_int {
    // SAFETY: the launcher passed a `Context`, and is suspended until we execute or exit, so the
    // record is ours alone.
    let (context, record) = unsafe {
        let context = &*context.cast::<Context<'_>>();
        (context, &mut *context.record.as_ptr())
    };
    let Err(failure) = confine_and_execute(context, record);
    record.failure = Some(failure);
    // SAFETY: this ends the process without running the launcher's exit handlers.
    unsafe { libc::_exit(127) }
}

/// The order of these steps is the security argument: what needs rights comes before they are given
/// up, and the filter is in place before any of the program's code runs.
fn confine_and_execute(
    context: &Context<'_>,
    record: &mut Record,
) -> Result<std::convert::Infallible, (Stage, Errno)> {
    let plan = context.plan;
    let during = |what| move |errno| (Stage::Setup(what), errno);

    // Otherwise `kill(0, …)` would reach the launcher.
    rustix::process::setpgid(None, None).map_err(during("start a process group"))?;
    // Only a member of a PID namespace can mount its /proc. This one shows the run's processes,
    // without its init, and nothing about the host.
    let flags = MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    rustix::mount::mount(c"proc", c"/proc", c"proc", flags, c"subset=pid,hidepid=ptraceable")
        .map_err(during("mount /proc"))?;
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
    rustix::thread::set_no_new_privs(true).map_err(during("renounce new privileges"))?;
    record.listener =
        Some(super::seccomp::install(plan.filter).map_err(during("install the seccomp filter"))?);

    record.setup_time = super::time(ClockId::ThreadCPUTime);
    if let Placement::Join(cgroups) = plan.placement {
        for tasks in cgroups {
            rustix::io::write(tasks, b"0").map_err(during("join the cgroup"))?;
        }
    }
    record.started_at = super::monotonic_time();
    let (argv, env) = (context.argv.as_ptr(), context.env.as_ptr());
    // SAFETY: both lists end in a null pointer, and their strings are alive in the plan.
    let result = unsafe { libc::syscall(libc::SYS_execve, *argv, argv, env, plan.exec_token) };
    Err((Stage::Execute, super::check(result).err().unwrap_or(Errno::INVAL)))
}

fn explain(stage: Stage, errno: Errno, plan: &Plan<'_>) -> Error {
    let cause = io::Error::from(errno);
    match stage {
        Stage::Setup(what) => Error::setup(format!("cannot {what}: {cause}")),
        Stage::Rlimit(resource, value) => {
            Error::setup(format!("cannot set the {resource:?} rlimit to {value}: {cause}"))
                .with_remedy("raise the hard limit (see `ulimit -Ha`), or ask for less")
        }
        Stage::Execute => {
            let program = plan.argv.first().map(|path| path.to_string_lossy()).unwrap_or_default();
            let kind = match errno {
                Errno::NOENT | Errno::NOTDIR => ErrorKind::NotFound,
                _ => ErrorKind::NotExecutable,
            };
            Error::new(kind, format!("cannot run {program}: {cause}"))
        }
    }
}
