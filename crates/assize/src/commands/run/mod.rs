//! `assize run`.

mod args;
mod destination;
mod explain;
mod learn;
mod plan;
mod report;
mod streams;

use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};

use assize_sandbox::{Attempt, ErrorKind, Finished, Policy, Report, Status};

pub use self::args::Args;
use self::destination::Destination;
use self::plan::Plan;
use self::report::report_json;
use crate::failure::{Failure, Result};
use crate::host::Host;
use crate::{interrupt, terminal};

const TIMED_OUT: u8 = 124;
const NO_SANDBOX: u8 = 125;
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
const KILLED: u8 = 137;

pub fn main(args: &Args, host: Result<Host>) -> Result<u8> {
    host.and_then(|host| run(args, &host)).map_err(|failure| match failure.status {
        NOT_EXECUTABLE | NOT_FOUND => failure,
        _ => Failure { status: NO_SANDBOX, ..failure },
    })
}

fn run(args: &Args, host: &Host) -> Result<u8> {
    let plan = Plan::new(args)?;
    let settle = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| Destination::new(path, &plan.writable())).transpose()
    };
    let (report_file, policy_file) =
        (settle(&args.report)?, args.learn.as_ref().map(settle).transpose()?);
    let (policy, sandbox) = (plan.policy()?, host.sandbox()?);
    args.layers_off().into_iter().for_each(|(_, warning)| terminal::caution(warning));

    let stdout_is_ours = matches!(policy_file, Some(None));
    let command = streams::connect(plan.command(), stdout_is_ours);
    let command = command.map_err(|error| Failure::io("pass on the streams", &error))?;
    let running = sandbox.spawn(&policy, command)?;
    let handle = running.handle();
    interrupt::watch(move || handle.kill(), || ())?;
    let Finished { report, attempts, .. } = running.wait().map_err(not_run)?;

    let denials = args
        .explain
        .then(|| explain::denials(&attempts, report.enforcement.backend, &plan.permissions.hide));
    if let Some(file) = report_file {
        file.write(&format!("{:#}\n", report_json(&report, denials.as_deref())))?;
    }
    if let Some(file) = policy_file.filter(|_| report.status != Status::Killed) {
        write_policy(file, &attempts, &plan, report.success())?;
    }
    denials.iter().for_each(|denials| explain::print(denials));
    // Without a grant that leads through the current folder, a relative path is not even tried there.
    let is_unexplained = denials.map_or(io::stderr().is_terminal(), |denials| denials.is_empty());
    if !report.success() && is_unexplained && args.learn.is_none() {
        suggest_grant(args, &policy);
    }
    Ok(exit_status(&report, &plan))
}

fn write_policy(
    file: Option<Destination>,
    attempts: &[Attempt],
    plan: &Plan<'_>,
    succeeded: bool,
) -> Result<()> {
    let policy = learn::policy(attempts, plan);
    learn::caveats(attempts, &policy).into_iter().for_each(terminal::caution);
    let text = assize_formats::policy_toml(&policy);
    match file {
        Some(file) if !succeeded && file.exists() => {
            terminal::caution("the command failed, so the policy that was there is kept");
            return Ok(());
        }
        Some(file) => file.write(&text)?,
        None => terminal::out(text.trim_end()),
    }
    if !succeeded {
        terminal::caution(
            "the command failed, so the policy may lack what it would have used next",
        );
    }
    Ok(())
}

fn exit_status(report: &Report, plan: &Plan<'_>) -> u8 {
    if !matches!(report.status, Status::Exited | Status::Killed)
        && report.signal != Some(signal_hook::consts::SIGPIPE)
    {
        let ending = assize_judge::describe_ending(report, plan.limits());
        terminal::err(format_args!("assize: the command {ending}"));
    }
    match (&report.status, report.exit_code, report.signal) {
        (Status::Exited, Some(code), _) => code as u8,
        (Status::Signaled, _, Some(signal)) => 128 + signal as u8,
        (Status::TimeLimit | Status::WallLimit, ..) => TIMED_OUT,
        _ => KILLED,
    }
}

/// Points out an argument that names a file which the command could not see.
fn suggest_grant(args: &Args, policy: &Policy) {
    let mut paths = args.command[1..].iter().map(Path::new);
    let is_hidden = |path: &&Path| path.is_file() && policy.grant_covering(path).is_none();
    if let Some(path) = paths.find(is_hidden).map(Path::display) {
        terminal::err(format_args!(
            "assize: {path} is not granted; did you mean to pass --read {path}?"
        ));
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(|error| Failure::io(format_args!("find {path:?}"), &error))
}

fn not_run(error: assize_sandbox::Error) -> Failure {
    let remedy = "grant its interpreter, or what it links to, with --read; \
                  a script also fails like this if its lines end in CRLF";
    match error.kind() {
        ErrorKind::NotFound => {
            Failure { status: NOT_FOUND, remedy: Some(remedy.to_owned()), ..error.into() }
        }
        ErrorKind::NotExecutable => Failure { status: NOT_EXECUTABLE, ..error.into() },
        _ => error.into(),
    }
}
