//! The model's files, where they lie on this host.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use assize_model::{FileId, Files};

/// The files of one package or submission.
#[derive(Debug, Default)]
pub struct DiskFiles {
    paths: Vec<PathBuf>,
    ids: HashMap<PathBuf, FileId>,
}

impl DiskFiles {
    /// `path` must pass through no link, so that linked copies get one id.
    pub(crate) fn add(&mut self, path: &Path) -> FileId {
        *self.ids.entry(path.to_owned()).or_insert_with(|| {
            self.paths.push(path.to_owned());
            FileId(self.paths.len() - 1)
        })
    }

    /// Where a file really lies.
    pub(crate) fn path(&self, id: FileId) -> Option<&Path> {
        self.paths.get(id.0).map(PathBuf::as_path)
    }

    pub(crate) fn folders(&self) -> BTreeSet<&Path> {
        self.paths.iter().filter_map(|path| path.parent()).collect()
    }
}

impl Files for DiskFiles {
    fn open(&self, id: FileId) -> io::Result<File> {
        let path = self.path(id).ok_or(io::ErrorKind::NotFound)?;
        File::open(path)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}
