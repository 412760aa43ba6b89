//! Reading code that lies in memory.

use std::fs::File;
use std::io::{self, Seek};

use assize_model::{Definition, Diagnostic, FileId, Files, Program, Upload};
use rustix::fs::{MemfdFlags, memfd_create};

use crate::error::Result;
use crate::{Languages, Submission};

pub(crate) const NAME: &str = "the submission";

pub(crate) struct InMemory<'a>(pub Vec<&'a [u8]>);

impl<'a> InMemory<'a> {
    pub fn of(upload: &'a Upload) -> Result<(Program, Self), Diagnostic> {
        upload
            .check_paths()
            .map_err(|message| Diagnostic::new(NAME, message, "rename the file"))?;
        let program = Program {
            name: NAME.to_owned(),
            files: upload.files.keys().cloned().zip((0..).map(FileId)).collect(),
            language: upload.language.clone(),
            entry: upload.entry.clone(),
            flags: Vec::new(),
        };
        Ok((program, Self(upload.files.values().map(|contents| &contents[..]).collect())))
    }
}

impl Files for InMemory<'_> {
    fn open(&self, id: FileId) -> io::Result<File> {
        let mut file = File::from(memfd_create("upload", MemfdFlags::CLOEXEC)?);
        io::copy(&mut self.read(id)?, &mut file)?;
        file.rewind().map(|()| file)
    }

    fn read(&self, id: FileId) -> io::Result<Box<dyn io::Read + '_>> {
        Ok(Box::new(*self.0.get(id.0).ok_or(io::ErrorKind::NotFound)?))
    }

    fn create(&self, _: FileId) -> io::Result<File> {
        Err(io::ErrorKind::PermissionDenied.into())
    }
}

impl Submission {
    /// Reads and checks an upload. This runs nothing, and needs no toolchain.
    pub fn of_upload(
        upload: &Upload,
        languages: &Languages,
        problem: &Definition,
    ) -> Result<Self, Diagnostic> {
        let (program, files) = InMemory::of(upload)?;
        let submission = Self::read(&program, &files, languages, problem)?;
        submission.check_allowed(problem).map(|()| submission)
    }
}
