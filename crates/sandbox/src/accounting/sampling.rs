//! Accounting without a cgroup.
//!
//! The kernel gives the CPU time and resident peak of the first process when it ends. While it runs,
//! and for everything else, we sample. Memory that is in no resident set is counted separately:
//! scratch files by their size, pipes and sockets at their capacity, and shared anonymous mappings
//! in full, from when they are made.

use std::collections::HashMap;
use std::time::Duration;

use super::cgroup::host_out_of_memory;
use super::container::{Container, Pressure};
use super::{Meter, Usage};
use crate::Error;
use crate::error::{Result, Step};
use crate::launcher::Snapshot;
use crate::procfs::Task;
use crate::sys::child::Exit;
use crate::sys::confine::Placement;

const INTERVAL: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(super) struct Sampler {
    container: Option<Pressure>,
    limit: u64,
    peak: u64,
    /// The last sample's total.
    previous: u64,
    shared_mappings: u64,
    cpu_time: Duration,
    /// Each process's own CPU time when it was last seen, so that it counts even if nobody waits.
    last_seen: HashMap<u32, Duration>,
}

impl Sampler {
    pub fn new(container: Option<&Container>) -> Result<Self> {
        let container = container.map(Container::open).transpose();
        Ok(Self { container: container.step("watch our container's memory")?, ..Self::default() })
    }

    fn sample_cpu(&mut self, pids: &[u32]) {
        let mut living = Duration::ZERO;
        for &pid in pids {
            if let Some(time) = Task::process(pid).cpu_time() {
                living += time.own + time.reaped_children;
                self.last_seen.insert(pid, time.own);
            }
        }
        self.cpu_time = self.cpu_time.max(living).max(self.last_seen.values().sum());
    }

    fn sample_memory(&mut self, pids: &[u32], elsewhere: u64) {
        let tasks = pids.iter().map(|&pid| Task::process(pid).living());
        let processes: Vec<_> = tasks.filter_map(|task| Some((task.memory()?, task))).collect();

        let mut buffers = HashMap::new();
        processes.iter().for_each(|(_, task)| task.note_buffers(&mut buffers));
        let memories = || processes.iter().map(|(memory, _)| memory);
        let fixed = elsewhere
            .saturating_add(buffers.values().sum())
            .saturating_add(memories().map(|memory| memory.page_tables).sum())
            // Processes mostly map the same files.
            .saturating_add(memories().map(|memory| memory.mapped_files).max().unwrap_or(0));

        let mut total = fixed.saturating_add(memories().map(|memory| memory.anonymous).sum());
        let several = processes.len() > 1;
        if several && total > self.limit {
            let shares = processes.iter().filter_map(|(_, task)| task.anonymous_share());
            total = fixed.saturating_add(shares.sum());
        }
        // Between vfork and exec, two processes show the same memory. That is over by the next sample.
        let lasting = if several { total.min(self.previous) } else { total };
        (self.peak, self.previous) = (self.peak.max(lasting), total);
    }

    fn outside_processes(&self, run: &Snapshot) -> u64 {
        run.scratch.bytes.saturating_add(self.shared_mappings)
    }

    fn usage(&self, run: &Snapshot) -> Usage {
        let cpu_time = self.cpu_time.saturating_sub(run.setup_time);
        Usage { cpu_time, memory: self.peak, out_of_memory: self.peak > self.limit }
    }
}

impl Meter for Sampler {
    fn prepare(&mut self, memory_limit: u64) -> Result<Placement<'_>> {
        *self = Self { container: self.container.take(), limit: memory_limit, ..Self::default() };
        Ok(Placement::Nowhere)
    }

    fn interval(&self) -> Duration {
        INTERVAL
    }

    fn sample(&mut self, run: &Snapshot) -> Result<Usage> {
        // The first process is listed until we reap it, unless something hides the run from us.
        if run.pids.is_empty() {
            return Err(Error::setup("cannot see the run's processes in /proc"));
        }
        self.sample_cpu(&run.pids);
        self.sample_memory(&run.pids, self.outside_processes(run));
        let is_squeezed = |container: &Pressure| container.must_stop(self.previous);
        if self.previous <= self.limit && self.container.as_ref().is_some_and(is_squeezed) {
            return Err(host_out_of_memory());
        }
        Ok(self.usage(run))
    }

    fn note_shared_mapping(&mut self, bytes: u64) {
        self.shared_mappings = self.shared_mappings.saturating_add(bytes);
    }

    fn note_ended(&mut self, pid: u32, cpu_time: Duration) {
        self.last_seen.insert(pid, cpu_time);
    }

    fn total(&mut self, run: &Snapshot, exit: &Exit) -> Result<Usage> {
        self.cpu_time = self.cpu_time.max(exit.cpu_time);
        self.peak = self.peak.max(exit.peak_resident).max(self.outside_processes(run));
        Ok(self.usage(run))
    }
}
