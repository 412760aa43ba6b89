//! The model's files, where they lie on this host.

use std::collections::HashMap;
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

    /// The folders that hold the files, each once.
    pub fn folders(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> = self.paths.iter().filter_map(|path| path.parent()).collect();
        folders.sort_unstable();
        folders.dedup();
        folders.into_iter().map(Path::to_owned).collect()
    }
}

impl Files for DiskFiles {
    fn open(&self, id: FileId) -> io::Result<File> {
        let path = self.paths.get(id.0).ok_or(io::ErrorKind::NotFound)?;
        File::open(path)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}
