//! Running one of a problem's own output validators or interactors.

use std::path::Path;

use assize_model::{Argument, Call, Protocol, Resources, Verdict};
use assize_sandbox::{Command, Finished, Output, Policy, Status};

use super::desk::{ANSWER, INPUT, NEXT_INPUT};
use super::protocol::{self, Ending};
use super::{Pass, Ruling};
use crate::bench::Bench;
use crate::error::{Doing, Result};
use crate::executable::{Executable, scratch_limit};
use crate::failure::describe_ending;

/// How many files of feedback may pass from one pass to the next.
const MOST_CARRIED: usize = 256;

pub(crate) struct Validator<'a> {
    program: &'a Executable,
    protocol: Protocol,
    args: &'a [Argument],
    pub limits: Resources,
}

impl Bench<'_> {
    pub fn validator<'a>(&'a self, call: &'a Call) -> Result<Validator<'a>> {
        Ok(Validator {
            program: &self.tools()?.validators[call.validator],
            protocol: self.definition.validators[call.validator].protocol,
            args: &call.args,
            limits: self.definition.limits.validation,
        })
    }
}

impl Validator<'_> {
    /// `desk` holds the test. Feedback goes to the scratch folder, where that of earlier passes waits.
    pub fn invocation(
        &self,
        desk: &Path,
        output: &Path,
        pass: Pass<'_>,
    ) -> Result<(Policy, Command)> {
        let args = self.args.iter().map(|arg| match arg {
            Argument::Input => desk.join(INPUT),
            Argument::Answer => desk.join(ANSWER),
            Argument::Output => output.into(),
            Argument::Feedback => "./".into(),
            Argument::Word(word) => word.into(),
        });
        let mut command =
            self.program.with_own_files(self.program.command(self.limits)?)?.args(args);
        if let Some(feedback) = pass.feedback {
            for name in feedback
                .files()
                .doing("read a validator's feedback")?
                .iter()
                .filter(|&name| name != NEXT_INPUT)
            {
                command =
                    command.file(name, feedback.open(name).doing("read a validator's feedback")?);
            }
        }
        let command = command.stdout(Output::capture(protocol::LONGEST_MESSAGE));
        Ok((self.program.policy(self.limits).read(desk), command.keep_scratch()))
    }

    /// Whether it ended in a way that may still turn out to be `AC`.
    pub fn accepted(&self, run: &Finished) -> bool {
        let code = run.report.exit_code.filter(|_| run.report.status == Status::Exited);
        code.is_some_and(|code| protocol::may_accept(self.protocol, code))
    }

    /// `AC` or `WA` with the validator's words, or `JE` with ours.
    pub fn ruling(&self, mut run: Finished) -> Ruling {
        let (stdout, stderr) = (self.program.text(&run.stdout), self.program.text(&run.stderr));
        let read = match (&run.report.status, run.report.exit_code, &run.scratch) {
            (Status::Exited, Some(code), Some(feedback)) => protocol::read(
                self.protocol,
                &Ending { code, stdout: &stdout, stderr: &stderr, feedback },
            ),
            _ => Err(describe_ending(&run.report, self.limits)),
        };
        let ruling = read.map(|ruling| Ruling { feedback: run.scratch.take(), ..ruling });
        ruling.and_then(|ruling| self.check_carried(ruling)).unwrap_or_else(|fault| {
            Ruling::new(Verdict::JE, format!("the validator {fault}\n{stderr}").trim())
        })
    }

    /// Each pass has room of its own for feedback, which would otherwise grow without bound.
    fn check_carried(&self, ruling: Ruling) -> Result<Ruling, String> {
        let Some(feedback) = ruling.feedback.as_ref().filter(|_| ruling.asks_for_more()) else {
            return Ok(ruling);
        };
        let size = |name: &Path| feedback.open(name)?.metadata().map(|file| file.len());
        let sizes = size(NEXT_INPUT.as_ref())
            .and_then(|_| feedback.files()?.iter().map(|name| size(name)).collect());
        let (sizes, room): (Vec<u64>, _) = (
            sizes.map_err(|error| format!("left feedback that cannot be read: {error}"))?,
            scratch_limit(self.limits),
        );
        if sizes.len() > MOST_CARRIED || sizes.iter().sum::<u64>() > room.0 {
            return Err(format!("left more than {MOST_CARRIED} files or {room} of feedback"));
        }
        Ok(ruling)
    }
}

impl Ruling {
    /// A later validator's ruling keeps what an earlier one awarded, unless it has an award of its own.
    pub fn after(self, earlier: &Self) -> Self {
        Self { award: self.award.or(earlier.award.filter(|_| self.verdict == Verdict::AC)), ..self }
    }
}
