//! Tests where the submission reads the input and prints an answer.

use std::fs::File;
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
        let mut difference = tokens::first_difference(self.open_answer(test)?, &mut run, rules);
        let run = run.wait()?;
        match self.output_file(&run) {
            Err(failure) => return Ok((run, failure)),
            Ok(Some(file)) => {
                difference = tokens::first_difference(self.open_answer(test)?, file, rules)
            }
            Ok(None) => {
                let name = self.problem.definition.files.output.as_ref();
                if let (Some(name), Ok(Some(message)), 0) =
                    (name, &mut difference, run.stdout.omitted())
                {
                    *message += &format!("; nothing was written to {name}, or printed");
                }
            }
        }
        let difference = difference.doing("compare the output")?;
        Ok((run, difference.map_or((Verdict::AC, String::new()), |message| (Verdict::WA, message))))
    }

    pub(super) fn validate(
        &self,
        test: &Test,
        args: &[String],
        slot: &mut Slot,
        cancel: &Cancel,
    ) -> Result<(Finished, Decision)> {
        let keep = |output: &mut dyn io::Read| {
            let mut spool = Spool::new(self.engine.workspace.path())?;
            io::copy(output, &mut spool).map(|_| spool)
        };
        let mut run = self.start(test, cancel)?;
        let mut spool = keep(&mut run).doing("keep the output")?;
        let run = run.wait()?;
        match self.output_file(&run) {
            Err(failure) => return Ok((run, failure)),
            Ok(Some(mut file)) => spool = keep(&mut file).doing("keep the output")?,
            Ok(None) => {}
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
        let mut command = self.command(test)?.stdin(input.doing("copy a test's input")?);
        let (mut policy, names) = (self.policy(), &self.problem.definition.files);
        if let Some(name) = &names.input {
            command = command.stdin_as_file(name);
        }
        if names.output.is_some() {
            // Some runtimes turn this limit into an exception. The extra byte shows that it was passed.
            (policy, command) =
                (policy.file_size_bytes(self.limits().output.0 + 1), command.keep_scratch());
        }
        Run::start(&self.engine.sandbox, &policy, command, cancel)
    }

    /// How the run failed, or else the file to judge in place of standard output: the problem's named
    /// one, if anything was written to it.
    fn output_file(&self, run: &Finished) -> Result<Option<File>, Decision> {
        let (name, limit) = (self.problem.definition.files.output.as_ref(), self.limits().output);
        let opened = name.zip(run.scratch.as_ref()).map(|(name, scratch)| {
            scratch.open(name).and_then(|file| Ok((file.metadata()?.len(), file)))
        });
        match (opened, self.failure(run)) {
            (Some(Ok((size, _))), None | Some((Verdict::RTE | Verdict::OLE, _)))
                if size > limit.0 =>
            {
                Err((Verdict::OLE, format!("passed the output limit of {limit}")))
            }
            (_, Some(failure)) => Err(failure),
            (Some(Ok((1.., file))), None) => Ok(Some(file)),
            (Some(Err(error)), None) if error.kind() != io::ErrorKind::NotFound => {
                let name = name.map_or("", String::as_str);
                Err((Verdict::WA, format!("{name} is not a regular, readable file")))
            }
            _ => Ok(None),
        }
    }
}
