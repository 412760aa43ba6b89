//! A run in the sandbox, on a job's behalf.

use std::io::{self, Read};
use std::time::Duration;

use assize_sandbox::{Command, Finished, Handle, Policy, Running, Sandbox};

use crate::Cancel;
use crate::cancel::Hook;
use crate::error::Result;

/// The wall limit only catches programs that sleep or block, so it is generous.
pub fn wall_limit(cpu_limit: Duration) -> Duration {
    cpu_limit * 2 + Duration::from_secs(1)
}

/// Limits a run's time in a way that a busy host does not change.
pub(crate) fn with_time(policy: Policy, cpu_limit: Duration) -> Policy {
    policy.cpu_time(cpu_limit).wall_time(wall_limit(cpu_limit)).wall_time_excuses_load(true)
}

/// A run that ends when its job is cancelled.
pub(crate) struct Run<'a> {
    running: Running,
    cancel: &'a Cancel,
    _hook: Hook,
}

impl<'a> Run<'a> {
    pub fn start(
        sandbox: &Sandbox,
        policy: &Policy,
        command: Command,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        cancel.check()?;
        let running = sandbox.spawn(policy, command)?;
        let handle = running.handle();
        Ok(Self { running, cancel, _hook: cancel.on_cancel(move || handle.kill()) })
    }

    pub fn handle(&self) -> Handle {
        self.running.handle()
    }

    pub fn wait(self) -> Result<Finished> {
        let finished = self.running.wait();
        self.cancel.check()?;
        Ok(finished?)
    }
}

impl Read for Run<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.running.read(buffer)
    }
}
