//! What `assize verify` costs, with its default flags.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::fixture::{Fixture, seconds};
use crate::{Figure, Result, median};

pub fn many_tests(fixture: &Fixture) -> Result<Figure> {
    let measure = |tests: usize| -> Result<[f64; 2]> {
        let problem = fixture.problem(&format!("many-{tests}"), tests)?;
        fs::create_dir_all(problem.join("submissions/accepted"))?;
        fs::copy(fixture.source("sum"), problem.join("submissions/accepted/sum.c"))?;
        let rounds = (0..5).map(|_| time_and_memory(fixture.assize("verify").arg(&problem)));
        let rounds = rounds.collect::<Result<Vec<_>>>()?;
        Ok([0, 1].map(|figure| median(rounds.iter().map(|round| round[figure]).collect())))
    };
    let ([short, small], [long, large]) = (measure(1000)?, measure(10_000)?);
    Ok(Figure {
        what: "verifying 10,000 tests against 1,000",
        value: format!(
            "{:.1}× the time ({long:.2} s against {short:.2}), and {large:.1} MiB against {small:.1}",
            long / short
        ),
        target: "at most 12× the time, and 1.5× the memory",
        met: long / short <= 12.0 && large / small <= 1.5,
    })
}

/// Seconds, and the peak resident MiB of that one process.
fn time_and_memory(command: &mut Command) -> Result<[f64; 2]> {
    let (began, mut child, mut peak) =
        (Instant::now(), command.stdout(Stdio::null()).spawn()?, 0.0);
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kib = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        peak = kib.map_or(peak, |kib: f64| kib / 1024.0);
        thread::sleep(Duration::from_millis(2));
    }
    child
        .wait()?
        .success()
        .then(|| [began.elapsed().as_secs_f64(), peak])
        .ok_or("the problem was not verified".into())
}

/// Needs `verifyproblem`, from `pip install problemtools`, and a contest's folder in `ASSIZE_BENCH_CONTEST`.
pub fn against_problemtools(fixture: &Fixture) -> Result<Figure> {
    let contest = PathBuf::from(
        env::var_os("ASSIZE_BENCH_CONTEST").ok_or("ASSIZE_BENCH_CONTEST is not set")?,
    );
    let mut theirs = Command::new("verifyproblem");
    theirs.args(assize_formats::find_problems(&contest));
    theirs.args(["--parts", "config", "data", "graders", "submissions", "validators"]);
    // It fails on whatever the format has forbidden since, and checks the rest all the same.
    let began = Instant::now();
    let report = String::from_utf8(theirs.output()?.stdout)?;
    let theirs = began.elapsed().as_secs_f64();

    let _ = fs::remove_dir_all(fixture.path("cache"));
    let ours = seconds(fixture.assize("verify").arg(&contest))?;
    Ok(Figure {
        what: "verifying a contest",
        value: format!(
            "{:.2}× faster than verifyproblem ({ours:.0} s against {theirs:.0}, in which it passed {} submissions)",
            theirs / ours,
            report.matches(" OK: ").count()
        ),
        target: "at least 2×",
        met: theirs / ours >= 2.0,
    })
}
