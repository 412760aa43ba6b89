//! What `doctor` has found, for people and for scripts.

use std::fmt::Display;

use serde_json::{Value, json};

use super::probes::PROBES;
use super::{Findings, Noise, Probed};
use crate::commands::{enforced_json, sampled};
use crate::failure::Failure;
use crate::host::Host;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, ODD, out};

/// Time limits usually leave a solution half as much again, so less than this decides no verdict.
const QUIET: f64 = 0.25;
const TO_QUIETEN: &str =
    "stop other work, lower --jobs, switch off turbo boost and SMT, or avoid shared virtual cores";

/// The kernel's release, the architecture, and whether we are root.
fn system() -> (String, String, bool) {
    let system = rustix::system::uname();
    let [kernel, machine] =
        [system.release(), system.machine()].map(|name| name.to_string_lossy().into_owned());
    (kernel, machine, rustix::process::geteuid().is_root())
}

pub(super) fn json(findings: &Findings, host: &Host) {
    let finding = |name: &dyn Display, key: &str, failure: Option<&Failure>| {
        json!({
            "name": name.to_string(),
            key: failure.is_none(),
            "reason": failure.map(|failure| &failure.message),
            "remedy": failure.and_then(|failure| failure.remedy.as_ref()),
        })
    };
    let backends = findings.backends.iter().map(|(backend, probed)| {
        let (mut row, probed) =
            (finding(backend, "available", probed.as_ref().err()), probed.as_ref().ok());
        let probes = PROBES.iter().zip(probed.iter().flat_map(|probed| &probed.faults));
        row["probes"] =
            probes.map(|(probe, fault)| finding(&probe.name, "ok", fault.as_ref())).collect();
        row["enforced"] = probed.map(|probed| enforced_json(probed.enforcement)).into();
        row
    });
    let kinds = findings
        .accounting
        .iter()
        .map(|(kind, works)| finding(kind, "available", works.as_ref().err()));
    let ((kernel, machine, root), chosen) = (system(), findings.chosen.as_ref().ok());
    terminal::json(&json!({
        "ok": chosen.is_some(),
        "kernel": kernel,
        "architecture": machine,
        "root": root,
        "jobs": host.jobs(),
        "backend": chosen.map(|chosen| chosen.backend.to_string()),
        "accounting": chosen.map(|chosen| chosen.accounting.to_string()),
        "enforced": chosen.copied().map(enforced_json),
        "sampled": chosen.copied().map(sampled),
        "backends": backends.collect::<Value>(),
        "accounting_kinds": kinds.collect::<Value>(),
        "timing": findings.noise.as_ref().map(|Noise { runs, median, spread }| {
            json!({ "runs": runs, "median_seconds": median.as_secs_f64(), "spread": spread, "noisy": *spread > QUIET })
        }),
    }));
}

pub(super) fn table(findings: &Findings, host: &Host) {
    let ((kernel, machine, root), chosen) = (system(), findings.chosen.as_ref().ok());
    let user = if root { "root" } else { "an ordinary user" };
    out(format_args!(
        "Linux {kernel} on {machine}, as {user}, with {} tests at a time",
        host.jobs()
    ));
    choices("Backends", &findings.backends, chosen.map(|chosen| chosen.backend));
    choices("Accounting", &findings.accounting, chosen.map(|chosen| chosen.accounting));
    let probed: Vec<_> =
        findings.backends.iter().filter_map(|(_, probed)| probed.as_ref().ok()).collect();
    if !probed.is_empty() {
        probes(&probed);
    }
    let Some(chosen) = chosen else { return };

    out(format_args!("\n{BOLD}Enforced{BOLD:#}"));
    for (promise, means) in chosen.promises() {
        out(format_args!("  {:13} {means}", promise.replace('_', " ").replace("cpu", "CPU")));
    }
    if let Some(Noise { runs, median, spread }) = findings.noise {
        let (style, word) = if spread > QUIET { (ODD, "noisy") } else { (GOOD, "steady") };
        let (median, percent) = (median.as_secs_f64() * 1e3, spread * 100.0);
        out(format_args!("\n{BOLD}Timing{BOLD:#}"));
        out(format_args!(
            "  {style}{word:13}{style:#} {runs} runs of the same {median:.0} ms of work differ by up to {percent:.0}%"
        ));
        if spread > QUIET {
            help(TO_QUIETEN);
        }
    }
    out(format_args!("\n{GOOD}This host can run code safely.{GOOD:#}"));
}

fn help(remedy: &str) {
    out(format_args!("  {:13} help: {}", "", terminal::hanging(remedy, 22)));
}

fn choices<C: Display + PartialEq, T>(
    title: &str,
    choices: &[(C, Result<T, Failure>)],
    in_use: Option<C>,
) {
    if !choices.is_empty() {
        out(format_args!("\n{BOLD}{title}{BOLD:#}"));
    }
    for (name, result) in choices {
        match result {
            Ok(_) if in_use.as_ref() == Some(name) => {
                out(format_args!("  {name:13} {GOOD}in use{GOOD:#}"))
            }
            Ok(_) => out(format_args!("  {name:13} available")),
            Err(Failure { message, remedy, .. }) => {
                let style = if in_use.is_some() { DIM } else { BAD };
                out(format_args!("  {name:13} {style}not available{style:#}: {message}"));
                remedy.iter().for_each(|remedy| help(remedy));
            }
        }
    }
}

fn probes(backends: &[&Probed]) {
    let names: String =
        backends.iter().map(|probed| format!("{:11}", probed.enforcement.backend)).collect();
    out(format_args!("\n{BOLD}{:38}{}{BOLD:#}", "Probes", names.trim_end()));
    for (index, probe) in PROBES.iter().enumerate() {
        let cell = |probed: &&Probed| match probed.faults[index] {
            None => format!("{GOOD}holds{GOOD:#}      "),
            Some(_) => format!("{BAD}no{BAD:#}         "),
        };
        out(format_args!(
            "  {:36}{}",
            probe.promise,
            backends.iter().map(cell).collect::<String>().trim_end()
        ));
    }
    for probed in backends {
        for Failure { message, remedy, .. } in probed.faults.iter().flatten() {
            out(format_args!("  {:13} {message}", probed.enforcement.backend));
            remedy.iter().for_each(|remedy| help(remedy));
        }
    }
}
