//! One submission on one problem. It remembers each test's outcome, so that it can be judged under
//! several time limits and no test is run twice.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use assize_model::{Bytes, Examiner, Extent, Grade, Judgement, Outcome, Test, TestResult, Verdict};

use crate::bench::Bench;
use crate::build::Role;
use crate::check::Desk;
use crate::error::{Error, Result};
use crate::executable::Executable;
use crate::execute::{Attempt, Measured};
use crate::schedule::Ahead;
use crate::{Cancel, Event, Submission};

pub(crate) struct Trial<'a> {
    pub bench: &'a Bench<'a>,
    pub entrant: Entrant,
    pub language: Option<String>,
    pub compile_output: String,
    pub time_factor: f64,
    pub memory: Bytes,
    /// By the number of the test.
    measured: Vec<Option<Measured>>,
}

pub(crate) enum Entrant {
    Unbuilt,
    Program(Box<Executable>),
    Outputs(BTreeMap<String, Vec<u8>>),
}

impl Bench<'_> {
    /// Builds a submission, with the files that the problem adds to it.
    pub fn enter(&self, submission: &Submission) -> Result<Trial<'_>> {
        let sources = match submission {
            Submission::Program(sources) => sources,
            Submission::Outputs(outputs) => {
                return Ok(Trial {
                    entrant: Entrant::Outputs(outputs.clone()),
                    ..self.unbuilt(String::new())
                });
            }
        };
        let Self { engine, definition, .. } = self;
        let mut trial = self.unbuilt(String::new());
        (trial.language, trial.time_factor) =
            (Some(sources.language.id.clone()), engine.time_factor(&sources.language));
        if let Some(limit) = definition.limits.code.filter(|&limit| sources.size() > limit) {
            trial.compile_output =
                format!("The source is larger than this problem's limit of {limit}.\n");
            return Ok(trial);
        }
        let mut sources =
            sources.with_included(&definition.included, self.files, &engine.languages)?;
        sources.flags.extend_from_slice(&definition.flags);
        sources.unbuffered = definition.unbuffered;
        let build = engine.build(&sources, Role::Submission, &definition.limits, self.cancel)?;
        let uses_files = definition.files != Default::default()
            || self.tests.iter().any(|test| !test.setup.files.is_empty());
        let entrant = build
            .executable
            .map(|built| Entrant::Program(built.permitted(&self.permit, uses_files).into()));
        Ok(Trial {
            entrant: entrant.unwrap_or(Entrant::Unbuilt),
            compile_output: build.output,
            ..trial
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
        reader: impl FnOnce(&mut dyn FnMut(usize) -> Result<Measured>) -> R,
    ) -> R {
        let Self { bench, entrant, memory, measured, .. } = self;
        measured.resize(bench.tests.len(), None);
        measured
            .iter_mut()
            .for_each(|known| drop(known.take_if(|known| known.was_cut_short(limit))));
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
