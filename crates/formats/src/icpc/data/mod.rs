//! The tests in `data/`, with the settings that they inherit from their groups.

mod settings;

use std::sync::Arc;

use assize_model::{Group, KnownOutput, Node, Setup, Test, Visibility};

use super::checking::Checking;
use super::metadata::{Metadata, Version};
use super::scoring::GroupFiles;
use crate::tree::{Entry, Listing, Tree, Unanswered, full_name};
use crate::{Result, yaml};

const GROUP_FILES: &[&str] = &["test_group.yaml", "testdata.yaml"];

#[derive(Default)]
pub(super) struct Data {
    /// Its rules are still those of a problem without scores.
    pub root: Group,
    pub scoring: GroupFiles,
    pub invalid_inputs: Vec<Test>,
    pub outputs: Vec<KnownOutput>,
}

/// What a folder in `data/` is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Sample,
    Secret,
    InvalidInput,
    InvalidOutput,
    ValidOutput,
}

impl Purpose {
    fn of(folder: &Entry) -> Option<Self> {
        Some(match folder.name.to_ascii_lowercase().as_str() {
            "sample" => Self::Sample,
            "secret" => Self::Secret,
            "invalid_input" | "invalid_inputs" => Self::InvalidInput,
            "invalid_output" | "invalid_outputs" => Self::InvalidOutput,
            "valid_output" | "valid_outputs" => Self::ValidOutput,
            _ => return None,
        })
    }
}

struct Reader<'a> {
    tree: &'a mut Tree,
    metadata: &'a Metadata,
    checking: &'a Checking<'a>,
    data: Data,
}

pub(super) fn read(
    tree: &mut Tree,
    root: &Entry,
    listing: &Listing,
    metadata: &Metadata,
    checking: &Checking<'_>,
) -> Result<Data> {
    let recipe = tree.find(root, "generators/generators.yaml").ok().flatten();
    let listing = tree.list_any(listing.get("data"))?;
    let setup =
        Arc::new(Setup { check: checking.check(&[], None, checking.origin)?, ..Setup::default() });
    let mut reader = Reader { tree, metadata, checking, data: Data::default() };
    let setup = reader.group_settings("", &listing, &setup)?;
    let mut judged = Vec::new();
    for entry in listing.entries() {
        let Some(purpose) = Purpose::of(entry) else {
            if holds_tests(reader.tree, entry) {
                let remedy = "move them to data/sample or data/secret";
                reader.tree.warn([entry.fault("the tests here are left out", remedy)]);
            }
            continue;
        };
        let group = reader.group(entry.name.to_ascii_lowercase(), entry, &setup, purpose)?;
        match purpose {
            Purpose::Sample | Purpose::Secret if !group.children.is_empty() => judged.push(group),
            Purpose::InvalidInput => {
                reader.data.invalid_inputs.extend(group.tests().into_iter().cloned())
            }
            _ => {}
        }
    }
    let remedy = match &recipe {
        Some(_) => "run `bt generate`, since generators.yaml is for BAPCtools",
        None => "put .in and .ans files in data/secret",
    };
    if judged.is_empty() {
        return Err(root.fault("this problem has no tests", remedy));
    } else if let Some(recipe) =
        recipe.filter(|_| judged.iter().all(|group| group.name == "sample"))
    {
        reader.tree.warn([
            recipe.fault("the secret tests and their settings have not been generated", remedy)
        ]);
    }
    judged.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Data { root: Group::new("", judged.into_iter().map(Node::from).collect()), ..reader.data })
}

/// The answer that `input`, in `folder`, lacks.
pub(crate) fn unanswered(folder: &Entry, input: &Entry) -> Unanswered {
    let name = format!("{}.ans", input.stem_and_extension().0);
    let remedy = format!("add {name}, or let `assize answers` write it");
    Unanswered {
        fault: input.fault("this test has no answer", remedy),
        path: folder.real().join(name),
    }
}

/// Generators and cases for other tools lie in `data/` too, and are no cause for a warning.
fn holds_tests(tree: &mut Tree, entry: &Entry) -> bool {
    if !entry.is_folder() {
        return entry.stem_and_extension().1 == "ans";
    }
    let for_tools = ["invalid_", "valid_", "bad", "testing_tool"]
        .iter()
        .any(|start| entry.name.starts_with(start));
    !for_tools
        && tree
            .list(entry)
            .is_ok_and(|inner| inner.entries().iter().any(|inner| holds_tests(tree, inner)))
}

impl Reader<'_> {
    fn group_settings(
        &mut self,
        name: &str,
        listing: &Listing,
        inherited: &Arc<Setup>,
    ) -> Result<Arc<Setup>> {
        self.tree.warn(listing.misnamed(GROUP_FILES));
        let mut files = GROUP_FILES.iter().filter_map(|name| listing.get(name));
        let Some(file) = files.next() else { return Ok(Arc::clone(inherited)) };
        if let Some(other) = files.next() {
            let message = format!("this is not used, since {} lies beside it", file.name);
            self.tree.warn([other.fault(message, "keep one of them")]);
        }
        let text = self.metadata.constants.text(file)?;
        self.data.scoring.insert(name.to_owned(), (file.clone(), yaml::parse(file, &text)?));
        settings::amend(inherited, self.tree, (file, &text), self.checking)
    }

    fn group(
        &mut self,
        name: String,
        folder: &Entry,
        inherited: &Arc<Setup>,
        purpose: Purpose,
    ) -> Result<Group> {
        let listing = self.tree.list(folder)?;
        let setup = self.group_settings(&name, &listing, inherited)?;
        let mut children = Vec::new();
        for entry in listing.entries() {
            let (stem, extension) = entry.stem_and_extension();
            if extension == "files" && listing.find(stem, "in").is_some() {
                continue;
            } else if entry.is_folder() || entry.is_broken() && extension.is_empty() {
                let inner = self.group(full_name(&name, &entry.name), entry, &setup, purpose)?;
                children.extend((!inner.children.is_empty()).then(|| inner.into()));
            } else if extension == "in" {
                let test =
                    self.test(full_name(&name, stem), (folder, &listing), entry, &setup, purpose)?;
                children.push(Node::Test(test));
            } else {
                self.tree.warn(listing.stray(entry, &["ans"]));
            }
        }
        if let Some(file) =
            listing.any(GROUP_FILES).filter(|_| children.is_empty() && name.contains('/'))
        {
            self.tree
                .warn([file
                    .fault("this group has no tests, and is left out", "add some, or remove it")]);
        }
        children.sort_unstable_by(|a, b| name_of(a).cmp(name_of(b)));
        children.shrink_to_fit();
        Ok(Group::new(name, children))
    }

    fn test(
        &mut self,
        name: String,
        (folder, listing): (&Entry, &Listing),
        input: &Entry,
        inherited: &Arc<Setup>,
        purpose: Purpose,
    ) -> Result<Test> {
        self.tree.count_test(input)?;
        listing.check_unique(input)?;
        let part = |extension| listing.find(input.stem_and_extension().0, extension);
        let mut setup = match part("yaml") {
            Some(file) => {
                settings::amend(inherited, self.tree, (file, &file.text()?), self.checking)?
            }
            None => Arc::clone(inherited),
        };
        if let Some(files) = part("files") {
            Arc::make_mut(&mut setup).files = self.tree.file_set(files)?;
        }
        let is_judged = matches!(purpose, Purpose::Sample | Purpose::Secret);
        // DOMjudge once called answers so.
        let old_answer =
            part("out").filter(|_| is_judged && self.metadata.version() == Version::Legacy);
        let answer = match part("ans").or(old_answer) {
            None if !is_judged || self.metadata.is_conversation() => None,
            file => Some(self.tree.answer(file, || unanswered(folder, input))?),
        };
        let mut test = Test::new(name, self.tree.id(input)?, answer, setup);
        if purpose == Purpose::Sample {
            test.visibility = Visibility::Visible;
        }

        let is_shown = purpose == Purpose::Sample && self.metadata.version() == Version::Current;
        let shown_answer = part("ans")
            .filter(|_| part("ans.statement").is_none() && self.checking.has_validator());
        let output = match purpose {
            _ if self.metadata.is_conversation() => None,
            Purpose::InvalidOutput | Purpose::ValidOutput => part("out"),
            _ => part("out").or(shown_answer).filter(|file| is_shown && !file.is_broken()),
        };
        if let Some(file) = output {
            let (name, valid) =
                (file.label().display().to_string(), purpose != Purpose::InvalidOutput);
            self.data.outputs.push(KnownOutput {
                name,
                test: test.clone(),
                output: self.tree.id(file)?,
                valid,
            });
        }
        Ok(test)
    }
}

fn name_of(node: &Node) -> &str {
    match node {
        Node::Test(test) => &test.name,
        Node::Group(group) => &group.name,
    }
}
