//! How the supervisor hears from a run: its held calls, and its end.
//!
//! Calls come by a seccomp listener or by a [`tracer`]. A listener costs less. Only a tracer can
//! change a call's arguments, and only under a tracer does a held call never fail with `EINTR`.

mod tracer;

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};
use syscalls::Sysno;

pub(crate) use self::tracer::{PAGES, Tracer};
use crate::error::{Result, Step};
use crate::procfs::Task;
use crate::seccomp::bpf::NATIVE_ARCH;
use crate::sys;
use crate::sys::child::Child;

/// A system call that the filter holds up.
#[derive(Debug, Clone)]
pub(crate) struct Call {
    pub thread: u32,
    pub number: i32,
    /// It came through another architecture's entry, where numbers mean something else.
    pub foreign: bool,
    pub args: [u64; 6],
    /// The listener's name for it.
    pub id: u64,
}

impl Call {
    /// Empty for a call that this architecture does not have.
    pub fn name(&self) -> &'static str {
        let number = usize::try_from(self.number).ok().filter(|_| !self.foreign);
        number.and_then(Sysno::new).map_or("", |call| call.name())
    }

    /// An argument that the kernel reads as an `int`.
    pub fn int(&self, index: usize) -> i32 {
        self.args[index] as i32
    }
}

#[derive(Debug)]
pub(crate) enum Event {
    /// The first process has ended. It is not reaped, so that its id is not used again.
    Exited,
    Held(Call),
    /// A thread has finished its call. Only a tracer tells.
    Passed(u32),
    /// An orphan or a tracee has died. If it is a process, it had used this much CPU time.
    Ended {
        thread: u32,
        cpu_time: Option<Duration>,
    },
    /// A process has a new program, and waits for [`Channel::release`]. Only a tracer tells.
    Executed {
        process: u32,
        former_thread: u32,
    },
}

#[derive(Debug)]
pub(crate) enum Reply {
    Proceed,
    /// The call is not made, and returns this.
    Return(Result<(), Errno>),
    /// This call is made instead, or the same one, with some arguments changed. [`Event::Passed`]
    /// follows. Only a tracer can do this.
    Substitute(Option<Sysno>, Vec<(usize, Argument)>),
}

#[derive(Debug)]
pub(crate) enum Argument {
    Value(u64),
    /// A pointer to these bytes, in memory that the run cannot change. A call may have two.
    Bytes(Vec<u8>),
}

pub(crate) enum Means {
    Listener(OwnedFd),
    Tracer(Tracer),
}

pub(crate) struct Channel<'a> {
    means: Means,
    child_changes: BorrowedFd<'a>,
    /// Signals are merged, so after one we look until nothing is left.
    may_have_changed: bool,
    has_call: bool,
    hung_up: bool,
}

impl<'a> Channel<'a> {
    pub fn new(means: Means, child_changes: BorrowedFd<'a>) -> Self {
        Self { means, child_changes, may_have_changed: false, has_call: false, hung_up: false }
    }

    /// Sleeps until there may be an event, or `other` is readable, which it returns.
    pub fn wait(&mut self, other: BorrowedFd<'_>, timeout: Duration) -> Result<bool> {
        let listener = match &self.means {
            Means::Listener(listener) if !self.hung_up => Some(listener.as_fd()),
            _ => None,
        };
        let mut fds = [other, self.child_changes, listener.unwrap_or(other)]
            .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
        let timeout = if self.may_have_changed { Duration::ZERO } else { timeout };
        poll(&mut fds, Timespec::try_from(timeout).ok().as_ref()).step("watch the run")?;
        let [other, changes, calls] = fds.each_ref().map(PollFd::revents);
        if listener.is_some() {
            // The listener hangs up a moment before the exit shows.
            (self.has_call, self.hung_up) =
                (calls.contains(PollFlags::IN), calls == PollFlags::HUP);
        }
        if !changes.is_empty() {
            let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
            rustix::io::read(self.child_changes, &mut signal).step("watch the run")?;
            self.may_have_changed = true;
        }
        Ok(!other.is_empty())
    }

    pub fn next(&mut self, first: &Child) -> Result<Option<Event>> {
        if self.may_have_changed {
            match first.changed().step("wait for the run")? {
                Some((id, true)) if id == first.id() => return Ok(Some(Event::Exited)),
                Some((id, ended)) => return self.collect(id, ended),
                None => self.may_have_changed = false,
            }
        }
        let (Means::Listener(listener), true) = (&self.means, self.has_call) else {
            return Ok(None);
        };
        self.has_call = false;
        let notice = sys::seccomp::receive(listener.as_fd()).step("read a system call")?;
        Ok(notice.map(|libc::seccomp_notif { id, pid: thread, data, .. }| {
            let foreign = data.arch != NATIVE_ARCH;
            Event::Held(Call { thread, number: data.nr, foreign, args: data.args, id })
        }))
    }

    /// Reaps an orphan, or deals with a tracee's stop.
    fn collect(&mut self, id: u32, ended: bool) -> Result<Option<Event>> {
        if ended {
            let cpu_time = sys::process::cpu_time_of(id);
            Child::reap(id).step("reap a process")?;
            if let Means::Tracer(tracer) = &mut self.means {
                tracer.forget(id);
            }
            return Ok(Some(Event::Ended { thread: id, cpu_time }));
        }
        match (&mut self.means, Child::take_stop(id)) {
            (Means::Tracer(tracer), Some(stop)) => Ok(or_kill(id, tracer.stopped(id, stop))),
            _ => Ok(None),
        }
    }

    pub fn answer(&mut self, call: &Call, reply: Reply) -> Result<()> {
        let listener = match &mut self.means {
            Means::Listener(listener) => listener,
            Means::Tracer(tracer) => {
                or_kill(call.thread, tracer.answer(call.thread, reply));
                return Ok(());
            }
        };
        let result = match reply {
            Reply::Proceed => None,
            Reply::Return(result) => Some(result),
            Reply::Substitute(..) => Some(Err(Errno::ACCESS)),
        };
        sys::seccomp::answer(listener.as_fd(), call.id, result).step("answer a system call")
    }

    /// Lets a process run the program that it has just executed, or else kills it.
    pub fn release(&mut self, process: u32, may_run: bool) {
        if let Means::Tracer(tracer) = &mut self.means {
            or_kill(process, if may_run { tracer.release(process) } else { Err(Errno::ACCESS) });
        }
    }

    /// Reads the caller's memory, up to `length` bytes or to a byte for which `is_end` holds.
    fn read_until(
        &self,
        thread: u32,
        address: u64,
        length: usize,
        is_end: fn(u8) -> bool,
    ) -> Result<Vec<u8>, Errno> {
        let memory = match self.means {
            Means::Tracer(_) => None,
            // `process_vm_readv` is forbidden in many containers.
            Means::Listener(_) => {
                Some(File::open(Task::caller(thread).file("mem")).map_err(|_| Errno::PERM)?)
            }
        };
        let word_at = |address| match &memory {
            None => sys::ptrace::peek(thread, address).ok(),
            Some(memory) => {
                let mut word = [0; 8];
                memory.read_exact_at(&mut word, address).ok().map(|()| word)
            }
        };
        let mut bytes = Vec::new();
        while bytes.len() < length {
            let next = address.checked_add(bytes.len() as u64).ok_or(Errno::FAULT)?;
            // An aligned word never crosses into another page.
            let word = word_at(next & !7).ok_or(Errno::FAULT)?;
            for &byte in word[next as usize % 8..].iter().take(length - bytes.len()) {
                if is_end(byte) {
                    return Ok(bytes);
                }
                bytes.push(byte);
            }
        }
        Ok(bytes)
    }

    /// What an argument points to. The run can change it at any time, so decide on this copy alone.
    pub fn read(&self, call: &Call, argument: usize, length: usize) -> Result<Vec<u8>, Errno> {
        self.read_until(call.thread, call.args[argument], length, |_| false)
    }

    /// Like [`Channel::read`], for a path.
    pub fn read_path(&self, call: &Call, argument: usize) -> Result<Vec<u8>, Errno> {
        let longest = libc::PATH_MAX as usize;
        let path = self.read_until(call.thread, call.args[argument], longest, |byte| byte == 0)?;
        if path.len() < longest { Ok(path) } else { Err(Errno::NAMETOOLONG) }
    }
}

/// A tracee can make requests fail, as by loading a register with what cannot be written back. It is
/// then stopped in an unknown state, and must not go on.
fn or_kill<T: Default>(thread: u32, result: Result<T, Errno>) -> T {
    if let (Err(errno), Some(thread)) = (&result, Pid::from_raw(thread as i32))
        && *errno != Errno::SRCH
    {
        // This fails only if it has been killed already.
        let _ = rustix::process::kill_process(thread, Signal::KILL);
    }
    result.unwrap_or_default()
}
