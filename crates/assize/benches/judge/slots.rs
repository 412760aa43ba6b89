//! What a second slot gains, and what it does to the times that are reported.

use std::path::Path;
use std::time::Instant;

use serde_json::Value;

use crate::fixture::{Fixture, output};
use crate::{Figure, Result, median};

const ROUNDS: usize = 9;

pub fn working(fixture: &Fixture) -> Result<Figure> {
    two_against_one(fixture, "two slots, on 40 tests of 0.1 s", "compute", 40)
}

pub fn tiny(fixture: &Fixture) -> Result<Figure> {
    two_against_one(fixture, "two slots, on 4,000 tiny tests", "empty", 4000)
}

fn two_against_one(
    fixture: &Fixture,
    what: &'static str,
    program: &str,
    tests: usize,
) -> Result<Figure> {
    let problem = fixture.silent_problem(tests)?;
    let round = |_| {
        let [one, two] = ["1", "2"].map(|jobs| judge(fixture, &problem, program, jobs));
        Ok((one?, two?))
    };
    let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
    let speed = median(rounds.iter().map(|(one, two)| one.seconds / two.seconds).collect());
    let change = median(rounds.iter().map(|(one, two)| two.cpu / one.cpu - 1.0).collect());
    Ok(Figure {
        what,
        value: format!(
            "{speed:.2}× as fast as one, with CPU times {:+.1}% (of {:.2} ms)",
            change * 100.0,
            median(rounds.iter().map(|(one, _)| one.cpu * 1e3).collect())
        ),
        target: "at least 1.7×, and within 5%",
        met: speed >= 1.7 && change.abs() <= 0.05,
    })
}

struct Judged {
    /// Of the whole command.
    seconds: f64,
    /// The median of those that it reports.
    cpu: f64,
}

fn judge(fixture: &Fixture, problem: &Path, program: &str, jobs: &str) -> Result<Judged> {
    let mut command = fixture.assize("judge");
    command.args(["--json", "--jobs", jobs]).arg(problem).arg(fixture.source(program));
    let began = Instant::now();
    let judgement = output(&mut command)?;
    let seconds = began.elapsed().as_secs_f64();
    let judgement: Value = serde_json::from_str(&judgement)?;
    let tests = judgement["tests"].as_array().ok_or("the judgement has no tests")?;
    let times = tests.iter().filter_map(|test| test["cpu_seconds"].as_f64());
    Ok(Judged { seconds, cpu: median(times.collect()) })
}
