//! The tests in `data/`, with the settings that they inherit from their groups.

use assize_model::{Check, Group, Node, Test};
use serde::Deserialize;

use super::token_flags;
use crate::Result;
use crate::pairs::{Pairs, full_name};
use crate::tree::{Entry, Listing, Tree};
use crate::yaml::{self, OtherKeys, Words};

/// What `problem.yaml` says about checking.
pub(super) struct Checking<'a> {
    /// Arguments for every test, ahead of its own.
    pub flags: &'a [String],
    /// Where they are written.
    pub origin: &'a Entry,
    pub own_validators: bool,
    pub answers_optional: bool,
}

/// A group's `testdata.yaml` or `test_group.yaml`, or a test's own YAML file.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct SettingsFile {
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Words>,
    args: Option<Words>,
    grader_flags: Words,
    #[serde(flatten)]
    other: OtherKeys,
}

/// The keys that have no bearing on a pass-fail verdict.
const OTHER_KEYS: &str = "on_reject grading accept_score reject_score range input_validator_flags
    max_score score_aggregation scoring static_validation_score require_pass input_validator_args
    static_validator_args input_visualizer_args output_visualizer_args full_feedback hint description";

/// The settings in force, each from the nearest file that has it.
#[derive(Debug, Clone)]
struct Settings {
    check: Check,
    args: Vec<String>,
}

impl Checking<'_> {
    fn check(&self, own_flags: &[String], origin: &Entry) -> Result<Check> {
        let flags = [self.flags, own_flags].concat();
        if self.own_validators {
            return Ok(Check::Validators(flags));
        }
        token_flags::check_unambiguous(self.flags)
            .and_then(|()| token_flags::check_unambiguous(own_flags))
            .and_then(|()| token_flags::parse(&flags))
            .map(Check::Tokens)
            .map_err(|message| origin.fault(message, token_flags::KNOWN))
    }
}

impl Settings {
    fn amended(
        &self,
        tree: &mut Tree,
        file: Option<&Entry>,
        checking: &Checking<'_>,
    ) -> Result<Self> {
        let mut settings = self.clone();
        let Some(file) = file else { return Ok(settings) };
        let stated: SettingsFile = yaml::read(file)?;
        tree.warnings.extend(yaml::unknown_keys(file, &stated.other, OTHER_KEYS));
        for flag in ["always_accept", "accept_if_any_accepted", "ignore_sample"] {
            if stated.grader_flags.has(flag) {
                return Err(file.unsupported(&format!("the grader flag {flag}")));
            }
        }
        if let Some(Words(flags)) = stated.output_validator_args {
            settings.check = checking.check(&flags, file)?;
        }
        if let Some(Words(args)) = stated.args {
            settings.args = args;
        }
        Ok(settings)
    }
}

fn group_file(listing: &Listing) -> Option<&Entry> {
    listing.get("test_group.yaml").or(listing.get("testdata.yaml"))
}

pub(super) fn read(tree: &mut Tree, root: &Entry, checking: &Checking<'_>) -> Result<Group> {
    let data = tree.child(root, "data")?.filter(|data| data.is_folder);
    let mut listing = data.map(|data| tree.list(&data)).transpose()?.unwrap_or_default();
    let is_judged =
        |name: &str| ["sample", "secret", "test_group.yaml", "testdata.yaml"].contains(&name);
    for (_, other) in listing.extract_if(.., |name, _| !is_judged(name)) {
        if holds_tests(tree, &other) {
            let remedy = "move them to data/sample or data/secret";
            tree.warnings.push(other.fault("the tests here are left out", remedy));
        }
    }

    let settings = Settings { check: checking.check(&[], checking.origin)?, args: Vec::new() };
    let tests = group(tree, String::new(), &listing, &settings, checking)?;
    if tests.children.is_empty() {
        return Err(
            root.fault("this problem has no tests", "put .in and .ans files in data/secret")
        );
    }
    Ok(tests)
}

/// Generators and cases for the validators lie in `data/` too, and are no cause for a warning.
fn holds_tests(tree: &mut Tree, entry: &Entry) -> bool {
    let is_answer = |entry: &Entry| entry.stem_and_extension().1 == "ans";
    if !entry.is_folder {
        return is_answer(entry);
    }
    let for_validators =
        ["invalid_", "valid_", "bad"].iter().any(|start| entry.name.starts_with(start));
    !for_validators
        && tree.list(entry).is_ok_and(|inner| inner.values().any(|inner| holds_tests(tree, inner)))
}

fn group(
    tree: &mut Tree,
    name: String,
    listing: &Listing,
    inherited: &Settings,
    checking: &Checking<'_>,
) -> Result<Group> {
    let settings = inherited.amended(tree, group_file(listing), checking)?;
    let pairs = Pairs::new(listing);
    let mut children = Vec::new();
    for entry in listing.values() {
        let (stem, extension) = entry.stem_and_extension();
        if entry.is_folder && extension == "files" {
            return Err(entry.unsupported("tests that bring files of their own"));
        } else if entry.is_folder {
            let listing = tree.list(entry)?;
            let inner = group(tree, full_name(&name, &entry.name), &listing, &settings, checking)?;
            if !inner.children.is_empty() {
                children.push((&*entry.name, Node::Group(inner)));
            }
        } else if extension == "in" {
            let answer = pairs.find(stem, "ans");
            if answer.is_none() && !checking.answers_optional {
                return Err(entry.fault("this test has no answer", format!("add {stem}.ans")));
            }
            let Settings { check, args } =
                settings.amended(tree, pairs.find(stem, "yaml"), checking)?;
            let (input, answer) = (tree.id(entry), answer.map(|answer| tree.id(answer)));
            let test = Test { name: full_name(&name, stem), input, answer, args, check };
            children.push((stem, Node::Test(test)));
        } else {
            tree.warnings.extend(pairs.stray(entry, &["ans"]));
        }
    }
    children.sort_by_key(|&(stem, _)| stem);
    Ok(Group { name, children: children.into_iter().map(|(_, node)| node).collect() })
}
