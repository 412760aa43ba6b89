//! The private folder where sources, built programs and unpacked packages lie while they are in use.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use assize_sandbox::{Input, Spool};
use rustix::fs::StatVfsMountFlags;
use tempfile::TempDir;

const PREFIX: &str = "assize-work-";
/// Appears once the folder is locked. A folder that has it and is not locked has been abandoned.
const MARKER: &str = "locked";

/// A folder that is removed when this is dropped, or by the next process if this one is killed.
#[derive(Debug)]
pub struct Workspace {
    folder: TempDir,
    _lock: File,
}

impl Workspace {
    /// Makes a new workspace inside `parent`.
    pub fn create(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let parent = parent.canonicalize()?;
        if rustix::fs::statvfs(&parent)?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
            return Err(io::Error::other("its filesystem forbids executing programs"));
        }
        sweep(&parent);
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let lock = File::open(&folder)?;
        if lock.lock().is_ok() {
            File::create(folder.path().join(MARKER))?;
        }
        Ok(Self { folder, _lock: lock })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn input(&self, bytes: &[u8]) -> io::Result<Input> {
        let mut spool = Spool::new(self.path())?;
        spool.write_all(bytes)?;
        spool.input()
    }

    /// A new, empty folder inside it, which a run can read once it is granted.
    pub fn folder(&self, purpose: &str) -> io::Result<TempDir> {
        let folder =
            tempfile::Builder::new().prefix(&format!("{purpose}-")).tempdir_in(self.path())?;
        open_to_runs(folder.path())?;
        Ok(folder)
    }
}

fn sweep(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        let (path, us) = (entry.path(), rustix::process::geteuid().as_raw());
        if entry.metadata().is_ok_and(|folder| folder.is_dir() && folder.uid() == us)
            && path.join(MARKER).exists()
            && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            // If this fails, the next process tries again.
            let _ = fs::remove_dir_all(&path);
        }
    }
}

/// A run may have a uid of its own, so modes cannot be left to the umask.
fn open_to_runs(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Writes a file that runs can read and execute, and the folders between `root` and it.
pub(crate) fn place(root: &Path, name: &Path, mut contents: impl io::Read) -> io::Result<PathBuf> {
    let mut path = root.to_owned();
    for folder in name.parent().into_iter().flatten() {
        path.push(folder);
        fs::create_dir_all(&path)?;
        open_to_runs(&path)?;
    }
    let path = root.join(name);
    io::copy(&mut contents, &mut File::create(&path)?)?;
    open_to_runs(&path)?;
    Ok(path)
}
