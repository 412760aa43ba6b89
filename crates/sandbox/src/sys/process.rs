//! The launcher's own process, what it can learn of others, and the child that only holds namespaces.

use std::ffi::{c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::Result;
use rustix::process::{Pid, WaitOptions};
use rustix::thread::UnshareFlags;

use super::check;
use super::child::Child;
use crate::procfs;

/// Drops the descriptors and signal settings that the caller passed on by accident, so that no run
/// inherits them. Returns the socket that came as standard input. Call it before anything is opened.
pub(crate) fn forget_inheritance() -> io::Result<UnixStream> {
    for fd in procfs::numbered("/proc/self/fd").into_iter().filter(|&fd| fd > 2) {
        // SAFETY: nothing in this process owns a descriptor yet. One of the numbers was the
        // listing's own, and closing that again only fails.
        unsafe { libc::close(fd as c_int) };
    }
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    let socket = rustix::stdio::stdin().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(rustix::stdio::stdout())?;
    Ok(socket.into())
}

pub(crate) fn unshare(namespaces: UnshareFlags) -> Result<()> {
    // SAFETY: the hazard is a descriptor table that other threads use, and there are none.
    unsafe { rustix::thread::unshare_unsafe(namespaces) }
}

/// Forks, and returns only in the child. The parent waits for it and exits.
pub(crate) fn continue_in_child() -> Result<()> {
    // SAFETY: with one thread, no lock is held in the copy.
    let Some(child) = Pid::from_raw(check(unsafe { libc::fork() })?) else { return Ok(()) };
    // SAFETY: this process uses no descriptor again, and runs no destructor. It must let go of the
    // socket, so that the caller notices if the child dies.
    unsafe {
        libc::syscall(libc::SYS_close_range, 0, c_int::MAX, 0);
        let _ = rustix::process::waitpid(Some(child), WaitOptions::empty());
        libc::_exit(0)
    }
}

/// Whether a process or a thread is in this process group.
pub(crate) fn is_member(group: u32, id: i32) -> bool {
    // SAFETY: this takes an integer. rustix's wrapper cannot return the 0 of a kernel thread.
    id > 0 && unsafe { libc::getpgid(id) } == group as i32
}

/// The exact CPU time of a process, with all its threads, until it is reaped. `None` for a thread.
pub(crate) fn cpu_time_of(pid: u32) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: each call writes only the one value that it is given.
    let found = unsafe {
        libc::clock_getcpuclockid(pid as i32, &raw mut clock) == 0
            && libc::clock_gettime(clock, &raw mut time) == 0
    };
    found.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Memory for a child that shares ours.
#[derive(Debug)]
pub(super) struct Stack(Box<[MaybeUninit<u128>]>);

impl Stack {
    pub fn new() -> Self {
        Self(Box::new_uninit_slice((64 << 10) / size_of::<u128>()))
    }

    pub fn top(&mut self) -> *mut c_void {
        self.0.as_mut_ptr_range().end.cast()
    }
}

/// A child that holds new namespaces open and does nothing else. As PID 1, it has the kernel reap
/// orphans. It shares the launcher's memory, which makes it far cheaper than a fork.
///
/// A run cannot reach that memory through it: it is not dumpable, and has rights that the run lacks.
#[derive(Debug)]
pub(crate) struct Sleeper {
    /// Comes first, so that the process is gone before its stack is freed.
    pub process: Child,
    pub pidfd: OwnedFd,
    _stack: Stack,
}

impl Sleeper {
    pub fn start(namespaces: UnshareFlags) -> Result<Self> {
        extern "C" fn sleep(_: *mut c_void) -> c_int {
            // SAFETY: this runs no code of ours, and cannot fail, so `errno` is left alone.
            unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
            while let Ok(Some(_)) = rustix::process::wait(WaitOptions::NOHANG) {}
            loop {
                rustix::event::pause();
            }
        }

        let (mut stack, mut pidfd) = (Stack::new(), -1);
        let shared = libc::CLONE_VM | libc::CLONE_FILES;
        let flags = namespaces.bits() as c_int | shared | libc::CLONE_PIDFD | libc::SIGCHLD;
        // SAFETY: `sleep` touches no memory but its own stack, which outlives it. Once the call has
        // succeeded, the descriptor is new and has no other owner.
        let (process, pidfd) = unsafe {
            let pid = libc::clone(sleep, stack.top(), flags, std::ptr::null_mut(), &raw mut pidfd);
            (Child::new(pid)?, OwnedFd::from_raw_fd(pidfd))
        };
        Ok(Self { process, pidfd, _stack: stack })
    }
}
