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
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use assize_model::{Check, Test, Verdict};
use assize_sandbox::{Command, Finished, Input, Output, Policy, Status};

use super::{Decision, Slot, Trial};
use crate::Cancel;
use crate::check::validator::Validator;
use crate::error::{Doing, Error, Result};
use crate::run::{Run, wall_limit};
use crate::schedule::side_by_side;

struct Conversation {
    submission: Finished,
    interactor: Finished,
    /// Whether the submission went on to pass the output limit after the interactor had ended.
    flooded: bool,
}

impl Trial<'_> {
    pub(super) fn interact(
        &self,
        test: &Test,
        slot: &mut Slot,
        cancel: &Cancel,
    ) -> Result<(Finished, Decision)> {
        let (Some(interactor), Check::Validators(args)) = (self.validators().next(), &test.check)
        else {
            let cause = io::ErrorKind::NotFound.into();
            return Err(Error::Io { what: "find the problem's interactor", cause });
        };
        let folder = self.show_to_validators(test, slot)?;
        let (usual_wall, mut extra_wall) = (wall_limit(self.problem.time_limit), Duration::ZERO);
        loop {
            let (policy, command) = interactor.invocation(folder, args)?;
            // It waits for as long as the submission takes, however long that is.
            let policy = policy.wall_time(wall_limit(interactor.limits.time) + usual_wall * 10);
            let talk = self.converse(test, (policy, command), usual_wall + extra_wall, cancel)?;

            // Time spent waiting for a slow interactor is not the submission's, so try again with more.
            let theirs = talk.interactor.report.cpu_time;
            if talk.submission.report.status == Status::WallLimit
                && talk.interactor.report.status != Status::TimeLimit
                && theirs > extra_wall + usual_wall / 4
            {
                extra_wall = theirs * 2;
                continue;
            }
            let decision = self.decide(&talk, &interactor);
            return Ok((talk.submission, decision));
        }
    }

    fn decide(&self, talk: &Conversation, interactor: &Validator<'_>) -> Decision {
        let decision = interactor.decision(&talk.interactor);
        let left_waiting =
            matches!(talk.interactor.report.status, Status::Killed | Status::WallLimit);
        if decision.0 != Verdict::AC && !left_waiting {
            decision
        } else if talk.flooded {
            (Verdict::OLE, format!("passed the output limit of {}", self.limits().output))
        } else if talk.submission.report.status == Status::Killed {
            decision
        } else {
            self.failure(&talk.submission).unwrap_or(decision)
        }
    }

    fn converse(
        &self,
        test: &Test,
        (interactor_policy, interactor_command): (Policy, Command),
        wall_time: Duration,
        cancel: &Cancel,
    ) -> Result<Conversation> {
        let pipes = || {
            let ((queries, ask), (replies, reply)) = (io::pipe()?, io::pipe()?);
            let ours = (queries.try_clone()?, ask.try_clone()?, replies.try_clone()?);
            Ok((ours, (queries, reply), (replies, ask)))
        };
        let ((queries, ask, replies), interactors, submissions) = pipes().doing("make pipes")?;

        let sandbox = &self.engine.sandbox;
        let command = interactor_command
            .stdin(Input::pipe(interactors.0))
            .stdout(Output::pipe(interactors.1));
        let interactor = Run::start(sandbox, &interactor_policy, command, cancel)?;
        let command = self
            .command(test)?
            .stdin(Input::pipe(submissions.0))
            .stdout(Output::pipe(submissions.1));
        let policy = self.submission.policy(self.limits()).wall_time(wall_time);
        let submission = Run::start(sandbox, &policy, command, cancel)?;

        let (stop_interactor, stop_submission) = (interactor.handle(), submission.handle());
        let ask = Mutex::new(Some(ask));
        let end_queries = || drop(ask.lock().unwrap_or_else(PoisonError::into_inner).take());
        let (submission, (interactor, flooded)) = side_by_side(
            || {
                let run = submission.wait();
                match &run {
                    Ok(run) if run.report.success() => end_queries(),
                    Ok(_) => stop_interactor.kill_when_starved(),
                    Err(_) => stop_interactor.kill(),
                }
                discard(&replies, u64::MAX);
                run
            },
            || {
                let run = interactor.wait();
                end_queries();
                let accepted = run.as_ref().is_ok_and(Validator::accepted);
                let limit = self.limits().output.0;
                let flooded = accepted && discard(&queries, limit + 1) > limit;
                if flooded || !accepted {
                    stop_submission.kill();
                }
                (run, flooded)
            },
        );
        Ok(Conversation { submission: submission?, interactor: interactor?, flooded })
    }
}

/// Reads on behalf of a side that has ended, so that the other never blocks. Returns the count.
fn discard(pipe: &PipeReader, most: u64) -> u64 {
    io::copy(&mut pipe.take(most), &mut io::sink()).unwrap_or(0)
}
