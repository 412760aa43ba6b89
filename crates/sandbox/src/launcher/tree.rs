//! The processes of one run. Dropping it ends them all.

use std::time::Duration;

use super::census::Census;
use crate::backend::{Site, Walls};
use crate::error::{Result, Step};
use crate::policy::Limits;
use crate::procfs;
use crate::scratch::{Gauge, Level};
use crate::sys::child::{Child, Exit};
use crate::sys::exec::Started;

/// The program must be dropped first: an init cannot die until all its processes are reaped.
pub(crate) struct Tree {
    program: Started,
    pub site: Site,
    pub limits: Limits,
    /// Not where a PID namespace does that work.
    pub census: Option<Census>,
    gauge: Gauge,
}

/// One look at a run.
pub(crate) struct Snapshot {
    /// Its processes, as the launcher's `/proc` numbers them.
    pub pids: Vec<u32>,
    pub scratch: Level,
    /// The CPU time that the first process spent on setting up the sandbox.
    pub setup_time: Duration,
}

impl Tree {
    pub fn new(program: Started, site: Site, limits: Limits, gift_bytes: u64) -> Self {
        let has_namespace = matches!(site.walls, Walls::Namespaces { .. });
        let census = Census::new(program.process.id(), !limits.child_programs);
        let census = (!has_namespace).then_some(census);
        Self { program, site, limits, census, gauge: Gauge::new(gift_bytes) }
    }

    /// When the program was executed, on the monotonic clock.
    pub fn started_at(&self) -> Duration {
        self.program.at
    }

    /// Whether its scratch folder is a real one, which cannot refuse a write.
    pub fn has_scratch_on_host(&self) -> bool {
        !matches!(self.site.walls, Walls::Namespaces { .. })
    }

    pub fn first(&self) -> &Child {
        &self.program.process
    }

    pub fn pids(&mut self) -> Vec<u32> {
        match &mut self.census {
            Some(census) => census.processes(),
            // The launcher stays in the run's mount namespace, so this is the run's own `/proc`.
            None => procfs::numbered("/proc").into_iter().filter(|&pid| pid != 1).collect(),
        }
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let pids = self.pids();
        self.snapshot_of(pids)
    }

    fn snapshot_of(&mut self, pids: Vec<u32>) -> Result<Snapshot> {
        let scratch = if self.has_scratch_on_host() {
            self.gauge.of_folder(&self.site.scratch, &pids, self.limits.largest_file())
        } else {
            self.gauge.of_tmpfs(&self.site.scratch)
        };
        Ok(Snapshot { scratch: scratch?, pids, setup_time: self.program.setup_time })
    }

    /// Kills whatever is left, and returns once it is gone.
    pub fn end(&mut self) -> Result<(Exit, Snapshot)> {
        let exit = match &mut self.site.walls {
            Walls::Namespaces { init, .. } if self.limits.child_programs => {
                init.process.kill();
                let exit = self.program.process.end();
                exit.and_then(|exit| init.process.end().map(|_| exit))
            }
            _ => self.program.process.end(),
        };
        Ok((exit.step("end the run")?, self.snapshot_of(Vec::new())?))
    }
}
