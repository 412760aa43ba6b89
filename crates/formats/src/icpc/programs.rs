//! A package's folders of programs, and the files that it adds to submissions.

use std::collections::BTreeMap;

use assize_model::{FileSet, InputValidator, Program};

use super::Constants;
use super::metadata::language_id;
use crate::Result;
use crate::tree::{Entry, Listing, Tree};

const HEADERS: &[&str] = &["h", "hh", "hpp"];
/// What lies beside programs without being one: notes, settings, and what was built there.
const NOT_SOURCES: &[&str] = &[
    "", "md", "txt", "yaml", "yml", "json", "in", "ans", "bin", "exe", "out", "o", "class", "hi",
    "pyc", "disabled", "template",
];

fn has_extension(entry: &Entry, kinds: &[&str]) -> bool {
    !entry.is_folder() && kinds.contains(&entry.stem_and_extension().1.as_str())
}

/// Whether an entry of a folder of programs may be one.
pub(super) fn is_program(entry: &Entry) -> bool {
    !has_extension(entry, NOT_SOURCES)
        && !has_extension(entry, HEADERS)
        && !entry.name.ends_with(".disabled")
        && !entry.name.ends_with('~')
}

/// Each file or folder is a program, except that loose headers belong to the loose sources. A folder
/// with scripts of its own is one program.
pub(super) fn each_in(
    tree: &mut Tree,
    folder: Option<&Entry>,
    constants: &Constants,
) -> Result<Vec<(String, Program)>> {
    let listing = tree.list_any(folder)?;
    if let Some(folder) =
        folder.filter(|_| listing.any(&["build", "run"]).is_some_and(|script| !script.is_folder()))
    {
        return Ok(vec![(folder.name.to_string(), constants.program(tree, folder)?)]);
    }
    let mut headers = FileSet::new();
    for header in listing.entries().iter().filter(|entry| has_extension(entry, HEADERS)) {
        headers.extend(constants.file_set(tree, header)?);
    }
    let mut programs = Vec::new();
    for entry in listing.entries().iter().filter(|entry| is_program(entry)) {
        let mut program = constants.program(tree, entry)?;
        if !entry.is_folder() {
            program.files.extend(headers.clone());
        }
        programs.extend((!program.files.is_empty()).then(|| (entry.name.to_string(), program)));
    }
    Ok(programs)
}

pub(super) fn input_validators(
    tree: &mut Tree,
    listing: &Listing,
    constants: &Constants,
) -> Result<Vec<InputValidator>> {
    let mut validators = Vec::new();
    for name in ["input_validators", "input_format_validators"] {
        // Submissions can be judged without them.
        match each_in(tree, listing.get(name), constants) {
            Ok(programs) => validators.extend(programs),
            Err(fault) => tree.warn([fault]),
        }
    }
    Ok(validators
        .into_iter()
        .map(|(name, program)| InputValidator { name, program, accepts: 42 })
        .collect())
}

pub(super) fn grader(
    tree: &mut Tree,
    listing: &Listing,
    constants: &Constants,
) -> Result<Option<Program>> {
    let folder = listing.get("graders");
    let mut graders = each_in(tree, folder, constants)?;
    match folder.filter(|_| graders.len() > 1) {
        Some(folder) => Err(folder.fault("there are several graders here", "keep one")),
        None => Ok(graders.pop().map(|(_, grader)| grader)),
    }
}

pub(super) fn included(
    tree: &mut Tree,
    listing: &Listing,
    constants: &Constants,
) -> Result<BTreeMap<String, FileSet>> {
    let mut included = BTreeMap::new();
    for entry in tree.list_any(listing.get("include"))?.entries() {
        entry.check_exists()?;
        if entry.is_folder() {
            included.insert(language_id(&entry.name), constants.file_set(tree, entry)?);
        } else {
            let remedy = "move it into include/default, or a folder that is named after a language";
            tree.warn([entry.fault("this file is not included", remedy)]);
        }
    }
    Ok(included)
}
