//! One run that serves several tests, each in a lap with limits of its own.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use assize_model::{Bytes, Outcome, Resources, Verdict};
use assize_sandbox::{Captured, Command, Finished, Input, Output, Policy, Report};
use rustix::event::{PollFd, PollFlags, poll};

use crate::error::{Doing, Result};
use crate::executable::{Executable, STDERR_KEPT};
use crate::execute::{Attempt, Measured};
use crate::failure::{passed_output_limit, passed_time_limit};
use crate::run::Run;

/// A run whose messages come line by line, apart from what it prints.
pub(crate) struct Session<'a> {
    run: Run<'a>,
    program: &'a Executable,
    limits: Resources,
    channel: Option<File>,
    unread: Vec<u8>,
    printing: Option<File>,
    /// What it has printed in this lap, and how much.
    printed: (Captured, u64),
    lap: usize,
    /// Why we have given up on it.
    fault: Option<(Verdict, String)>,
}

/// How a session has ended.
pub(crate) struct Ended {
    pub report: Report,
    /// What that means for the test that it was on, unless it exited with 0 or was merely ended by us.
    pub failure: Option<(Verdict, String)>,
    /// What it printed in its last lap.
    pub printed: String,
}

/// An outcome that lacks its figures, which are known only once the run is over.
pub(crate) struct Finding {
    pub outcome: Outcome,
    pub lap: Option<usize>,
}

impl<'a> Session<'a> {
    /// Messages go both ways, on its standard input.
    pub fn on_socket(attempt: &Attempt<'a>, policy: &Policy, command: Command) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair().doing("make a socket")?;
        let (printing, writer) = io::pipe().doing("make a pipe")?;
        let command =
            command.stdin(Input::socket(theirs)).stdout(Output::pipe(writer)).stderr_to_stdout();
        Self::start(attempt, policy, command, [ours.into(), printing.into()])
    }

    /// Messages come on its standard output.
    pub fn on_stdout(attempt: &Attempt<'a>, policy: &Policy, command: Command) -> Result<Self> {
        let ((channel, stdout), (printing, stderr)) =
            (io::pipe().doing("make a pipe")?, io::pipe().doing("make a pipe")?);
        let command = command.stdout(Output::pipe(stdout)).stderr(Output::pipe(stderr));
        Self::start(attempt, policy, command, [channel.into(), printing.into()])
    }

    fn start(
        attempt: &Attempt<'a>,
        policy: &Policy,
        command: Command,
        ends: [OwnedFd; 2],
    ) -> Result<Self> {
        ends.iter()
            .try_for_each(|end| rustix::io::ioctl_fionbio(end, true))
            .map_err(io::Error::from)
            .doing("make a pipe")?;
        let [channel, printing] = ends.map(|end| Some(end.into()));
        Ok(Self {
            run: Run::start(&attempt.bench.engine.sandbox, policy, command, attempt.cancel)?,
            program: attempt.submission,
            limits: attempt.limits,
            channel,
            unread: Vec::new(),
            printing,
            printed: (Captured::new(STDERR_KEPT), 0),
            lap: 0,
            fault: None,
        })
    }

    /// Begins a lap, and returns its number.
    pub fn lap(&mut self, cpu_time: Duration, wall_time: Duration) -> usize {
        self.run.handle().lap(cpu_time, wall_time);
        self.printed = (Captured::new(STDERR_KEPT), 0);
        self.lap += 1;
        self.lap
    }

    /// What it has printed in this lap.
    pub fn printed(&self) -> String {
        self.program.text(&self.printed.0)
    }

    /// Has [`end`](Self::end) give this verdict.
    pub fn give_up(&mut self, verdict: Verdict, reason: String) {
        self.fault.get_or_insert((verdict, reason));
    }

    /// Sends `request`, and waits for a line. There is none if the run has ended or has to.
    pub fn exchange(&mut self, mut request: &[u8]) -> Result<Option<Vec<u8>>> {
        // Strings come as two digits to a byte.
        let (longest, mut searched) = (self.limits.output.0.saturating_mul(2), 0);
        loop {
            if let Some(channel) = self.channel.as_mut().filter(|_| !request.is_empty()) {
                match channel.write(request) {
                    Ok(count) => request = &request[count..],
                    Err(error) if is_passing(&error) => {}
                    Err(_) => request = &[],
                }
            }
            let end = self.unread[searched..]
                .iter()
                .position(|&byte| byte == b'\n')
                .map(|end| searched + end);
            if end.unwrap_or(self.unread.len()) as u64 > longest {
                self.give_up(
                    Verdict::OLE,
                    format!("gave a result that passes the output limit of {}", self.limits.output),
                );
            }
            searched = self.unread.len();
            match end {
                _ if self.fault.is_some() => return Ok(None),
                Some(end) => {
                    let line = self.unread.drain(..=end).take(end).collect();
                    return Ok(Some(line));
                }
                None if self.channel.is_none() => return Ok(None),
                None => self.receive(!request.is_empty()).doing("hear from a run")?,
            }
        }
    }

    /// Waits until something can be done. What was printed before a message is taken along with it.
    fn receive(&mut self, has_request: bool) -> io::Result<()> {
        let wanted = if has_request { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN };
        let channel = self.channel.iter().map(|end| PollFd::new(end, wanted));
        let mut ends: Vec<_> = channel
            .chain(self.printing.iter().map(|end| PollFd::new(end, PollFlags::IN)))
            .collect();
        rustix::io::retry_on_intr(|| poll(&mut ends, None))?;

        let mut buffer = [0; 64 << 10];
        self.unread.extend(read(&mut self.channel, &mut buffer));
        let bytes = read(&mut self.printing, &mut buffer);
        self.printed.0.push(bytes);
        self.printed.1 += bytes.len() as u64;
        if self.printed.1 > self.limits.output.0 {
            self.give_up(Verdict::OLE, passed_output_limit(self.limits.output));
        }
        Ok(())
    }

    /// Ends the run, unless it is ending by itself.
    pub fn end(mut self) -> Result<Ended> {
        while self.channel.is_none() && self.printing.is_some() && self.fault.is_none() {
            self.receive(false).doing("hear from a run")?;
        }
        if self.channel.is_some() || self.fault.is_some() {
            self.run.handle().kill();
        }
        let mut run = self.run.wait()?;
        run.stderr = self.printed.0;
        let ended = Ended::new(run, self.program, self.limits);
        Ok(Ended { failure: self.fault.or(ended.failure), ..ended })
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

/// What there is for now. A stream that has ended is closed.
fn read<'b>(stream: &mut Option<File>, buffer: &'b mut [u8]) -> &'b [u8] {
    match stream.as_mut().map(|stream| stream.read(buffer)) {
        Some(Ok(count @ 1..)) => return &buffer[..count],
        Some(Err(error)) if is_passing(&error) => {}
        _ => *stream = None,
    }
    &[]
}

impl Ended {
    /// What `program` printed is the run's standard error.
    pub fn new(mut run: Finished, program: &Executable, limits: Resources) -> Self {
        // A limit was that of the last lap, and its message has to say so.
        let last = run.report.laps.last().copied().unwrap_or_default();
        (run.report.cpu_time, run.report.wall_time) = (last.cpu_time, last.wall_time);
        let was_ours = run.report.status == assize_sandbox::Status::Killed;
        let failure = program.failure(&run, limits).filter(|_| !was_ours);
        Self { failure, printed: program.text(&run.stderr), report: run.report }
    }

    /// For the test that it was on. `subject` begins the message.
    pub fn outcome(&self, subject: &str) -> Outcome {
        let early = || (Verdict::RTE, "ended the program".to_owned());
        let (verdict, reason) = self.failure.clone().unwrap_or_else(early);
        Outcome {
            exit_code: self.report.exit_code,
            signal: self.report.signal,
            stderr: self.printed.clone(),
            ..Outcome::without_run(verdict, format!("{subject} {reason}"))
        }
    }
}

impl Finding {
    /// A lap can end a little beyond its limit before the supervisor looks.
    pub fn measured(self, report: &Report, limit: Duration) -> Measured {
        let lap = self.lap.and_then(|lap| report.laps.get(lap)).copied().unwrap_or_default();
        let mut outcome = Outcome {
            cpu_time: lap.cpu_time,
            wall_time: lap.wall_time,
            memory: Bytes(lap.memory_bytes),
            ..self.outcome
        };
        if lap.cpu_time > limit && outcome.verdict != Verdict::TLE {
            (outcome.verdict, outcome.award) = (Verdict::TLE, None);
            outcome.message = passed_time_limit(limit);
        } else if outcome.verdict == Verdict::AC {
            outcome.stderr.clear();
        }
        Measured::of_lap(outcome, limit)
    }
}
