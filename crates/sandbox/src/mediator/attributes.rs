//! Changing a file's mode, times or length for a run that shares the host's mounts.
//!
//! The run could swap the path or the descriptor after a check. So the supervisor opens the file,
//! asks the kernel where that lies, and makes the change itself.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, Timespec, Timestamps, UTIME_NOW};
use rustix::io::{Errno, Result};

use super::Mediator;
use super::operands::operands;
use super::view::{Sight, descriptor_path, errno_of};
use crate::channel::Call;
use crate::sys;

impl Mediator<'_> {
    pub(super) fn change_attributes(&mut self, call: &Call) -> Result<()> {
        let [operand] = operands(call)[..] else { return Err(Errno::NOSYS) };
        let (path, links) = match self.permitted(call, operand)? {
            Some(named) => (named.place.real, OFlags::NOFOLLOW),
            None => (descriptor_path(call.thread, call.int(0)), OFlags::empty()),
        };
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | links, Mode::empty())?;
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        let real = errno_of(fs::read_link(&handle))?;
        // The scratch folder's own mode and time are the supervisor's.
        if self.view.sight(&real) < Sight::Everything || real == self.view.scratch {
            return Err(Errno::PERM);
        }

        // The values follow the path, or the descriptor where the call has no place for a path.
        let first = if operand.folder.is_some() && call.name() != "fchmod" { 2 } else { 1 };
        sys::identity::override_modes(false)?;
        let result = self.apply(call, first, &file, handle.as_ref());
        sys::identity::override_modes(true).and(result)
    }

    fn apply(&self, call: &Call, first: usize, file: &OwnedFd, handle: &Path) -> Result<()> {
        match call.name() {
            "chmod" | "fchmod" | "fchmodat" => {
                rustix::fs::chmod(handle, Mode::from_raw_mode(call.int(first) as u32))
            }
            "truncate" if !FileType::from_raw_mode(rustix::fs::fstat(file)?.st_mode).is_file() => {
                Err(Errno::INVAL)
            }
            "truncate" if call.args[first] > self.job.limits.largest_file() => Err(Errno::FBIG),
            "truncate" => {
                let file =
                    rustix::fs::open(handle, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
                rustix::fs::ftruncate(file, call.args[first])
            }
            _ => rustix::fs::utimensat(CWD, handle, &self.times(call, first)?, AtFlags::empty()),
        }
    }

    fn times(&self, call: &Call, argument: usize) -> Result<Timestamps> {
        let time = |tv_sec, tv_nsec| Timespec { tv_sec, tv_nsec };
        let pair =
            |last_access, last_modification| Ok(Timestamps { last_access, last_modification });
        if call.args[argument] == 0 {
            return pair(time(0, UTIME_NOW), time(0, UTIME_NOW));
        }
        let bytes =
            self.channel.read(call, argument, if call.name() == "utime" { 16 } else { 32 })?;
        let words: Vec<_> =
            bytes.as_chunks().0.iter().map(|&word| i64::from_ne_bytes(word)).collect();
        let unit = if call.name() == "utimensat" { 1 } else { 1000 };
        match words[..] {
            [read, written] => pair(time(read, 0), time(written, 0)),
            [read, read_part, written, written_part] => pair(
                time(read, read_part.saturating_mul(unit)),
                time(written, written_part.saturating_mul(unit)),
            ),
            _ => Err(Errno::FAULT),
        }
    }
}
