//! The ICPC problem package format, both legacy and 2025-09.
//!
//! Real packages mix the two, so either spelling of a setting is taken in either version. A feature
//! that would change a verdict, and that is not supported, is refused by name.

mod beside;
mod checking;
mod constants;
mod data;
mod jury;
mod limits;
mod metadata;
mod programs;
mod scoring;
mod statement;
mod token_flags;

use std::collections::BTreeMap;

use assize_model::{Aggregation, Definition, Group, Jury, JurySubmission, Package};

pub(crate) use self::beside::Beside;
use self::checking::Checking;
use self::constants::Constants;
pub(crate) use self::data::unanswered;
use self::metadata::{Metadata, Version};
use crate::Result;
use crate::tree::{Entry, Listing, Tree};

pub(crate) const TIME_LIMIT_FILE: &str = ".timelimit";
pub(crate) const NAME: &str = "problem.yaml";
const FOLDERS: &[&str] = &[
    "submissions",
    "include",
    "graders",
    "input_validators",
    "output_validator",
    "output_validators",
];

pub(crate) fn has_its_data(tree: &mut Tree, listing: &Listing) -> Result<bool> {
    let data = listing.get("data").filter(|data| data.is_folder());
    Ok(tree.list_any(data)?.any(&["secret", "sample"]).is_some())
}

pub(crate) fn read(tree: &mut Tree, root: &Entry, listing: &Listing) -> Result<Package> {
    tree.warn(listing.misnamed(FOLDERS));
    for (name, place) in [
        ("testdata.yaml", "data"),
        ("test_group.yaml", "data"),
        ("submissions.yaml", "submissions"),
    ] {
        tree.warn(listing.get(name).map(|file| {
            file.fault("this file is not used here", format!("move it into {place}/"))
        }));
    }
    let file = listing.get(NAME);
    let mut metadata = file.map(|file| Metadata::read(tree, file)).transpose()?.unwrap_or_default();

    let has_validator = listing.any(&["output_validator", "output_validators"]).is_some();
    let beside = Beside::read(tree, root, has_validator)?;
    if metadata.validator_flags.0.is_empty() {
        metadata.validator_flags.0 = beside.flags;
    }
    let (origin, constants) = (file.unwrap_or(root), &metadata.constants);

    let checking = Checking::read(tree, listing, &metadata, origin)?;
    let mut data = data::read(tree, root, listing, &metadata, &checking)?;
    let grader = programs::grader(tree, listing, constants)?;
    scoring::apply(&mut data.root, &data.scoring, &metadata, origin, grader.is_some(), tree)?;
    let is_graded = |group: &Group| matches!(group.rule.aggregation, Aggregation::Grader(_));
    let is_used = is_graded(&data.root) || data.root.groups().into_iter().any(is_graded);
    if let Some(folder) = listing.get("graders").filter(|_| grader.is_some() && !is_used) {
        tree.warn([folder.fault(
            "this grader is not used",
            "to use it, put `grading: custom` in a testdata.yaml",
        )]);
    }
    let submissions = jury::read(tree, listing, metadata.version(), constants, &data.root)?;

    let limits = metadata.limits.clone().unwrap_or_default();
    let mut timing = limits.timing(metadata.version() == Version::Legacy);
    if timing.stated.zip(beside.time_limit).is_some_and(|(ours, other)| ours != other) {
        let message = "this time limit applies, and not the different one beside this file";
        tree.warn([origin.fault_at("time_limit", message, "keep one of them")]);
    }
    timing.stated = timing.stated.or(beside.time_limit);
    let name = metadata.name().or(beside.name).or_else(|| statement::title(tree, listing));
    let definition = Definition {
        name: name.unwrap_or(root.name.to_string()),
        limits: limits.others(),
        languages: metadata.languages(),
        execution: metadata.execution(),
        passes: metadata.is("multi-pass").then(|| limits.passes()),
        scored: metadata.is_scored(),
        validators: checking.into_validators(),
        grader,
        included: programs::included(tree, listing, constants)?,
        read_only_folder: !metadata.allows_writing(),
        root: data.root,
        ..Definition::default()
    };
    let jury = Jury {
        submissions,
        reference: None,
        input_validators: programs::input_validators(tree, listing, constants)?,
        invalid_inputs: data.invalid_inputs,
        outputs: data.outputs,
    };
    Ok(Package { definition, timing, jury, ..Package::default() })
}

/// The constants of the package in `root`, for its statement.
pub(crate) fn constants(root: &Entry) -> Result<BTreeMap<String, String>> {
    let mut tree = Tree::default();
    let metadata = tree.list(root)?.get(NAME).map(|file| Metadata::read(&mut tree, file));
    Ok(metadata.transpose()?.unwrap_or_default().constants.into_values())
}

/// The jury's submissions in a folder that is no package, but has them as a legacy package does.
pub(crate) fn plain_submissions(
    tree: &mut Tree,
    listing: &Listing,
    tests: &Group,
) -> Result<Vec<JurySubmission>> {
    jury::read(tree, listing, Version::Legacy, &Constants::default(), tests)
}
