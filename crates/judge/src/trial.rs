//! One submission on one problem. It remembers each test's outcome, so that it can be judged under
//! several time limits and no test is run twice.

use std::sync::Arc;
use std::time::Duration;

use assize_model::{Bytes, Examiner, Extent, Grade, Judgement, Outcome, Test, TestResult, Verdict};

use crate::bench::Bench;
use crate::build::Build;
use crate::check::Desk;
use crate::entrant::Entrant;
use crate::error::{Error, Result};
use crate::execute::{Attempt, Measured};
use crate::schedule::Ahead;
use crate::{Cancel, Event, Sources};

pub(crate) struct Trial<'a> {
    pub bench: &'a Bench<'a>,
    pub entrant: Entrant,
    pub language: Option<String>,
    pub compile_output: String,
    pub time_factor: f64,
    pub memory: Bytes,
    /// Its sources, while their build is put off.
    pub deferred: Option<Sources>,
    /// By the number of the test.
    measured: Vec<Option<Measured>>,
}

impl<'a> Trial<'a> {
    /// One that gets `CE`.
    pub fn unbuilt(bench: &'a Bench<'a>, compile_output: String) -> Self {
        Self {
            bench,
            entrant: Entrant::Unbuilt,
            language: None,
            compile_output,
            time_factor: 1.0,
            memory: bench.definition.limits.memory,
            deferred: None,
            measured: Vec::new(),
        }
    }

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
