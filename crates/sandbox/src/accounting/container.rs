//! The memory limit of a container that we are in, and cannot make cgroups beneath.
//!
//! If the kernel finds that container out of memory, it may kill everything in it. So runs have to
//! be stopped well before.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::locate::own_cgroup;
use crate::procfs;

/// More than a run can touch between two samples.
const SMALLEST_MARGIN: u64 = 64 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Container {
    statistics: PathBuf,
    /// What all its processes may use before a run is stopped.
    pub room: u64,
}

impl Container {
    /// The cgroup above us with the lowest limit, if that is below the host's memory.
    pub fn find() -> Option<Self> {
        let hierarchies = [("", "memory.max"), ("memory", "memory.limit_in_bytes")];
        let limits = hierarchies.into_iter().flat_map(|(controller, file)| {
            let own = own_cgroup(controller).unwrap_or_default();
            let limited =
                own.ancestors().filter(|folder| folder.is_absolute()).filter_map(|folder| {
                    let limit: u64 =
                        fs::read_to_string(folder.join(file)).ok()?.trim().parse().ok()?;
                    Some((limit, folder.join("memory.stat")))
                });
            limited.collect::<Vec<_>>()
        });
        let (limit, statistics) = limits.min().filter(|&(limit, _)| limit < host_memory())?;
        let margin = (limit / 8).max(SMALLEST_MARGIN).min(limit / 2);
        Some(Self { statistics, room: limit - margin })
    }

    /// Done before a launcher leaves the host's mounts.
    pub(super) fn open(&self) -> std::io::Result<Pressure> {
        Ok(Pressure { statistics: File::open(&self.statistics)?, room: self.room })
    }
}

pub(crate) fn host_memory() -> u64 {
    let host = rustix::system::sysinfo();
    host.totalram * u64::from(host.mem_unit)
}

pub(super) struct Pressure {
    statistics: File,
    room: u64,
}

impl Pressure {
    /// Whether the container is nearly full, and a run that uses `bytes` has a real part in that.
    pub fn must_stop(&self, bytes: u64) -> bool {
        bytes > self.room / 16 && self.unreclaimable() > self.room
    }

    fn unreclaimable(&self) -> u64 {
        let mut buffer = [0; 4096];
        let length = self.statistics.read_at(&mut buffer, 0).unwrap_or(0);
        let text = String::from_utf8_lossy(&buffer[..length]);
        let sum =
            |keys: &[&str]| keys.iter().filter_map(|key| procfs::field(&text, key)).sum::<u64>();
        sum(&["total_rss", "total_shmem"]).max(sum(&["anon", "shmem", "pagetables", "sock"]))
    }
}
