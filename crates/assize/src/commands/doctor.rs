//! `assize doctor`. Each line comes from starting a real run, and not from reading settings.

use assize_sandbox::{Accounting, Backend, Builder, Command, Enforcement, Policy, Sandbox};
use serde_json::{Value, json};

use super::enforced_json;
use crate::failure::{ALL_IS_WELL, Failure, OUR_FAULT, Result};
use crate::host::Host;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// One choice, and whether it works here.
struct Finding {
    name: String,
    result: Result<Enforcement>,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let chosen = host.sandbox().and_then(|sandbox| try_out(&sandbox));
    let finding = |name: String, builder: Builder| {
        let result = builder.build().map_err(Failure::from).and_then(|sandbox| try_out(&sandbox));
        Finding { name, result }
    };
    let backends = Backend::ALL.iter().map(|&backend| {
        finding(
            backend.to_string(),
            Sandbox::builder().backend(backend).accounting(Accounting::Sampling),
        )
    });
    let backends: Vec<_> = backends.collect();
    // Without a backend, there is no run to measure.
    let kinds = Accounting::ALL.iter().filter(|_| backends.iter().any(|one| one.result.is_ok()));
    let accounting: Vec<_> = kinds
        .map(|&kind| finding(kind.to_string(), host.unchosen_sandbox().accounting(kind)))
        .collect();

    let system = rustix::system::uname();
    let [kernel, machine] = [system.release(), system.machine()].map(|name| name.to_string_lossy());
    let (root, jobs) = (rustix::process::geteuid().is_root(), host.jobs());
    let working = chosen.as_ref().ok();
    if args.json {
        terminal::json(&json!({
            "ok": chosen.is_ok(),
            "kernel": kernel,
            "architecture": machine,
            "root": root,
            "jobs": jobs,
            "backend": working.map(|chosen| chosen.backend.to_string()),
            "accounting": working.map(|chosen| chosen.accounting.to_string()),
            "enforced": working.copied().map(enforced_json),
            "backends": backends.iter().map(Finding::json).collect::<Value>(),
            "accounting_kinds": accounting.iter().map(Finding::json).collect::<Value>(),
        }));
    } else {
        let user = if root { "root" } else { "an ordinary user" };
        terminal::out(format_args!(
            "Linux {kernel} on {machine}, as {user}, with {jobs} tests at a time"
        ));
        print("Backends", &backends, working.map(|chosen| chosen.backend.to_string()));
        print("Accounting", &accounting, working.map(|chosen| chosen.accounting.to_string()));
        if let Some(chosen) = working {
            terminal::out(format_args!("\n{BOLD}Enforced{BOLD:#}"));
            for (promise, means) in chosen.promises() {
                terminal::out(format_args!(
                    "  {:13} {means}",
                    promise.replace('_', " ").replace("cpu", "CPU")
                ));
            }
            terminal::out(format_args!("\n{GOOD}This host can run code safely.{GOOD:#}"));
        }
    }
    chosen.map(|_| ALL_IS_WELL)
}

fn try_out(sandbox: &Sandbox) -> Result<Enforcement> {
    let command = Command::new("/bin/sh").args(["-c", "echo > file"]);
    let report = sandbox.spawn(&Policy::system(), command)?.wait()?.report;
    if report.success() {
        return Ok(report.enforcement);
    }
    let message = format!("a trial run of /bin/sh failed: {:?}", report.status);
    Err(Failure { status: OUR_FAULT, message, remedy: None })
}

impl Finding {
    fn json(&self) -> Value {
        let failure = self.result.as_ref().err();
        json!({
            "name": self.name,
            "available": failure.is_none(),
            "reason": failure.map(|failure| &failure.message),
            "remedy": failure.and_then(|failure| failure.remedy.as_ref()),
        })
    }
}

fn print(title: &str, findings: &[Finding], in_use: Option<String>) {
    if !findings.is_empty() {
        terminal::out(format_args!("\n{BOLD}{title}{BOLD:#}"));
    }
    for Finding { name, result } in findings {
        match result {
            Ok(_) if in_use.as_ref() == Some(name) => {
                terminal::out(format_args!("  {name:13} {GOOD}in use{GOOD:#}"))
            }
            Ok(_) => terminal::out(format_args!("  {name:13} available")),
            Err(Failure { message, remedy, .. }) => {
                let style = if in_use.is_some() { DIM } else { BAD };
                terminal::out(format_args!("  {name:13} {style}not available{style:#}: {message}"));
                remedy
                    .iter()
                    .for_each(|remedy| terminal::out(format_args!("  {:13} help: {remedy}", "")));
            }
        }
    }
}
