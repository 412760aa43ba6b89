//! A problem's `assize.toml`, which holds what the ICPC package format lacks.

use assize_model::{Execution, NamedFiles, Package, TimeLimit, parse_toml};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Result;
use crate::policy::{self, Origin, PolicyFile};
use crate::tree::{Entry, Tree};

pub(crate) const NAME: &str = "assize.toml";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Extras {
    name: Option<String>,
    #[serde(default)]
    files: Files,
    #[serde(default)]
    policy: policy::Table,
    reference: Option<IgnoredAny>,
    function: Option<IgnoredAny>,
    suite: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Files {
    input: Option<String>,
    output: Option<String>,
}

impl Extras {
    pub fn read(file: &Entry) -> Result<Self> {
        let (name, remedy) = (
            file.label.display().to_string(),
            "docs/problems.md describes its keys, and docs/policies.md those of [policy]",
        );
        let extras: Self = parse_toml(&name, file.text()?.as_bytes(), remedy)?;
        let unsupported = [
            (&extras.function, "function problems"),
            (&extras.suite, "test suites"),
            (&extras.reference, "reference solutions"),
        ];
        match unsupported.iter().find(|(key, _)| key.is_some()) {
            Some((_, feature)) => Err(file.unsupported(feature)),
            None => Ok(extras),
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
        definition.files = self.files.check(file, definition.execution)?;
        if let Some(name) = self.name {
            definition.name = name;
        }

        let PolicyFile { permissions: mut request, warnings, .. } =
            read_policy(self.policy, tree, root, file)?;
        tree.warnings.extend(warnings);
        // These three are limits that every problem has.
        let limits = &mut definition.limits;
        limits.memory = request.memory.take().unwrap_or(limits.memory);
        limits.output = request.output_limit.take().unwrap_or(limits.output);
        package.time_limit = request.time.take().map_or(package.time_limit, TimeLimit::Stated);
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
    let mut entry = Some(root.clone());
    for step in name.split('/') {
        let folder = entry.filter(|folder| folder.is_folder && !["", ".."].contains(&step));
        entry = folder.map(|folder| tree.child(&folder, step)).transpose()?.flatten();
    }
    let entry = entry.filter(|entry| !entry.is_folder).ok_or_else(|| {
        file.fault(format!("the policy {name} is not a file in this problem"), "check its name")
    })?;
    let other = policy::read(&entry, Origin::Scratch)?;
    let (permissions, warnings) =
        (other.permissions.and(own.permissions), [other.warnings, own.warnings].concat());
    Ok(PolicyFile { permissions, warnings, ..PolicyFile::default() })
}

impl Files {
    fn check(self, file: &Entry, execution: Execution) -> Result<NamedFiles> {
        let Self { input, output } = self;
        for name in input.iter().chain(&output) {
            if name.is_empty()
                || name.len() > 255
                || name.starts_with('.')
                || name.contains(['/', '\\', '\0'])
            {
                let remedy = "use a plain name, such as cows.in";
                return Err(
                    file.fault(format!("{name:?} cannot be the name of a program's file"), remedy)
                );
            } else if execution == Execution::Interactive {
                return Err(
                    file.fault("an interactive problem cannot have named files", "remove [files]")
                );
            } else if input == output {
                return Err(file.fault("the input and the output have the same name", "rename one"));
            }
        }
        Ok(NamedFiles { input, output })
    }
}
