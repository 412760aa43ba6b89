//! Answering the system calls that the filter holds up.
//!
//! A decision may rest on a call's registers, which the run cannot change meanwhile. What they point
//! to can change at any time. So a call that depends on memory is either given a checked copy
//! ([`paths`], [`sockets`]), or is made by the supervisor in the run's stead ([`attributes`]).

mod attributes;
mod journal;
mod operands;
mod paths;
mod sockets;
mod turns;
mod view;

use std::collections::HashSet;
use std::os::fd::BorrowedFd;
use std::rc::Rc;
use std::time::Duration;

use rustix::io::Errno;

use self::journal::Journal;
use self::turns::Turns;
use self::view::View;
use crate::accounting::Meter;
use crate::channel::{Call, Channel, Event, PAGES, Reply};
use crate::error::Result;
use crate::launcher::Tree;
use crate::procfs::Task;
use crate::seccomp::{self, Action, Filter, Reason};
use crate::sys::exec::not_executed;
use crate::sys::process::is_member;
use crate::wire::Job;
use crate::{Attempt, Backend, Violation};

/// The name, in the scratch folder, of what a run with an allow-list reads as `/etc/hosts`.
pub(crate) const HOSTS_FILE: &str = ".hosts";

/// How soon a call that waits for its turn is looked at again.
const RETRY: Duration = Duration::from_millis(1);

pub(crate) struct Mediator<'a> {
    pub channel: Channel<'a>,
    job: &'a Job,
    filter: Rc<Filter>,
    view: View,
    turns: Turns,
    journal: Journal,
    /// The threads that have been refused a process group of their own.
    want_own_group: HashSet<u32>,
}

impl<'a> Mediator<'a> {
    /// Lets a traced program begin.
    pub fn new(
        channel: Channel<'a>,
        job: &'a Job,
        filter: Rc<Filter>,
        tree: &Tree,
    ) -> Result<Self> {
        let view = View::new(&tree.site, tree.first().id(), &filter.variant);
        let turns = Turns::new(&view)?;
        let journal = Journal::new(job.watched);
        let mut mediator =
            Self { channel, job, filter, view, turns, journal, want_own_group: HashSet::new() };
        if mediator.filter.variant.traced && !mediator.admit_program(tree.first().id()) {
            return Err(not_executed(&job.argv[0], Errno::NOENT));
        }
        Ok(mediator)
    }

    pub fn into_attempts(self) -> Vec<Attempt> {
        self.journal.into_attempts()
    }

    /// Like [`Channel::wait`].
    pub fn wait(&mut self, other: BorrowedFd<'_>, timeout: Duration) -> Result<bool> {
        self.turns.let_sleepers_go();
        let timeout = match (self.take_turn()?, self.turns.has_waiters()) {
            (_, false) => timeout,
            (true, true) => Duration::ZERO,
            (false, true) => timeout.min(RETRY),
        };
        self.channel.wait(other, timeout)
    }

    /// Returns the violation that has to end the run, if this is one.
    pub fn handle(
        &mut self,
        event: Event,
        tree: &mut Tree,
        meter: &mut dyn Meter,
    ) -> Result<Option<Violation>> {
        let mut passed = |thread| {
            self.turns.end(thread);
            tree.census.iter_mut().for_each(|census| census.passed(thread));
        };
        match event {
            Event::Exited => {}
            Event::Passed(thread) => passed(thread),
            Event::Ended { thread, cpu_time } => {
                passed(thread);
                self.want_own_group.remove(&thread);
                if let Some(time) = cpu_time.filter(|_| self.filter.variant.backend.shares_host()) {
                    meter.note_ended(thread, time);
                }
            }
            Event::Executed { process, former_thread } => {
                [process, former_thread].into_iter().for_each(passed);
                self.admit_program(process);
            }
            Event::Held(call) => {
                passed(call.thread);
                return self.decide(call, tree, meter);
            }
        }
        Ok(None)
    }

    fn decide(
        &mut self,
        call: Call,
        tree: &mut Tree,
        meter: &mut dyn Meter,
    ) -> Result<Option<Violation>> {
        let reply = match self.filter.decide(&call) {
            Action::Allow => Reply::Proceed,
            Action::Fail(errno) => {
                self.journal.refused_call(&call);
                Reply::Return(Err(Errno::from_raw_os_error(errno)))
            }
            Action::Hold(Reason::Forbidden) => return Ok(Some(seccomp::violation(&call))),
            Action::Hold(Reason::Mapping) => self.mapping(&call, meter),
            Action::Hold(Reason::NewTask) => self.new_task(&call, tree),
            Action::Hold(Reason::NewGroup) => {
                self.want_own_group.insert(call.thread);
                fail(Errno::PERM)
            }
            Action::Hold(Reason::Signal) => self.signal(&call, tree.first().id()),
            Action::Hold(Reason::Attributes) => Reply::Return(self.change_attributes(&call)),
            Action::Hold(Reason::Address) => self.address(&call).unwrap_or_else(fail),
            Action::Hold(Reason::Path) if self.checks_paths() => {
                self.turns.join(call);
                return self.take_turn().map(|_| None);
            }
            Action::Hold(Reason::Path) => self.observe_path(&call),
        };
        self.channel.answer(&call, reply).map(|()| None)
    }

    fn checks_paths(&self) -> bool {
        self.filter.variant.backend == Backend::Ptrace
    }

    /// Answers one call that names a file, if it is the turn of any.
    fn take_turn(&mut self) -> Result<bool> {
        let Some(call) = self.turns.next() else { return Ok(false) };
        let reply = self.check_path(&call).unwrap_or_else(fail);
        if !matches!(reply, Reply::Substitute(..)) {
            self.turns.end(call.thread);
        }
        self.channel.answer(&call, reply).map(|()| true)
    }

    /// The kernel opens a program's interpreter without a call that we could check. So before a new
    /// program begins, we look at what has been loaded, and kill it if any of that is not granted.
    fn admit_program(&mut self, process: u32) -> bool {
        let is_granted = (!self.checks_paths() && !self.job.watched) || {
            let files = Task::caller(process).mapped_files();
            files.is_some_and(|files| self.may_load(&files) || !self.checks_paths())
        };
        self.channel.release(process, is_granted);
        is_granted
    }

    fn new_task(&mut self, call: &Call, tree: &mut Tree) -> Reply {
        let limit = tree.limits.tasks;
        let allowed = tree.census.as_mut().is_none_or(|census| census.admit(call.thread, limit));
        if call.name() != "clone" || call.int(0) & libc::CLONE_THREAD == 0 {
            self.journal.new_program();
        }
        if allowed { Reply::Proceed } else { fail(Errno::AGAIN) }
    }

    /// Any process outside the run seems not to exist, as in a PID namespace.
    fn signal(&self, call: &Call, group: u32) -> Reply {
        match (call.name(), call.int(0)) {
            // `timeout` does not notice that it is still in our group, and would end the whole run.
            ("kill", 0) if self.want_own_group.contains(&call.thread) => Reply::Return(Ok(())),
            ("kill", target) if target == 0 || target == -(group as i32) => Reply::Proceed,
            (_, target) if is_member(group, target) => Reply::Proceed,
            _ => fail(Errno::SRCH),
        }
    }

    fn mapping(&self, call: &Call, meter: &mut dyn Meter) -> Reply {
        let [address, length, new_length, flags, new_address, _] = call.args;
        let has = |wanted: i32| flags as i32 & wanted == wanted;
        let touches = |address: u64, length: u64| {
            // A processor may ignore the top byte of an address.
            let start = address & (u64::MAX >> 8);
            start < PAGES.end && start.saturating_add(length) > PAGES.start
        };
        let touches_pages = match call.name() {
            "mmap" => has(libc::MAP_FIXED) && touches(address, length),
            "mremap" if has(libc::MREMAP_FIXED) && touches(new_address, new_length) => true,
            _ => touches(address, length.max(1)),
        };
        if touches_pages && self.filter.variant.guards_pages() {
            return fail(Errno::NOMEM);
        }
        if call.name() == "mmap" && has(libc::MAP_SHARED | libc::MAP_ANONYMOUS) {
            meter.note_shared_mapping(length);
        }
        Reply::Proceed
    }
}

fn fail(errno: Errno) -> Reply {
    Reply::Return(Err(errno))
}
