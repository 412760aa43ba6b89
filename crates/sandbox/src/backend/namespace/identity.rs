//! Whose rights a run has. It never has root's.

use std::fs;
use std::ops::Range;
use std::os::fd::OwnedFd;

use rustix::process::{Gid, Uid, getegid, geteuid};
use rustix::rand::{GetRandomFlags, getrandom};
use rustix::thread::{CapabilitySet, UnshareFlags};

use crate::Error;
use crate::error::{Result, Step};
use crate::sys::process::{Sleeper, unshare};

/// Ids that neither distributions nor container managers hand out.
const SPARE_IDS: Range<u32> = 0x7100_0000..0x7F00_0000;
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
            check_capabilities()?;
            let mut random = [0; 4];
            getrandom(&mut random, GetRandomFlags::empty()).step("choose a uid")?;
            let spare = u32::from_ne_bytes(random) % (SPARE_IDS.end - SPARE_IDS.start);
            return Ok(Self::Spare(SPARE_IDS.start + spare));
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

/// Root in a container may lack the rights to watch and to kill a run of another uid.
fn check_capabilities() -> Result<()> {
    let needed = CapabilitySet::SYS_ADMIN
        | CapabilitySet::SYS_PTRACE
        | CapabilitySet::KILL
        | CapabilitySet::SETUID
        | CapabilitySet::SETGID
        | CapabilitySet::DAC_OVERRIDE;
    let held = rustix::thread::capabilities(None).step("read our capabilities")?.effective;
    let missing: Vec<_> = (needed - held).iter_names().map(|(name, _)| name).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::setup(format!("root lacks the capabilities {} here", missing.join(", ")))
        .with_remedy(
            "start Assize as an ordinary user where user namespaces are allowed, or add them",
        ))
}

/// A user namespace for an id-mapped mount, in which the files of `owner` appear to be `id`'s.
pub(super) fn mapping(owner: (u32, u32), id: u32) -> Result<OwnedFd> {
    let holder = Sleeper::start(UnshareFlags::NEWUSER).step("make a user namespace")?;
    let pid = holder.process.pid().as_raw_nonzero().to_string();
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
