//! `[suite]`: unit tests, and what runs them.

use std::path::Path;

use assize_model::{Definition, Execution, FileSet, Framework, Habits, Suite};
use serde::Deserialize;

use crate::tree::{Entry, Tree, full_name};
use crate::{Result, archive};

const REMEDY: &str = "docs/suites.md describes the keys of [suite]";
const AUTOGRADER: &str = "run_autograder";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Table {
    framework: Name,
    files: Vec<String>,
    #[serde(default)]
    data: Vec<String>,
    modules: Option<Vec<String>>,
    bridge: Option<bool>,
    trust_equality: Option<bool>,
    command: Option<String>,
    results: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Name {
    #[serde(alias = "unittest")]
    Pytest,
    #[serde(alias = "junit4", alias = "junit5")]
    JUnit,
    Command,
    Gradescope,
}

impl Table {
    /// `scratch` is an empty folder.
    pub fn read(
        &self,
        reference: Option<&Entry>,
        tree: &mut Tree,
        root: &Entry,
        file: &Entry,
        scratch: &Path,
    ) -> Result<Definition> {
        let reference = reference.ok_or_else(|| {
            let remedy = "name it at the top of this file, as `reference = \"PATH\"`";
            file.fault_at(
                "[suite",
                "a suite needs a reference solution, whose run shows which tests there are",
                remedy,
            )
        })?;
        let (framework, solution) = (self.framework(file)?, tree.file_set(reference)?);
        let files = match framework {
            Framework::Gradescope => self.autograder(tree, root, file, scratch)?,
            _ => gather(&self.files, tree, root, file)?,
        };
        let (data, own) = (gather(&self.data, tree, root, file)?, tree.id(file)?);
        let is_secret =
            |id| id == own || files.values().chain(solution.values()).any(|&other| other == id);
        if let Some((name, _)) = data.iter().find(|&(_, &id)| is_secret(id)) {
            let message =
                format!("`data` gives {name} to submissions, and it is a test or the solution");
            return Err(file.fault_at(
                "data",
                message,
                "list under `data` only what students may read",
            ));
        }

        let (layout, language) = match &framework {
            Framework::Pytest { modules, .. } => {
                (module_files(modules, &files, file)?, Some("python3"))
            }
            Framework::JUnit => (solution.into_keys().collect(), Some("java")),
            _ => (solution.into_keys().collect(), None),
        };
        let suite = Suite { framework, files, data, layout, habits: Habits::default() };
        Ok(Definition {
            languages: language.map(|id| vec![id.to_owned()]),
            execution: Execution::Suite(suite.into()),
            ..Definition::default()
        })
    }

    fn framework(&self, file: &Entry) -> Result<Framework> {
        for (key, is_given, owner) in [
            ("modules", self.modules.is_some(), Name::Pytest),
            ("bridge", self.bridge.is_some(), Name::Pytest),
            ("trust_equality", self.trust_equality.is_some(), Name::Pytest),
            ("command", self.command.is_some(), Name::Command),
            ("results", self.results.is_some(), Name::Command),
        ] {
            if is_given && self.framework != owner {
                return Err(file.fault_at(
                    key,
                    format!("`{key}` means nothing to this framework"),
                    REMEDY,
                ));
            }
        }
        let missing =
            |key| file.fault_at("[suite", format!("this framework needs `{key}`"), REMEDY);
        Ok(match self.framework {
            Name::Pytest => Framework::Pytest {
                modules: self
                    .modules
                    .clone()
                    .filter(|all| !all.is_empty())
                    .ok_or_else(|| missing("modules"))?,
                bridged: self.bridge.unwrap_or(true),
                trusts_equality: self.trust_equality.unwrap_or(false),
            },
            Name::JUnit => Framework::JUnit,
            Name::Command => Framework::Command {
                command: self.command.clone().ok_or_else(|| missing("command"))?,
                results: self.results.clone().ok_or_else(|| missing("results"))?,
            },
            Name::Gradescope => Framework::Gradescope,
        })
    }

    /// What lies beside `run_autograder`, in a folder or in the zip that Gradescope takes.
    fn autograder(
        &self,
        tree: &mut Tree,
        root: &Entry,
        file: &Entry,
        scratch: &Path,
    ) -> Result<FileSet> {
        let files = match &self.files[..] {
            [zip] if zip.to_ascii_lowercase().ends_with(".zip") => {
                let zip = tree.require(root, zip, file)?;
                tree.file_set(&archive::unpack(&zip, scratch, archive::LARGEST)?)?
            }
            paths => gather(paths, tree, root, file)?,
        };
        let folders = files.keys().filter_map(|name| name.strip_suffix(AUTOGRADER));
        let folder = folders
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
            .min_by_key(|folder| folder.len());
        let folder = folder.ok_or_else(|| {
            file.fault_at("files", format!("there is no {AUTOGRADER} among the `files`"), REMEDY)
        })?;
        Ok(files
            .iter()
            .map(|(name, &id)| (name.strip_prefix(folder).unwrap_or(name).to_owned(), id))
            .collect())
    }
}

/// Files, and those within folders, by their paths in the problem.
fn gather(paths: &[String], tree: &mut Tree, root: &Entry, file: &Entry) -> Result<FileSet> {
    let mut files = FileSet::new();
    for path in paths {
        let entry = tree.require(root, path, file)?;
        let mut steps: Vec<_> =
            path.split(['/', '\\']).filter(|step| !["", "."].contains(step)).collect();
        steps.pop_if(|_| !entry.is_folder());
        let folder = steps.join("/");
        files.extend(
            tree.file_set(&entry)?.into_iter().map(|(name, id)| (full_name(&folder, &name), id)),
        );
    }
    Ok(files)
}

/// The files that each module could be.
fn module_files(modules: &[String], tests: &FileSet, file: &Entry) -> Result<Vec<String>> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_numeric())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let mut paths = Vec::new();
    for module in modules {
        let path = module.replace('.', "/");
        if !module.split('.').all(is_name) || module.ends_with(".py") {
            return Err(file.fault_at(
                "modules",
                format!("{module:.60?} is not a module's name"),
                "write it as after `import`",
            ));
        } else if let Some(copy) =
            tests.keys().find(|name| Path::new(name).ends_with(format!("{path}.py")))
        {
            let message = format!(
                "{copy} is among the `files`, and the tests could import it in place of the submission"
            );
            return Err(file.fault_at("files", message, "leave it out of them"));
        }
        paths.extend([format!("{path}.py"), format!("{path}/__init__.py")]);
    }
    if !tests.keys().any(|name| name.ends_with(".py")) {
        return Err(file.fault_at(
            "files",
            "there is no Python file among the `files`",
            "list the tests there",
        ));
    }
    Ok(paths)
}
