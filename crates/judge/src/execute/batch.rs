//! Tests where the submission reads the input and prints an answer.

use std::io;

use assize_model::{Test, TokenRules, Verdict};
use assize_sandbox::{Finished, Input, Spool};

use super::{Decision, Slot, Trial};
use crate::Cancel;
use crate::check::tokens;
use crate::error::{Doing, Result};
use crate::run::Run;

impl Trial<'_> {
    /// The submission runs to its end even after a difference, since a crash or a limit counts first.
    pub(super) fn compare(
        &self,
        test: &Test,
        rules: &TokenRules,
        cancel: &Cancel,
    ) -> Result<(Finished, Decision)> {
        let mut run = self.start(test, cancel)?;
        let difference = tokens::first_difference(self.open_answer(test)?, &mut run, rules);
        let difference = difference.doing("compare the output")?;
        let run = run.wait()?;
        let decision = self.failure(&run).or(difference.map(|message| (Verdict::WA, message)));
        Ok((run, decision.unwrap_or((Verdict::AC, String::new()))))
    }

    pub(super) fn validate(
        &self,
        test: &Test,
        args: &[String],
        slot: &mut Slot,
        cancel: &Cancel,
    ) -> Result<(Finished, Decision)> {
        let mut run = self.start(test, cancel)?;
        let mut spool = Spool::new(self.engine.workspace.path()).doing("keep the output")?;
        io::copy(&mut run, &mut spool).doing("keep the output")?;
        let run = run.wait()?;
        if let Some(failure) = self.failure(&run) {
            return Ok((run, failure));
        }

        let folder = self.show_to_validators(test, slot)?;
        let mut decision = (Verdict::JE, "the problem has no validator".to_owned());
        for validator in self.validators() {
            let (policy, command) = validator.invocation(folder, args)?;
            let command = command.stdin(spool.input().doing("keep the output")?);
            decision = validator
                .decision(&Run::start(&self.engine.sandbox, &policy, command, cancel)?.wait()?);
            if decision.0 != Verdict::AC {
                break;
            }
        }
        Ok((run, decision))
    }

    fn start<'c>(&self, test: &Test, cancel: &'c Cancel) -> Result<Run<'c>> {
        let input = Input::copy_of(&self.open(test.input)?, self.engine.workspace.path());
        let command = self.command(test)?.stdin(input.doing("copy a test's input")?);
        Run::start(&self.engine.sandbox, &self.submission.policy(self.limits()), command, cancel)
    }
}
