//! Test data, kept by its hash. Each file is checked before its first use, and the least recently used go first.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, Seek};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use assize_model::{Bytes, FileId, Files};
use assize_protocol::{BlobId, JobSource, Prepared, SourceError};
use indexmap::IndexMap;

use crate::lock;

const PROBLEMS_KEPT: usize = 16;

pub(crate) struct Cache {
    /// Which of its parent's folders it has.
    pub number: u32,
    folder: PathBuf,
    room: Bytes,
    source: Arc<dyn JobSource>,
    index: Mutex<Index>,
    problems: Mutex<VecDeque<(BlobId, Arc<Prepared>)>>,
    _lock: File,
}

#[derive(Default)]
struct Index {
    entries: IndexMap<BlobId, Entry>,
    size: u64,
    clock: u64,
}

struct Entry {
    /// It is not removed while a job holds this too.
    path: Arc<PathBuf>,
    size: u64,
    used_at: u64,
    is_checked: bool,
}

/// A problem's files, which stay for as long as this does.
pub(crate) struct Held(BTreeMap<FileId, Arc<PathBuf>>);

impl Cache {
    /// Takes the first folder in `parent` that no other worker has, with whatever an earlier one left there.
    pub fn open(parent: &Path, room: Bytes, source: Arc<dyn JobSource>) -> io::Result<Self> {
        let take = |number: u32| {
            let folder = parent.join(number.to_string());
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let lock = File::open(&folder)?;
            io::Result::Ok(lock.try_lock().is_ok().then_some((number, folder, lock)))
        };
        let (number, folder, _lock) = (0..1000)
            .find_map(|number| take(number).transpose())
            .ok_or(io::ErrorKind::ResourceBusy)??;
        let mut index = Index::default();
        for file in fs::read_dir(&folder)? {
            let file = file?;
            match file.file_name().to_string_lossy().parse() {
                Ok(id) => _ = index.add(id, file.path(), file.metadata()?.len(), false),
                Err(_) => fs::remove_file(file.path())?,
            }
        }
        index.shrink(room);
        Ok(Self {
            number,
            folder,
            room,
            source,
            index: Mutex::new(index),
            problems: Mutex::default(),
            _lock,
        })
    }

    pub fn blob(&self, id: BlobId) -> Result<Arc<PathBuf>, SourceError> {
        if let Some(path) = self.source.path(id) {
            return Ok(path.into());
        }
        let known = lock(&self.index).touch(id);
        if let Some((path, is_checked)) = known
            && (is_checked && path.exists()
                || File::open(&*path).and_then(BlobId::of).is_ok_and(|found| found == id))
        {
            lock(&self.index).entries.entry(id).and_modify(|entry| entry.is_checked = true);
            return Ok(path);
        }
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        self.source.download(id, draft.as_file_mut())?;
        let size = draft.stream_position()?;
        if BlobId::of(draft.reopen()?)? != id {
            return Err(SourceError::Unavailable(format!("the blob {id} arrived damaged")));
        }
        let (path, mut index) = (self.folder.join(id.to_string()), lock(&self.index));
        draft.persist(&path).map_err(io::Error::from)?;
        let path = index.add(id, path, size, true);
        index.shrink(self.room);
        Ok(path)
    }

    /// The problem with all its files, so that no run waits for the network.
    pub fn problem(&self, id: BlobId) -> Result<(Arc<Prepared>, Held), SourceError> {
        let known = lock(&self.problems)
            .iter()
            .find(|(other, _)| *other == id)
            .map(|(_, prepared)| Arc::clone(prepared));
        let prepared = match known {
            Some(prepared) => prepared,
            None => {
                let prepared = Arc::new(assize_protocol::decode(BufReader::new(File::open(
                    &*self.blob(id)?,
                )?))?);
                let mut problems = lock(&self.problems);
                problems.push_front((id, Arc::clone(&prepared)));
                problems.truncate(PROBLEMS_KEPT);
                prepared
            }
        };
        let files = prepared
            .files
            .iter()
            .map(|(&file, &blob)| Ok((file, self.blob(blob)?)))
            .collect::<Result<_, SourceError>>()?;
        Ok((prepared, Held(files)))
    }

    /// Comes back within its bound, which the files of running jobs may have passed.
    pub fn shrink(&self) {
        lock(&self.index).shrink(self.room);
    }
}

impl Index {
    fn touch(&mut self, id: BlobId) -> Option<(Arc<PathBuf>, bool)> {
        let entry = self.entries.get_mut(&id)?;
        self.clock += 1;
        entry.used_at = self.clock;
        Some((Arc::clone(&entry.path), entry.is_checked))
    }

    fn add(&mut self, id: BlobId, path: PathBuf, size: u64, is_checked: bool) -> Arc<PathBuf> {
        let entry = self.entries.entry(id).or_insert(Entry {
            path: path.into(),
            size: 0,
            used_at: self.clock,
            is_checked,
        });
        self.size = self.size - entry.size + size;
        (entry.size, entry.is_checked) = (size, is_checked);
        Arc::clone(&entry.path)
    }

    fn shrink(&mut self, room: Bytes) {
        if self.size > room.0 {
            self.entries.sort_by(|_, a, _, b| a.used_at.cmp(&b.used_at));
            self.entries.retain(|_, entry| {
                let goes = self.size > room.0 && Arc::strong_count(&entry.path) == 1;
                if goes {
                    _ = fs::remove_file(&*entry.path);
                    self.size -= entry.size;
                }
                !goes
            });
        }
    }
}

impl Files for Held {
    fn open(&self, id: FileId) -> io::Result<File> {
        File::open(&**self.0.get(&id).ok_or(io::ErrorKind::NotFound)?)
    }

    fn create(&self, _: FileId) -> io::Result<File> {
        Err(io::ErrorKind::PermissionDenied.into())
    }
}
