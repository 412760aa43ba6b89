//! What both versions of cgroups have in common: folders that we make and remove, and their files.
//!
//! Everything goes through descriptors, because a launcher is often in a mount namespace where no
//! cgroup is mounted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use rustix::fs::{AtFlags, Mode, OFlags, mkdirat, openat, unlinkat};

use crate::error::{Result, Step};
use crate::{Error, procfs};

const PREFIX: &str = "assize-";

/// The kernel enforces the memory limit, so samples only have to catch the CPU limit.
pub(super) const INTERVAL: Duration = Duration::from_millis(20);

/// A cgroup beneath which a process makes its own, named `assize-PID-N`.
pub(super) struct Parent {
    folder: Rc<OwnedFd>,
    pid: u32,
}

impl Parent {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = File::open(path).step(format_args!("open the cgroup {}", path.display()))?;
        Ok(Self { folder: Rc::new(folder.into()), pid: std::process::id() })
    }

    pub fn make_child(&self) -> Result<Cgroup> {
        let mut serial = 0_u32;
        let name = loop {
            let name = format!("{PREFIX}{}-{serial}", self.pid);
            match mkdirat(&self.folder, &name, Mode::from_raw_mode(0o700)) {
                Err(rustix::io::Errno::EXIST) => serial += 1,
                made => break made.map(|()| name).step("make a cgroup")?,
            }
        };
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let folder = openat(&self.folder, &name, flags, Mode::empty()).step("open a new cgroup")?;
        Ok(Cgroup { parent: Rc::clone(&self.folder), name, folder })
    }
}

/// Removes the cgroups of launchers that were killed before they could.
pub(super) fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let owner = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.split_once('-'));
        if owner.is_some_and(|(pid, _)| !Path::new("/proc").join(pid).exists()) {
            // One that is in use cannot be removed.
            let _ = fs::remove_dir(entry.path());
        }
    }
}

/// A cgroup of ours, which is removed when this is dropped.
pub(super) struct Cgroup {
    parent: Rc<OwnedFd>,
    name: String,
    folder: OwnedFd,
}

impl Cgroup {
    pub fn has(&self, name: &str) -> bool {
        rustix::fs::statat(&self.folder, name, AtFlags::empty()).is_ok()
    }

    pub fn open(&self, name: &'static str, access: OFlags) -> Result<Control> {
        let file = openat(&self.folder, name, access | OFlags::CLOEXEC, Mode::empty());
        Ok(Control { name, file: file.step(format_args!("open the cgroup's {name}"))?.into() })
    }

    pub fn reader(&self, name: &'static str) -> Result<Control> {
        self.open(name, OFlags::RDONLY)
    }

    pub fn set(&self, name: &'static str, value: u64) -> Result<()> {
        self.open(name, OFlags::WRONLY)?.set(value)
    }
}

impl AsFd for Cgroup {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.folder.as_fd()
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        // Whatever stays behind is swept up later.
        let _ = unlinkat(&self.parent, &self.name, AtFlags::REMOVEDIR);
    }
}

/// One of a cgroup's files.
pub(super) struct Control {
    name: &'static str,
    file: File,
}

impl Control {
    pub fn set(&self, value: u64) -> Result<()> {
        (&self.file)
            .write_all(value.to_string().as_bytes())
            .step(format_args!("write the cgroup's {}", self.name))
    }

    /// The number that is the whole file.
    pub fn number(&self) -> Result<u64> {
        self.parse(|text| text.trim().parse().ok())
    }

    /// The number after `key`.
    pub fn field(&self, key: &str) -> Result<u64> {
        self.parse(|text| procfs::field(text, key))
    }

    pub fn parse(&self, find: impl FnOnce(&str) -> Option<u64>) -> Result<u64> {
        let mut buffer = [0; 4096];
        self.file
            .read_at(&mut buffer, 0)
            .and_then(|length| {
                let found = std::str::from_utf8(&buffer[..length]).ok().and_then(find);
                found.ok_or_else(|| io::ErrorKind::InvalidData.into())
            })
            .step(format_args!("read the cgroup's {}", self.name))
    }
}

impl AsFd for Control {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

/// A run that has to end because the host is short of memory is not at fault.
pub(super) fn host_out_of_memory() -> Error {
    Error::setup("the host or the container ran out of memory before the run reached its own limit")
        .with_remedy("lower the memory limit, or run fewer programs at once")
}
