//! The jury's submissions, and what is expected of each: by a tag in its source, else by its folder,
//! and by `submissions.yaml` too.

mod folders;
mod glob;
mod rules;
mod tags;

use std::collections::BTreeMap;

use assize_model::{Expectation, Group, JurySubmission};
use serde::Deserialize;

use self::rules::RulesFile;
use super::metadata::Version;
use super::{Constants, programs};
use crate::tree::{Entry, Listing, Tree};
use crate::{Result, yaml};

const MOST_SUBMISSIONS: usize = 2000;

/// An entry of DOMjudge's `submissions.json`.
#[derive(Debug, Deserialize)]
struct Details {
    entry_point: Option<String>,
}

pub(super) fn read(
    tree: &mut Tree,
    package: &Listing,
    version: Version,
    constants: &Constants,
    tests: &Group,
) -> Result<Vec<JurySubmission>> {
    let Some(top) = package.get("submissions").filter(|top| top.is_folder()) else {
        return Ok(Vec::new());
    };
    let listing = tree.list(top)?;
    let rules = listing
        .get("submissions.yaml")
        .map(|file| RulesFile::read(tree, file, tests))
        .transpose()?;
    let details: BTreeMap<String, Details> =
        package.get("submissions.json").map(yaml::read).transpose()?.unwrap_or_default();

    tree.warn(listing.misnamed(&["submissions.yaml"]));
    for loose in
        listing.entries().iter().filter(|entry| !entry.is_folder() && programs::is_program(entry))
    {
        tree.warn([loose.fault("this is not judged", "move it into a folder such as accepted")]);
    }

    let mut submissions = Vec::new();
    for folder in listing.entries().iter().filter(|entry| entry.is_folder()) {
        for entry in tree.list(folder)?.entries().iter().filter(|entry| programs::is_program(entry))
        {
            if submissions.len() == MOST_SUBMISSIONS {
                return Err(top.fault(
                    format!("there are more than {MOST_SUBMISSIONS} submissions"),
                    "keep fewer",
                ));
            }
            let path = format!("{}/{}/{}", top.name, folder.name, entry.name);
            let mut submission = match read_one(tree, entry, path, constants) {
                Ok(submission) if submission.program.files.is_empty() => continue,
                Ok(submission) => submission,
                // Other submissions can be judged without it.
                Err(fault) => {
                    tree.warn([fault]);
                    continue;
                }
            };
            let stated =
                details.get(&submission.path).or(details.get(&format!("{}/", submission.path)));
            submission.program.entry = stated.and_then(|details| details.entry_point.clone());
            let is_tagged = !submission.expectation.demands.is_empty();
            let has_own_rules = rules.as_ref().is_some_and(|rules| rules.redefines(&folder.name));
            if !is_tagged && !has_own_rules {
                submission.expectation = folders::expectation(&folder.name, version);
            } else if folder.name.eq_ignore_ascii_case("accepted")
                && tags::demands_acceptance(&submission.expectation)
            {
                submission.expectation.fast_on =
                    folders::expectation(&folder.name, version).fast_on;
            }
            if let Some(rules) = &rules {
                rules.apply(&mut submission, &folder.name, &entry.name)?;
            }
            let is_covered = rules.as_ref().is_some_and(|rules| rules.covers(&submission.path));
            if submission.expectation == Expectation::default() && !is_covered {
                let remedy = "docs/setters.md lists the folders that have a meaning";
                tree.warn([folder.fault(
                    "this name says nothing about a verdict, so nearly any will do",
                    remedy,
                )]);
            }
            submissions.push(submission);
        }
    }
    tree.warn(rules.iter().flat_map(|rules| rules.unmatched(&submissions)));
    // A model solution comes first, to be the reference where no other is named.
    submissions.sort_by_key(|one| !rules.as_ref().is_some_and(|rules| rules.is_model(&one.path)));
    Ok(submissions)
}

fn read_one(
    tree: &mut Tree,
    entry: &Entry,
    path: String,
    constants: &Constants,
) -> Result<JurySubmission> {
    let expectation = tags::expectation(tree, entry)?;
    Ok(JurySubmission::new(path, constants.program(tree, entry)?, expectation))
}
