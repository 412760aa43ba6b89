//! Problems whose tests are unit tests. A framework says which tests passed, and the judge alone holds
//! the list of tests and their points.

mod command;
mod gradescope;
mod junit;
mod junit_xml;
mod layout;
mod pytest;
mod runner;
mod survey;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use assize_model::{
    Award, Bytes, FileSet, Framework, Habits, Outcome, Program, Suite, Test, Verdict, Visibility,
};
use include_dir::{Dir, DirEntry, include_dir};
use serde::{Deserialize, Serialize};

pub(crate) use self::layout::read;
pub(crate) use self::survey::Survey;
use crate::Sources;
use crate::bench::Bench;
use crate::build::contents;
use crate::entrant::Entrant;
use crate::error::Result;
use crate::executable::Executable;
use crate::execute::{Attempt, Measured};

static HARNESSES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/harnesses/suite");

/// The folder that holds all that is ours, among a submission's files.
const OURS: &str = "__assize__";

const SKIPPED: &str = "this test was skipped, which earns nothing";

/// A submission that is ready for a suite.
pub(crate) struct Candidate {
    suite: Suite,
    program: Executable,
    /// What runs the tests, if that is apart from the submission.
    tester: Option<Executable>,
    /// The names of the files that were handed in.
    submitted: Vec<String>,
}

/// What a suite says of one of its tests.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Heading {
    id: String,
    name: String,
    title: Option<String>,
    number: Option<String>,
    tags: Vec<String>,
    points: Option<f64>,
    visibility: Option<Visibility>,
    /// Whether it is written for Gradescope, where a test that states no points has none.
    is_weighed: bool,
}

/// What one run of a suite has shown.
#[derive(Default)]
struct Round {
    tried: Vec<Tried>,
    /// What became of the tests that it did not begin, by how their ids start. The first that fits counts.
    excuses: Vec<(String, Outcome)>,
    /// Whether a test has ended it, so that another run may get further.
    was_cut_short: bool,
    habits: Habits,
}

struct Tried {
    heading: Heading,
    measured: Measured,
    was_skipped: bool,
}

/// Each file beneath one of the harnesses' folders, by its path there.
fn harness(folder: &str) -> Vec<(String, &'static [u8])> {
    let (mut files, mut entries) = (Vec::new(), Vec::from_iter(HARNESSES.entries()));
    while let Some(entry) = entries.pop() {
        match (entry, entry.path().strip_prefix(folder)) {
            (DirEntry::Dir(inner), _) => entries.extend(inner.entries()),
            (DirEntry::File(file), Ok(path)) => {
                files.push((path.display().to_string(), file.contents()))
            }
            _ => {}
        }
    }
    files
}

/// The harnesses' own text, which decides what comes of a test as much as the submission's does.
pub(crate) fn harnesses() -> impl Iterator<Item = &'static [u8]> {
    harness("").into_iter().map(|(_, text)| text)
}

impl Bench<'_> {
    /// The submission joined to the suite, and what the compiler said.
    pub fn enter_suite(&self, suite: &Suite, mut sources: Sources) -> Result<(Entrant, String)> {
        let (submitted, mut tester) = (sources.files.keys().cloned().collect(), None);
        let (tests, data) = (self.contents(&suite.files)?, self.contents(&suite.data)?);
        match &suite.framework {
            Framework::Pytest { .. } => {
                tester = self.join_pytest(suite, &mut sources, tests, data)?
            }
            Framework::JUnit => junit::join(&mut sources, tests, data, &self.definition.name)?,
            framework => command::join(framework, &mut sources, tests, data),
        }
        let build = self.build(&sources)?;
        let output = junit::without_tests(&build.output, suite);
        let Some(program) = build.executable else { return Ok((Entrant::Unbuilt, output)) };
        Ok((
            Entrant::Suite(Candidate { suite: suite.clone(), program, tester, submitted }.into()),
            output,
        ))
    }

    fn contents(&self, files: &FileSet) -> Result<BTreeMap<String, Vec<u8>>> {
        let program = Program {
            name: self.definition.name.clone(),
            files: files.clone(),
            ..Program::default()
        };
        Ok(contents(&program, self.files)?)
    }
}

impl Candidate {
    /// Whether some of the tests can be run without the others.
    pub fn can_select(&self) -> bool {
        matches!(self.suite.framework, Framework::Pytest { .. } | Framework::JUnit)
    }

    /// Runs these tests, and starts again after each that ends the run.
    pub fn examine(
        &self,
        bench: &Bench<'_>,
        tests: &[&Test],
        limit: Duration,
        memory: Bytes,
    ) -> Result<Vec<Measured>> {
        let attempt = Attempt::new(bench, &self.program, limit, memory, bench.cancel);
        let ids: Vec<_> =
            tests.iter().map(|test| test.unit().map_or("", |unit| &unit.id)).collect();
        let (mut left, mut found) = (ids.clone(), HashMap::new());
        let excuses = loop {
            let (round, count) = (self.run(&attempt, Some(&left))?, left.len());
            for Tried { heading, measured, .. } in round.tried {
                found.entry(heading.id).or_insert(measured);
            }
            left.retain(|id| !found.contains_key(*id));
            if !round.was_cut_short || left.is_empty() || left.len() == count {
                break round.excuses;
            }
        };
        let result = |(test, id): (&&Test, &str)| {
            let excuse = || {
                excuses
                    .iter()
                    .find(|(start, _)| id.starts_with(start))
                    .map(|(_, outcome)| outcome.clone())
            };
            let missing = || {
                excuse().unwrap_or(Outcome::without_run(
                    Verdict::WA,
                    "this test was not run".to_owned(),
                ))
            };
            let mut measured =
                found.remove(id).unwrap_or_else(|| Measured::of_lap(missing(), limit));
            if let Some(Award::Points(points)) =
                &mut std::sync::Arc::make_mut(&mut measured.outcome).award
            {
                *points = points.max(0.0).min(test.worth.most().unwrap_or(0.0));
            }
            measured
        };
        Ok(tests.iter().zip(ids).map(result).collect())
    }

    /// Runs the tests with these ids. Without any, this is the reference solution, and all are run.
    fn run(&self, attempt: &Attempt<'_>, ids: Option<&[&str]>) -> Result<Round> {
        match &self.suite.framework {
            Framework::Pytest { .. } => self.run_pytest(attempt, ids),
            Framework::JUnit => runner::run(
                attempt,
                attempt.policy(),
                ids.unwrap_or_default().join("\n").as_bytes(),
                None,
            ),
            framework => command::run(framework, attempt),
        }
    }
}
