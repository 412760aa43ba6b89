//! Turning a package into a problem, which takes running code where it lacks tests, answers or a
//! time limit.

mod cache;
mod contender;
mod generate;
mod settle;

use std::fs::File;
use std::io;
use std::time::Duration;

use assize_model::{Diagnostic, Execution, Files, Package, Problem, Seconds};

pub(crate) use self::cache::{CacheEntry, SLOWEST_RUNS};
pub(crate) use self::contender::Contender;
use crate::bench::Bench;
use crate::error::{Doing, Result};
use crate::{Engine, Event, Job, Sources};

/// For a problem that gives no means to find one.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(2);
/// For the jury's submissions, while the real one is not known.
const PROVISIONAL_TIME_LIMIT: Duration = Duration::from_secs(60);

impl Engine {
    /// Settles all that a package leaves to be found out, and makes its pending files.
    pub fn prepare(&self, package: Package, files: &dyn Files, job: Job<'_>) -> Result<Problem> {
        let package = self.settle(&package, files, false, job)?.unwrap_or(package);
        let takes_no_time = package.definition.execution == Execution::SubmitAnswer;
        let time_limit = match package
            .timing
            .stated
            .or(takes_no_time.then(|| self.within_ceiling(DEFAULT_TIME_LIMIT)))
        {
            Some(stated) if package.pending == Default::default() => stated,
            stated => {
                let bench = self.bench(&package, files, job)?;
                bench.complete(&package, job)?;
                stated.map_or_else(|| bench.infer_time_limit(&package, job), Ok)?
            }
        };
        Ok(Problem { definition: package.definition, time_limit })
    }

    pub(crate) fn bench<'a>(
        &'a self,
        package: &'a Package,
        files: &'a dyn Files,
        job: Job<'a>,
    ) -> Result<Bench<'a>> {
        let time_limit = package.timing.stated.unwrap_or(self.provisional_time_limit());
        Bench::new(self, &package.definition, files, time_limit, job.cancel)
    }

    pub(crate) fn provisional_time_limit(&self) -> Duration {
        self.within_ceiling(PROVISIONAL_TIME_LIMIT)
    }

    pub(crate) fn within_ceiling(&self, time: Duration) -> Duration {
        self.settings.ceiling.time.map_or(time, |most| most.min(time))
    }
}

impl Bench<'_> {
    /// Makes the tests and the answers that the package lacks.
    pub fn complete(&self, Package { pending, jury, .. }: &Package, job: Job<'_>) -> Result<()> {
        self.generate(pending, job)?;
        let Some(reference) = jury.reference.filter(|_| !pending.answers.is_empty()) else {
            return Ok(());
        };
        (job.events)(Event::Generating);
        let is_wanted = |answer| pending.answers.contains(&answer);
        let reference = Sources::read_from_jury(
            &jury.submissions[reference].program,
            self.files,
            &self.engine.languages,
        )?;
        let answers = self.answers(&reference, &is_wanted, false)?;
        for (answer, path) in answers.files() {
            let copied = File::open(path)
                .and_then(|mut file| io::copy(&mut file, &mut self.files.create(answer)?));
            copied.doing("keep an answer")?;
        }
        Ok(())
    }

    fn infer_time_limit(&self, package: &Package, job: Job<'_>) -> Result<Duration> {
        let entry = CacheEntry::new(SLOWEST_RUNS, self, &package.jury)?;
        let mut slowest = entry.read();
        if slowest.is_none() {
            let timed =
                package.jury.submissions.iter().filter(|one| !one.expectation.fast_on.is_empty());
            self.build_tools()?;
            let times =
                self.engine.crew(self.definition.limits.memory).map(timed, |submission| {
                    (job.events)(Event::Timing { submission: submission.program.name.clone() });
                    // Real packages have submissions in languages that are not installed.
                    let Ok(mut contender) = Contender::enter(self, submission)? else {
                        return Ok(None);
                    };
                    Ok(contender
                        .slowest_run()?
                        .inspect_err(|verdict| {
                            let message = format!(
                                "this gets {verdict}, so it does not count towards the time limit"
                            );
                            (job.events)(Event::Warning(Diagnostic::new(
                                &submission.program.name,
                                message,
                                "judge it to see why",
                            )));
                        })
                        .ok())
                })?;
            slowest = times.into_iter().flatten().max().inspect(|slowest| entry.write(slowest));
        }
        let limit = self.time_limit_after(slowest, package);
        (job.events)(slowest.map_or_else(
            || Event::Warning(self.lacks_time_limit()),
            |slowest| Event::TimeLimitInferred { limit, slowest },
        ));
        Ok(limit)
    }

    /// `slowest` is the slowest run that has to be fast enough, if any could be timed.
    pub fn time_limit_after(&self, slowest: Option<Duration>, package: &Package) -> Duration {
        slowest.map_or(self.engine.within_ceiling(DEFAULT_TIME_LIMIT), |slowest| {
            package.timing.infer(slowest)
        })
    }

    pub fn lacks_time_limit(&self) -> Diagnostic {
        let limit = Seconds(self.engine.within_ceiling(DEFAULT_TIME_LIMIT));
        Diagnostic::new(
            &self.definition.name,
            format!(
                "no time limit is given and no accepted submission can be timed, so the default of {limit} applies"
            ),
            "pass --time, or write the limit in seconds into a file named .timelimit",
        )
    }
}
