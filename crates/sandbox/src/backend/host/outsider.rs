//! Who a run is when the caller is root and there are no mounts to lend it rights: a user who owns
//! nothing, and reaches only what is open to everybody.

use std::fs::{self, Permissions};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::process::{Gid, Uid};
use rustix::thread::CapabilitySet;
use serde::{Deserialize, Serialize};

use crate::backend::layout::Access;
use crate::error::{Result, Step};
use crate::identity::{SPARE_IDS, pick, require_capabilities};
use crate::{Error, sys};

/// For a container that maps only 65,536 ids. Distributions leave these to transient users.
const TRANSIENT_IDS: Range<u32> = 61_184..65_520;

/// All of a sandbox's runs share a group, and each launcher picks a uid.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Outsider {
    group: u32,
}

impl Outsider {
    /// `None` unless we are root.
    pub fn choose() -> Result<Option<Self>> {
        if !rustix::process::geteuid().is_root() {
            return Ok(None);
        }
        use CapabilitySet as Can;
        require_capabilities(
            Can::SETUID | Can::SETGID | Can::KILL | Can::DAC_OVERRIDE | Can::CHOWN,
        )?;
        Ok(Some(Self { group: unused_id("gid_map")? }))
    }

    /// Picks the runs' ids, and opens files under them from now on. That is what lets root see a run
    /// in `/proc` without `CAP_SYS_PTRACE`, which containers seldom have.
    pub(super) fn stand_beside(self) -> Result<(Uid, Gid)> {
        let (uid, gid) = (Uid::from_raw(unused_id("uid_map")?), Gid::from_raw(self.group));
        rustix::thread::set_thread_groups(&[])
            .and_then(|()| sys::identity::open_files_as(uid, gid))
            // Our cgroups are still root's.
            .and_then(|()| sys::identity::override_modes(true))
            .step("take a spare uid")?;
        Ok((uid, gid))
    }

    /// Lets the runs pass through a folder of ours that is closed to everybody else.
    pub fn admit(self, folder: &Path) -> io::Result<()> {
        std::os::unix::fs::chown(folder, None, Some(self.group))?;
        fs::set_permissions(folder, Permissions::from_mode(0o710))
    }

    pub fn check_reach(self, path: &Path, access: Access) -> Result<()> {
        self.check_way_to(path)?;
        let (bits, letters) = match (access == Access::Write, path.is_dir()) {
            (true, true) => (0o7, "rwx"),
            (true, false) => (0o6, "rw"),
            (false, true) => (0o5, "rx"),
            (false, false) => (0o4, "r"),
        };
        self.check(path, bits, letters, path)
    }

    pub fn check_way_to(self, path: &Path) -> Result<()> {
        path.ancestors().skip(1).try_for_each(|folder| self.check(folder, 0o1, "x", path))
    }

    fn check(self, path: &Path, bits: u32, letters: &str, goal: &Path) -> Result<()> {
        let file = fs::metadata(path).step(format_args!("find {}", path.display()))?;
        let ours = if file.gid() == self.group { file.mode() >> 3 } else { file.mode() };
        if ours & bits == bits {
            return Ok(());
        }
        let (path, goal) = (path.display(), goal.display());
        let message = format!("runs are never root, and without namespaces they cannot use {goal}");
        Err(Error::setup(message).with_remedy(format!(
            "start Assize as an ordinary user, or run: chmod o+{letters} {path}"
        )))
    }
}

/// An id that this user namespace has, and that nobody is likely to use.
fn unused_id(map: &str) -> Result<u32> {
    let Ok(map) = fs::read_to_string(format!("/proc/self/{map}")) else { return pick(SPARE_IDS) };
    let numbers: Vec<u64> = map.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let is_mapped = |ids: &Range<u32>| {
        let holds = |&[first, _, count]: &[u64; 3]| {
            first <= ids.start.into() && u64::from(ids.end) <= first + count
        };
        numbers.as_chunks().0.iter().any(holds)
    };
    [SPARE_IDS, TRANSIENT_IDS].into_iter().find(is_mapped).map_or_else(
        || {
            Err(Error::setup("this user namespace has no uid to give a run but root's")
                .with_remedy("start Assize as an ordinary user"))
        },
        pick,
    )
}
