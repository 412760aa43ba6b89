//! Expected answers, from running the reference solution.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use assize_model::{Diagnostic, Execution, FileId, Files, Package, Test};
use tempfile::TempDir;

use crate::bench::Bench;
use crate::entrant::Entrant;
use crate::error::{Doing, Result};
use crate::execute::Attempt;
use crate::{Engine, Event, Job, Sources, Submission};

/// A program that seeds its random numbers with the clock repeats itself within a second.
const BETWEEN_RUNS: Duration = Duration::from_secs(1);

/// What a reference solution has printed.
#[derive(Debug)]
pub struct Answers {
    folder: TempDir,
    /// The number of a test whose output serves, for each answer.
    tests: BTreeMap<FileId, usize>,
}

impl Answers {
    /// Each answer, and the file that holds its contents for as long as this lives.
    pub fn files(&self) -> impl Iterator<Item = (FileId, PathBuf)> {
        self.tests.iter().map(|(&answer, &number)| (answer, self.path(number)))
    }

    fn path(&self, number: usize) -> PathBuf {
        self.folder.path().join(number.to_string())
    }
}

impl Engine {
    /// Runs `reference` twice on each test whose answer `is_wanted`. It is refused if it fails,
    /// or does not repeat itself.
    pub fn answers(
        &self,
        package: &Package,
        files: &dyn Files,
        reference: &Sources,
        is_wanted: &dyn Fn(FileId) -> bool,
        job: Job<'_>,
    ) -> Result<Answers> {
        let bench = self.bench(package, files, job)?;
        bench.generate(&package.pending, job)?;
        (job.events)(Event::Generating);
        bench.answers(reference, is_wanted, true)
    }
}

impl Bench<'_> {
    pub fn answers(
        &self,
        reference: &Sources,
        is_wanted: &dyn Fn(FileId) -> bool,
        twice: bool,
    ) -> Result<Answers> {
        let Self { engine, definition, .. } = self;
        let fault = |message: String, remedy: &str| {
            Err(Diagnostic::new(&reference.name, message, remedy).into())
        };
        if definition.execution == Execution::Interactive || definition.passes.is_some() {
            let message = "the answers of an interactive or multi-pass problem are not what a solution prints";
            return Err(Diagnostic::new(
                &definition.name,
                message,
                "leave them out, or write what the validator needs",
            )
            .into());
        }
        let trial = self.enter(&Submission::Program(reference.clone()))?;
        let Entrant::Program(program) = &trial.entrant else {
            return fault(
                format!(
                    "the reference solution does not build:\n{}",
                    trial.compile_output.trim_end()
                ),
                "correct it",
            );
        };
        let attempt =
            Attempt::new(self, program, engine.provisional_time_limit(), trial.memory, self.cancel);
        let is_run = |number: &usize| self.tests[*number].answer.is_some_and(is_wanted);
        let numbers: BTreeSet<_> = self.originals.iter().copied().filter(is_run).collect();
        let folder = engine.workspace.folder("answers").doing("make a folder for answers")?;
        let mut answers = Answers { folder, tests: BTreeMap::new() };

        let run_all = |keep: bool| {
            let digests = engine.crew(trial.memory).map(&numbers, |&number| {
                let (test, path) = (self.tests[number], keep.then(|| answers.path(number)));
                attempt
                    .output(test, |output| digest(output, path.as_ref()).doing("keep an answer"))?
                    .map_err(|ending| {
                        let message = format!("on {}, the reference solution {ending}", test.name);
                        Diagnostic::new(&reference.name, message, "correct it, or the test").into()
                    })
            });
            digests.map(|digests| BTreeMap::from_iter(numbers.iter().copied().zip(digests)))
        };
        let digests = run_all(true)?;
        let is_silent =
            digests.len() > 1 && digests.values().all(|digest| *digest == blake3::hash(b""));
        if is_silent {
            return fault(
                "the reference solution prints nothing on any test".to_owned(),
                "check where it starts, and where it writes",
            );
        } else if twice {
            thread::sleep(BETWEEN_RUNS);
            if let Some(number) = run_all(false)?
                .into_iter()
                .find_map(|(number, again)| (digests[&number] != again).then_some(number))
            {
                let message = format!(
                    "on {}, the reference solution gave different output on two runs",
                    self.tests[number].name
                );
                return fault(
                    message,
                    "seed its random numbers, and sort what it takes from sets and maps",
                );
            }
        }

        answers.tests = self.sources_of(&digests)?;
        Ok(answers)
    }

    /// For each answer, a test whose output it is. `digests` are the outputs, by the tests' numbers.
    fn sources_of(
        &self,
        digests: &BTreeMap<usize, blake3::Hash>,
    ) -> Result<BTreeMap<FileId, usize>, Diagnostic> {
        let mut sources = BTreeMap::new();
        for (&number, digest) in digests {
            let Test { name, answer: Some(answer), .. } = self.tests[number] else { continue };
            let first = *sources.entry(*answer).or_insert(number);
            if digests[&first] != *digest {
                let message = format!(
                    "{} and {name} share one answer file, and their answers differ",
                    self.tests[first].name
                );
                return Err(Diagnostic::new(
                    &self.definition.name,
                    message,
                    "replace the link with a file",
                ));
            }
        }
        Ok(sources)
    }
}

/// Also copies `output` to `path`, if there is one.
fn digest(mut output: &mut dyn Read, path: Option<&PathBuf>) -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    match path {
        Some(path) => io::copy(&mut output, &mut File::create(path)?)
            .and_then(|_| hasher.update_reader(File::open(path)?))?,
        None => hasher.update_reader(output)?,
    };
    Ok(hasher.finalize())
}
