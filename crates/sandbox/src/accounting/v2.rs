//! Accounting by cgroup v2. Each run gets a new cgroup, as few kernels can reset the peak.

use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use super::cgroup::{self, Cgroup, Parent};
use super::{Meter, Usage};
use crate::error::Result;
use crate::launcher::Snapshot;
use crate::sys::child::Exit;
use crate::sys::confine::Placement;
use crate::{Error, procfs};

pub(super) struct CgroupV2 {
    parent: Parent,
    current: Option<Cgroup>,
    /// Stands in for `memory.peak`, which came with Linux 5.19.
    highest_sample: u64,
}

impl CgroupV2 {
    pub fn new(parent: &Path) -> Result<Self> {
        Ok(Self { parent: Parent::open(parent)?, current: None, highest_sample: 0 })
    }

    fn cgroup(&self) -> Result<&Cgroup> {
        self.current.as_ref().ok_or_else(|| Error::setup("the run has no cgroup"))
    }
}

impl Meter for CgroupV2 {
    fn prepare(&mut self, memory_limit: u64) -> Result<Placement<'_>> {
        (self.current, self.highest_sample) = (None, 0);
        let cgroup = self.parent.make_child()?;
        cgroup.set("memory.max", memory_limit)?;
        if cgroup.has("memory.swap.max") {
            cgroup.set("memory.swap.max", 0)?;
        }
        let cgroup: &Cgroup = self.current.insert(cgroup);
        Ok(Placement::BornIn(cgroup.as_fd()))
    }

    fn interval(&self) -> Duration {
        cgroup::INTERVAL
    }

    fn sample(&mut self, run: &Snapshot) -> Result<Usage> {
        let cgroup = self.cgroup()?;
        let cpu_time = Duration::from_micros(cgroup.reader("cpu.stat")?.field("usage_usec")?);
        let usage = Usage {
            cpu_time: cpu_time.saturating_sub(run.setup_time),
            out_of_memory: cgroup.reader("memory.events")?.field("oom_kill")? > 0,
            memory: cgroup.reader("memory.current")?.number()?.max(self.highest_sample),
        };
        self.highest_sample = usage.memory;
        Ok(usage)
    }

    fn total(&mut self, run: &Snapshot, exit: &Exit) -> Result<Usage> {
        let usage = self.sample(run)?;
        let cgroup = self.cgroup()?;
        if usage.out_of_memory && cgroup.reader("memory.events")?.field("oom")? == 0 {
            return Err(cgroup::host_out_of_memory());
        }
        // Files that the run happened to be the first to read are charged to it, but are not its memory.
        let page_cache = cgroup.reader("memory.stat")?.parse(|stat| {
            Some(procfs::field(stat, "file")?.saturating_sub(procfs::field(stat, "shmem")?))
        })?;
        let memory = if cgroup.has("memory.peak") {
            cgroup.reader("memory.peak")?.number()?.saturating_sub(page_cache)
        } else {
            usage.memory.saturating_sub(page_cache).max(exit.peak_resident)
        };
        Ok(Usage { memory, ..usage })
    }
}
