//! Finding and counting a run's tasks where it has no PID namespace. They are its process group.

use std::collections::HashSet;

use crate::procfs::{self, Task};
use crate::sys::process::is_member;

pub(crate) struct Census {
    group: u32,
    /// Whether the first process can have only threads.
    alone: bool,
    processes: Vec<u32>,
    /// The threads of those processes, at the last count.
    tasks: HashSet<u32>,
    /// At most this many tasks have been admitted, and were not there at the last count.
    unseen: usize,
    /// The threads that may still be in the middle of starting one.
    starters: HashSet<u32>,
    is_stale: bool,
}

impl Census {
    pub fn new(group: u32, alone: bool) -> Self {
        let (tasks, starters) = (HashSet::from([group]), HashSet::new());
        Self { group, alone, processes: vec![group], tasks, unseen: 0, starters, is_stale: false }
    }

    pub fn processes(&mut self) -> Vec<u32> {
        if self.is_stale && !self.alone {
            self.count();
        }
        self.processes.retain(|&pid| is_member(self.group, pid as i32));
        self.processes.clone()
    }

    /// Whether `starter` may start one more task. If so, that counts from now on.
    pub fn admit(&mut self, starter: u32, limit: u32) -> bool {
        let is_full = |census: &Self| census.tasks.len() + census.unseen >= limit as usize;
        if is_full(self) {
            self.count();
        }
        if is_full(self) {
            return false;
        }
        self.starters.insert(starter);
        (self.unseen, self.is_stale) = (self.unseen + 1, true);
        true
    }

    /// Notes that a thread is not starting a task any more.
    pub fn passed(&mut self, thread: u32) {
        self.starters.remove(&thread);
    }

    /// Starters are checked first: what the others have started is then sure to be listed.
    fn count(&mut self) {
        self.starters.retain(|&thread| Task::caller(thread).may_be_starting_a_task());
        if !self.alone {
            self.processes = procfs::numbered("/proc");
            self.processes.retain(|&pid| is_member(self.group, pid as i32));
        }
        let threads = |pid| procfs::numbered(format!("/proc/{pid}/task"));
        let tasks: HashSet<_> = self.processes.iter().flat_map(threads).collect();
        let new = tasks.difference(&self.tasks).count();
        self.unseen = self.unseen.saturating_sub(new).min(self.starters.len());
        (self.tasks, self.is_stale) = (tasks, !self.starters.is_empty());
    }
}
