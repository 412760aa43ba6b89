//! Whose rights a run has. It never has root's.

use std::fs;

use std::os::fd::OwnedFd;

use rustix::process::{Gid, Uid, getegid, geteuid};

use rustix::thread::{CapabilitySet, UnshareFlags};

use crate::Error;
use crate::error::{Result, Step};
use crate::identity::{SPARE_IDS, pick, require_capabilities};
use crate::sys::process::{Sleeper, unshare};

/// Any id but 0 will do inside a user namespace: executing a program then drops all capabilities.
const ID_INSIDE: u32 = 1000;

#[derive(Debug, Clone, Copy)]
pub(super) enum Identity {
    /// The launcher is root, and its runs take this uid and gid, which own nothing.
    Spare(u32),
    /// The launcher is an ordinary user with a user namespace, and its runs are that user.
    Ours,
}

impl Identity {
    /// Gains the right to make namespaces, if the launcher does not have it.
    pub fn establish() -> Result<Self> {
        let (uid, gid) = (geteuid(), getegid());
        let map =
            fs::read_to_string("/proc/self/uid_map").unwrap_or_else(|_| "0 0 4294967295".into());
        let map: Vec<u32> = map.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        if uid.is_root() && map == [0, 0, u32::MAX] {
            use CapabilitySet as Can;
            let to_watch = Can::SYS_PTRACE | Can::KILL | Can::DAC_OVERRIDE;
            require_capabilities(Can::SYS_ADMIN | Can::SETUID | Can::SETGID | to_watch)?;
            return pick(SPARE_IDS).map(Self::Spare);
        }
        if map.chunks(3).any(|range| range.starts_with(&[uid.as_raw(), 0])) {
            return Err(Error::setup("this user namespace has no uid to give a run but root's")
                .with_remedy("start Assize as an ordinary user"));
        }

        unshare(UnshareFlags::NEWUSER).step("make a user namespace")?;
        fs::write("/proc/self/setgroups", "deny").step("set up the user namespace")?;
        write_maps("self", (ID_INSIDE, uid.as_raw()), (ID_INSIDE, gid.as_raw()))?;
        Ok(Self::Ours)
    }

    /// The ids that a run has to switch to.
    pub fn to_assume(self) -> Option<(Uid, Gid)> {
        match self {
            Self::Spare(id) => Some((Uid::from_raw(id), Gid::from_raw(id))),
            Self::Ours => None,
        }
    }

    /// The run's uid and gid, as the launcher sees them.
    pub fn id(self) -> u32 {
        match self {
            Self::Spare(id) => id,
            Self::Ours => ID_INSIDE,
        }
    }

    /// The kernel counts tasks for each uid in each user namespace. Where that count is shared with
    /// the run, it includes the launcher, its parent and the run's init.
    pub fn tasks_of_our_own(self) -> u64 {
        match self {
            Self::Spare(_) => 0,
            Self::Ours => 3,
        }
    }
}

/// A user namespace for an id-mapped mount, in which the files of `owner` appear to be `id`'s.
pub(super) fn mapping(owner: (u32, u32), id: u32) -> Result<OwnedFd> {
    let holder = Sleeper::start(UnshareFlags::NEWUSER).step("make a user namespace")?;
    let pid = holder.process.id().to_string();
    write_maps(&pid, (owner.0, id), (owner.1, id))?;
    Ok(fs::File::open(format!("/proc/{pid}/ns/user")).step("open a user namespace")?.into())
}

/// Each pair is an id inside, and the id outside.
fn write_maps(pid: &str, uids: (u32, u32), gids: (u32, u32)) -> Result<()> {
    for (name, (inside, outside)) in [("uid_map", uids), ("gid_map", gids)] {
        fs::write(format!("/proc/{pid}/{name}"), format!("{inside} {outside} 1"))
            .step(format_args!("write the user namespace's {name}"))?;
    }
    Ok(())
}
