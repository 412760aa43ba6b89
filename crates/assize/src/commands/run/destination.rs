//! Writing a file of ours where the run may have left something in its way.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use assize_judge::lies_in;
use rustix::fs::{AtFlags, Mode, OFlags, openat, unlinkat};

use crate::failure::{Failure, Result};

/// Where a file of ours will go. It is settled before the run, which may be able to write there too.
pub struct Destination {
    path: PathBuf,
    folder: File,
    is_exposed: bool,
}

impl Destination {
    pub fn new(path: &Path, writable: &[PathBuf]) -> Result<Self> {
        let settle = || {
            let folder = std::path::absolute(path)?.with_file_name("").canonicalize()?;
            // No run can write to /dev, and the names there are links that we have to follow.
            let is_exposed = lies_in(&folder, writable) && folder != Path::new("/dev");
            Ok(Self { path: path.into(), folder: File::open(&folder)?, is_exposed })
        };
        settle().map_err(|error| failure(path, &error))
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn write(&self, text: &str) -> Result<()> {
        let written = self.create().and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|error| failure(&self.path, &error))
    }

    fn create(&self) -> io::Result<File> {
        let (true, Some(name)) = (self.is_exposed, self.path.file_name()) else {
            return File::create(&self.path);
        };
        // The run may have left a link or a FIFO there. Only a regular file is used again.
        let open = |flags| {
            let flags = flags | OFlags::WRONLY | OFlags::CREATE | OFlags::CLOEXEC;
            Ok(File::from(openat(&self.folder, name, flags, Mode::from_raw_mode(0o666))?))
        };
        match open(OFlags::TRUNC | OFlags::NOFOLLOW | OFlags::NONBLOCK) {
            Ok(file) if file.metadata()?.is_file() => Ok(file),
            _ => {
                // If this fails, opening says why.
                let _ = unlinkat(&self.folder, name, AtFlags::empty());
                open(OFlags::EXCL)
            }
        }
    }
}

fn failure(path: &Path, error: &io::Error) -> Failure {
    Failure::io(format_args!("write {}", path.display()), error)
}
