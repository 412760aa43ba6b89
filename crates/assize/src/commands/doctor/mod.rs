//! `assize doctor`. Each finding comes from real runs, and not from reading settings.

pub mod misbehave;
mod print;
mod probes;

use std::time::Duration;

use assize_sandbox::{Accounting, Backend, Builder, Enforcement, Sandbox};

use self::probes::{Bench, OPTIONAL, PROBES};
use crate::failure::{ALL_IS_WELL, Failure, OUR_FAULT, Result};
use crate::host::Host;
use crate::terminal::Spinner;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

struct Findings {
    /// What runs get with the present settings, if that keeps every promise.
    chosen: Result<Enforcement>,
    backends: Vec<(Backend, Result<Probed>)>,
    accounting: Vec<(Accounting, Result<()>)>,
    noise: Option<Noise>,
}

struct Probed {
    enforcement: Enforcement,
    /// For each of [`PROBES`], why it does not hold.
    faults: Vec<Option<Failure>>,
}

/// How much the CPU time of the same work varies.
struct Noise {
    runs: usize,
    median: Duration,
    /// From the quickest run to the slowest, as a share of the median.
    spread: f64,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let findings = examine(host);
    if args.json {
        print::json(&findings, host)
    } else {
        print::table(&findings, host)
    }
    findings.chosen.map(|_| ALL_IS_WELL)
}

fn examine(host: &Host) -> Findings {
    let spinner = Spinner::new();
    let start = |builder: Builder| builder.build().map_err(Failure::from);
    let kind =
        host.sandbox().map_or(Accounting::Sampling, |sandbox| sandbox.enforcement().accounting);
    let backends = Backend::ALL.iter().map(|&backend| {
        spinner.say(format!("Probing the {backend} backend"));
        (
            backend,
            start(host.builder().accounting(kind).backend(backend))
                .and_then(|sandbox| probe(&sandbox, host)),
        )
    });
    let backends: Vec<_> = backends.collect();

    // Without a backend, there is no run to measure.
    let working = backends.iter().find(|(_, probed)| probed.is_ok()).map(|&(backend, _)| backend);
    let accounting = Accounting::ALL.iter().filter(|_| working.is_some()).map(|&kind| {
        let sandbox =
            start(working.into_iter().fold(host.builder().accounting(kind), Builder::backend));
        (kind, sandbox.and_then(|sandbox| bench(&sandbox, host).map(drop)))
    });
    let accounting = accounting.collect();

    spinner.say("Timing the same work again and again".to_owned());
    let chosen = host.sandbox().and_then(|sandbox| verdict(sandbox.enforcement(), &backends));
    let timings = host.sandbox().and_then(|sandbox| bench(sandbox, host)?.timings());
    let noise = timings.ok().map(|times| {
        let (median, range) = (times[times.len() / 2], times[times.len() - 1] - times[0]);
        Noise { runs: times.len(), median, spread: range.div_duration_f64(median) }
    });
    Findings { chosen, backends, accounting, noise }
}

fn bench<'a>(sandbox: &'a Sandbox, host: &Host) -> Result<Bench<'a>> {
    let bench = Bench::new(sandbox, host.workspace(Some(sandbox))?)?;
    if !bench.succeeds(probes::base(), &["nothing"])? {
        return Err(fault("a trial run failed".to_owned()));
    }
    Ok(bench)
}

fn probe(sandbox: &Sandbox, host: &Host) -> Result<Probed> {
    let bench = bench(sandbox, host)?;
    let faults = PROBES.iter().map(|probe| match bench.try_out(probe) {
        Ok(holds) => (!holds).then(|| fault(format!("it is not true that {}", probe.promise))),
        Err(failure) => Some(failure),
    });
    Ok(Probed { enforcement: sandbox.enforcement(), faults: faults.collect() })
}

fn verdict(chosen: Enforcement, backends: &[(Backend, Result<Probed>)]) -> Result<Enforcement> {
    for (_, probed) in backends.iter().filter(|(backend, _)| *backend == chosen.backend) {
        let faults = PROBES.iter().zip(&probed.as_ref().map_err(Failure::clone)?.faults);
        if let Some(fault) =
            faults.filter(|(probe, _)| probe.name != OPTIONAL).find_map(|(_, fault)| fault.clone())
        {
            return Err(fault);
        }
    }
    Ok(chosen)
}

fn fault(message: String) -> Failure {
    let remedy =
        "use another backend here, and report this with the output of `assize doctor --json`";
    Failure { status: OUR_FAULT, message, remedy: Some(remedy.to_owned()) }
}
