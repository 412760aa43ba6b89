//! `assize run`.

mod report;
mod streams;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::num::NonZeroU32;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use assize_model::{Bytes, Resources, Seconds};
use assize_sandbox::{Command, ErrorKind, Policy, Status};

use self::report::Destination;
use crate::failure::{Failure, Result};
use crate::host::Host;
use crate::{interrupt, terminal};

const TIMED_OUT: u8 = 124;
const NO_SANDBOX: u8 = 125;
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
const KILLED: u8 = 137;

const DEFAULT_TIME: Duration = Duration::from_secs(60);
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// CPU time, such as 2s or 500ms [default: 60s, or --wall if that is longer]
    #[arg(long, short, value_name = "TIME")]
    time: Option<Seconds>,
    /// Wall time [default: twice the CPU time, and a second]
    #[arg(long, value_name = "TIME")]
    wall: Option<Seconds>,
    /// Memory in use, such as 256M
    #[arg(long, short, value_name = "SIZE", default_value = "2G", value_parser = super::memory_limit)]
    memory: Bytes,
    /// The stack [default: the memory limit]
    #[arg(long, value_name = "SIZE")]
    stack: Option<Bytes>,
    /// Processes and threads at once; 1 allows threads and forbids other programs, as for a submission
    #[arg(long, value_name = "N", default_value = "64")]
    processes: NonZeroU32,
    /// Standard output and standard error together
    #[arg(long, value_name = "SIZE", default_value = "1G")]
    output_limit: Bytes,
    /// The scratch folder, /tmp, and each file that is written elsewhere
    #[arg(long, value_name = "SIZE", default_value = "1G")]
    scratch: Bytes,
    /// Let the command read a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// Let the command read and write a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    write: Vec<PathBuf>,
    /// Set a variable in its otherwise empty environment (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    env: Vec<(String, String)>,
    /// Write how it ended and what it used to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

fn variable(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn main(args: &Args, host: Result<Host>) -> Result<u8> {
    host.and_then(|host| run(args, &host)).map_err(|failure| match failure.status {
        NOT_EXECUTABLE | NOT_FOUND => failure,
        _ => Failure { status: NO_SANDBOX, ..failure },
    })
}

fn run(args: &Args, host: &Host) -> Result<u8> {
    let destination = args.report.as_ref().map(|path| Destination::new(path, &args.write));
    let destination = destination.transpose()?;
    let program = args.program()?;
    let policy = args.policy(&program)?;
    let sandbox = host.sandbox()?;

    let command = Command::new(program).args(&args.command[1..]);
    let mut command =
        args.env.iter().fold(command, |command, (name, value)| command.env(name, value));
    if let Some(here) = env::current_dir().ok().filter(|here| args.reaches(here)) {
        command = command.current_dir(here);
    }
    let command = streams::connect(command).map_err(|e| Failure::io("pass on the streams", &e))?;
    let running = sandbox.spawn(&policy, command)?;
    let handle = running.handle();
    interrupt::watch(move || handle.kill(), || ())?;
    let report = running.wait().map_err(not_run)?.report;

    destination.map_or(Ok(()), |destination| destination.write(&report))?;
    if !report.success() && io::stderr().is_terminal() {
        args.suggest_grant(&policy);
    }
    if !matches!(report.status, Status::Exited | Status::Killed)
        && report.signal != Some(signal_hook::consts::SIGPIPE)
    {
        let limits =
            Resources { time: args.cpu_time(), memory: args.memory, output: args.output_limit };
        terminal::err(format_args!(
            "assize: the command {}",
            assize_judge::describe_ending(&report, limits)
        ));
    }
    Ok(match (report.status, report.exit_code, report.signal) {
        (Status::Exited, Some(code), _) => code as u8,
        (Status::Signaled, _, Some(signal)) => 128 + signal as u8,
        (Status::TimeLimit | Status::WallLimit, ..) => TIMED_OUT,
        _ => KILLED,
    })
}

impl Args {
    fn cpu_time(&self) -> Duration {
        let at_least_wall = self.wall.map_or(DEFAULT_TIME, |wall| wall.0.max(DEFAULT_TIME));
        self.time.map_or(at_least_wall, |time| time.0)
    }

    fn policy(&self, program: &Path) -> Result<Policy> {
        let wall = self.wall.map_or(assize_judge::wall_limit(self.cpu_time()), |wall| wall.0);
        let mut policy = Policy::system()
            .cpu_time(self.cpu_time())
            .wall_time(wall)
            .memory_bytes(self.memory.0)
            .output_bytes(self.output_limit.0)
            .scratch_bytes(self.scratch.0);
        if let Some(stack) = self.stack {
            policy = policy.stack_bytes(stack.0);
        }
        if self.processes > NonZeroU32::MIN {
            policy = policy.child_programs(true).tasks(self.processes.get());
        }
        // Distributions link the JDK's own configuration into /etc.
        let etc = fs::read_dir("/etc").into_iter().flatten().flatten();
        for entry in etc.filter(|entry| entry.file_name().as_bytes().starts_with(b"java")) {
            policy = policy.read(entry.path());
        }
        for path in &self.read {
            policy = policy.read(absolute(path)?);
        }
        for path in &self.write {
            policy = policy.write(absolute(path)?);
        }
        // Naming a program grants that one file, and the links that lead to it. A link inside a
        // granted folder may be a stranger's, so it gains nothing by being named.
        let folder = program.parent().and_then(|folder| folder.canonicalize().ok());
        Ok(if folder.is_some_and(|folder| self.grants(&folder)) {
            policy
        } else {
            policy.read(program)
        })
    }

    /// Whether relative paths should work: `here` is granted, or a grant leads through it.
    fn reaches(&self, here: &Path) -> bool {
        self.grants(here) || self.read.iter().chain(&self.write).any(|grant| grant.is_relative())
    }

    fn grants(&self, folder: &Path) -> bool {
        covers(&self.read, folder) || covers(&self.write, folder)
    }

    /// Points out an argument that names a file which the command could not see.
    fn suggest_grant(&self, policy: &Policy) {
        let mut paths = self.command[1..].iter().map(Path::new);
        let is_hidden = |path: &&Path| path.is_file() && policy.grant_covering(path).is_none();
        if let Some(path) = paths.find(is_hidden).map(Path::display) {
            terminal::err(format_args!(
                "assize: {path} is not granted; did you mean to pass --read {path}?"
            ));
        }
    }

    /// A bare name is looked up on the sandbox's `PATH`, since ours may lead to shims.
    fn program(&self) -> Result<PathBuf> {
        let name = Path::new(&self.command[0]);
        let found = if name.as_os_str().as_bytes().contains(&b'/') {
            Some(name.to_owned()).filter(|path| path.exists())
        } else {
            let path = self.env.iter().rfind(|(name, _)| name == "PATH");
            let folders = env::split_paths(path.map_or(DEFAULT_PATH, |(_, value)| value));
            folders.map(|folder| folder.join(name)).find(|path| path.is_file())
        };
        let failure = |status, why| Failure {
            status,
            message: format!("cannot run {}: {why}", name.display()),
            remedy: None,
        };
        match found {
            Some(path) if path.is_file() => absolute(&path),
            Some(_) => Err(failure(NOT_EXECUTABLE, "it is not a regular file")),
            None => Err(failure(NOT_FOUND, "there is no such command")),
        }
    }
}

/// Whether `folder`, which passes through no link, lies in one of `grants`.
fn covers(grants: &[PathBuf], folder: &Path) -> bool {
    grants.iter().any(|grant| grant.canonicalize().is_ok_and(|real| folder.starts_with(real)))
}

fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(|error| Failure::io(format_args!("find {path:?}"), &error))
}

fn not_run(error: assize_sandbox::Error) -> Failure {
    match error.kind() {
        ErrorKind::NotFound => Failure {
            status: NOT_FOUND,
            remedy: Some(
                "grant its interpreter, or what it links to, with --read; \
                 a script also fails like this if its lines end in CRLF"
                    .to_owned(),
            ),
            ..error.into()
        },
        ErrorKind::NotExecutable => Failure { status: NOT_EXECUTABLE, ..error.into() },
        _ => error.into(),
    }
}
