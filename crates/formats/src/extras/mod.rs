//! A problem's `assize.toml`, which holds what the ICPC package format lacks.

mod calls;
mod function;
mod literal;
mod rules;
mod suite;

use std::path::Path;

use assize_model::{
    Diagnostic, Expectation, Jury, JurySubmission, NamedFiles, Package, Timing, parse_toml,
};
use serde::Deserialize;
use toml::Spanned;

use crate::policy::{self, Origin, PolicyFile};
use crate::tree::{Entry, Listing, Tree};
use crate::{Result, icpc, named_files};

pub(crate) const NAME: &str = "assize.toml";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Extras {
    name: Option<String>,
    files: Option<Files>,
    #[serde(default)]
    policy: policy::Table,
    reference: Option<String>,
    function: Option<function::Table>,
    suite: Option<suite::Table>,
    #[serde(default)]
    tests: Vec<Spanned<rules::Table>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Files {
    input: Option<String>,
    output: Option<String>,
}

impl Extras {
    pub fn read(file: &Entry) -> Result<Self> {
        let remedy = "its keys are in docs/problems.md, functions.md and suites.md; `name` and `reference` go above every [table]";
        parse_toml(&file.label().display().to_string(), file.text()?.as_bytes(), remedy)
    }

    /// The problem, if this file holds its tests. `scratch` is an empty folder.
    pub fn own_package(
        &self,
        tree: &mut Tree,
        root: &Entry,
        listing: &Listing,
        file: &Entry,
        scratch: &Path,
    ) -> Result<Option<Package>> {
        let reference =
            self.reference.as_ref().map(|path| tree.require(root, path, file)).transpose()?;
        let rules = rules::read(&self.tests, file)?;
        let mut package = Package { timing: Timing::LEGACY, ..Package::default() };
        let definition = &mut package.definition;
        match (&self.function, &self.suite) {
            (None, None) => return Ok(None),
            (Some(function), None) => {
                *definition = function.read(&rules, reference.is_some(), tree, root, file)?
            }
            (None, Some(suite)) => {
                *definition = suite.read(reference.as_ref(), tree, root, file, scratch)?;
                package.pending.rules = rules;
            }
            _ => {
                return Err(file.fault_at(
                    "[suite",
                    "this has both [function] and [suite]",
                    "keep one of them",
                ));
            }
        }
        if let Some(other) = listing.any(&crate::package::MARKERS[..3]) {
            let message = format!("this is not used, as {NAME} has the problem's tests");
            return Err(other.fault(message, "remove it, and set limits under [policy]"));
        } else if self.files.is_some() {
            return Err(file.fault_at(
                "[files",
                "[files] is for problems with input and output",
                "remove it",
            ));
        }
        (definition.name, definition.scored) = (root.name.to_string(), true);
        package.jury.submissions = icpc::plain_submissions(tree, listing, &definition.root)?;
        Ok(Some(package))
    }

    /// `file` is where these came from, in the folder `root`.
    pub fn add_to(
        mut self,
        package: &mut Package,
        tree: &mut Tree,
        root: &Entry,
        file: &Entry,
    ) -> Result<()> {
        let definition = &mut package.definition;
        if !definition.execution.shares_runs() {
            rules::apply_to_data(&rules::read(&self.tests, file)?, definition, file)?;
        }
        if let Some(Files { input, output }) = self.files {
            definition.files =
                named_files::check(NamedFiles { input, output }, &definition.execution, file)?;
        }
        definition.environment = self.policy.environment.take();
        if let Some(path) = &self.reference {
            let entry = tree.require(root, path, file)?;
            name_reference(&mut package.jury, tree, root, &entry, path)?;
        }
        if let Some(name) = self.name {
            definition.name = name;
        }

        let PolicyFile { permissions: mut request, warnings, .. } =
            read_policy(self.policy, tree, root, file)?;
        tree.warn(warnings);
        // These three are limits that every problem has.
        let limits = &mut definition.limits;
        limits.memory = request.memory.take().unwrap_or(limits.memory);
        limits.output = request.output_limit.take().unwrap_or(limits.output);
        package.timing.stated = request.time.take().or(package.timing.stated);
        definition.request = request;
        Ok(())
    }
}

/// A fault on the line where `part` of `file` begins.
fn fault_in<T>(
    file: &Entry,
    part: &Spanned<T>,
    message: impl Into<String>,
    remedy: &str,
) -> Diagnostic {
    let text = file.text().unwrap_or_default();
    let line = text.get(..part.span().start).map(|before| before.matches('\n').count() as u64 + 1);
    file.fault(message, remedy).at_line(line)
}

fn read_policy(
    mut table: policy::Table,
    tree: &mut Tree,
    root: &Entry,
    file: &Entry,
) -> Result<PolicyFile> {
    let named = table.file.take();
    let own = policy::of_problem(file, table)?;
    let Some(name) = named else { return Ok(own) };
    let other = policy::read(&tree.require(root, &name, file)?, Origin::Scratch)?;
    let (permissions, warnings) =
        (other.permissions.and(own.permissions), [other.warnings, own.warnings].concat());
    Ok(PolicyFile { permissions, warnings, ..PolicyFile::default() })
}

/// The reference solution is one of the jury's submissions, whether or not it lies among them.
fn name_reference(
    jury: &mut Jury,
    tree: &mut Tree,
    root: &Entry,
    entry: &Entry,
    path: &str,
) -> Result<()> {
    let is_it = |one: &JurySubmission| root.label().join(&one.path) == entry.label();
    jury.reference = jury.submissions.iter().position(is_it);
    if jury.reference.is_none() {
        jury.reference = Some(jury.submissions.len());
        jury.submissions.push(JurySubmission::new(
            path.to_owned(),
            tree.program(entry)?,
            Expectation::accepted(),
        ));
    }
    Ok(())
}
