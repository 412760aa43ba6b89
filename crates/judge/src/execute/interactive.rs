//! Tests where the submission talks to the problem's validator, its interactor.
//!
//! The verdict goes to whoever failed first *in the conversation*, which no clock can tell: a
//! submission may print a wrong answer and crash before the interactor is even scheduled. So we hold
//! on to the pipes between them, and let each side see only what it would have seen had it been
//! infinitely quick:
//!
//! - If the submission succeeds, the interactor sees the end of its input, and decides.
//! - If the submission fails, the interactor never sees that end. If it rejects what it was sent, the
//!   answer was wrong first. If it accepts, or waits for more, the submission's failure stands.
//! - If the interactor rejects or fails, nothing that the submission does afterwards matters.
//! - If the interactor accepts, the submission still has to end well.
//!
//! Neither is ever killed by a broken pipe.

use std::io::{self, PipeReader, Read};
use std::sync::Mutex;
use std::time::Duration;

use assize_model::{Call, Test, Verdict};
use assize_sandbox::{Command, Finished, Input, Output, Policy, Status};
use rustix::event::{PollFd, PollFlags, poll};

use super::Attempt;
use crate::check::{Desk, Pass, Ruling, Validator};
use crate::error::{Doing, Error, Result};
use crate::failure::passed_output_limit;
use crate::run::{Run, wall_limit};
use crate::schedule::{lock, side_by_side};

/// Half of what a pipe holds.
const BACKLOG: u64 = 32 << 10;

/// Where an interactor writes for the checker that follows it, in its scratch folder.
const TRANSCRIPT: &str = "output.txt";

struct Conversation {
    submission: Finished,
    interactor: Finished,
    /// Whether the submission went on to pass the output limit after the interactor had ended.
    flooded: bool,
    /// Whether the submission ended far ahead of the interactor, and so was not waiting for a reply.
    ran_ahead: bool,
}

impl Conversation {
    /// The interactor's time, if that may be why the submission reached its wall limit.
    fn delay_by_interactor(&self, wall_limit: Duration) -> Option<Duration> {
        let interactor = &self.interactor.report;
        let theirs = interactor.cpu_time + interactor.queued_time;
        let waited = self.submission.report.status == Status::WallLimit && !self.ran_ahead;
        (waited && theirs > wall_limit / 4).then_some(theirs)
    }
}

impl Attempt<'_> {
    pub(super) fn interact(&self, pass: Pass<'_>, desk: &mut Desk) -> Result<(Finished, Ruling)> {
        let Some((call, checkers)) = pass.calls().split_first() else {
            let cause = io::ErrorKind::NotFound.into();
            return Err(Error::Io { what: "find the problem's interactor", cause });
        };
        let (interactor, folder) = (self.bench.validator(call)?, self.bench.show(pass, desk)?);
        let converse = |wall_time: Duration| {
            let (policy, command) = interactor.invocation(folder, TRANSCRIPT.as_ref(), pass)?;
            // It waits for as long as the submission takes, even on a busy host.
            let policy = policy.wall_time(wall_limit(interactor.limits.time) + wall_time * 10);
            self.converse(pass.test, &interactor, (policy, command), wall_time)
        };

        let wall_time = self.bench.wall_limit(self.limits.time);
        let talk = converse(wall_time)?;
        let delay = talk.delay_by_interactor(wall_time);
        let (mut run, mut ruling) = self.decide(talk, &interactor);
        // Time spent waiting for a slow interactor is not the submission's, so try once with more.
        if let (Verdict::TLE, Some(delay)) = (ruling.verdict, delay) {
            let again = converse(wall_time + delay * 4)?;
            if again.interactor.report.status != Status::TimeLimit {
                (run, ruling) = self.decide(again, &interactor);
            }
        }
        if ruling.verdict == Verdict::TLE && run.report.status == Status::WallLimit {
            ruling.message +=
                "; does it flush its output and read each reply, and does the validator?";
        } else if ruling.verdict == Verdict::AC && !checkers.is_empty() {
            ruling = self.check_transcript(&ruling, checkers, pass, desk)?;
        }
        Ok((run, ruling))
    }

    fn check_transcript(
        &self,
        accepted: &Ruling,
        checkers: &[Call],
        pass: Pass<'_>,
        desk: &mut Desk,
    ) -> Result<Ruling> {
        let mut transcript: Box<dyn Read> =
            match accepted.feedback.as_ref().map(|feedback| feedback.open(TRANSCRIPT)) {
                Some(Ok(file)) => Box::new(file),
                Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => {
                    Box::new(io::empty())
                }
                _ => {
                    return Ok(Ruling::new(
                        Verdict::JE,
                        "the interactor's output is not a regular, readable file",
                    ));
                }
            };
        let kept = self.bench.keep(&mut transcript, checkers, desk)?;
        Ok(self.bench.consult(checkers, &kept, pass, desk, self.cancel)?.after(accepted))
    }

    fn decide(&self, talk: Conversation, interactor: &Validator<'_>) -> (Finished, Ruling) {
        let left_waiting =
            matches!(talk.interactor.report.status, Status::Killed | Status::WallLimit);
        let ruling = interactor.ruling(talk.interactor);
        let ruling = if ruling.verdict != Verdict::AC && !left_waiting {
            ruling
        } else if talk.flooded {
            Ruling::new(Verdict::OLE, passed_output_limit(self.limits.output))
        } else if talk.submission.report.status == Status::Killed {
            ruling
        } else {
            self.failure(&talk.submission).unwrap_or(ruling)
        };
        (talk.submission, ruling)
    }

    fn converse(
        &self,
        test: &Test,
        validator: &Validator<'_>,
        (interactor_policy, interactor_command): (Policy, Command),
        wall_time: Duration,
    ) -> Result<Conversation> {
        let pipes = || {
            let ((queries, ask), (replies, reply)) = (io::pipe()?, io::pipe()?);
            let ours = (queries.try_clone()?, ask.try_clone()?, replies.try_clone()?);
            Ok((ours, (queries, reply), (replies, ask)))
        };
        let ((queries, ask, replies), interactors, submissions) = pipes().doing("make pipes")?;

        let (sandbox, cancel) = (&self.bench.engine.sandbox, self.cancel);
        let command = interactor_command
            .stdin(Input::pipe(interactors.0))
            .stdout(Output::pipe(interactors.1));
        let interactor = Run::start(sandbox, &interactor_policy, command, cancel)?;
        let command = self
            .command(test)?
            .stdin(Input::pipe(submissions.0))
            .stdout(Output::pipe(submissions.1));
        let policy = self.policy().wall_time(wall_time);
        let submission = Run::start(sandbox, &policy, command, cancel)?;

        let (stop_interactor, stop_submission) = (interactor.handle(), submission.handle());
        let ask = Mutex::new(Some(ask));
        let end_queries = || drop(lock(&ask).take());
        let ((submission, ran_ahead), (interactor, flooded)) = side_by_side(
            || {
                let run = submission.wait();
                let ran_ahead =
                    rustix::io::ioctl_fionread(&queries).is_ok_and(|unread| unread > BACKLOG);
                match &run {
                    Ok(run) if run.report.success() => end_queries(),
                    Ok(_) => stop_interactor.kill_when_starved(),
                    Err(_) => stop_interactor.kill(),
                }
                discard(&replies, u64::MAX);
                (run, ran_ahead)
            },
            || {
                let run = interactor.wait();
                end_queries();
                let accepted = run.as_ref().is_ok_and(|run| validator.accepted(run));
                let limit = self.limits.output.0;
                let flooded = accepted && discard(&queries, limit + 1) > limit;
                if flooded || !accepted {
                    stop_submission.kill();
                }
                (run, flooded)
            },
        );
        Ok(Conversation { submission: submission?, interactor: interactor?, flooded, ran_ahead })
    }
}

/// Reads on behalf of a side that has ended, so that the other never blocks. Returns the count.
fn discard(pipe: &PipeReader, most: u64) -> u64 {
    let mut rest = pipe.take(most);
    // That side shared this descriptor, and may have made it non-blocking.
    while io::copy(&mut rest, &mut io::sink()).is_err_and(|e| e.kind() == io::ErrorKind::WouldBlock)
    {
        let _ = poll(&mut [PollFd::new(pipe, PollFlags::IN)], None);
    }
    most - rest.limit()
}
