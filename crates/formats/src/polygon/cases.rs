//! A Polygon package's tests. A standard package lacks those that generators make, and all answers.

use std::collections::HashMap;
use std::sync::Arc;

use assize_model::{Check, FileId, Generation, InputArgs, Limits, Pending, Resources, Setup, Test};

use super::{OUTPUT_LIMIT, Reader, xml};
use crate::Result;
use crate::tree::{Entry, Unanswered};

impl Reader<'_> {
    /// The tests in their order, as yet without points.
    pub(super) fn tests(
        &mut self,
        set: &xml::TestSet,
        check: Check,
    ) -> Result<(Vec<Test>, Pending)> {
        let (mut tests, mut pending, mut setups) = (Vec::new(), Pending::default(), HashMap::new());
        for (stated, number) in set.tests.all.iter().zip(1..) {
            let name = self.path(&set.input_path_pattern, number)?;
            let input = match (self.tree.find(self.root, &name)?, &stated.command) {
                (None, Some(_)) if stated.from_file.is_some() => {
                    return Err(self.file.unsupported(
                        "from-file",
                        "generators that write several tests; a full package has those tests",
                    ));
                }
                (None, Some(command)) => self.generate(&mut pending, &name, command)?,
                _ => self
                    .tree
                    .require(self.root, &name, self.file)
                    .and_then(|input| self.tree.id(&input))?,
            };
            let setup = setups.entry(&stated.group).or_insert_with(|| {
                let group = stated.group.iter().flat_map(|group| ["--group", group]);
                let args =
                    ["--testset", &set.name].into_iter().chain(group).map(str::to_owned).collect();
                Arc::new(Setup {
                    check: check.clone(),
                    input_args: InputArgs::Same(args),
                    ..Setup::default()
                })
            });
            let answer = self.answer(&self.path(&set.answer_path_pattern, number)?)?;
            tests.push(Test::new(name, input, Some(answer), Arc::clone(setup)));
        }
        Ok((tests, pending))
    }

    fn path(&self, pattern: &str, number: usize) -> Result<String> {
        let remedy = "write it like tests/%02d";
        fill(pattern, number).ok_or_else(|| {
            self.file.fault_at(
                "-path-pattern",
                format!("{pattern:?} is not a pattern for paths"),
                remedy,
            )
        })
    }

    fn answer(&mut self, path: &str) -> Result<FileId> {
        let (file, found) = (self.file, self.tree.find(self.root, path)?);
        if found.is_none() && self.problem.assets.interactor.is_some() {
            return Err(file.unsupported(
                "<interactor",
                "interactive packages without answers; a full package has them",
            ));
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        let folder = self.tree.find(self.root, folder)?.map(|folder| folder.real());
        self.tree.answer(found.as_ref(), || Unanswered {
            fault: file.fault(
                format!("the answer {path} is missing, and so is a main solution"),
                "download a full package",
            ),
            // Without its folder it can be made, but not kept.
            path: folder.map_or(path.into(), |folder| folder.join(name)),
        })
    }

    fn generate(&mut self, pending: &mut Pending, test: &str, command: &str) -> Result<FileId> {
        let mut words = command.split_whitespace().map(str::to_owned);
        let name = words.next().unwrap_or_default();
        let is_it = |asset: &&xml::Asset| {
            std::path::Path::new(&asset.source.path).file_stem() == Some(name.as_ref())
        };
        let asset = self.problem.files.executables.all.iter().find(is_it).ok_or_else(|| {
            self.file.fault_at(
                command,
                format!("{test} is missing, and so is its generator {name}"),
                "download a full package",
            )
        })?;
        let generator = (
            self.tool(&asset.source)?,
            Resources { output: OUTPUT_LIMIT, ..Limits::default().validation },
        );
        let input = self.tree.files.reserve();
        let generator = pending.generator(generator);
        let (test, args) = (test.to_owned(), words.collect());
        pending.generations.push(Generation {
            test,
            generator,
            args,
            stdin: None,
            stdout: Some(input),
            stderr: None,
        });
        Ok(input)
    }
}

/// The names of the tests that `file`, a `problem.xml`, marks as samples.
pub(crate) fn sample_names(file: &Entry) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for set in xml::read(file)?.judging.testset.iter().filter(|set| set.name == "tests") {
        let numbered = set.tests.all.iter().zip(1..);
        let samples = numbered.filter(|(test, _)| test.sample.as_deref() == Some("true"));
        names.extend(samples.filter_map(|(_, number)| fill(&set.input_path_pattern, number)));
    }
    Ok(names)
}

/// Fills in a pattern such as `tests/%02d`.
fn fill(pattern: &str, number: usize) -> Option<String> {
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
    Some(format!("{before}{number:0width$}{after}"))
}
