//! The ICPC problem package format, both legacy and 2025-09.
//!
//! Real packages mix the two, so either spelling of a setting is taken in either version. A feature
//! that would change a verdict, and that is not supported, is refused by name.

mod data;
mod limits;
mod metadata;
mod token_flags;
mod validators;

use assize_model::{Definition, Execution, Package, Program};

pub(crate) use self::limits::{LEGACY_INFERENCE, time_limit_beside};
use self::metadata::Metadata;
use crate::Result;
use crate::tree::{Entry, Listing, Tree};

pub(crate) fn recognises(tree: &mut Tree, listing: &Listing) -> Result<bool> {
    let Some(data) = listing.get("data").filter(|data| data.is_folder) else {
        return Ok(listing.contains_key("problem.yaml"));
    };
    Ok(listing.contains_key("problem.yaml") || tree.child(data, "secret")?.is_some())
}

pub(crate) fn read(tree: &mut Tree, root: &Entry, listing: &Listing) -> Result<Package> {
    let file = listing.get("problem.yaml");
    let metadata = file.map(|file| Metadata::read(tree, file)).transpose()?.unwrap_or_default();
    let origin = file.unwrap_or(root);
    for (name, feature) in [("include", "included files"), ("graders", "custom graders")] {
        if let Some(folder) = listing.get(name)
            && !tree.program(folder)?.files.is_empty()
        {
            return Err(folder.unsupported(feature));
        }
    }

    let execution =
        if metadata.is_interactive() { Execution::Interactive } else { Execution::Batch };
    let validators = validators::read(tree, listing, &metadata, origin)?;
    let checking = data::Checking {
        flags: &metadata.validator_flags.0,
        origin,
        own_validators: !validators.is_empty(),
        answers_optional: execution == Execution::Interactive,
    };
    let tests = data::read(tree, root, &checking)?;

    let limits = metadata.limits.as_ref().cloned().unwrap_or_default();
    let time_limit = match limits.stated_time() {
        Some(stated) => stated,
        None => time_limit_beside(tree, root)?.unwrap_or(limits.inference(metadata.is_legacy())),
    };
    let definition = Definition {
        name: metadata.name().unwrap_or(&root.name).to_owned(),
        limits: limits.others(),
        languages: metadata.languages(),
        execution,
        validators,
        files: Default::default(),
        request: Default::default(),
        root: tests,
    };
    Ok(Package { definition, time_limit, accepted: accepted(tree, listing)? })
}

fn accepted(tree: &mut Tree, listing: &Listing) -> Result<Vec<Program>> {
    let submissions = listing.get("submissions").filter(|entry| entry.is_folder);
    let folder = submissions.map(|folder| tree.child(folder, "accepted")).transpose()?.flatten();
    let Some(folder) = folder.filter(|entry| entry.is_folder) else { return Ok(Vec::new()) };
    tree.list(&folder)?.values().map(|entry| tree.program(entry)).collect()
}
