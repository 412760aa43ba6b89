//! Starting the program, from the launcher's side. [`confine`](super::confine) is the child's.

use std::ffi::{CString, c_int};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::{self, NonNull};
use std::time::Duration;

use rustix::event::{EventfdFlags, eventfd};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::mm::{MapFlags, ProtFlags};

use super::child::Child;
use super::confine::{Context, Placement, Plan, Record, Stage, child};
use super::process::Stack;
use super::ptrace;
use crate::error::{Result, Step};
use crate::{Error, ErrorKind};

/// A program that has been executed. If it is traced, it is stopped before its first instruction.
pub(crate) struct Started {
    pub process: Child,
    pub listener: Option<OwnedFd>,
    pub at: Duration,
    /// The CPU time that its process had used by then.
    pub setup_time: Duration,
    _proc_files: Vec<OwnedFd>,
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
        let gate = plan.traced.then(|| eventfd(0, EventfdFlags::CLOEXEC));
        let gate = gate.transpose().step("prepare to trace")?;
        let mut context = Context {
            plan: &plan,
            argv: pointers(plan.argv),
            env: pointers(plan.env),
            record: self.record,
            gate: gate.as_ref().map(AsFd::as_fd),
            late_cgroup: None,
        };

        // SAFETY: the page is ours alone until the child exists.
        unsafe { self.record.write(Record::default()) };
        set_streams(plan.streams.each_ref()).step("set the standard streams")?;
        let process = match context.gate {
            Some(gate) => self.start_traced(&mut context, gate),
            None => self.clone_child(&mut context).step("start a process"),
        };
        set_streams([&self.null; 3]).step("release the standard streams")?;
        // SAFETY: the child has executed or died, so it no longer has the page.
        let record = unsafe { self.record.read() };
        // SAFETY: the child made these descriptors in our table, and nothing else knows of them.
        let own = |fd| unsafe { OwnedFd::from_raw_fd(fd) };
        let listener = record.listener.map(own);
        let _proc_files = record.proc_files.into_iter().flatten().map(own).collect();

        let Record { started_at: at, setup_time, .. } = record;
        match (process?, record.failure) {
            (_, Some((stage, errno))) => Err(explain(stage, errno, &plan)),
            (process, None) if !at.is_zero() && !process.is_reaped() => {
                Ok(Started { process, listener, at, setup_time, _proc_files })
            }
            _ => Err(Error::setup("the run was killed before its program could start")
                .with_remedy("raise the memory limit")),
        }
    }

    fn start_traced(&mut self, context: &mut Context<'_>, gate: BorrowedFd<'_>) -> Result<Child> {
        let mut process =
            ptrace::while_dumpable(|| self.clone_child(context)).step("start a process")?;
        ptrace::seize(process.id())
            .and_then(|()| rustix::io::write(gate, &1_u64.to_ne_bytes()))
            .and_then(|_| ptrace::run_until_executed(&mut process))
            .step("trace the run")?;
        Ok(process)
    }

    /// Unless the child is to be traced, we are suspended until it has executed or died.
    fn clone_child(&mut self, context: &mut Context<'_>) -> rustix::io::Result<Child> {
        let plan = context.plan;
        let mut flags = libc::CLONE_FILES | if plan.traced { 0 } else { libc::CLONE_VFORK };
        match plan.placement {
            Placement::BornIn(cgroup) => match clone_into(cgroup, flags, context) {
                Err(Errno::NOSYS | Errno::TOOBIG) => {
                    let access = OFlags::WRONLY | OFlags::CLOEXEC;
                    let procs = rustix::fs::openat(cgroup, "cgroup.procs", access, Mode::empty());
                    context.late_cgroup = Some(procs?);
                }
                other => return other,
            },
            Placement::Join(_) if !plan.traced => flags |= libc::CLONE_VM,
            // Sharing is quicker, but all our pages would count in the program's resident peak.
            Placement::Join(_) | Placement::Nowhere => {}
        }
        let (stack, argument) = (self.stack.top(), ptr::from_mut(context).cast());
        // SAFETY: a child that shares our memory has it to itself, as we are suspended, and changes
        // nothing there but the stack, the record and `errno`.
        Child::new(unsafe { libc::clone(child, stack, flags | libc::SIGCHLD, argument) })
    }
}

fn clone_into(
    cgroup: BorrowedFd<'_>,
    flags: c_int,
    context: &mut Context<'_>,
) -> rustix::io::Result<Child> {
    const CLONE_INTO_CGROUP: u64 = 1 << 33;
    // SAFETY: the structure is all integers, for which zero means "not used".
    let mut args: libc::clone_args = unsafe { std::mem::zeroed() };
    args.flags = flags as u64 | CLONE_INTO_CGROUP;
    args.exit_signal = libc::SIGCHLD as u64;
    args.cgroup = cgroup.as_raw_fd() as u64;
    // SAFETY: this forks, and with one thread no lock is held in the copy. `child` never returns.
    let pid = unsafe { libc::syscall(libc::SYS_clone3, &raw mut args, size_of_val(&args)) };
    if pid == 0 {
        child(ptr::from_mut(context).cast());
    }
    Child::new(pid as c_int)
}

fn set_streams(streams: [&impl AsFd; 3]) -> rustix::io::Result<()> {
    rustix::stdio::dup2_stdin(streams[0])?;
    rustix::stdio::dup2_stdout(streams[1])?;
    rustix::stdio::dup2_stderr(streams[2])
}

fn explain(stage: Stage, errno: Errno, plan: &Plan<'_>) -> Error {
    let cause = io::Error::from(errno);
    match stage {
        Stage::Setup(what) => Error::setup(format!("cannot {what}: {cause}")),
        Stage::Rlimit(resource, value) => {
            Error::setup(format!("cannot set the {resource:?} rlimit to {value}: {cause}"))
                .with_remedy("raise the hard limit (see `ulimit -Ha`), or ask for less")
        }
        Stage::Execute => not_executed(&plan.argv[0], errno),
    }
}

pub(crate) fn not_executed(program: &CString, errno: Errno) -> Error {
    let kind = match errno {
        Errno::NOENT | Errno::NOTDIR => ErrorKind::NotFound,
        _ => ErrorKind::NotExecutable,
    };
    let (program, cause) = (program.to_string_lossy(), io::Error::from(errno));
    Error::new(kind, format!("cannot run {program}: {cause}"))
}
