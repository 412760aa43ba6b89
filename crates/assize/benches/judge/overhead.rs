//! What judging costs, beyond the submission's own time.

use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use assize_judge::{Cancel, Event, Job, Submission};
use assize_model::{Extent, Verdict};

use crate::backends::against_bare;
use crate::fixture::{Fixture, seconds};
use crate::{Figure, Result, compare};

pub fn back_to_back(fixture: &Fixture) -> Result<Figure> {
    let (one, thousand) = (fixture.problem("one", 1)?, fixture.problem("thousand", 1000)?);
    let medians = compare(9, || {
        let extra = seconds(&mut fixture.judge(&thousand, "sum"))?
            - seconds(&mut fixture.judge(&one, "sum"))?;
        Ok((extra / 999.0, fixture.bare(1000, 0)?))
    })?;
    Ok(against_bare("one more tiny test", fixture.backend, medians))
}

/// The binary cannot be made to pause between tests, so this calls its engine, and sleeps whenever
/// that reports a test.
pub fn after_idle_gaps(fixture: &Fixture) -> Result<Figure> {
    const TESTS: usize = 30;
    const GAP_MS: u64 = 50;
    let (engine, scratch) = fixture.engine(1)?;
    let loaded =
        assize_formats::read_package(&fixture.problem("idle", TESTS + 1)?, scratch.path())?;
    let (program, files) = assize_formats::read_submission(&[fixture.source("sum")])?;
    let submission =
        Submission::read(&program, &files, engine.languages(), &loaded.package.definition)?;
    let cancel = &Cancel::default();
    let problem = engine.prepare(loaded.package, &loaded.files, Job { cancel, events: &drop })?;

    let medians = compare(7, || {
        let clock = Mutex::new((None::<Instant>, Duration::ZERO));
        let events = &|event| {
            let (woke, busy) = &mut *clock.lock().unwrap_or_else(PoisonError::into_inner);
            if let Event::Tested { .. } = event {
                *busy += woke.map_or(Duration::ZERO, |woke| woke.elapsed());
                thread::sleep(Duration::from_millis(GAP_MS));
                *woke = Some(Instant::now());
            }
        };
        let job = Job { cancel, events };
        if engine.judge(&problem, &loaded.files, &submission, Extent::Needed, job)?.verdict
            != Verdict::AC
        {
            return Err("the submission was not accepted".into());
        }
        let (_, busy) = clock.into_inner()?;
        Ok((busy.as_secs_f64() / TESTS as f64, fixture.bare(TESTS, GAP_MS)?))
    })?;
    Ok(against_bare("one more tiny test after 50 ms", fixture.backend, medians))
}

/// Needs `bt`, from `pip install bapctools`, and the `pypy3` that it insists on.
pub fn against_bapctools(fixture: &Fixture) -> Result<Figure> {
    let problem = fixture.problem("contest/sum", 200)?;
    fs::create_dir_all(problem.join("submissions/accepted"))?;
    fs::copy(fixture.source("sum"), problem.join("submissions/accepted/sum.c"))?;
    fs::create_dir_all(problem.join("statement"))?;
    fs::write(problem.join("statement/problem.en.tex"), "\\problemname{Sum}\n")?;

    let mut bt = Command::new("bt");
    bt.args(["run", "-j1", "--no-bar", "--no-generate", "--no-test-case-sanity-checks"]);
    bt.current_dir(&problem).env("TMPDIR", fixture.path(""));
    // This lets it build its validator once. Only the submission is built in each round.
    seconds(&mut bt)?;
    let mut source = fs::read_to_string(fixture.source("sum"))?;
    let medians = compare(9, || {
        source.push('\n');
        fs::write(problem.join("submissions/accepted/sum.c"), &source)?;
        Ok((seconds(&mut fixture.judge(&problem, "sum"))?, seconds(&mut bt)?))
    })?;
    Ok(Figure::faster(
        "200 tiny tests in C, with the build",
        "bt run -j1",
        medians,
        "at least 8×",
        8.0,
    ))
}
