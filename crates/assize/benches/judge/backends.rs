//! What each backend costs a program, against the same program without a sandbox.

use std::process;

use assize_sandbox::{Backend, Command, Policy, Report, Sandbox};

use crate::fixture::{Fixture, seconds};
use crate::{Figure, Result, compare};

fn run(sandbox: &Sandbox, fixture: &Fixture, program: &str) -> Result<Report> {
    let path = fixture.path(program);
    let report =
        sandbox.spawn(&Policy::libraries().read(&path), Command::new(&path))?.wait()?.report;
    if report.success() { Ok(report) } else { Err(format!("{program}: {report:?}").into()) }
}

/// How much longer the program takes in the sandbox than outside with `args`, in percent.
fn slowdown(fixture: &Fixture, program: &str, args: &[&str]) -> Result<f64> {
    let (sandbox, mut bare) = (fixture.sandbox()?, process::Command::new(fixture.path(program)));
    bare.args(args);
    let [_, _, ratio] = compare(41, || {
        Ok((run(&sandbox, fixture, program)?.wall_time.as_secs_f64(), seconds(&mut bare)?))
    })?;
    Ok((ratio - 1.0) * 100.0)
}

pub fn computing(fixture: &Fixture) -> Result<Figure> {
    let percent = slowdown(fixture, "compute", &[])?;
    let value = format!("{percent:+.1}% against bare");
    Ok(Figure { what: "a CPU-bound program", value, target: "within 2%", met: percent <= 2.0 })
}

pub fn small_writes(fixture: &Fixture) -> Result<Figure> {
    let percent = slowdown(fixture, "writes", &["filtered"])?;
    let value = format!("{percent:+.1}% against an allow-all filter");
    Ok(Figure { what: "a million small writes", value, target: "within 10%", met: percent <= 10.0 })
}

pub fn fresh_run(fixture: &Fixture) -> Result<Figure> {
    const RUNS: usize = 500;
    let sandbox = fixture.sandbox()?;
    let medians = compare(9, || {
        let began = std::time::Instant::now();
        (0..RUNS).try_for_each(|_| run(&sandbox, fixture, "empty").map(drop))?;
        Ok((began.elapsed().as_secs_f64() / RUNS as f64, fixture.bare(RUNS, 0)?))
    })?;
    Ok(against_bare("a fresh run", sandbox.enforcement().backend, medians))
}

pub fn against_bare(what: &'static str, backend: Backend, [ours, bare, ratio]: [f64; 3]) -> Figure {
    let (target, most) =
        if backend == Backend::Ptrace { ("at most 8×", 8.0) } else { ("at most 3×", 3.0) };
    let value = format!(
        "{ratio:.2}× a bare fork and exec ({:.0} µs against {:.0})",
        ours * 1e6,
        bare * 1e6
    );
    Figure { what, value, target, met: ratio <= most }
}

/// Under a tracer each of these waits for a check, and the program should not pay for that.
pub fn opening_files(fixture: &Fixture) -> Result<Figure> {
    const OPENS: f64 = 10_000.0;
    let (sandbox, mut bare) = (fixture.sandbox()?, process::Command::new(fixture.path("opens")));
    let mut waits = Vec::new();
    let [charged, bare, _] = compare(9, || {
        let report = run(&sandbox, fixture, "opens")?;
        waits.push(report.wall_time.as_secs_f64());
        Ok((report.cpu_time.as_secs_f64(), seconds(&mut bare)?))
    })?;
    let [taken, charged] = [crate::median(waits), charged].map(|time| (time - bare) / OPENS * 1e6);
    Ok(Figure {
        what: "opening a file",
        value: format!(
            "{taken:+.1} µs against bare, of which {charged:+.1} is charged as CPU time"
        ),
        target: "at most 5 µs charged",
        met: charged <= 5.0,
    })
}
