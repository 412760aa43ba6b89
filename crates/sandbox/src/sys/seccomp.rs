//! Installing a seccomp filter, and hearing about the calls that it holds up.

use std::os::fd::{AsRawFd, BorrowedFd, RawFd};

use libc::{seccomp_notif, sock_filter};
use rustix::io::{Errno, Result};

use super::check;

/// Confines the calling thread, and returns the filter's listener, which closes on exec.
pub(super) fn install(filter: &[sock_filter]) -> Result<RawFd> {
    let len = filter.len().try_into().map_err(|_| Errno::INVAL)?;
    let program = libc::sock_fprog { len, filter: filter.as_ptr().cast_mut() };
    // Without SPEC_ALLOW, kernels before 5.16 slow the whole program down to guard it against its
    // own code. The filter's job is only to guard others against the program.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the kernel copies `len` instructions from `filter`, and writes to neither.
    let listener = unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    };
    check(listener).map(|fd| fd as RawFd)
}

/// The next call that is held up, or `None` if its thread was interrupted or has died.
pub(crate) fn receive(listener: BorrowedFd<'_>) -> Result<Option<seccomp_notif>> {
    // SAFETY: the structure is all integers, and the kernel wants it zeroed.
    let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
    // SAFETY: this request writes exactly one `seccomp_notif`.
    let result =
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) };
    match check(result) {
        Err(Errno::NOENT) => Ok(None),
        other => other.map(|_| Some(call)),
    }
}

/// Lets a call go ahead. That is sound only for a decision made on its registers, which the run
/// cannot change meanwhile.
pub(crate) fn resume(listener: BorrowedFd<'_>, call: &seccomp_notif) -> Result<()> {
    let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
    let mut answer = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
    // SAFETY: this request reads exactly one `seccomp_notif_resp`.
    let result = unsafe {
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer)
    };
    match check(result) {
        Err(Errno::NOENT) => Ok(()),
        other => other.map(drop),
    }
}
