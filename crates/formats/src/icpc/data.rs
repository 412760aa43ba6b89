//! The tests in `data/`, with the settings that they inherit from their groups.

use assize_model::{Check, Group, Node, Test};
use serde::Deserialize;

use super::token_flags;
use crate::Result;
use crate::pairs::{Pairs, full_name};
use crate::tree::{Entry, Listing, Tree};
use crate::yaml::{self, Words};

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
}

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
    fn amended(&self, file: Option<&Entry>, checking: &Checking<'_>) -> Result<Self> {
        let mut settings = self.clone();
        let Some(file) = file else { return Ok(settings) };
        let stated: SettingsFile = yaml::read(file)?;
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
    // Generators and invalid inputs lie in `data/` too.
    listing.retain(|name, _| {
        ["sample", "secret", "test_group.yaml", "testdata.yaml"].contains(&&**name)
    });

    let settings = Settings { check: checking.check(&[], checking.origin)?, args: Vec::new() };
    let tests = group(tree, String::new(), &listing, &settings, checking)?;
    if tests.children.is_empty() {
        return Err(
            root.fault("this problem has no tests", "put .in and .ans files in data/secret")
        );
    }
    Ok(tests)
}

fn group(
    tree: &mut Tree,
    name: String,
    listing: &Listing,
    inherited: &Settings,
    checking: &Checking<'_>,
) -> Result<Group> {
    let settings = inherited.amended(group_file(listing), checking)?;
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
            let Settings { check, args } = settings.amended(pairs.find(stem, "yaml"), checking)?;
            let (input, answer) = (tree.id(entry), answer.map(|answer| tree.id(answer)));
            let test = Test { name: full_name(&name, stem), input, answer, args, check };
            children.push((stem, Node::Test(test)));
        } else if extension == "ans" && pairs.find(stem, "in").is_none() {
            let remedy = format!("add {stem}.in, or remove the answer");
            tree.warnings.push(entry.fault("this answer has no input, and is left out", remedy));
        }
    }
    children.sort_by_key(|&(stem, _)| stem);
    Ok(Group { name, children: children.into_iter().map(|(_, node)| node).collect() })
}
