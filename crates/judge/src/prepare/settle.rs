//! What only the reference solution's run can show of a function problem or a suite: the expected
//! values, which tests there are, and how long they take.

use std::sync::Arc;
use std::time::Duration;

use assize_model::{
    Case, Definition, Diagnostic, Execution, Files, Function, Outcome, Package, Pending, Reply,
    Timing, Verdict,
};
use serde::{Deserialize, Serialize};

use super::{CacheEntry, DEFAULT_TIME_LIMIT};
use crate::bench::Bench;
use crate::entrant::Entrant;
use crate::error::Result;
use crate::executable::Executable;
use crate::execute::Attempt;
use crate::suite::Survey;
use crate::{Engine, Event, Job, Submission};

/// For a suite that is timed as a whole, builds and all.
const SHORTEST_WHOLE_RUN: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
enum Learnt {
    /// The problem with every expected value, and the slowest test.
    Calls(Box<Definition>, Duration),
    Suite(Survey),
}

impl Engine {
    /// The package with all that filled in, if it is of those kinds. To be `thorough` is to trust no
    /// earlier run, and to run the reference in each way that has to agree.
    pub(crate) fn settle(
        &self,
        package: &Package,
        files: &dyn Files,
        thorough: bool,
        job: Job<'_>,
    ) -> Result<Option<Package>> {
        if !package.definition.execution.shares_runs() {
            return Ok(None);
        }
        let (bench, mut shortest) = (self.bench(package, files, job)?, DEFAULT_TIME_LIMIT);
        let entry = CacheEntry::new("references", &bench, &package.jury)?;
        let learnt = match (package.jury.reference, entry.read().filter(|_| !thorough)) {
            (None, _) => Learnt::Calls(package.definition.clone().into(), Duration::ZERO),
            (_, Some(learnt)) => learnt,
            (Some(place), None) => {
                (job.events)(Event::Generating);
                let program = &package.jury.submissions[place].program;
                let reference =
                    Submission::read(program, files, &self.languages, &package.definition)?;
                let learnt = bench.learn(&program.name, &reference, thorough)?;
                entry.write(&learnt);
                learnt
            }
        };
        let (definition, slowest) = match learnt {
            Learnt::Calls(definition, slowest) => (*definition, slowest),
            Learnt::Suite(survey) => {
                shortest = if survey.is_one_run { SHORTEST_WHOLE_RUN } else { shortest };
                (survey.definition(package)?, survey.slowest)
            }
        };
        let inferred = self.within_ceiling(package.timing.infer(slowest).max(shortest));
        let timing = Timing { stated: package.timing.stated.or(Some(inferred)), ..package.timing };
        Ok(Some(Package {
            definition,
            timing,
            pending: Pending::default(),
            jury: package.jury.clone(),
        }))
    }
}

impl Bench<'_> {
    fn learn(&self, name: &str, reference: &Submission, thorough: bool) -> Result<Learnt> {
        let fault = |message: String, remedy: &str| Diagnostic::new(name, message, remedy);
        self.build_tools()?;
        let trial = self.enter(reference)?;
        match (&trial.entrant, &self.definition.execution) {
            (Entrant::Program(program), Execution::Function(function)) => {
                let (settled, slowest) = self.expect(name, function, program)?;
                if thorough {
                    let again = Bench::new(
                        self.engine,
                        &settled,
                        self.files,
                        self.engine.provisional_time_limit(),
                        self.cancel,
                    )?;
                    again.expect(name, function, program)?;
                }
                Ok(Learnt::Calls(settled.into(), slowest.div_f64(trial.time_factor)))
            }
            (Entrant::Suite(candidate), _) => {
                let survey = self.survey(candidate, reference, thorough)?;
                Ok(Learnt::Suite(survey.map_err(|(message, remedy)| fault(message, remedy))?))
            }
            _ => Err(fault(
                format!(
                    "this reference solution does not build:\n{}",
                    trial.compile_output.trim_end()
                ),
                "correct it",
            )
            .into()),
        }
    }

    /// The problem, expecting what `reference` gives wherever nothing is written down.
    fn expect(
        &self,
        name: &str,
        function: &Function,
        reference: &Executable,
    ) -> Result<(Definition, Duration)> {
        let mut settled = self.definition.clone();
        let mut tests = settled.root.tests_mut();
        let (limit, memory) = (self.engine.provisional_time_limit(), self.definition.limits.memory);
        let (attempt, mut outcomes) =
            (Attempt::new(self, reference, limit, memory, self.cancel), Vec::new());
        for numbers in self.batches(0..self.tests.len(), true) {
            let mut witness = |place: usize, step: usize, reply: &Reply| {
                if let Some(Case::Calls(steps)) =
                    &mut Arc::make_mut(&mut tests[numbers[place]].setup).case
                {
                    steps[step].settle(reply);
                }
            };
            let batch: Vec<_> = numbers.iter().map(|&number| self.tests[number]).collect();
            let measured = attempt.call(function, &batch, &mut witness)?;
            outcomes.extend(
                batch.into_iter().zip(measured.into_iter().map(|measured| measured.outcome)),
            );
        }
        if let Some((test, outcome)) =
            outcomes.iter().find(|(_, outcome)| outcome.verdict != Verdict::AC)
        {
            let Outcome { message, stderr, .. } = &**outcome;
            let message =
                format!("this reference solution fails on {}: {message}\n{stderr}", test.name);
            let remedy = "correct it or the call. A call that should fail needs `raises`, and a result has to be the same on every run";
            return Err(Diagnostic::new(name, message.trim_end(), remedy).into());
        }
        Ok((
            settled,
            outcomes.iter().map(|(_, outcome)| outcome.cpu_time).max().unwrap_or_default(),
        ))
    }
}
