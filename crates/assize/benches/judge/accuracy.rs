//! How true the reported figures are, and how much memory Assize itself takes.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use assize_sandbox::{Command, Policy};
use serde_json::Value;

use crate::family::Family;
use crate::fixture::{Fixture, output};
use crate::{Figure, Result, median};

const MIB: f64 = (1 << 20) as f64;

/// The median and the largest error of one field, over 21 tests. The program prints nothing.
fn errors(fixture: &Fixture, program: &str, field: &str, truth: f64) -> Result<(f64, f64)> {
    let problem = fixture.silent_problem(21)?;
    let judgement: Value =
        serde_json::from_str(&output(fixture.judge(&problem, program).arg("--json"))?)?;
    let tests = judgement["tests"].as_array().ok_or("no tests")?;
    let errors: Vec<_> =
        tests.iter().filter_map(|test| Some(test[field].as_f64()? - truth)).collect();
    let largest =
        errors.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).ok_or("no figures")?;
    Ok((median(errors), largest))
}

pub fn cpu_time(fixture: &Fixture) -> Result<Figure> {
    let (usual, largest) = errors(fixture, "spin", "cpu_seconds", 0.1)?;
    Ok(Figure {
        what: "reported CPU time of a 100 ms spin",
        value: format!("{:+.2} ms (at worst {:+.2})", usual * 1e3, largest * 1e3),
        target: "within 2 ms",
        met: largest.abs() <= 0.002,
    })
}

pub fn memory(fixture: &Fixture) -> Result<Figure> {
    let (usual, largest) = errors(fixture, "touch", "memory_bytes", 100.0 * MIB)?;
    Ok(Figure {
        what: "reported memory after touching 100 MiB",
        value: format!("{:+.2} MiB (at worst {:+.2})", usual / MIB, largest / MIB),
        target: "within 2 MiB",
        met: largest.abs() <= 2.0 * MIB,
    })
}

/// How far past its limit a program gets that does nothing but touch memory.
pub fn overshoot(fixture: &Fixture) -> Result<Figure> {
    const LIMIT: u64 = 256 << 20;
    let (sandbox, hog) = (fixture.sandbox()?, fixture.path("hog"));
    let policy = Policy::empty().read(&hog).memory_bytes(LIMIT);
    let excess = |_| {
        let report = sandbox.spawn(&policy, Command::new(&hog))?.wait()?.report;
        Ok(report.memory_bytes.saturating_sub(LIMIT) as f64 / MIB)
    };
    let excesses = (0..21).map(excess).collect::<Result<Vec<_>>>()?;
    let largest = excesses.iter().copied().fold(0.0, f64::max);
    Ok(Figure {
        what: "memory touched past a limit of 256 MiB",
        value: format!("{:.0} MiB (at worst {largest:.0})", median(excesses)),
        target: "under 64 MiB",
        met: largest < 64.0,
    })
}

/// The input, the output and the answer are each 1 GB.
pub fn own_memory(fixture: &Fixture) -> Result<Figure> {
    let problem = fixture.problem("large", 0)?;
    let input = problem.join("data/secret/large.in");
    let (mut file, megabyte) = (File::create(&input)?, "123456789\n".repeat(100_000));
    (0..1000).try_for_each(|_| file.write_all(megabyte.as_bytes()))?;
    fs::hard_link(&input, input.with_extension("ans"))?;

    let mut assize = fixture.judge(&problem, "copy").stdout(Stdio::null()).spawn()?;
    let mut peak = 0.0_f64;
    let status = loop {
        peak =
            peak.max(Family::of(assize.id()).0.into_iter().map(held_by).sum::<u64>() as f64 / MIB);
        match assize.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(Duration::from_millis(2)),
        }
    };
    if !status.success() {
        return Err("the submission was not accepted".into());
    }
    Ok(Figure {
        what: "our own anonymous and shared memory while checking 1 GB",
        value: format!("{peak:.1} MiB"),
        target: "under 64 MiB",
        met: peak < 64.0,
    })
}

/// The bytes that a process holds, memfds included, if it is Assize or a launcher.
fn held_by(pid: u32) -> u64 {
    let read = |name: &str| fs::read_to_string(format!("/proc/{pid}/{name}")).unwrap_or_default();
    if !read("comm").starts_with("assize") {
        return 0;
    }
    let status = read("status");
    let fields =
        status.lines().filter(|line| line.starts_with("RssAnon") || line.starts_with("RssShmem"));
    let resident = fields.filter_map(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok());
    let fds =
        fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().map(|fd| fd.path());
    let memfds = fds
        .filter(|fd| fs::read_link(fd).is_ok_and(|to| to.to_string_lossy().starts_with("/memfd:")));
    resident.sum::<u64>() * 1024
        + memfds.filter_map(|fd| fs::metadata(fd).ok()).map(|file| file.blocks() * 512).sum::<u64>()
}
