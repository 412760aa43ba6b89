//! The files that a process has open or mapped.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::{Task, numbered};

/// How much of `maps` is read at one time. Honest runs have a hundredth of this.
pub(crate) const MAPS_BUDGET: u64 = 16 << 20;

/// Holes take no room, and what a filesystem sets aside beyond the end is not the run's doing.
pub(crate) fn size_on_disk(length: u64, blocks: u64) -> u64 {
    (blocks * 512).min(length.next_multiple_of(rustix::param::page_size() as u64))
}

impl Task {
    /// Adds each open pipe and socket beyond the standard streams, by inode, with its capacity.
    pub fn note_buffers(&self, buffers: &mut HashMap<(u64, u64), u64>) {
        const PIPE_PAGES: u64 = 16;
        const SOCKET: u64 = 256 << 10;
        let folder = self.0.join("fd");
        for fd in numbered(&folder).into_iter().filter(|&fd| fd > 2) {
            let Ok(file) = fs::metadata(folder.join(fd.to_string())) else { continue };
            let capacity = match file.file_type() {
                kind if kind.is_fifo() => PIPE_PAGES * rustix::param::page_size() as u64,
                kind if kind.is_socket() => SOCKET,
                _ => continue,
            };
            buffers.insert((file.dev(), file.ino()), capacity);
        }
    }

    /// The inode and the path of each file that is mapped. `None` where the process hides them, by
    /// having executed a file that it cannot read, or where their list has more than `budget` bytes.
    fn mappings(&self, budget: &mut u64) -> Option<Vec<(u64, PathBuf)>> {
        let mut maps = Vec::new();
        let read = File::open(self.0.join("maps"))
            .and_then(|file| file.take(*budget).read_to_end(&mut maps));
        *budget -= maps.len() as u64;
        if *budget == 0 || read.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        {
            return None;
        }
        let mapping = |line: &[u8]| {
            let mut fields = line.splitn(6, |&byte| byte == b' ').skip(4);
            let inode = str::from_utf8(fields.next()?).ok()?.parse().ok()?;
            let path = fields.next()?.trim_ascii_start();
            path.starts_with(b"/").then(|| (inode, OsStr::from_bytes(path).into()))
        };
        Some(maps.split(|&byte| byte == b'\n').filter_map(mapping).collect())
    }

    pub fn mapped_files(&self) -> Option<Vec<PathBuf>> {
        let mut files: Vec<_> =
            self.mappings(&mut { MAPS_BUDGET })?.into_iter().map(|(_, path)| path).collect();
        files.dedup();
        Some(files)
    }

    /// The inodes of the mapped files that have been removed from `folder`.
    pub fn nameless_mappings(&self, folder: &Path, budget: &mut u64) -> Option<Vec<u64>> {
        let removed =
            self.mappings(budget)?.into_iter().filter(|(_, path)| is_removed_from(folder, path));
        Some(removed.map(|(inode, _)| inode).collect())
    }

    /// The inodes and sizes of the open files that have been removed from `folder`.
    pub fn nameless_open_files(&self, folder: &Path) -> Vec<(u64, u64)> {
        let descriptors = self.0.join("fd");
        let links = numbered(&descriptors).into_iter().map(|fd| descriptors.join(fd.to_string()));
        // A name that is too long to be read could hide the file.
        let is_wanted = |link: &PathBuf| {
            fs::read_link(link).map_or(true, |path| is_removed_from(folder, &path))
        };
        let files = links.filter(is_wanted).filter_map(|link| fs::metadata(link).ok());
        let nameless = files.filter(|file| file.is_file() && file.nlink() == 0);
        nameless.map(|file| (file.ino(), size_on_disk(file.len(), file.blocks()))).collect()
    }
}

fn is_removed_from(folder: &Path, path: &Path) -> bool {
    path.starts_with(folder) && path.as_os_str().as_bytes().ends_with(b" (deleted)")
}
