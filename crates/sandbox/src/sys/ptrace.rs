//! Tracing, with no request that Linux 4.8 lacks. `ESRCH` from any of these means that the thread
//! has been killed.

use std::ffi::{c_int, c_long};

use rustix::io::Result;
use rustix::process::{DumpableBehavior, dumpable_behavior, set_dumpable_behavior};

use super::check;
use super::child::{Child, Wait};

/// Why a tracee has stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The filter holds its call.
    Held,
    Executed,
    /// It has started a thread or a process, which is traced too.
    Started,
    /// It is entering or leaving a call, after [`resume`] was told to stop there.
    AtCall,
    /// A signal has stopped its whole process.
    Suspended,
    /// This signal is about to be delivered. It is 0 for a thread that is new or has been continued.
    Signal(c_int),
}

impl Stop {
    pub(super) fn from_status(status: c_int) -> Self {
        match (status >> 16, libc::WSTOPSIG(status)) {
            (libc::PTRACE_EVENT_SECCOMP, _) => Self::Held,
            (libc::PTRACE_EVENT_EXEC, _) => Self::Executed,
            (libc::PTRACE_EVENT_STOP, libc::SIGTRAP) => Self::Signal(0),
            (libc::PTRACE_EVENT_STOP, _) => Self::Suspended,
            (0, signal) if signal == libc::SIGTRAP | 0x80 => Self::AtCall,
            (0, signal) => Self::Signal(signal),
            _ => Self::Started,
        }
    }
}

/// # Safety
/// Where the request takes `data` as a pointer, it must be valid for that request.
pub(super) unsafe fn request(
    request: c_long,
    thread: u32,
    address: u64,
    data: usize,
) -> Result<()> {
    // SAFETY: `address` is never one of ours, and the caller answers for `data`.
    check(unsafe { libc::syscall(libc::SYS_ptrace, request, thread, address, data) }).map(drop)
}

/// Only a dumpable process can be traced, and a child is born with its parent's setting.
pub(super) fn while_dumpable<T>(fork: impl FnOnce() -> Result<T>) -> Result<T> {
    let before = dumpable_behavior()?;
    set_dumpable_behavior(DumpableBehavior::Dumpable)?;
    let child = fork();
    if before != DumpableBehavior::Dumpable {
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    }
    child
}

/// Traces a process and all that it starts. If we die, the kernel kills them.
pub(super) fn seize(process: u32) -> Result<()> {
    let options = libc::PTRACE_O_EXITKILL
        | libc::PTRACE_O_TRACESECCOMP
        | libc::PTRACE_O_TRACESYSGOOD
        | libc::PTRACE_O_TRACEEXEC
        | libc::PTRACE_O_TRACECLONE
        | libc::PTRACE_O_TRACEFORK
        | libc::PTRACE_O_TRACEVFORK;
    // SAFETY: this request takes an integer.
    unsafe { request(libc::PTRACE_SEIZE.into(), process, 0, options as usize) }
}

/// Tries it on a child of ours.
pub(crate) fn check_allowed() -> Result<()> {
    let child = while_dumpable(|| {
        Child::fork(|| {
            std::thread::sleep(std::time::Duration::from_secs(60));
            0
        })
    })?;
    seize(child.id())
}

/// Returns once the child has executed its program, or has died. Until then its calls are our own.
pub(super) fn run_until_executed(child: &mut Child) -> Result<()> {
    loop {
        let signal = match child.wait()? {
            Wait::Ended(_) | Wait::Stopped(Stop::Executed) => return Ok(()),
            Wait::Stopped(Stop::Signal(signal)) => signal,
            Wait::Stopped(_) => 0,
        };
        // If it has been killed, the next wait says so.
        let _ = resume(child.id(), signal, false);
    }
}

pub(crate) fn resume(thread: u32, signal: c_int, stop_at_call: bool) -> Result<()> {
    let how = if stop_at_call { libc::PTRACE_SYSCALL } else { libc::PTRACE_CONT };
    // SAFETY: both requests take an integer.
    unsafe { request(how.into(), thread, 0, signal as usize) }
}

/// Leaves a suspended thread as it is, until a signal continues it.
pub(crate) fn listen(thread: u32) -> Result<()> {
    // SAFETY: this request takes nothing.
    unsafe { request(libc::PTRACE_LISTEN.into(), thread, 0, 0) }
}

/// At [`Stop::Held`], the data of the filter's verdict. At [`Stop::Executed`], the thread's old id.
pub(crate) fn message(thread: u32) -> Result<u64> {
    fetch(libc::PTRACE_GETEVENTMSG.into(), thread, 0)
}

pub(crate) fn peek(thread: u32, address: u64) -> Result<[u8; 8]> {
    fetch(libc::PTRACE_PEEKDATA.into(), thread, address).map(u64::to_ne_bytes)
}

fn fetch(what: c_long, thread: u32, address: u64) -> Result<u64> {
    let mut word = 0_u64;
    // SAFETY: each request that is passed here writes one word.
    unsafe { request(what, thread, address, (&raw mut word).expose_provenance()) }?;
    Ok(word)
}

/// Writes even where the tracee itself may only read.
pub(crate) fn poke(thread: u32, address: u64, word: [u8; 8]) -> Result<()> {
    // SAFETY: this request takes an integer.
    unsafe { request(libc::PTRACE_POKEDATA.into(), thread, address, usize::from_ne_bytes(word)) }
}
