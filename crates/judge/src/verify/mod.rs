//! Checking a package against itself: its tests against its input validators, and its jury's
//! submissions against their labels.

mod inputs;
mod outputs;
mod submissions;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use assize_model::{Diagnostic, Execution, Extent, Files, JurySubmission, Package, Verification};

use crate::bench::Bench;
use crate::error::{Error, Result};
use crate::prepare::{CacheEntry, Contender, SLOWEST_RUNS};
use crate::schedule::lock;
use crate::{Engine, Event, Job};

/// How many tests are named for one fault.
const MOST_NAMED: usize = 5;

struct Verifier<'a> {
    bench: &'a Bench<'a>,
    package: &'a Package,
    job: Job<'a>,
    found: &'a Mutex<Verification>,
}

impl Engine {
    /// Checks all that can be checked. The jury's submissions are run at least as far as `extent`. What
    /// is wrong with the package is a finding, and not an error.
    pub fn verify(
        &self,
        package: &Package,
        files: &dyn Files,
        extent: Extent,
        job: Job<'_>,
    ) -> Result<Verification> {
        let (settled, unsettled) = match self.settle(package, files, true, job) {
            Ok(settled) => (settled, Ok(())),
            Err(error) => (None, Err(error)),
        };
        let package = settled.as_ref().unwrap_or(package);
        let definition = &package.definition;
        let found = Mutex::new(Verification {
            name: definition.name.clone(),
            scored: definition.scored,
            max_score: definition.root.rule.max_score,
            margins: (package.timing.multiplier.recip(), package.timing.safety_margin),
            ..Verification::default()
        });
        let result = unsettled
            .and_then(|()| self.bench(package, files, job))
            .and_then(|bench| Verifier { bench: &bench, package, job, found: &found }.run(extent));
        let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        match result {
            Err(Error::Input(fault)) => found.errors.push(fault),
            other => other?,
        }
        found.tests = definition.root.tests().iter().map(|test| test.name.clone()).collect();
        // They were found side by side.
        [&mut found.errors, &mut found.warnings]
            .into_iter()
            .for_each(|list| list.sort_by(|a, b| a.file.cmp(&b.file)));
        Ok(found)
    }
}

impl<'a> Verifier<'a> {
    fn run(&self, extent: Extent) -> Result<()> {
        let (bench, jury) = (self.bench, &self.package.jury);
        let crew = || bench.engine.crew(bench.definition.limits.memory);
        bench.complete(self.package, self.job)?;
        let build = |submission: &'a JurySubmission| {
            self.say(&submission.program.name);
            Contender::enter(bench, submission)
        };
        let (checked, contenders) = crew().both(
            || {
                bench
                    .build_tools()
                    .and_then(|()| self.check_inputs())
                    .and_then(|()| self.check_outputs())
            },
            || crew().map(&jury.submissions, build),
        );
        let mut contenders = checked.and(contenders)?;
        let time_limit = self.time_limit(contenders.iter_mut().flatten().collect())?;
        self.check_submissions(contenders, time_limit, extent)
    }

    fn time_limit(&self, mut contenders: Vec<&mut Contender<'a>>) -> Result<Duration> {
        let (bench, package) = (self.bench, self.package);
        let is_needless = bench.definition.execution == Execution::SubmitAnswer
            || !contenders.is_empty() && contenders.iter().all(|one| one.jury.time_limit.is_some());
        contenders.retain(|one| {
            !one.jury.expectation.fast_on.is_empty()
                && package.timing.stated.is_none()
                && !is_needless
        });
        let times =
            bench.engine.crew(bench.definition.limits.memory).map(contenders, |contender| {
                self.say(&contender.jury.program.name);
                Ok(contender.slowest_run()?.ok())
            })?;
        let slowest = times.into_iter().flatten().max();
        match slowest {
            Some(slowest) => CacheEntry::new(SLOWEST_RUNS, bench, &package.jury)?.write(&slowest),
            None if package.timing.stated.is_none() && !is_needless => {
                self.warn(bench.lacks_time_limit())
            }
            None => {}
        }
        let limit = package.timing.stated.unwrap_or(bench.time_limit_after(slowest, package));
        bench.engine.permit(bench.definition, limit)?;
        let mut found = lock(self.found);
        (found.time_limit, found.inferred_from) = (Some(limit), slowest);
        Ok(limit)
    }

    fn say(&self, program: &str) {
        (self.job.events)(Event::Verifying { program: program.to_owned() });
    }

    fn error(&self, error: Diagnostic) {
        lock(self.found).errors.push(error);
    }

    fn warn(&self, warning: Diagnostic) {
        lock(self.found).warnings.push(warning);
    }
}

/// The first few of some tests' names, and how many more there are.
fn some_of(names: &[&str]) -> String {
    match names.split_at_checked(MOST_NAMED).filter(|(_, rest)| !rest.is_empty()) {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => names.join(", "),
    }
}
