//! The model's files, where they lie on this host.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use assize_model::{FileId, Files};
use indexmap::IndexSet;

/// The files of one package or submission.
#[derive(Debug, Default)]
pub struct DiskFiles {
    folders: IndexSet<PathBuf>,
    /// Each file's folder and name, in the order of their ids.
    files: IndexSet<(usize, Box<OsStr>)>,
    /// The folder of the files that are ours to write.
    scratch: PathBuf,
}

impl DiskFiles {
    pub(crate) fn with_scratch(scratch: &Path) -> Self {
        Self { scratch: scratch.into(), ..Self::default() }
    }

    /// `path` must pass through no link, so that linked copies get one id.
    pub(crate) fn add(&mut self, path: &Path) -> FileId {
        let (folder, _) = self.folders.insert_full(path.parent().unwrap_or(path).into());
        FileId(self.files.insert_full((folder, path.file_name().unwrap_or_default().into())).0)
    }

    /// A file that has yet to be [created](Files::create).
    pub(crate) fn reserve(&mut self) -> FileId {
        self.add(&self.scratch.join(self.files.len().to_string()))
    }

    /// Where a file really lies.
    pub(crate) fn path(&self, id: FileId) -> Option<PathBuf> {
        let (folder, name) = self.files.get_index(id.0)?;
        Some(self.folders[*folder].join(&**name))
    }

    /// The id of the file that really lies at `path`.
    pub(crate) fn id(&self, path: &Path) -> Option<FileId> {
        let key = (self.folders.get_index_of(path.parent()?)?, path.file_name()?.into());
        self.files.get_index_of::<(usize, Box<OsStr>)>(&key).map(FileId)
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter()
    }
}

impl Files for DiskFiles {
    fn open(&self, id: FileId) -> io::Result<File> {
        let path = self.path(id).ok_or(io::ErrorKind::NotFound)?;
        File::open(&path)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }

    fn create(&self, id: FileId) -> io::Result<File> {
        let path = self.path(id).filter(|path| path.parent() == Some(&self.scratch));
        File::create(path.ok_or(io::ErrorKind::PermissionDenied)?)
    }
}
