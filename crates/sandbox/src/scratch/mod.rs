//! A run's scratch folder, and reading what it left there. All of that is hostile.

mod gauge;
mod on_host;

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Dir, FileType, Mode, OFlags, openat};

use rustix::process::{Gid, Uid};

pub(crate) use self::gauge::{Gauge, Level, MOST_FILES};
pub(crate) use self::on_host::sweep;

const DEEPEST: usize = 32;

/// The scratch folder of a run that has ended. Dropping it frees the folder.
#[derive(Debug)]
pub struct Scratch {
    pub(crate) folder: OwnedFd,
    /// Where the run finds it.
    pub(crate) path: PathBuf,
    /// Whether it is a folder of the host's, and not a tmpfs that goes with its last descriptor.
    pub(crate) is_ours_to_remove: bool,
}

impl Scratch {
    pub(crate) fn mounted(folder: OwnedFd, path: &Path) -> Self {
        Self { folder, path: path.into(), is_ours_to_remove: false }
    }

    /// A new file and the folders above it, for the run that has yet to start.
    pub(crate) fn create(
        &self,
        name: impl AsRef<Path>,
        owner: Option<(Uid, Gid)>,
    ) -> io::Result<File> {
        let (name, mode) = (name.as_ref(), Mode::from_raw_mode(0o755));
        let (uid, gid) = owner.unzip();
        let mut folder = PathBuf::new();
        for step in name.parent().into_iter().flatten() {
            folder.push(step);
            match rustix::fs::mkdirat(&self.folder, &folder, mode) {
                Err(rustix::io::Errno::EXIST) => continue,
                made => made?,
            }
            rustix::fs::fchown(self.descend(&folder)?, uid, gid)?;
        }
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let file = openat(&self.folder, name, flags, mode)?;
        rustix::fs::fchown(&file, uid, gid)?;
        Ok(file.into())
    }

    pub(crate) fn as_fd(&self) -> BorrowedFd<'_> {
        self.folder.as_fd()
    }

    /// Opens a regular file by its relative path. A link anywhere on the way, or any other kind of
    /// file, is an error. It never blocks.
    pub fn open(&self, path: impl AsRef<Path>) -> io::Result<File> {
        let file = File::from(self.descend(path.as_ref())?);
        if !file.metadata()?.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "not a regular file"));
        }
        Ok(file)
    }

    /// The relative paths of all regular files, in order.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(folder) = folders.pop() {
            for entry in Dir::new(self.descend(&folder)?)? {
                let entry = entry?;
                let name = OsStr::from_bytes(entry.file_name().to_bytes());
                match entry.file_type() {
                    FileType::RegularFile => files.push(folder.join(name)),
                    FileType::Directory if name != "." && name != ".." => {
                        folders.push(folder.join(name));
                    }
                    _ => {}
                }
            }
        }
        files.sort();
        Ok(files)
    }

    fn descend(&self, path: &Path) -> io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut current = openat(&self.folder, ".", flags, Mode::empty())?;
        for (depth, component) in path.components().enumerate() {
            let (Component::Normal(name), 0..DEEPEST) = (component, depth) else {
                let problem = "the path leaves the scratch folder, or is nested too deeply";
                return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
            };
            current = openat(&current, name, flags, Mode::empty())?;
        }
        Ok(current)
    }
}
