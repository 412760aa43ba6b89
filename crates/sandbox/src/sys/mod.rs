//! The system calls that have no safe wrapper. All of the crate's `unsafe` is in here.
//!
//! Apart from [`monotonic_time`], this is for launchers, and relies on their having one thread.

pub(crate) mod child;
pub(crate) mod confine;
pub(crate) mod exec;
pub(crate) mod identity;
pub(crate) mod landlock;
pub(crate) mod mount;
pub(crate) mod process;
pub(crate) mod ptrace;
pub(crate) mod registers;
pub(crate) mod seccomp;
pub(crate) mod signals;

use std::time::Duration;

use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

pub(crate) fn monotonic_time() -> Duration {
    time(ClockId::Monotonic)
}

fn time(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}

/// Turns the C library's -1 into its `errno`.
fn check<T: From<i8> + PartialEq>(result: T) -> rustix::io::Result<T> {
    if result == T::from(-1) {
        return Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO));
    }
    Ok(result)
}
