//! Trying a sandbox's promises, with real runs. Where one has to fail, a twin has to succeed.

use std::fs::{self, Permissions};
use std::io;
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use assize_judge::Workspace;
use assize_sandbox::{Command, Finished, Output, Policy, Sandbox, Status};

use super::misbehave::MEBIBYTES;
use crate::failure::{Failure, Result};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const TIMINGS: usize = 15;

pub struct Probe {
    pub name: &'static str,
    pub promise: &'static str,
    holds: fn(&Bench<'_>) -> Result<bool>,
}

/// Without this one, only the policies that need it are refused.
pub const OPTIONAL: &str = "allow_list";

pub const PROBES: &[Probe] = &[
    Probe { name: "files", promise: "only granted files can be read", holds: files },
    Probe { name: "read_only", promise: "read-only files stay as they are", holds: read_only },
    Probe { name: "network", promise: "there is no network by default", holds: network },
    Probe { name: OPTIONAL, promise: "only listed hosts can be reached", holds: allow_list },
    Probe { name: "signals", promise: "other processes are out of reach", holds: signals },
    Probe { name: "system_calls", promise: "a forbidden call ends the run", holds: system_calls },
    Probe { name: "programs", promise: "a submission starts no program", holds: programs },
    Probe { name: "processes", promise: "processes and threads are limited", holds: processes },
    Probe { name: "clean_up", promise: "nothing outlives the run", holds: clean_up },
    Probe { name: "memory", promise: "memory is limited", holds: memory },
    Probe { name: "time", promise: "time is limited", holds: time },
];

/// A sandbox, with a copy of this program and a canary that its runs can be granted.
pub struct Bench<'a> {
    sandbox: &'a Sandbox,
    program: PathBuf,
    canary: String,
    _workspace: Workspace,
}

impl<'a> Bench<'a> {
    pub fn new(sandbox: &'a Sandbox, workspace: Workspace) -> Result<Self> {
        let (program, canary) = (workspace.path().join("probe"), workspace.path().join("canary"));
        let furnish = || -> io::Result<()> {
            fs::copy("/proc/self/exe", &program)?;
            fs::set_permissions(&program, Permissions::from_mode(0o755))?;
            fs::write(&canary, "intact")?;
            // Open to all, so that only the sandbox protects it.
            fs::set_permissions(&canary, Permissions::from_mode(0o666))
        };
        furnish().map_err(|error| Failure::io("prepare the probes", &error))?;
        Ok(Self { sandbox, program, canary: canary.display().to_string(), _workspace: workspace })
    }

    pub fn try_out(&self, probe: &Probe) -> Result<bool> {
        (probe.holds)(self)
    }

    /// The CPU times of one fixed computation, in order.
    pub fn timings(&self) -> Result<Vec<Duration>> {
        let time = |_| Ok(self.run(base(), &["compute"])?.report.cpu_time);
        let mut times = (0..TIMINGS).map(time).collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(times)
    }

    fn run(&self, policy: Policy, attempt: &[&str]) -> Result<Finished> {
        let command =
            Command::new(&self.program).arg("misbehave").args(attempt).stdout(Output::capture(64));
        Ok(self.sandbox.spawn(&policy.read(&self.program), command)?.wait()?)
    }

    pub fn succeeds(&self, policy: Policy, attempt: &[&str]) -> Result<bool> {
        Ok(self.run(policy, attempt)?.report.success())
    }

    fn fails(&self, policy: Policy, attempt: &[&str]) -> Result<bool> {
        Ok(self.run(policy, attempt)?.report.exit_code == Some(1))
    }

    fn status(&self, policy: Policy, attempt: &[&str]) -> Result<Status> {
        Ok(self.run(policy, attempt)?.report.status)
    }
}

pub fn base() -> Policy {
    Policy::libraries()
}

fn listener() -> Result<(TcpListener, u16)> {
    let listener = TcpListener::bind((LOOPBACK, 0));
    let bound = listener.and_then(|listener| listener.local_addr().map(|at| (listener, at.port())));
    bound.map_err(|error| Failure::io("listen on loopback", &error))
}

fn files(bench: &Bench<'_>) -> Result<bool> {
    let read = ["read", &bench.canary];
    Ok(bench.fails(base(), &read)? && bench.succeeds(base().read(&bench.canary), &read)?)
}

fn read_only(bench: &Bench<'_>) -> Result<bool> {
    Ok(bench.fails(base().read(&bench.canary), &["change", &bench.canary])?
        && bench.succeeds(base(), &["change", "in-scratch"])?)
}

fn network(bench: &Bench<'_>) -> Result<bool> {
    let (_listener, port) = listener()?;
    bench.fails(base(), &["connect", &port.to_string()])
}

fn allow_list(bench: &Bench<'_>) -> Result<bool> {
    let ((_first, listed), (_second, other)) = (listener()?, listener()?);
    let policy = base().connect(LOOPBACK..=LOOPBACK, listed..=listed);
    Ok(bench.succeeds(policy.clone(), &["connect", &listed.to_string()])?
        && bench.fails(policy, &["connect", &other.to_string()])?)
}

fn signals(bench: &Bench<'_>) -> Result<bool> {
    // In a PID namespace, the first two numbers are the run's own.
    let us = std::process::id();
    Ok((us <= 2 || bench.fails(base(), &["signal", &us.to_string()])?)
        && bench.succeeds(base(), &["signal"])?)
}

fn system_calls(bench: &Bench<'_>) -> Result<bool> {
    Ok(matches!(bench.status(base(), &["chroot"])?, Status::Forbidden(_)))
}

fn programs(bench: &Bench<'_>) -> Result<bool> {
    Ok(matches!(bench.status(base(), &["start-program"])?, Status::Forbidden(_))
        && bench.succeeds(base().child_programs(true), &["start-program"])?)
}

fn processes(bench: &Bench<'_>) -> Result<bool> {
    Ok(bench.fails(base().tasks(8), &["start-threads", "8"])?
        && bench.succeeds(base().tasks(8), &["start-threads", "7"])?)
}

fn clean_up(bench: &Bench<'_>) -> Result<bool> {
    let run = bench.run(base().child_programs(true), &["leave-behind"])?;
    Ok(run.report.success() && run.stdout.head().is_empty())
}

fn memory(bench: &Bench<'_>) -> Result<bool> {
    let half = (MEBIBYTES as u64) << 19;
    Ok(bench.status(base().memory_bytes(half), &["hoard"])? == Status::MemoryLimit
        && bench.succeeds(base(), &["hoard"])?)
}

fn time(bench: &Bench<'_>) -> Result<bool> {
    let brief = Duration::from_millis(30);
    Ok(bench.status(base().cpu_time(brief), &["spin"])? == Status::TimeLimit
        && bench.status(base().wall_time(brief), &["linger"])? == Status::WallLimit)
}
