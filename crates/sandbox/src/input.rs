//! Standard input that a run can reopen and map, but can neither change nor trace to its source.

use std::fs::{File, Permissions};
use std::io::{self, PipeReader, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::fs::{MemfdFlags, SealFlags};

use crate::output::let_run_reopen;

/// Larger inputs go to disk, so that the caller's memory does not grow with them.
const LARGEST_IN_MEMORY: u64 = 8 << 20;

/// A run's standard input.
#[derive(Debug)]
pub struct Input(Source);

#[derive(Debug)]
enum Source {
    Empty,
    Copy(File),
    Pipe(PipeReader),
    Socket(UnixStream),
}

impl Input {
    /// Input that ends at once.
    pub fn empty() -> Self {
        Self(Source::Empty)
    }

    /// A private copy of the rest of `file`. A large one is kept, without a name, in `folder`.
    pub fn copy_of(mut file: &File, folder: &Path) -> io::Result<Self> {
        let mut spool = Spool::new(folder)?;
        if file.metadata()?.len() > LARGEST_IN_MEMORY {
            spool.move_to_disk()?;
        }
        io::copy(&mut file, &mut spool.file)?;
        spool.input()
    }

    /// The reading end of an anonymous pipe.
    pub fn pipe(reader: PipeReader) -> Self {
        Self(Source::Pipe(reader))
    }

    /// One end of a socket pair. The run can write to it too, apart from all that it prints, and that
    /// does not count towards the output limit.
    pub fn socket(end: UnixStream) -> Self {
        Self(Source::Socket(end))
    }

    pub(crate) fn into_fd(self) -> io::Result<OwnedFd> {
        match self.0 {
            Source::Empty => Spool::new("")?.input()?.into_fd(),
            Source::Copy(file) => Ok(file.into()),
            Source::Pipe(reader) => let_run_reopen(reader.into()),
            Source::Socket(end) => Ok(end.into()),
        }
    }
}

/// Collects bytes to become an [`Input`]: in memory while they are few, and then on disk.
#[derive(Debug)]
pub struct Spool {
    file: File,
    written: u64,
    /// Where to move to, until that has happened.
    folder: Option<PathBuf>,
}

impl Spool {
    /// An empty spool, which overflows into a nameless file in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> io::Result<Self> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = rustix::fs::memfd_create("stdin", flags)?.into();
        Ok(Self { file, written: 0, folder: Some(folder.into()) })
    }

    fn move_to_disk(&mut self) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let mut disk = tempfile::tempfile_in(folder)?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut disk)?;
        (self.file, self.folder) = (disk, None);
        Ok(())
    }

    /// An input that starts at the first byte. It may be called again, but nothing more can be written.
    pub fn input(&self) -> io::Result<Input> {
        if self.folder.is_some() {
            let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK;
            rustix::fs::fcntl_add_seals(&self.file, seals)?;
        }
        // A disk file cannot be sealed. A run that made it writable would spoil only this copy.
        self.file.set_permissions(Permissions::from_mode(0o444))?;
        let read_only = File::open(format!("/proc/self/fd/{}", self.file.as_raw_fd()))?;
        Ok(Input(Source::Copy(read_only)))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.written + bytes.len() as u64 > LARGEST_IN_MEMORY {
            self.move_to_disk()?;
        }
        let count = self.file.write(bytes)?;
        self.written += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
