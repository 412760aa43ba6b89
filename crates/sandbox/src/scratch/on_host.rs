//! Scratch folders that are real folders: making them, and removing whatever a run has made of them.

use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::SystemTime;

use rustix::fs::{AtFlags, Dir, Mode, OFlags, openat, renameat, unlinkat};
use rustix::io::Errno;

use super::Scratch;

const PREFIX: &str = "assize-scratch-";

impl Scratch {
    /// The folder is locked for as long as anybody holds it, and its time is 0 until it is used.
    pub(crate) fn on_host(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).rand_bytes(12).permissions(fs::Permissions::from_mode(0o700));
        loop {
            let path = builder.tempdir_in(parent)?.keep();
            // Until it is locked, another process may take it for abandoned.
            let folder = match File::open(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                other => other?,
            };
            folder.lock()?;
            if folder.metadata()?.nlink() > 0 {
                folder.set_modified(SystemTime::UNIX_EPOCH)?;
                return Ok(Self { folder: folder.into(), path, is_ours_to_remove: true });
            }
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.is_ours_to_remove && fs::remove_dir(&self.path).is_err() {
            // What stays behind is swept up later.
            let _ = empty(&self.folder).map(|()| fs::remove_dir(&self.path));
        }
    }
}

/// Removes the scratch folders of processes that were killed before they could.
pub(crate) fn sweep(parent: &Path) {
    let us = rustix::process::geteuid();
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        let (path, flags) = (entry.path(), libc::O_DIRECTORY | libc::O_NOFOLLOW);
        if let Ok(folder) = File::options().read(true).custom_flags(flags).open(&path)
            && folder.metadata().is_ok_and(|folder| us.is_root() || folder.uid() == us.as_raw())
            && folder.try_lock().is_ok()
        {
            drop(Scratch { folder: folder.into(), path, is_ours_to_remove: true });
        }
    }
}

/// Opens a folder that a run has made, and gives its owner `rights` back if the run took them.
pub(crate) fn open_folder(parent: impl AsFd, name: &CStr, rights: Mode) -> io::Result<OwnedFd> {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let place = openat(parent, name, flags | OFlags::PATH, Mode::empty())?;
    let mode = Mode::from_raw_mode(rustix::fs::fstat(&place)?.st_mode);
    if !mode.contains(rights) && !rustix::process::geteuid().is_root() {
        rustix::fs::chmod(format!("/proc/self/fd/{}", place.as_raw_fd()), mode | rights)?;
    }
    Ok(openat(&place, c".", flags, Mode::empty())?)
}

/// The names in a folder, without `.` and `..`.
pub(crate) fn names(folder: impl AsFd) -> io::Result<impl Iterator<Item = CString>> {
    let names = Dir::read_from(folder)?.map_while(|entry| Some(entry.ok()?.file_name().to_owned()));
    Ok(names.filter(|name| ![c".", c".."].contains(&name.as_c_str())))
}

/// Folders may be nested deeper than a stack or a path can go, so each is first moved to the top.
fn empty(root: &OwnedFd) -> io::Result<()> {
    let (mut pending, mut spare_names) = (names(root)?.collect::<Vec<_>>(), 0_u64..);
    while let Some(name) = pending.pop() {
        if unlinkat(root, &name, AtFlags::empty()) != Err(Errno::ISDIR) {
            continue;
        }
        let folder = open_folder(root, &name, Mode::RWXU)?;
        for inner in names(&folder)?.collect::<Vec<_>>() {
            if unlinkat(&folder, &inner, AtFlags::empty()) == Err(Errno::ISDIR) {
                open_folder(&folder, &inner, Mode::RWXU)?;
                let is_free = |name: &String| {
                    rustix::fs::statat(root, name, AtFlags::SYMLINK_NOFOLLOW).is_err()
                };
                let spare = spare_names.by_ref().map(|number| number.to_string()).find(is_free);
                let spare = CString::new(spare.unwrap_or_default())?;
                renameat(&folder, &inner, root, &spare)?;
                pending.push(spare);
            }
        }
        unlinkat(root, &name, AtFlags::REMOVEDIR)?;
    }
    Ok(())
}
