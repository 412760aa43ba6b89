//! Measures Assize against baselines in the same run, and prints each figure beside its target.
//!
//! `cargo bench -p assize [-- NAME…]` runs the measures whose names are given, or all but `soak`.
//! `ASSIZE_BACKEND` and `ASSIZE_ACCOUNTING` choose one backend and one kind of accounting.

mod accuracy;
mod backends;
mod building;
mod checking;
mod contest;
mod course;
mod family;
mod fixture;
mod grading;
mod overhead;
mod scaling;
mod serving;
mod slots;
mod soak;
mod verifying;

#[path = "../../tests/server"]
#[allow(
    dead_code,
    clippy::unwrap_used,
    reason = "these are the tests' own, and do more than is needed here"
)]
mod of_tests {
    pub mod client;
    pub mod contest;
    pub mod course;
    pub mod database;
    pub mod session;
    pub mod site;
}

use assize_sandbox::Backend;

use self::fixture::Fixture;
use self::of_tests::{client, database, session, site};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Measure = fn(&Fixture) -> Result<Figure>;

const MEASURES: &[(&str, Measure)] = &[
    ("fresh-run", backends::fresh_run),
    ("computing", backends::computing),
    ("small-writes", backends::small_writes),
    ("opening", backends::opening_files),
    ("back-to-back", overhead::back_to_back),
    ("after-idle", overhead::after_idle_gaps),
    ("bapctools", overhead::against_bapctools),
    ("cpp", building::cpp),
    ("java", building::java),
    ("integers", checking::integers),
    ("spaced", checking::spaced_integers),
    ("floats", checking::floats),
    ("slots", slots::working),
    ("slots-tiny", slots::tiny),
    ("cpu", accuracy::cpu_time),
    ("memory", accuracy::memory),
    ("overshoot", accuracy::overshoot),
    ("large-output", accuracy::own_memory),
    ("many-tests", verifying::many_tests),
    ("problemtools", verifying::against_problemtools),
    ("calls", grading::calls_in_engine),
    ("calls-command", grading::calls_by_command),
    ("bridge", grading::bridge),
    ("latency", serving::latency),
    ("burst", serving::burst),
    ("rejudge", serving::during_rejudge),
    ("flood", serving::under_flood),
    ("idle", serving::idle_memory),
    ("lists", serving::long_lists),
    ("remote", scaling::remote_worker),
    ("dispatch", scaling::dispatch),
];

struct Figure {
    what: &'static str,
    value: String,
    target: &'static str,
    met: bool,
}

impl Figure {
    /// Takes what [`compare`] gives. `least` is the number in `target`.
    fn faster(
        what: &'static str,
        baseline: &str,
        [ours, theirs, ratio]: [f64; 3],
        target: &'static str,
        least: f64,
    ) -> Self {
        let gain = 1.0 / ratio;
        let value = format!("{gain:.2}× faster than {baseline} ({ours:.2} s against {theirs:.2})");
        Self { what, value, target, met: gain >= least }
    }
}

fn main() -> Result<()> {
    assize_sandbox::init();

    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let chosen = std::env::var("ASSIZE_BACKEND").ok().filter(|name| name != "auto");
    for &backend in Backend::ALL
        .iter()
        .filter(|one| chosen.as_ref().is_none_or(|name| one.to_string() == *name))
    {
        let fixture = Fixture::new(backend)?;
        match fixture.sandbox() {
            Ok(sandbox) => println!("\n{backend}, with {}", sandbox.enforcement().accounting),
            Err(error) => {
                println!("\n{backend} NOT MEASURED: {error}");
                continue;
            }
        }
        let is_wanted =
            |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
        for (name, measure) in MEASURES.iter().filter(|(name, _)| is_wanted(name)) {
            report(name, measure(&fixture).map(|figure| vec![figure]));
        }
        if is_wanted("course") {
            report("course", course::at_scale(&fixture));
        }
        if is_wanted("contest") {
            report("contest", contest::at_scale(&fixture));
        }
        if wanted.iter().any(|name| name == "soak") {
            report("soak", soak::run(&fixture));
        }
    }
    Ok(())
}

fn report(name: &str, figures: Result<Vec<Figure>>) {
    let figures = figures.inspect_err(|error| println!("{name:13} NOT MEASURED: {error}"));
    for Figure { what, value, target, met } in figures.unwrap_or_default() {
        let result = if met { "met" } else { "MISSED" };
        println!("{name:13} {what}: {value}; target {target}: {result}");
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The medians of our time, of the baseline's and of their ratio, over rounds that measure both.
fn compare(rounds: usize, mut round: impl FnMut() -> Result<(f64, f64)>) -> Result<[f64; 3]> {
    let pairs = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
    let of = |pick: fn(&(f64, f64)) -> f64| median(pairs.iter().map(pick).collect());
    Ok([of(|pair| pair.0), of(|pair| pair.1), of(|pair| pair.0 / pair.1)])
}
