//! The launcher's children: waiting for them, and ending them.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::time::Duration;

use rustix::io::{Errno, Result};
use rustix::process::{Pid, Signal};

use super::check;
use super::ptrace::Stop;
use crate::Status;

/// How a process ended, and what it and the children that it waited for had used.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Exit {
    pub code: Option<i32>,
    pub signal: Option<i32>,
    pub cpu_time: Duration,
    /// The part of that which was spent in the kernel.
    pub system_time: Duration,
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

/// What has become of a child or a tracee.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Wait {
    Ended(Exit),
    Stopped(Stop),
}

/// Waits for a process or thread, or for any member of the group `-target`. One that has ended is reaped.
fn wait(target: c_int) -> Result<(u32, Wait)> {
    let (mut status, mut usage) = (0, MaybeUninit::<libc::rusage>::uninit());
    // SAFETY: the kernel fills in both on success, and only then is `usage` read.
    let (id, usage) = unsafe {
        let id = check(libc::wait4(target, &raw mut status, libc::__WALL, usage.as_mut_ptr()))?;
        (id as u32, usage.assume_init())
    };
    if libc::WIFSTOPPED(status) {
        return Ok((id, Wait::Stopped(Stop::from_status(status))));
    }
    let duration = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    let exit = Exit {
        code: libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status)),
        signal: libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status)),
        cpu_time: duration(usage.ru_utime) + duration(usage.ru_stime),
        system_time: duration(usage.ru_stime),
        peak_resident: (usage.ru_maxrss as u64) << 10,
    };
    Ok((id, Wait::Ended(exit)))
}

/// The id, code and status of a change, without waiting. The id is 0 where there is none.
fn wait_id(kind: libc::idtype_t, id: u32, flags: c_int) -> Result<(u32, c_int, c_int)> {
    // SAFETY: the structure is all integers, and stays zero where nothing has changed.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        check(libc::waitid(kind, id, &raw mut info, flags | libc::WNOHANG | libc::__WALL))?;
        Ok((info.si_pid() as u32, info.si_code, info.si_status()))
    }
}

/// A child process, which is killed and reaped when this is dropped. Until then its id is not reused.
#[derive(Debug)]
pub(crate) struct Child {
    pid: Pid,
    /// Whether its process group, which none of its descendants can leave, goes with it.
    pub leads_group: bool,
    reaped: bool,
}

impl Child {
    /// Takes what `clone` has just returned.
    pub(super) fn new(pid: c_int) -> Result<Self> {
        let pid = Pid::from_raw(check(pid)?).ok_or(Errno::CHILD)?;
        Ok(Self { pid, leads_group: false, reaped: false })
    }

    /// A child that exits with what `work` returns.
    pub(super) fn fork(work: impl FnOnce() -> c_int) -> Result<Self> {
        // SAFETY: with one thread, no lock is held in the copy, which runs no exit handlers.
        unsafe {
            match libc::fork() {
                0 => libc::_exit(work()),
                pid => Self::new(pid),
            }
        }
    }

    pub fn id(&self) -> u32 {
        self.pid.as_raw_pid() as u32
    }

    pub(super) fn is_reaped(&self) -> bool {
        self.reaped
    }

    pub(super) fn wait(&mut self) -> Result<Wait> {
        let (_, change) = wait(self.pid.as_raw_pid())?;
        self.reaped = matches!(change, Wait::Ended(_));
        Ok(change)
    }

    /// The id of something in it that can be waited for now, and whether that has ended.
    pub fn changed(&self) -> Result<Option<(u32, bool)>> {
        let kind = if self.leads_group { libc::P_PGID } else { libc::P_PID };
        let (id, code, _) = wait_id(kind, self.id(), libc::WEXITED | libc::WNOWAIT)?;
        Ok((id != 0).then_some((id, ![libc::CLD_TRAPPED, libc::CLD_STOPPED].contains(&code))))
    }

    /// Takes the stop that [`Child::changed`] has found, unless its thread has been killed meanwhile.
    pub fn take_stop(thread: u32) -> Option<Stop> {
        let (found, _, status) = wait_id(libc::P_PID, thread, libc::WSTOPPED).ok()?;
        (found != 0).then(|| Stop::from_status(status << 8 | 0x7F))
    }

    /// Reaps an orphan or a tracee that [`Child::changed`] has found to have ended.
    pub fn reap(id: u32) -> Result<()> {
        wait_id(libc::P_PID, id, libc::WEXITED).map(drop)
    }

    pub fn kill(&self) {
        // Either fails only if there is nothing left to kill.
        let _ = if self.leads_group {
            rustix::process::kill_process_group(self.pid, Signal::KILL)
        } else {
            rustix::process::kill_process(self.pid, Signal::KILL)
        };
    }

    /// Kills it unless it has exited, and returns once it has gone, with its group if it leads one.
    pub fn end(&mut self) -> Result<Exit> {
        self.kill();
        self.reaped = true;
        let (pid, mut ours) = (self.pid.as_raw_pid(), None);
        loop {
            match wait(if self.leads_group { -pid } else { pid }) {
                Ok((id, Wait::Ended(exit))) if id == self.id() && self.leads_group => {
                    ours = Some(exit);
                }
                Ok((id, Wait::Ended(exit))) if id == self.id() => return Ok(exit),
                Ok(_) => {}
                Err(Errno::CHILD) => return ours.ok_or(Errno::CHILD),
                Err(errno) => return Err(errno),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.reaped {
            let _ = self.end();
        }
    }
}
