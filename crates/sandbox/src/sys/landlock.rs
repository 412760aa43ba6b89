//! What the `landlock` crate does not offer: the kernel's version, and calls for a child that only
//! borrows its ruleset.

use std::os::fd::{AsRawFd, BorrowedFd};

use landlock::AccessFs;
use rustix::io::Result;

use super::check;

pub(crate) fn abi() -> Result<i32> {
    const VERSION: u32 = 1;
    // SAFETY: with this flag the kernel reads no memory.
    let abi =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, VERSION) };
    check(abi).map(|abi| abi as i32)
}

pub(super) fn allow_reading(
    ruleset: BorrowedFd<'_>,
    file: BorrowedFd<'_>,
    is_folder: bool,
) -> Result<()> {
    const PATH_BENEATH: u32 = 1;
    #[repr(C, packed)]
    struct Rule(u64, i32);

    let access = if is_folder { AccessFs::ReadDir } else { AccessFs::ReadFile };
    let (ruleset, rule) = (ruleset.as_raw_fd(), Rule(access as u64, file.as_raw_fd()));
    // SAFETY: the kernel reads one `landlock_path_beneath_attr`, which `Rule` matches.
    check(unsafe {
        libc::syscall(libc::SYS_landlock_add_rule, ruleset, PATH_BENEATH, &raw const rule, 0)
    })
    .map(drop)
}

pub(super) fn restrict_self(ruleset: BorrowedFd<'_>) -> Result<()> {
    // SAFETY: this takes only integers.
    check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
        .map(drop)
}
