//! How much a run keeps in its scratch folder.
//!
//! A tmpfs knows. A real folder has to be walked, and files that have lost their names have to be
//! found through the processes that hold them.

use std::collections::{HashMap, HashSet};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::fs::{AtFlags, FileType, Mode};

use super::Scratch;
use super::on_host::{names, open_folder};
use crate::error::{Result, Step};
use crate::procfs::{MAPS_BUDGET, Task, size_on_disk};
use crate::sys::monotonic_time;

pub(crate) const MOST_FILES: usize = 16_384;
const DEEPEST: usize = 128;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Level {
    pub bytes: u64,
    /// It has too many files, or nests them too deeply, or hides them.
    pub is_uncountable: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Gauge {
    /// The size of the files that the run was given, which are not charged to it.
    gifts: u64,
    level: Level,
    next_walk: Duration,
    /// The nameless files that were mapped, and not open, at the last look.
    only_mapped: HashSet<u64>,
    was_hidden: bool,
}

impl Gauge {
    pub fn new(gifts: u64) -> Self {
        Self { gifts, ..Self::default() }
    }

    pub fn of_tmpfs(&self, scratch: &Scratch) -> Result<Level> {
        let usage = rustix::fs::fstatvfs(scratch.as_fd()).step("measure the scratch folder")?;
        let bytes = (usage.f_blocks - usage.f_bfree) * usage.f_frsize;
        Ok(Level { bytes: bytes.saturating_sub(self.gifts), is_uncountable: false })
    }

    /// A nameless file that is mapped and not open cannot be measured, and counts as `largest_file`.
    pub fn of_folder(
        &mut self,
        scratch: &Scratch,
        pids: &[u32],
        largest_file: u64,
    ) -> Result<Level> {
        let began = monotonic_time();
        let is_unused =
            rustix::fs::fstat(scratch.as_fd()).step("measure the scratch folder")?.st_mtime == 0;
        if is_unused || (began < self.next_walk && !pids.is_empty()) {
            return Ok(self.level);
        }
        let mut sizes = HashMap::new();
        let is_countable = walk(scratch.as_fd(), &mut sizes, &mut 0, 0);

        let (mut mapped, mut is_hidden, mut budget) = (HashSet::new(), false, MAPS_BUDGET);
        for task in pids.iter().map(|&pid| Task::process(pid).living()) {
            sizes.extend(task.nameless_open_files(&scratch.path));
            match task.nameless_mappings(&scratch.path, &mut budget) {
                Some(inodes) => mapped.extend(inodes),
                None => is_hidden = true,
            }
        }
        // A file may have been opened or closed while we looked, so only what lasts counts.
        mapped.retain(|inode| !sizes.contains_key(inode));
        let unknown = mapped.intersection(&self.only_mapped).count() as u64;
        let bytes = sizes.values().sum::<u64>().saturating_sub(self.gifts);
        self.level = Level {
            bytes: bytes.saturating_add(unknown.saturating_mul(largest_file)),
            is_uncountable: !is_countable || (is_hidden && self.was_hidden),
        };
        (self.only_mapped, self.was_hidden) = (mapped, is_hidden);
        // Many files must not keep the supervisor from its other work.
        self.next_walk = began + (monotonic_time() - began) * 3;
        Ok(self.level)
    }
}

/// Notes each file's size by its inode. Returns false if there are too many, or they lie too deep.
fn walk(
    folder: BorrowedFd<'_>,
    sizes: &mut HashMap<u64, u64>,
    count: &mut usize,
    depth: usize,
) -> bool {
    for name in names(folder).into_iter().flatten() {
        *count += 1;
        if *count > MOST_FILES || depth > DEEPEST {
            return false;
        }
        let Ok(file) = rustix::fs::statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW) else {
            continue;
        };
        if FileType::from_raw_mode(file.st_mode) != FileType::Directory {
            sizes.insert(file.st_ino, size_on_disk(file.st_size as u64, file.st_blocks as u64));
        } else if let Ok(inner) = open_folder(folder, &name, Mode::RUSR | Mode::XUSR)
            && !walk(inner.as_fd(), sizes, count, depth + 1)
        {
            return false;
        }
    }
    true
}
