//! A submission, from the files or the folder that a user names.

use std::io::Read;
use std::path::PathBuf;

use assize_model::{Diagnostic, Files, Program, Upload};

use crate::tree::{Entry, OuterLinks, Tree};
use crate::{DiskFiles, Result};

/// Reads files and folders as one program. A link inside a folder may not lead out of it, since it
/// could lead to the answers.
pub fn read_submission(paths: &[PathBuf]) -> Result<(Program, DiskFiles)> {
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    let mut whole = Program { name: names.join(", "), ..Program::default() };
    let mut tree = Tree::default();
    for path in paths {
        let entry = Entry::named(path, path, OuterLinks::Refuse)?;
        for (name, id) in tree.file_set(&entry)? {
            if whole.files.insert(name.clone(), id).is_some_and(|other| other != id) {
                let message = format!("the submission has two files named {name}");
                return Err(entry.fault(message, "name the folder that holds both"));
            }
        }
    }
    Ok((whole, tree.files))
}

/// The same, with the files' contents.
pub fn read_upload(paths: &[PathBuf]) -> Result<Upload> {
    let (program, files) = read_submission(paths)?;
    let read = |(name, id)| {
        let mut contents = Vec::new();
        let read = files.open(id).and_then(|mut file| file.read_to_end(&mut contents));
        read.map_err(|error| Diagnostic::unreadable(&name, &error))?;
        Ok((name, contents.into()))
    };
    Ok(Upload {
        files: program.files.into_iter().map(read).collect::<Result<_>>()?,
        ..Upload::default()
    })
}
