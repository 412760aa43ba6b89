//! The model does not say where a problem's files lie. It names them by ids, which something else can open.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use serde::{Deserialize, Serialize};

/// A file's identity among one set of [`Files`]. Linked copies share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub usize);

/// Files by their relative paths.
pub type FileSet = BTreeMap<String, FileId>;

/// Where the contents of files come from.
pub trait Files: Sync {
    /// Opens a regular file for reading.
    fn open(&self, id: FileId) -> io::Result<File>;

    /// The same, where it need not be a file.
    fn read(&self, id: FileId) -> io::Result<Box<dyn io::Read + '_>> {
        Ok(Box::new(self.open(id)?))
    }

    /// Opens one of a package's [pending](crate::Pending) files for writing, and no other.
    fn create(&self, id: FileId) -> io::Result<File>;
}

/// The files of a submission or a validator, before they are built.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// What messages call it.
    pub name: String,
    /// Its files.
    pub files: FileSet,
    /// The id of its language, where that is not left to its files' extensions.
    pub language: Option<String>,
    /// The file or class that it starts in, where that is not left to be found.
    pub entry: Option<String>,
    /// What its compiler is told besides the usual.
    pub flags: Vec<String>,
}
