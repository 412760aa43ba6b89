//! The two signals that a launcher relies on: `SIGCHLD` from its run, and `SIGKILL` to it.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use rustix::fs::OFlags;
use rustix::io::Result;
use rustix::pipe::PipeFlags;

use super::check;

fn set_of(signal: Option<c_int>) -> libc::sigset_t {
    let mut set = MaybeUninit::uninit();
    // SAFETY: the first call initialises the set.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        if let Some(signal) = signal {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

pub(super) fn block_only(signal: Option<c_int>) {
    // SAFETY: the kernel only reads the set.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &set_of(signal), std::ptr::null_mut()) };
}

/// A descriptor that becomes readable when a child ends or a tracee stops. It never blocks.
pub(crate) fn child_changes() -> Result<OwnedFd> {
    block_only(Some(libc::SIGCHLD));
    let (set, flags) = (set_of(Some(libc::SIGCHLD)), libc::SFD_CLOEXEC | libc::SFD_NONBLOCK);
    // SAFETY: the kernel only reads the set, and the descriptor that it returns has no other owner.
    unsafe { check(libc::signalfd(-1, &set, flags)).map(|fd| OwnedFd::from_raw_fd(fd)) }
}

/// Has the kernel kill a process group when the launcher dies, however it dies.
///
/// It is a pipe that only the launcher holds. When either end closes, the other signals its owner.
/// `PDEATHSIG` would reach only the first process.
#[derive(Debug)]
pub(crate) struct Lifeline([OwnedFd; 2]);

impl Lifeline {
    pub fn new() -> Result<Self> {
        const F_SETSIG: c_int = 10;
        let ends: [OwnedFd; 2] = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?.into();
        for end in &ends {
            // SAFETY: this command takes an integer.
            check(unsafe { libc::fcntl(end.as_raw_fd(), F_SETSIG, libc::SIGKILL) })?;
            rustix::fs::fcntl_setfl(end, OFlags::ASYNC)?;
        }
        Ok(Self(ends))
    }

    /// For the leader of a run's group.
    pub(super) fn tie_our_group(&self) -> Result<()> {
        let group = -rustix::process::getpid().as_raw_pid();
        self.0.iter().try_for_each(|end| {
            // SAFETY: this command takes an integer.
            check(unsafe { libc::fcntl(end.as_raw_fd(), libc::F_SETOWN, group) }).map(drop)
        })
    }
}
