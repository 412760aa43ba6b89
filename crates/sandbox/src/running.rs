//! A run in progress, from the caller's side.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Result, Step};
use crate::output::Streams;
use crate::pool::{Launcher, Pool};
use crate::wire::{self, Outcome, Request};
use crate::{Attempt, Captured, Enforcement, Report, Scratch, Status, sys};

/// A run that has been started. Dropping it ends the run.
///
/// Its output is drained only while it is being read or waited for, so give each of several runs a
/// thread. Reading yields standard output as it is written, up to the output limit.
#[derive(Debug)]
#[must_use]
pub struct Running {
    launcher: Launcher,
    pool: Arc<Pool>,
    handle: Handle,
    streams: Streams,
    enforcement: Enforcement,
}

/// A run that has ended, with all its processes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished {
    /// How it ended and what it used.
    pub report: Report,
    /// What [`Output::capture`](crate::Output::capture) kept of standard output.
    pub stdout: Captured,
    /// The same, of standard error.
    pub stderr: Captured,
    /// Its scratch folder, after [`Command::keep_scratch`](crate::Command::keep_scratch).
    pub scratch: Option<Scratch>,
    /// What it tried, in order, after [`Command::watch`](crate::Command::watch).
    pub attempts: Vec<Attempt>,
}

/// Ends a run from any thread. It does nothing once that run is over.
#[derive(Debug, Clone)]
pub struct Handle(Arc<Mutex<Option<Arc<UnixStream>>>>);

impl Handle {
    /// Ends the run now.
    pub fn kill(&self) {
        self.send(&Request::Kill);
    }

    /// Lets the run go on until it can do nothing but wait for more input, and ends it then.
    ///
    /// This tells what a program makes of the input that it has been sent so far, without showing it
    /// the end of that input, and however slowly it is scheduled.
    pub fn kill_when_starved(&self) {
        self.send(&Request::KillWhenStarved);
    }

    /// Begins a new [`Lap`](crate::Lap), with these limits in place of what is left of the old ones.
    /// So a run that serves one request after another has limits for each.
    pub fn lap(&self, cpu_time: Duration, wall_time: Duration) {
        self.send(&Request::Lap { cpu_time, wall_time });
    }

    fn send(&self, request: &Request) {
        if let Some(socket) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            // A launcher that cannot be reached has gone, and its run with it.
            let _ = wire::send(socket, request, &[]);
        }
    }

    fn disconnect(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl Running {
    pub(crate) fn new(
        launcher: Launcher,
        pool: Arc<Pool>,
        streams: Streams,
        enforcement: Enforcement,
    ) -> Self {
        let handle = Handle(Arc::new(Mutex::new(Some(Arc::clone(&launcher.socket)))));
        Self { launcher, pool, handle, streams, enforcement }
    }

    /// A way to end this run from elsewhere.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Drains the rest of the output, and waits for the run to end.
    pub fn wait(mut self) -> Result<Finished> {
        let mut buffer = [0; 32 << 10];
        while self.read(&mut buffer).step("pass on the run's output")? > 0 {}

        let (outcome, mut fds) = wire::receive::<Result<Outcome>>(&self.launcher.socket)
            .step("hear from the launcher")?;
        self.handle.disconnect();
        // After an error the launcher's state is unknown, so it is not used again.
        let outcome = outcome?;
        self.pool.put_back(self.launcher);

        let status = match outcome.status {
            Status::Exited | Status::Signaled | Status::Killed if self.streams.overflowed => {
                Status::OutputLimit
            }
            status => status,
        };
        let report = Report {
            status,
            exit_code: outcome.exit_code,
            signal: outcome.signal,
            cpu_time: outcome.cpu_time,
            wall_time: outcome.wall_time,
            queued_time: outcome.queued_time,
            memory_bytes: outcome.memory,
            laps: outcome.laps,
            ended_at: Instant::now() - sys::monotonic_time().saturating_sub(outcome.ended_at),
            enforcement: self.enforcement,
        };
        let [stdout, stderr] = self.streams.drains.map(|drain| drain.captured);
        let (path, is_ours_to_remove) = (outcome.scratch, self.enforcement.backend.shares_host());
        let scratch = fds.pop().map(|folder| Scratch { folder, path, is_ours_to_remove });
        Ok(Finished { report, stdout, stderr, scratch, attempts: outcome.attempts })
    }
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.streams.read_stdout(buffer)?;
        if self.streams.overflowed {
            self.handle.kill();
        }
        Ok(count)
    }
}
