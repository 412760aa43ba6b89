//! Accounting without a cgroup.
//!
//! The kernel gives the CPU time and resident peak of the first process when it ends. While it runs,
//! and for everything else, we sample. Memory that is in no resident set is counted separately:
//! scratch files by their size, pipes and sockets at their capacity, and shared anonymous mappings
//! in full, from when they are made.

use std::collections::HashMap;
use std::time::Duration;

use super::{Meter, Usage};
use crate::Error;
use crate::backend::Tree;
use crate::error::{Result, Step};
use crate::procfs::Task;
use crate::sys::exec::Placement;
use crate::sys::process::Exit;

const INTERVAL: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(super) struct Sampler {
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
        // A main thread that has exited shows no memory, so ask one that goes on.
        let living = |task: Task| Some((task.memory()?, task));
        let processes: Vec<_> = (pids.iter().map(|&pid| Task::process(pid)))
            .filter_map(|process| match process.memory() {
                Some(memory) => Some((memory, process)),
                None => process.threads().into_iter().find_map(living),
            })
            .collect();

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

    fn outside_processes(&self, tree: &dyn Tree) -> Result<u64> {
        let scratch = rustix::fs::fstatvfs(tree.scratch()).step("measure the scratch folder")?;
        let files = (scratch.f_blocks - scratch.f_bfree) * scratch.f_frsize;
        Ok(files.saturating_add(self.shared_mappings))
    }

    fn usage(&self, tree: &dyn Tree) -> Usage {
        let cpu_time = self.cpu_time.saturating_sub(tree.setup_time());
        Usage { cpu_time, memory: self.peak, out_of_memory: self.peak > self.limit }
    }
}

impl Meter for Sampler {
    fn prepare(&mut self, memory_limit: u64) -> Result<Placement<'_>> {
        *self = Self { limit: memory_limit, ..Self::default() };
        Ok(Placement::Nowhere)
    }

    fn interval(&self) -> Duration {
        INTERVAL
    }

    fn sample(&mut self, tree: &dyn Tree) -> Result<Usage> {
        let pids = tree.pids();
        // The first process is listed until we reap it, unless something hides the run from us.
        if pids.is_empty() {
            return Err(Error::setup("cannot see the run's processes in /proc"));
        }
        self.sample_cpu(&pids);
        self.sample_memory(&pids, self.outside_processes(tree)?);
        Ok(self.usage(tree))
    }

    fn note_shared_mapping(&mut self, bytes: u64) {
        self.shared_mappings = self.shared_mappings.saturating_add(bytes);
    }

    fn total(&mut self, tree: &dyn Tree, exit: &Exit) -> Result<Usage> {
        self.cpu_time = self.cpu_time.max(exit.cpu_time);
        self.peak = self.peak.max(exit.peak_resident).max(self.outside_processes(tree)?);
        Ok(self.usage(tree))
    }
}
