//! A run's scratch folder, and reading what it left there. All of that is hostile.

mod gauge;
mod on_host;

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat, fstat, fstatfs, openat, statat};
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
        let mut folder = self.descend(Path::new(""))?;
        for step in name.parent().into_iter().flatten() {
            let is_new = rustix::fs::mkdirat(&folder, step, mode).is_ok();
            folder = self.enter(&folder, step)?;
            if is_new {
                rustix::fs::fchown(&folder, uid, gid)?;
            }
        }
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let file = openat(&folder, name.file_name().unwrap_or_default(), flags, mode)?;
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
            let opened = match self.descend(&folder) {
                Err(error) if error.kind() == io::ErrorKind::CrossesDevices => continue,
                other => other?,
            };
            for entry in Dir::read_from(&opened)? {
                let entry = entry?;
                let name = OsStr::from_bytes(entry.file_name().to_bytes());
                match entry.file_type() {
                    FileType::RegularFile
                        if self.holds(&statat(&opened, name, AtFlags::SYMLINK_NOFOLLOW)?)? =>
                    {
                        files.push(folder.join(name));
                    }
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
        let mut current = self.enter(&self.folder, ".".as_ref())?;
        for (depth, component) in path.components().enumerate() {
            let (Component::Normal(name), 0..DEEPEST) = (component, depth) else {
                let problem = "the path leaves the scratch folder, or is nested too deeply";
                return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
            };
            current = self.enter(&current, name)?;
        }
        Ok(current)
    }

    fn enter(&self, folder: &OwnedFd, name: &OsStr) -> io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let opened = openat(folder, name, flags, Mode::empty())?;
        let is_own = self.holds(&fstat(&opened)?)?;
        is_own.then_some(opened).ok_or(io::ErrorKind::CrossesDevices.into())
    }

    /// Where the scratch folder is the run's `/tmp`, grants from the host's are mounted within it, and
    /// are no part of it. In a folder of the host's, devices may differ without any mount.
    fn holds(&self, file: &Stat) -> io::Result<bool> {
        Ok(file.st_dev == fstat(&self.folder)?.st_dev
            || fstatfs(&self.folder)?.f_type != libc::TMPFS_MAGIC)
    }
}
