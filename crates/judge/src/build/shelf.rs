//! Where one toolchain's cache lies on disk, from one process to the next. It is there whole or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use crate::workspace::place;

/// What no process has taken up for so long is removed when another cache is made.
const KEPT_UNUSED: Duration = Duration::from_hours(30 * 24);

const INDEX: &str = ".index";

/// Each file's name and size.
type Index = Vec<(PathBuf, u64)>;

pub(super) struct Shelf {
    parent: PathBuf,
    folder: PathBuf,
    /// It has a byte for each build that went without.
    misses: PathBuf,
}

impl Shelf {
    pub fn new(cache: &Path, language: &str, key: &blake3::Hash) -> Self {
        let (parent, key) = (cache.join("toolchains"), &key.to_hex()[..16]);
        let folder = parent.join(format!("{language}-{key}"));
        Self { misses: folder.with_added_extension("misses"), folder, parent }
    }

    /// A damaged one is emptied, to be filled again.
    pub fn is_filled(&self) -> bool {
        self.folder.exists()
            && self.index().inspect_err(|_| drop(fs::remove_dir_all(&self.folder))).is_ok()
    }

    /// How many builds have found it empty, this one included. Where nothing can be written, none have.
    pub fn count_miss(&self) -> u64 {
        let count = || {
            fs::create_dir_all(&self.parent)?;
            let mut misses = File::options().create(true).append(true).open(&self.misses)?;
            misses.write_all(b".")?;
            misses.stream_position()
        };
        count().unwrap_or(0)
    }

    /// A folder on the same filesystem, to make the contents in.
    pub fn draft(&self) -> io::Result<TempDir> {
        tempfile::tempdir_in(&self.parent)
    }

    /// `files` lie in `made`. They reach the disk first, so that a power cut leaves no wrong bytes under a right size.
    pub fn fill(&self, made: &Path, files: &[PathBuf]) -> io::Result<()> {
        let mut index = Index::new();
        for path in files {
            let (name, file) =
                (path.strip_prefix(made).map_err(io::Error::other)?, File::open(path)?);
            file.sync_all()?;
            index.push((name.to_owned(), file.metadata()?.len()));
        }
        fs::write(made.join(INDEX), serde_json::to_vec(&index)?)?;
        fs::rename(made, &self.folder)?;
        fs::remove_file(&self.misses)?;
        self.remove_unused()
    }

    pub fn link_into(&self, folder: &Path) -> io::Result<()> {
        // A cache that is read-only can still be used.
        let _ = File::open(&self.folder)?.set_modified(SystemTime::now());
        for (name, _) in self.index()? {
            let original = self.folder.join(&name);
            // An empty file comes first, for the sake of the folders above it.
            let path = place(folder, &name, io::empty())?;
            fs::remove_file(&path)?;
            if fs::hard_link(&original, &path).is_err() {
                place(folder, &name, File::open(original)?)?;
            }
        }
        Ok(())
    }

    /// It fails unless each file has its size, as a truncated one would fail every build.
    fn index(&self) -> io::Result<Index> {
        let index: Index = serde_json::from_slice(&fs::read(self.folder.join(INDEX))?)?;
        let is_whole = |(name, size): &(PathBuf, u64)| {
            self.folder.join(name).metadata().is_ok_and(|file| file.len() == *size)
        };
        index.iter().all(is_whole).then_some(index).ok_or(io::ErrorKind::InvalidData.into())
    }

    fn remove_unused(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.parent)? {
            let (path, state) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
            if state.modified()?.elapsed().is_ok_and(|age| age > KEPT_UNUSED) {
                if state.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
            }
        }
        Ok(())
    }
}
