//! How a package's groups are summed up. The two versions of the format have nothing in common here,
//! and packages do not always use the one that they declare, so the keys decide.

mod current;
mod legacy;

use std::collections::BTreeMap;

use assize_model::{Execution, Group};
use serde::Deserialize;

use super::metadata::{Metadata, Version};
use crate::Result;
use crate::tree::{Entry, Tree};
use crate::yaml::{Number, Words};

/// The file of each group that has one, by the group's name.
pub(super) type GroupFiles = BTreeMap<String, (Entry, Keys)>;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Keys {
    on_reject: Option<String>,
    grading: Option<String>,
    grader_flags: Option<Words>,
    accept_score: Option<Number>,
    reject_score: Option<Number>,
    range: Option<Words>,
    /// Only in `problem.yaml`.
    objective: Option<String>,

    max_score: Option<String>,
    score_aggregation: Option<String>,
    require_pass: Option<Words>,
    scoring: Option<current::Draft>,
}

impl Keys {
    fn legacy_key(&self) -> Option<&'static str> {
        first_given([
            ("accept_score", self.accept_score.is_some()),
            ("reject_score", self.reject_score.is_some()),
            ("grader_flags", self.grader_flags.is_some()),
            ("grading", self.grading.is_some()),
            ("range", self.range.is_some()),
        ])
    }

    fn current_key(&self) -> Option<&'static str> {
        first_given([
            ("max_score", self.max_score.is_some()),
            ("score_aggregation", self.score_aggregation.is_some()),
            ("require_pass", self.require_pass.is_some()),
            ("scoring", self.scoring.is_some()),
        ])
    }
}

fn first_given<const N: usize>(keys: [(&'static str, bool); N]) -> Option<&'static str> {
    keys.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
}

/// `origin` is where `metadata` came from.
pub(super) fn apply(
    root: &mut Group,
    files: &GroupFiles,
    metadata: &Metadata,
    origin: &Entry,
    has_grader: bool,
    tree: &mut Tree,
) -> Result<()> {
    let first = |key: fn(&Keys) -> Option<&'static str>| {
        files.values().find_map(|(file, keys)| Some((file, key(keys)?)))
    };
    match (first(Keys::legacy_key), first(Keys::current_key), metadata.is_scored()) {
        (Some((other, old)), Some((file, key)), true) => {
            let message = format!(
                "{key} is from format 2025-09, and {old} in {} is from the legacy one",
                other.label().display()
            );
            return Err(file.fault_at(key, message, "use the scoring keys of one version"));
        }
        (None, Some(_), true) => current::apply(root, files, origin, tree)?,
        (None, None, true) if metadata.version() != Version::Legacy => {
            current::apply(root, files, origin, tree)?
        }
        (_, current, is_scored) => {
            let points = |keys: &Keys| keys.accept_score.map(|_| "accept_score");
            if let Some((file, key)) = current.or(first(points)).filter(|_| !is_scored) {
                let message = format!("{key} has no effect, as this problem has no scores");
                tree.warn([file.fault_at(key, message, "put `type: scoring` in problem.yaml")]);
            }
            legacy::apply(root, files, metadata, origin, has_grader)?;
        }
    }
    // Nobody hands in answers to the samples.
    if metadata.execution() == Execution::SubmitAnswer && root.children.len() > 1 {
        root.children.remove(0);
        root.groups_mut().for_each(|secret| secret.rule.requires.clear());
    }
    Ok(())
}
