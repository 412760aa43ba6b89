//! `mount_setattr`.

use std::os::fd::{AsRawFd, BorrowedFd};

use rustix::io::Result;
use rustix::mount::MountAttrFlags;

/// Sets `flags` on a mount, and stops later mounts of the host from appearing in it.
pub(crate) fn restrict(
    mount: BorrowedFd<'_>,
    flags: MountAttrFlags,
    recursive: bool,
) -> Result<()> {
    let attributes = libc::mount_attr {
        attr_set: flags.bits().into(),
        attr_clr: 0,
        propagation: libc::MS_PRIVATE,
        userns_fd: 0,
    };
    set(mount, &attributes, if recursive { libc::AT_RECURSIVE } else { 0 })
}

/// Shows the owners of a detached mount's files through a user namespace's maps.
pub(crate) fn map_ids(mount: BorrowedFd<'_>, user_namespace: BorrowedFd<'_>) -> Result<()> {
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_IDMAP,
        attr_clr: 0,
        propagation: 0,
        userns_fd: user_namespace.as_raw_fd() as u64,
    };
    set(mount, &attributes, 0)
}

fn set(mount: BorrowedFd<'_>, attributes: &libc::mount_attr, flags: i32) -> Result<()> {
    let (flags, size) = (flags | libc::AT_EMPTY_PATH, size_of_val(attributes));
    // SAFETY: the kernel only reads the empty string and `size` bytes of `attributes`, which both
    // outlive the call.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            mount.as_raw_fd(),
            c"".as_ptr(),
            flags,
            attributes,
            size,
        )
    };
    super::check(result).map(drop)
}
