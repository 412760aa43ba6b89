//! Installing a seccomp filter, and hearing about the calls that it holds up.

use std::os::fd::{AsRawFd, BorrowedFd, RawFd};

use libc::{seccomp_notif, sock_filter};
use rustix::io::{Errno, Result};

use super::check;
use super::child::{Child, Wait};

/// Confines the calling thread. Returns the filter's listener, which closes on exec, if one is wanted.
pub(super) fn install(filter: &[sock_filter], listen: bool) -> Result<Option<RawFd>> {
    let len = filter.len().try_into().map_err(|_| Errno::INVAL)?;
    let program = libc::sock_fprog { len, filter: filter.as_ptr().cast_mut() };
    // Without SPEC_ALLOW, kernels before 5.16 slow the whole program down to guard it against its
    // own code. The filter's job is only to guard others against the program.
    let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
        | if listen { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
    // SAFETY: the kernel copies `len` instructions from `filter`, and writes to neither.
    let listener = unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    };
    check(listener).map(|fd| listen.then_some(fd as RawFd))
}

/// Tries it in a child of ours. A process that already has a listener above it cannot have another.
pub(crate) fn check_allowed(listen: bool) -> Result<()> {
    let code = (libc::BPF_RET | libc::BPF_K) as u16;
    let allow = [sock_filter { code, jt: 0, jf: 0, k: libc::SECCOMP_RET_ALLOW }];
    let mut child = Child::fork(|| {
        let installed =
            rustix::thread::set_no_new_privs(true).and_then(|()| install(&allow, listen));
        installed.map_or_else(Errno::raw_os_error, |_| 0)
    })?;
    match child.wait()? {
        Wait::Ended(exit) if exit.code == Some(0) => Ok(()),
        Wait::Ended(exit) => Err(exit.code.map_or(Errno::PERM, Errno::from_raw_os_error)),
        Wait::Stopped(_) => Err(Errno::PERM),
    }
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

/// With no result, the call goes ahead. That is sound only for a decision made on its registers, which
/// the run cannot change meanwhile.
pub(crate) fn answer(listener: BorrowedFd<'_>, id: u64, result: Option<Result<()>>) -> Result<()> {
    let (error, flags) = match result {
        None => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        Some(result) => (result.map_or_else(|errno| -errno.raw_os_error(), |()| 0), 0),
    };
    let mut answer = libc::seccomp_notif_resp { id, val: 0, error, flags };
    // SAFETY: this request reads exactly one `seccomp_notif_resp`.
    let result = unsafe {
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer)
    };
    match check(result) {
        Err(Errno::NOENT) => Ok(()),
        other => other.map(drop),
    }
}
