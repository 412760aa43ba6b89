//! A package's own output validators.

use assize_model::Program;

use super::metadata::Metadata;
use crate::Result;
use crate::tree::{Entry, Listing, Tree};

const HEADERS: &[&str] = &["h", "hh", "hpp"];
/// What lies beside validators without being one: notes, and programs that were built there.
const NOT_SOURCES: &[&str] = &["", "md", "txt", "bin", "exe", "out", "o", "class"];

/// `origin` is where `metadata` came from.
pub(super) fn read(
    tree: &mut Tree,
    listing: &Listing,
    metadata: &Metadata,
    origin: &Entry,
) -> Result<Vec<Program>> {
    let (folder, validators) =
        match (listing.get("output_validator"), listing.get("output_validators")) {
            (Some(one), _) => (one, vec![tree.program(one)?]),
            (None, Some(several)) => (several, each_in(tree, several)?),
            (None, None) => (origin, Vec::new()),
        };
    let validators: Vec<_> = validators.into_iter().filter(|one| !one.files.is_empty()).collect();

    if validators.is_empty() && metadata.needs_validator() {
        return Err(origin.fault(
            "this problem asks for its own output validator, and has none",
            "put one in output_validator/ (or output_validators/ in the legacy format)",
        ));
    }
    // Only in a legacy package does the folder's presence not say enough.
    let implied = !metadata.is_legacy() || folder.name == "output_validator";
    let switched_on = metadata.needs_validator() || implied && !metadata.declines_validator();
    if !validators.is_empty() && !switched_on {
        let remedy = "to use it, put `validation: custom` in problem.yaml";
        tree.warnings.push(folder.fault("this validator is not used", remedy));
        return Ok(Vec::new());
    }
    if validators.len() > 1 && metadata.is_interactive() {
        return Err(folder.fault("an interactive problem has several validators", "keep one"));
    }
    if validators.iter().any(|one| one.files.contains_key("build") || one.files.contains_key("run"))
    {
        return Err(folder.unsupported("build and run scripts"));
    }
    Ok(validators)
}

/// Each file or folder is a program, except that loose headers belong to the loose sources.
fn each_in(tree: &mut Tree, folder: &Entry) -> Result<Vec<Program>> {
    let is = |kinds: &[&str], entry: &Entry| {
        !entry.is_folder && kinds.contains(&entry.stem_and_extension().1.as_str())
    };
    let (headers, others): (Vec<_>, Vec<_>) =
        tree.list(folder)?.into_values().partition(|entry| is(HEADERS, entry));
    let mut programs = Vec::new();
    for entry in others.iter().filter(|entry| !is(NOT_SOURCES, entry)) {
        let mut program = tree.program(entry)?;
        for header in headers.iter().filter(|_| !entry.is_folder) {
            program.files.insert(header.name.clone(), tree.id(header));
        }
        programs.push(program);
    }
    Ok(programs)
}
