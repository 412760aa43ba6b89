//! The launcher's own process, and its children.

use std::ffi::{c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::{Errno, Result};
use rustix::process::{Pid, Signal, WaitOptions};
use rustix::thread::UnshareFlags;

use super::check;
use crate::{Status, procfs};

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
    let mut none = MaybeUninit::uninit();
    // SAFETY: the first call initialises the set that the second reads.
    unsafe {
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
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

/// How a process ended, and what it and the children that it waited for had used.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Exit {
    pub code: Option<i32>,
    pub signal: Option<i32>,
    pub cpu_time: Duration,

    pub peak_resident: u64,
}

impl Exit {
    pub fn status(&self) -> Status {
        match self.signal {
            None => Status::Exited,
            Some(libc::SIGXFSZ) => Status::OutputLimit,
            Some(_) => Status::Signaled,
        }
    }
}

/// A child process, which is killed and reaped when this is dropped.
#[derive(Debug)]
pub(crate) struct Child {
    pid: Pid,
    pidfd: OwnedFd,
    reaped: bool,
}

impl Child {
    /// # Safety
    /// `pid` and `pidfd` must be what one `clone` with `CLONE_PIDFD` has just returned.
    pub(super) unsafe fn from_clone(pid: c_int, pidfd: c_int) -> Result<Self> {
        let pid = Pid::from_raw(check(pid)?).ok_or(Errno::CHILD)?;
        // SAFETY: the call succeeded, so the descriptor is new and has no other owner.
        Ok(Self { pid, pidfd: unsafe { OwnedFd::from_raw_fd(pidfd) }, reaped: false })
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    pub fn kill(&self) {
        // This fails only if the process has gone.
        let _ = rustix::process::pidfd_send_signal(&self.pidfd, Signal::KILL);
    }

    /// Kills the process unless it has exited, and reaps it.
    pub fn end(&mut self) -> Result<Exit> {
        self.kill();
        let (mut status, mut usage) = (0, MaybeUninit::<libc::rusage>::uninit());
        // SAFETY: the kernel fills in both on success, and only then is `usage` read.
        let usage = unsafe {
            check(libc::wait4(self.pid.as_raw_pid(), &raw mut status, 0, usage.as_mut_ptr()))?;
            usage.assume_init()
        };
        self.reaped = true;
        let duration = |time: libc::timeval| {
            Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
        };
        Ok(Exit {
            code: libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status)),
            signal: libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status)),
            cpu_time: duration(usage.ru_utime) + duration(usage.ru_stime),

            peak_resident: (usage.ru_maxrss as u64) << 10,
        })
    }
}

impl AsFd for Child {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pidfd.as_fd()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.reaped {
            let _ = self.end();
        }
    }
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
        // SAFETY: `sleep` touches no memory but its own stack, which outlives it.
        let process = unsafe {
            let pid = libc::clone(sleep, stack.top(), flags, std::ptr::null_mut(), &raw mut pidfd);
            Child::from_clone(pid, pidfd)?
        };
        Ok(Self { process, _stack: stack })
    }
}
