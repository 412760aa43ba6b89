//! The ids and capabilities of the calling process.

use rustix::io::{Errno, Result};
use rustix::process::{Gid, Uid};
use rustix::thread::{CapabilitySet, CapabilitySets};

/// Sets the ids by which files, and other processes' entries in `/proc`, are opened.
pub(crate) fn open_files_as(uid: Uid, gid: Gid) -> Result<()> {
    let (uid, gid) = (uid.as_raw(), gid.as_raw());
    // SAFETY: both take an integer. They return the old id whatever happens, so each is asked again.
    let now = unsafe {
        libc::setfsgid(gid);
        libc::setfsuid(uid);
        (libc::setfsuid(uid) as u32, libc::setfsgid(gid) as u32)
    };
    if now == (uid, gid) { Ok(()) } else { Err(Errno::PERM) }
}

/// A service may have been given ambient capabilities, which executing a program would keep.
pub(super) fn drop_capabilities() -> Result<()> {
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    rustix::thread::set_capabilities(None, sets)
}

/// Switches `CAP_DAC_OVERRIDE` on or off, where we have it at all.
pub(crate) fn override_modes(on: bool) -> Result<()> {
    let mut sets = rustix::thread::capabilities(None)?;
    if !sets.permitted.contains(CapabilitySet::DAC_OVERRIDE) {
        return Ok(());
    }
    sets.effective.set(CapabilitySet::DAC_OVERRIDE, on);
    rustix::thread::set_capabilities(None, sets)
}
