//! What root needs to give a run another identity than its own.

use std::ops::Range;

use rustix::rand::{GetRandomFlags, getrandom};
use rustix::thread::CapabilitySet;

use crate::Error;
use crate::error::{Result, Step};

/// Ids that neither distributions nor container managers hand out.
pub(crate) const SPARE_IDS: Range<u32> = 0x7100_0000..0x7F00_0000;

pub(crate) fn pick(ids: Range<u32>) -> Result<u32> {
    let mut random = [0; 4];
    getrandom(&mut random, GetRandomFlags::empty()).step("choose a uid")?;
    Ok(ids.start + u32::from_ne_bytes(random) % (ids.end - ids.start))
}

/// Root in a container may lack the rights to start, watch or kill a run of another uid.
pub(crate) fn require_capabilities(needed: CapabilitySet) -> Result<()> {
    let held = rustix::thread::capabilities(None).step("read our capabilities")?.effective;
    let missing: Vec<_> = (needed - held).iter_names().map(|(name, _)| name).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::setup(format!("root lacks the capabilities {} here", missing.join(", ")))
        .with_remedy("start Assize as an ordinary user, or add them"))
}
