//! Opening a test's files, as programs expect to find them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use assize_model::{DataKind, Diagnostic, FileId, FileSet, Test, decode_text};
use assize_sandbox::Command;

use crate::bench::Bench;
use crate::error::{Doing, Result};

const LARGEST_UTF16: u64 = 64 << 20;

impl Bench<'_> {
    pub fn open_untouched(&self, id: FileId) -> Result<File> {
        self.files.open(id).map_err(|error| {
            let remedy = "check the file and its permissions";
            Diagnostic::new(
                &self.definition.name,
                format!("a test cannot be read: {error}"),
                remedy,
            )
            .into()
        })
    }

    pub fn open(&self, id: FileId) -> Result<File> {
        tidied(self.open_untouched(id)?, self.definition.data, self.engine.workspace.path())
            .doing("read a test")
    }

    pub fn open_answer(&self, test: &Test) -> Result<Box<dyn Read>> {
        Ok(match test.answer {
            Some(answer) => Box::new(self.open(answer)?),
            None => Box::new(io::empty()),
        })
    }

    /// Puts a test's own files where `command` starts.
    pub fn with_files(&self, command: Command, files: &FileSet) -> Result<Command> {
        files.iter().try_fold(command, |command, (name, &id)| {
            Ok(command.file(name, self.open_untouched(id)?))
        })
    }
}

/// What an editor has done to a file. Only its ends are looked at.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    byte_order: bool,
    crlf: bool,
    lacks_newline: bool,
}

impl Marks {
    pub fn of(file: &File, kind: DataKind) -> io::Result<Self> {
        let (mut start, mut end, length) = ([0; 4096], [0; 2], file.metadata()?.len());
        let (start, end) = (file.read_at(&mut start, 0).map(|count| &start[..count])?, {
            file.read_at(&mut end, length.saturating_sub(2)).map(|count| &end[..count])?
        });
        let is_utf16 =
            matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) && length <= LARGEST_UTF16;
        if kind == DataKind::Binary || start.contains(&0) && !is_utf16 {
            return Ok(Self::default());
        }
        let first_line = start
            .split_inclusive(|&byte| byte == b'\n')
            .next()
            .filter(|line| line.ends_with(b"\n"));
        Ok(Self {
            byte_order: is_utf16 || start.starts_with(b"\xEF\xBB\xBF"),
            crlf: first_line.unwrap_or(end).ends_with(b"\r\n")
                || kind == DataKind::Lines && start.contains(&b'\r'),
            lacks_newline: kind == DataKind::Lines && length > 0 && !end.ends_with(b"\n"),
        })
    }

    /// Whether it was saved as Windows saves text.
    pub fn are_foreign(self) -> bool {
        self.byte_order || self.crlf
    }
}

/// Undoes a byte-order mark, UTF-16 with one, and CRLF. A converted copy is kept, without a name, in `folder`.
fn tidied(mut file: File, kind: DataKind, folder: &Path) -> io::Result<File> {
    if Marks::of(&file, kind)? == Marks::default() {
        return Ok(file);
    }
    let mut start = Vec::new();
    (&file).take(3).read_to_end(&mut start)?;
    if matches!(start[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
        && file.metadata()?.len() <= LARGEST_UTF16
    {
        file.read_to_end(&mut start)?;
    }
    let start = decode_text(&start);
    let (mut text, mut copy) =
        (BufReader::new(start.chain(file)), BufWriter::new(tempfile::tempfile_in(folder)?));
    let mut line = Vec::new();
    while text.read_until(b'\n', &mut line)? > 0 {
        let is_ended = line.pop_if(|last| *last == b'\n').is_some();
        line.pop_if(|last| *last == b'\r' && (is_ended || kind == DataKind::Lines));
        if kind == DataKind::Lines {
            line.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        line.extend((is_ended || kind == DataKind::Lines).then_some(b'\n'));
        copy.write_all(&line)?;
        line.clear();
    }
    let mut copy = copy.into_inner()?;
    copy.rewind().map(|()| copy)
}
