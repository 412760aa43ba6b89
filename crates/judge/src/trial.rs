//! One submission on one problem. It remembers each test's outcome, so that it can be judged under
//! several time limits and no test is run twice.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use assize_model::{
    Bytes, Examiner, Execution, Extent, Grade, Judgement, Outcome, Test, TestResult, Verdict,
};

use crate::bench::Bench;
use crate::build::{Build, Role};
use crate::check::Desk;
use crate::error::{Error, Result};
use crate::executable::Executable;
use crate::execute::{Attempt, Measured};
use crate::schedule::Ahead;
use crate::suite::Candidate;
use crate::{Cancel, Event, Sources, Submission, function};

pub(crate) struct Trial<'a> {
    pub bench: &'a Bench<'a>,
    pub entrant: Entrant,
    pub language: Option<String>,
    pub compile_output: String,
    pub time_factor: f64,
    pub memory: Bytes,
    /// Its sources, while their build is put off.
    deferred: Option<Sources>,
    /// By the number of the test.
    measured: Vec<Option<Measured>>,
}

pub(crate) enum Entrant {
    Unbuilt,
    Program(Box<Executable>),
    Suite(Box<Candidate>),
    Outputs(BTreeMap<String, Vec<u8>>),
}

impl Bench<'_> {
    /// Builds a submission, with the files that the problem adds to it.
    pub fn enter(&self, submission: &Submission) -> Result<Trial<'_>> {
        let Self { engine, definition, .. } = self;
        let mut trial = self.unbuilt(String::new());
        let mut sources = match submission {
            Submission::Outputs(outputs) => {
                return Ok(Trial { entrant: Entrant::Outputs(outputs.clone()), ..trial });
            }
            Submission::Files(files) => {
                Sources { files: files.clone(), ..Sources::empty("", &engine.languages.scripts) }
            }
            Submission::Program(sources) => {
                (trial.language, trial.time_factor) =
                    (Some(sources.language.id.clone()), engine.time_factor(&sources.language));
                sources.with_included(&definition.included, self.files, &engine.languages)?
            }
        };
        let size = submission.sources().map_or(Bytes(0), Sources::size);
        if let Some(limit) = definition.limits.code.filter(|&limit| size > limit) {
            trial.compile_output =
                format!("The source is larger than this problem's limit of {limit}.\n");
            return Ok(trial);
        }
        sources.flags.extend_from_slice(&definition.flags);
        (sources.unbuffered, sources.libraries) =
            (definition.unbuffered, engine.libraries(definition)?);
        (trial.entrant, trial.compile_output) = match &definition.execution {
            Execution::Suite(suite) => self.enter_suite(suite, sources)?,
            execution => {
                if let Execution::Function(_) = execution {
                    function::attach(definition, &mut sources)?;
                }
                let Build { executable, mut output } = self.build(&sources)?;
                if executable.is_none() && output.contains("assize_") {
                    output += "\nDefine what the problem asks for with the names and types of its starter code.\n";
                }
                trial.deferred = sources.harness.defers_build.then_some(sources);
                (
                    executable.map_or(Entrant::Unbuilt, |built| Entrant::Program(built.into())),
                    output,
                )
            }
        };
        Ok(trial)
    }

    /// Builds it with what the problem has asked for.
    pub fn build(&self, sources: &Sources) -> Result<Build> {
        let definition = self.definition;
        let build =
            self.engine.build(sources, Role::Submission, &definition.limits, self.cancel)?;
        let uses_files = definition.files != Default::default()
            || definition.execution.shares_runs()
            || self.tests.iter().any(|test| !test.setup.files.is_empty());
        Ok(Build {
            executable: build.executable.map(|built| built.permitted(&self.permit, uses_files)),
            ..build
        })
    }

    /// A submission that gets `CE`.
    pub fn unbuilt(&self, compile_output: String) -> Trial<'_> {
        let memory = self.definition.limits.memory;
        Trial {
            bench: self,
            entrant: Entrant::Unbuilt,
            language: None,
            compile_output,
            time_factor: 1.0,
            memory,
            deferred: None,
            measured: Vec::new(),
        }
    }
}

impl Trial<'_> {
    /// Judges it under `limit`. Runs go on as far as `patience`, to show by how much they pass that.
    pub fn judge(
        &mut self,
        limit: Duration,
        patience: Duration,
        extent: Extent,
        events: &(dyn Fn(Event) + Sync),
    ) -> Result<Judgement> {
        self.build_if_all_fail(patience)?;
        let (bench, root) = (self.bench, &self.bench.definition.root);
        let unbuilt =
            Judgement::unbuilt(root, self.language.clone(), limit, self.compile_output.clone());
        if matches!(self.entrant, Entrant::Unbuilt) {
            return Ok(unbuilt);
        }
        events(Event::Testing);
        self.read(&bench.originals, patience, |take| {
            unbuilt.tally(root, extent, &mut Examination { bench, take, limit, events })
        })
    }

    /// A build that was put off decides between `RTE` on every test and `CE`.
    fn build_if_all_fail(&mut self, limit: Duration) -> Result<()> {
        let Some(mut sources) = self.deferred.take() else { return Ok(()) };
        self.read(&self.bench.originals, limit, |_| Ok(()))?;
        if self.measured.iter().flatten().all(|test| test.outcome.verdict == Verdict::RTE) {
            sources.harness.defers_build = false;
            if let Build { executable: None, output } = self.bench.build(&sources)? {
                (self.entrant, self.compile_output) = (Entrant::Unbuilt, output);
            }
        }
        Ok(())
    }

    /// Runs the tests with these numbers, for as long as `goes_on`.
    pub fn run(
        &mut self,
        numbers: &[usize],
        limit: Duration,
        mut goes_on: impl FnMut(usize, &Outcome) -> bool,
    ) -> Result<()> {
        let order: Vec<_> = numbers.iter().map(|&number| self.bench.originals[number]).collect();
        self.read(&order, limit, |take| {
            for (position, &number) in numbers.iter().enumerate() {
                if !goes_on(number, &take(position)?.outcome) {
                    break;
                }
            }
            Ok(())
        })
    }

    fn read<R>(
        &mut self,
        order: &[usize],
        limit: Duration,
        reader: impl FnOnce(&mut dyn FnMut(usize) -> Result<Measured>) -> Result<R>,
    ) -> Result<R> {
        let Self { bench, entrant, memory, measured, .. } = self;
        measured.resize(bench.tests.len(), None);
        measured
            .iter_mut()
            .for_each(|known| drop(known.take_if(|known| known.was_cut_short(limit))));
        if bench.definition.execution.shares_runs() {
            let missing = order.iter().copied().filter(|&number| measured[number].is_none());
            for (number, result) in bench.run_together(entrant, missing, limit, *memory)? {
                measured[number] = Some(result);
            }
        }
        let task = |desk: &mut Desk, number: usize, cancel: &Cancel| {
            let test = bench.tests[number];
            let outcome = match &*entrant {
                Entrant::Program(submission) => {
                    return Attempt::new(bench, submission, limit, *memory, cancel).run(test, desk);
                }
                Entrant::Outputs(outputs) if outputs.contains_key(&test.name) => {
                    let ruling = bench.check(test, &mut &outputs[&test.name][..], desk, cancel)?;
                    Outcome {
                        award: ruling.award,
                        ..Outcome::without_run(ruling.verdict, ruling.message)
                    }
                }
                _ => Outcome::without_run(
                    Verdict::WA,
                    "no output was handed in for this test".to_owned(),
                ),
            };
            Ok(Measured::without_run(outcome))
        };
        Ahead { crew: bench.engine.crew(*memory), cancel: bench.cancel, order, task: &task }
            .read(measured, reader)
    }
}

struct Examination<'a> {
    bench: &'a Bench<'a>,
    take: &'a mut dyn FnMut(usize) -> Result<Measured>,
    limit: Duration,
    events: &'a (dyn Fn(Event) + Sync),
}

impl Examiner for Examination<'_> {
    type Error = Error;

    fn outcome(&mut self, number: usize) -> Result<Arc<Outcome>> {
        Ok((self.take)(number)?.under(self.limit, self.bench))
    }

    fn grade(&mut self, args: &[String], members: &[Grade]) -> Result<Result<Grade, String>> {
        self.bench.grade(args, members)
    }

    fn tested(&mut self, test: &Test, result: &TestResult) {
        (self.events)(Event::Tested { name: test.name.clone(), result: result.clone() });
    }
}
