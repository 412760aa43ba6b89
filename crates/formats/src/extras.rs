//! A problem's `assize.toml`, which holds what the ICPC package format lacks.

use assize_model::{Expectation, Jury, JurySubmission, NamedFiles, Package, parse_toml};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::policy::{self, Origin, PolicyFile};
use crate::tree::{Entry, Tree};
use crate::{Result, named_files};

pub(crate) const NAME: &str = "assize.toml";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Extras {
    name: Option<String>,
    files: Option<Files>,
    #[serde(default)]
    policy: policy::Table,
    reference: Option<String>,
    function: Option<IgnoredAny>,
    suite: Option<IgnoredAny>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Files {
    input: Option<String>,
    output: Option<String>,
}

impl Extras {
    pub fn read(file: &Entry) -> Result<Self> {
        let (name, remedy) = (
            file.label().display().to_string(),
            "docs/problems.md describes its keys, and docs/policies.md those of [policy]",
        );
        let extras: Self = parse_toml(&name, file.text()?.as_bytes(), remedy)?;
        match (&extras.function, &extras.suite) {
            (Some(_), _) => Err(file.unsupported("function", "function problems")),
            (_, Some(_)) => Err(file.unsupported("suite", "test suites")),
            _ => Ok(extras),
        }
    }

    /// `file` is where these came from, in the folder `root`.
    pub fn add_to(
        self,
        package: &mut Package,
        tree: &mut Tree,
        root: &Entry,
        file: &Entry,
    ) -> Result<()> {
        let definition = &mut package.definition;
        if let Some(Files { input, output }) = self.files {
            definition.files =
                named_files::check(NamedFiles { input, output }, definition.execution, file)?;
        }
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
