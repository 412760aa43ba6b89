//! Turning a package into a problem, which takes running code where it states no time limit.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use assize_model::{Definition, Diagnostic, Files, Package, Problem, Seconds, TimeLimit, Verdict};

use crate::error::{Doing, Result};
use crate::{Engine, Event, Job, OnFailure, Sources};

/// For a problem that gives no means to find one.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(2);
/// For accepted submissions, while the real one is not known.
const PROVISIONAL_TIME_LIMIT: Duration = Duration::from_secs(60);

impl Engine {
    /// Settles all that a package leaves to be found out.
    pub fn prepare(&self, package: Package, files: &dyn Files, job: Job<'_>) -> Result<Problem> {
        let Package { definition, time_limit, accepted } = package;
        let (multiplier, resolution) = match time_limit {
            TimeLimit::Stated(time_limit) => return Ok(Problem { definition, time_limit }),
            TimeLimit::Inferred { multiplier, resolution } => (multiplier, resolution),
        };

        // Real packages have stray files here, and submissions in languages that are not installed.
        let accepted =
            accepted.iter().filter_map(|one| Sources::read(one, files, &self.languages).ok());
        let accepted: Vec<_> = accepted
            .filter(|one| one.toolchain().is_ok() && one.check_allowed(&definition).is_ok())
            .collect();
        let most = self.settings.ceiling.time.unwrap_or(Duration::MAX);
        let mut problem = Problem { definition, time_limit: PROVISIONAL_TIME_LIMIT.min(most) };
        if let Some(slowest) = self.slowest_run(&problem, files, &accepted, job)? {
            let steps = (slowest.as_secs_f64() * multiplier / resolution.as_secs_f64()).ceil();
            problem.time_limit = resolution * (steps as u32).max(1);
            (job.events)(Event::TimeLimitInferred { limit: problem.time_limit, slowest });
        } else {
            problem.time_limit = DEFAULT_TIME_LIMIT.min(most);
            let message = format!(
                "no time limit is given and no accepted submission can be timed, so the default of {} applies",
                Seconds(problem.time_limit)
            );
            let remedy = "pass --time, or write the limit in seconds into a file named .timelimit";
            (job.events)(Event::Warning(Diagnostic::new(
                &problem.definition.name,
                message,
                remedy,
            )));
        }
        Ok(problem)
    }

    fn slowest_run(
        &self,
        problem: &Problem,
        files: &dyn Files,
        accepted: &[Sources],
        job: Job<'_>,
    ) -> Result<Option<Duration>> {
        let Some(cache) = self.settings.cache.as_ref().filter(|_| !accepted.is_empty()) else {
            return self.measure(problem, files, accepted, job);
        };
        let key = cache_key(&problem.definition, files, accepted).doing("read the problem")?;
        let entry = cache.join("slowest-runs").join(key.to_string());
        if let Some(nanoseconds) =
            fs::read_to_string(&entry).ok().and_then(|text| text.parse().ok())
        {
            return Ok(Some(Duration::from_nanos(nanoseconds)));
        }
        let slowest = self.measure(problem, files, accepted, job)?;
        if let Some(slowest) = slowest {
            // Without the entry, the next judgement only takes longer.
            let _ = write_whole(&entry, &slowest.as_nanos().to_string());
        }
        Ok(slowest)
    }

    fn measure(
        &self,
        problem: &Problem,
        files: &dyn Files,
        accepted: &[Sources],
        job: Job<'_>,
    ) -> Result<Option<Duration>> {
        let (mut slowest, quiet) = (None, Job { events: &drop, ..job });
        for submission in accepted {
            (job.events)(Event::Timing { submission: submission.name.clone() });
            let judgement = self.judge(problem, files, submission, OnFailure::Stop, quiet)?;
            if judgement.verdict == Verdict::AC {
                slowest = slowest.max(judgement.outcomes().map(|(_, run)| run.cpu_time).max());
            } else {
                (job.events)(Event::Warning(Diagnostic::new(
                    &submission.name,
                    format!(
                        "this gets {}, so it does not count towards the time limit",
                        judgement.verdict
                    ),
                    "judge it to see why",
                )));
            }
        }
        Ok(slowest)
    }
}

/// Covers the tests, the programs, their toolchains and the processor, and not where anything lies.
fn cache_key(
    problem: &Definition,
    files: &dyn Files,
    accepted: &[Sources],
) -> io::Result<blake3::Hash> {
    let mut key = blake3::Hasher::new();
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let processor = ["model name", "CPU implementer", "CPU part"]
        .map(|key| processors.lines().find(|line| line.starts_with(key)));
    write!(key, "{:?}", (env!("CARGO_PKG_VERSION"), processor, problem.limits, problem.execution))?;
    write!(key, "{:?}", (&problem.files, &problem.request))?;
    for submission in accepted {
        key.update(submission.digest().as_bytes());
    }

    let tests = problem.root.tests();
    let data = tests.iter().flat_map(|test| [Some(test.input), test.answer]).flatten();
    let validators = problem.validators.iter().flat_map(|program| program.files.values().copied());
    let mut seen = HashSet::new();
    for id in data.chain(validators).filter(|&id| seen.insert(id)) {
        key.update(blake3::Hasher::new().update_reader(files.open(id)?)?.finalize().as_bytes());
    }
    tests.iter().try_for_each(|test| write!(key, "{:?}", (&test.name, &test.args, &test.check)))?;
    Ok(key.finalize())
}

/// Others may be reading, so the file appears complete or not at all.
fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
