//! Accounting by cgroup v1.
//!
//! Making a memory cgroup costs as much as half a fork and exec, and v1 can reset its peak. So one is
//! used again for as long as its runs leave next to nothing charged to it.

use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use rustix::fs::OFlags;

use super::cgroup::{self, Cgroup, Control, Parent};
use super::{Meter, Usage};
use crate::error::Result;
use crate::launcher::Snapshot;
use crate::sys::child::Exit;
use crate::sys::confine::Placement;
use crate::{Error, procfs};

/// The kernel charges in batches for each processor, so even an empty cgroup shows a little.
const NEXT_TO_NOTHING: u64 = 1 << 20;

pub(super) struct CgroupV1 {
    memory_parent: Parent,
    memory: Option<Memory>,
    cpu_tasks: Control,
    cpu_usage: Control,
    cpu_before: u64,
    _cpu: Cgroup,
}

struct Memory {
    limit: u64,
    tasks: Control,
    usage: Control,
    peak: Control,
    oom: Control,
    cgroup: Cgroup,
}

impl Memory {
    fn new(parent: &Parent, limit: u64) -> Result<Self> {
        let cgroup = parent.make_child()?;
        cgroup.set("memory.limit_in_bytes", limit)?;
        cgroup.set("memory.swappiness", 0)?;
        if cgroup.has("memory.memsw.limit_in_bytes") {
            cgroup.set("memory.memsw.limit_in_bytes", limit)?;
        }
        let oom = cgroup.open("memory.oom_control", OFlags::RDWR)?;
        // A parent may have the OOM killer switched off, and we would inherit that.
        if oom.field("oom_kill_disable")? != 0 {
            oom.set(0)?;
        }
        Ok(Self {
            limit,
            tasks: cgroup.open("tasks", OFlags::WRONLY)?,
            usage: cgroup.reader("memory.usage_in_bytes")?,
            peak: cgroup.open("memory.max_usage_in_bytes", OFlags::RDWR)?,
            oom,
            cgroup,
        })
    }

    fn is_nearly_empty(&self) -> Result<bool> {
        Ok(self.usage.number()? <= NEXT_TO_NOTHING)
    }

    /// Files that the run happened to be the first to read are charged to it, but are not its memory.
    fn page_cache(&self) -> Result<u64> {
        if self.is_nearly_empty()? {
            return Ok(0);
        }
        self.cgroup.reader("memory.stat")?.parse(|stat| {
            Some(procfs::field(stat, "cache")?.saturating_sub(procfs::field(stat, "shmem")?))
        })
    }
}

impl CgroupV1 {
    pub fn new(memory: &Path, cpuacct: &Path) -> Result<Self> {
        let cpu = Parent::open(cpuacct)?.make_child()?;
        Ok(Self {
            memory_parent: Parent::open(memory)?,
            memory: None,
            cpu_tasks: cpu.open("tasks", OFlags::WRONLY)?,
            cpu_usage: cpu.reader("cpuacct.usage")?,
            cpu_before: 0,
            _cpu: cpu,
        })
    }

    fn memory(&self) -> Result<&Memory> {
        self.memory.as_ref().ok_or_else(|| Error::setup("the run has no memory cgroup"))
    }
}

impl Meter for CgroupV1 {
    fn prepare(&mut self, memory_limit: u64) -> Result<Placement<'_>> {
        let memory = match self.memory.take() {
            Some(memory) if memory.limit == memory_limit && memory.is_nearly_empty()? => {
                memory.peak.set(0)?;
                memory
            }
            _ => Memory::new(&self.memory_parent, memory_limit)?,
        };
        self.cpu_before = self.cpu_usage.number()?;
        Ok(Placement::Join([self.memory.insert(memory).tasks.as_fd(), self.cpu_tasks.as_fd()]))
    }

    fn interval(&self) -> Duration {
        cgroup::INTERVAL
    }

    fn sample(&mut self, _: &Snapshot) -> Result<Usage> {
        let memory = self.memory()?;
        Ok(Usage {
            cpu_time: Duration::from_nanos(
                self.cpu_usage.number()?.saturating_sub(self.cpu_before),
            ),
            out_of_memory: memory.oom.field("oom_kill")? > 0,
            memory: memory.peak.number()?,
        })
    }

    fn total(&mut self, run: &Snapshot, _: &Exit) -> Result<Usage> {
        let mut usage = self.sample(run)?;
        let memory = self.memory()?;
        if usage.out_of_memory && usage.memory < memory.limit / 10 * 9 {
            return Err(cgroup::host_out_of_memory());
        }
        if usage.out_of_memory {
            // Its count of kills cannot be reset.
            self.memory = None;
        } else {
            usage.memory = usage.memory.saturating_sub(memory.page_cache()?);
        }
        Ok(usage)
    }
}
