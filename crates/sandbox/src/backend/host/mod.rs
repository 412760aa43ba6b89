//! What the backends without namespaces have in common: their runs live among the host's own files
//! and processes.
//!
//! A run is one process group, which it cannot leave. Its orphans come to the launcher. Its scratch
//! folder is a real one.

mod outsider;

use std::path::PathBuf;

use rustix::process::{DumpableBehavior, Gid, Uid};

pub(crate) use self::outsider::Outsider;
use super::layout::{Entry, Layout};
use crate::Scratch;
use crate::error::{Result, Step};
use crate::policy::Files;
use crate::wire::Setup;

pub(super) struct Host {
    /// The ids that a run has to switch to, if the launcher is root.
    pub identity: Option<(Uid, Gid)>,
    outsider: Option<Outsider>,
    scratch_parent: PathBuf,
}

impl Host {
    pub fn enter(setup: &Setup) -> Result<Self> {
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))
            .step("adopt the runs' orphans")?;

        let parent = &setup.scratch_parent;
        let scratch_parent =
            parent.canonicalize().step(format_args!("find {}", parent.display()))?;
        let outsider = setup.outsider;
        if let Some(outsider) = outsider {
            outsider.check_way_to(&scratch_parent.join("scratch"))?;
        }
        let identity = outsider.map(Outsider::stand_beside).transpose()?;
        rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)
            .step("protect the launcher")?;

        let host = Self { identity, outsider, scratch_parent };
        host.scratch()?;
        Ok(host)
    }

    /// Refuses grants that would be of no use to the run's uid.
    pub fn layout(&self, files: &Files) -> Result<Layout> {
        let layout = Layout::new(files)?;
        let Some(outsider) = self.outsider.filter(|_| !layout.unrestricted) else {
            return Ok(layout);
        };
        // A folder that is granted piece by piece may well hold what is closed to others.
        for grant in files.grants.iter().filter_map(|grant| grant.path.canonicalize().ok()) {
            match layout.entries.get(&grant) {
                Some(Entry::Tree(tree)) => outsider.check_reach(&grant, tree.access)?,
                Some(_) => {}
                None => outsider.check_way_to(&grant)?,
            }
        }
        Ok(layout)
    }

    pub fn scratch(&self) -> Result<Scratch> {
        let parent = &self.scratch_parent;
        let made = Scratch::on_host(parent);
        made.step(format_args!("make a scratch folder in {}", parent.display()))
            .map_err(|error| error.with_remedy("set TMPDIR to a folder that can be written"))
    }
}
