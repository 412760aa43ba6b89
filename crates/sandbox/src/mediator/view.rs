//! The host's files as a run may see them, and resolving a path among them as the kernel would.

use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use rustix::io::{Errno, Result};

use crate::backend::Site;
use crate::backend::layout::{Access, Entry, Layout, MOST_LINKS};
use crate::procfs::Task;
use crate::seccomp::Variant;
use crate::sys::confine::OWN_PROC_FILES;
use crate::sys::process::is_member;

/// The run is not watched while we resolve a path, so that must not take long.
const MOST_STEPS: u32 = 256;

/// What a run may do with a file. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sight {
    /// It seems not to exist.
    Nothing,
    /// It has a name and metadata, and paths may lead through it.
    Outline,
    /// A folder's names can be read.
    Names,
    Contents,
    /// A device can be written too.
    Device,
    Everything,
}

/// Where a path leads.
#[derive(Debug)]
pub(super) struct Place {
    /// It passes through no link, unless the file is nameless.
    pub real: PathBuf,
    /// `None` if there is no such file, in a folder that does exist.
    pub kind: Option<FileType>,
    /// It is a pipe, or another file that can be reached only through a descriptor in `/proc`.
    pub is_nameless: bool,
    pub is_behind_link: bool,
}

pub(super) struct View {
    pub layout: Rc<Layout>,
    pub scratch: PathBuf,
    /// The run's process group.
    group: u32,
    pub variant: Variant,
}

impl View {
    pub fn new(site: &Site, group: u32, variant: &Variant) -> Self {
        let (layout, scratch) = (Rc::clone(&site.layout), site.scratch.path.clone());
        Self { layout, scratch, group, variant: variant.clone() }
    }

    /// The scratch folder or the grant that `real` lies in.
    pub fn root_of(&self, real: &Path) -> Option<(&Path, Access)> {
        match self.layout.tree_at(real) {
            Some(tree)
                if !real.starts_with(&self.scratch) || tree.source.starts_with(&self.scratch) =>
            {
                Some((&tree.source, tree.access))
            }
            _ => real.starts_with(&self.scratch).then_some((&self.scratch, Access::Write)),
        }
    }

    pub fn sight(&self, real: &Path) -> Sight {
        if let Ok(inside) = real.strip_prefix("/proc") {
            return self.sight_in_proc(inside);
        }
        match (self.root_of(real), self.layout.entries.get(real)) {
            (Some((_, Access::Write)), _) => Sight::Everything,
            // Mapping it for writing makes shared memory that sampling cannot see.
            (Some(_), _) if self.variant.sampled && real == Path::new("/dev/zero") => {
                Sight::Contents
            }
            (Some((_, Access::Device)), _) => Sight::Device,
            (Some((_, Access::Read)), _) => Sight::Contents,
            (None, Some(Entry::Listed)) => Sight::Names,
            (None, Some(_)) => Sight::Outline,
            (None, None) if self.scratch.starts_with(real) => Sight::Outline,
            (None, None) => Sight::Nothing,
        }
    }

    fn sight_in_proc(&self, inside: &Path) -> Sight {
        let is_ours = |pid: &OsStr| {
            let pid = pid.to_str().and_then(|pid| pid.parse().ok());
            pid.is_some_and(|pid| is_member(self.group, pid))
        };
        let is_readable = |name: &OsStr| {
            OWN_PROC_FILES
                .iter()
                .any(|path| path.to_bytes()[b"/proc/self/".len()..] == *name.as_bytes())
        };
        match inside.iter().collect::<Vec<_>>()[..] {
            // It holds only what the run may read.
            _ if !self.variant.backend.shares_host() => Sight::Contents,
            [] => Sight::Outline,
            [link] if link == "self" => Sight::Outline,
            [pid, ..] if !is_ours(pid) => Sight::Nothing,
            [_] => Sight::Outline,
            [_, name] if is_readable(name) => Sight::Contents,
            [_, link] if ["cwd", "exe", "root"].iter().any(|name| link == *name) => Sight::Outline,
            [_, folder, _] if folder == "fd" => Sight::Outline,
            _ => Sight::Nothing,
        }
    }

    /// Whether `real` is a grant, or holds one. Moving it would move what the grant's name stands for.
    pub fn holds_a_grant(&self, real: &Path) -> bool {
        real == self.scratch || self.layout.trees().any(|tree| tree.source.starts_with(real))
    }

    /// Fails with `ENOENT` for a path that leads through anything that the run cannot see.
    pub fn resolve(&self, thread: u32, absolute: &Path, follows: bool) -> Result<Place> {
        let steps = |path: &Path| -> Vec<OsString> {
            let steps = path.components().filter(|step| *step != Component::CurDir);
            steps.rev().map(|step| step.as_os_str().to_owned()).collect()
        };
        let (mut real, mut pending, mut links) = (PathBuf::from("/"), steps(absolute), 0);
        let (mut kind, mut taken) = (None, 0);
        while let Some(step) = pending.pop() {
            taken += 1;
            if taken > MOST_STEPS {
                return Err(Errno::NAMETOOLONG);
            } else if kind.is_some_and(|kind: FileType| !kind.is_dir()) {
                return Err(Errno::NOTDIR);
            } else if step == ".." {
                real.pop();
                continue;
            }
            real.push(step);
            if self.sight(&real) == Sight::Nothing {
                return Err(Errno::NOENT);
            }
            let place = |real, kind, is_nameless| Place {
                real,
                kind,
                is_nameless,
                is_behind_link: links > 0,
            };
            if real == Path::new("/proc/self") && !self.variant.backend.shares_host() {
                // We are not in the run's `/proc`, and need not know.
                return Ok(place(real, None, true));
            }
            kind = match errno_of(fs::symlink_metadata(&real)) {
                Err(Errno::NOENT) if pending.is_empty() => return Ok(place(real, None, false)),
                other => Some(other?.file_type()),
            };
            if !kind.is_some_and(|kind| kind.is_symlink()) || (pending.is_empty() && !follows) {
                continue;
            }
            let Some(target) = link_target(thread, &real)? else {
                return if pending.is_empty() {
                    Ok(place(real, kind, true))
                } else {
                    Err(Errno::NOTDIR)
                };
            };
            links += 1;
            if links > MOST_LINKS {
                return Err(Errno::LOOP);
            }
            pending.extend(steps(&target));
            real.pop();
            kind = None;
        }
        let kind =
            kind.map_or_else(|| errno_of(fs::metadata(&real)).map(|file| file.file_type()), Ok)?;
        Ok(Place { real, kind: Some(kind), is_nameless: false, is_behind_link: links > 0 })
    }
}

/// What a link says, to the thread that follows it. `None` for a descriptor whose file has no name.
fn link_target(thread: u32, link: &Path) -> Result<Option<PathBuf>> {
    if link == Path::new("/proc/self") {
        return Ok(Some(Task::caller(thread).process_id().ok_or(Errno::SRCH)?.to_string().into()));
    }
    let target = errno_of(fs::read_link(link))?;
    let has_name = target.is_absolute() && !target.as_os_str().as_bytes().ends_with(b" (deleted)");
    match link.parent() {
        _ if has_name || !link.starts_with("/proc") => Ok(Some(target)),
        Some(folder) if folder.ends_with("fd") => Ok(None),
        _ => Err(Errno::NOENT),
    }
}

/// The folder that a thread's relative path starts from. Any answer is safe to use, since the path
/// is then checked from the root, and replaced.
pub(super) fn folder_of(thread: u32, descriptor: i32) -> Result<PathBuf> {
    let folder = fs::read_link(descriptor_path(thread, descriptor)).map_err(|_| Errno::BADF)?;
    if folder.is_absolute() { Ok(folder) } else { Err(Errno::NOTDIR) }
}

pub(super) fn descriptor_path(thread: u32, descriptor: i32) -> PathBuf {
    match descriptor {
        libc::AT_FDCWD => Task::caller(thread).file("cwd"),
        _ => Task::caller(thread).file(format!("fd/{descriptor}")),
    }
}

pub(super) fn errno_of<T>(result: std::io::Result<T>) -> Result<T> {
    result.map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::IO))
}
