//! Opening a test's files, for the submission and for validators.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use assize_model::{Diagnostic, FileId, Test, decode_text};
use tempfile::TempDir;

use super::{Slot, Trial};
use crate::check::validator;
use crate::error::{Doing, Result};
use crate::workspace::place;

impl Trial<'_> {
    pub(super) fn open(&self, id: FileId) -> Result<File> {
        let file = self.files.open(id).map_err(|error| {
            let (problem, remedy) =
                (&self.problem.definition.name, "check the file and its permissions");
            Diagnostic::new(problem, format!("a test cannot be read: {error}"), remedy)
        })?;
        as_programs_expect(file, self.engine.workspace.path()).doing("read a test")
    }

    pub(super) fn open_answer(&self, test: &Test) -> Result<Box<dyn Read>> {
        Ok(match test.answer {
            Some(answer) => Box::new(self.open(answer)?),
            None => Box::new(io::empty()),
        })
    }

    /// Copies a test into the slot's folder, which only validators are granted.
    pub(super) fn show_to_validators<'s>(
        &self,
        test: &Test,
        slot: &'s mut Slot,
    ) -> Result<&'s Path> {
        let folder = match slot {
            Some(folder) => folder,
            None => {
                slot.insert(self.engine.workspace.folder("test").doing("make a folder for tests")?)
            }
        };
        let folder = TempDir::path(folder);
        let input: Box<dyn Read> = Box::new(self.open(test.input)?);
        for (name, contents) in
            [(validator::INPUT, input), (validator::ANSWER, self.open_answer(test)?)]
        {
            // Writing over the last test's copy would make ext4 flush it to disk.
            let _ = fs::remove_file(folder.join(name));
            place(folder, name.as_ref(), contents).doing("copy a test")?;
        }
        Ok(folder)
    }
}

/// Undoes what editors and PowerShell do to test data: a byte-order mark, or UTF-16 with one. A
/// converted copy is kept, without a name, in `folder`.
fn as_programs_expect(mut file: File, folder: &Path) -> io::Result<File> {
    const LARGEST_CONVERTED: u64 = 64 << 20;
    let mut start = [0; 3];
    let length = file.read(&mut start)?;
    let skip = match start[..length] {
        [0xEF, 0xBB, 0xBF] => 3,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] if file.metadata()?.len() <= LARGEST_CONVERTED => {
            let mut contents = start[..length].to_vec();
            file.read_to_end(&mut contents)?;
            file = tempfile::tempfile_in(folder)?;
            file.write_all(&decode_text(&contents))?;
            0
        }
        _ => 0,
    };
    file.seek(SeekFrom::Start(skip))?;
    Ok(file)
}
