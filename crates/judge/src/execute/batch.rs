//! Tests where the submission reads the input and prints an answer.

use std::fs::File;
use std::io::{self, Read};

use assize_model::{Test, Verdict};
use assize_sandbox::{Finished, Input, Output};

use super::Attempt;
use crate::check::{Desk, Pass, Reading, Ruling};
use crate::error::{Doing, Result};
use crate::failure::passed_output_limit;
use crate::run::Run;

/// Enough to show where most outputs go wrong.
const STDOUT_KEPT: usize = 2 << 10;

impl Attempt<'_> {
    pub(super) fn batch(&self, pass: Pass<'_>, desk: &mut Desk) -> Result<(Finished, Ruling)> {
        let (run, reading) =
            self.read_output(pass, |output| self.bench.read_output(pass.test, output, desk))?;
        let ruling = match (reading, &self.bench.definition.files.output) {
            (Err(failure), _) => failure,
            (Ok(Reading::Compared(mut ruling)), Some(name))
                if ruling.verdict == Verdict::WA && self.is_silent(&run) =>
            {
                ruling.message += &format!("; nothing was written to {name}, or printed");
                ruling
            }
            (Ok(reading), _) => self.bench.rule(reading, pass, desk, self.cancel)?,
        };
        Ok((run, ruling))
    }

    /// What `read` makes of the output for `test`, or else how the run failed.
    pub fn output<T>(
        &self,
        test: &Test,
        read: impl FnMut(&mut dyn Read) -> Result<T>,
    ) -> Result<Result<T, String>> {
        let (run, output) = self.read_output(Pass::first(test), read)?;
        Ok(output.map_err(|failure| {
            format!("{}\n{}", failure.message, self.submission.text(&run.stderr)).trim().to_owned()
        }))
    }

    /// The submission runs to its end however little is read, since a crash or a limit counts first.
    fn read_output<T>(
        &self,
        pass: Pass<'_>,
        mut read: impl FnMut(&mut dyn Read) -> Result<T>,
    ) -> Result<(Finished, Result<T, Ruling>)> {
        let mut run = self.start(pass)?;
        let printed = read(&mut run);
        let run = run.wait()?;
        let output = match self.output_file(&run) {
            Err(failure) => Err(failure),
            Ok(Some(mut file)) => Ok(read(&mut file)?),
            Ok(None) => Ok(printed?),
        };
        Ok((run, output))
    }

    fn is_silent(&self, run: &Finished) -> bool {
        run.stdout.head().is_empty() && matches!(self.output_file(run), Ok(None))
    }

    fn start(&self, pass: Pass<'_>) -> Result<Run<'_>> {
        let (engine, names) = (self.bench.engine, &self.bench.definition.files);
        let input = Input::copy_of(&self.bench.open_input(pass)?, engine.workspace.path());
        let (mut policy, mut command) =
            (self.policy(), self.command(pass.test)?.stdin(input.doing("copy a test's input")?));
        if let Some(name) = &names.input {
            command = command.stdin_as_file(name);
        }
        if names.output.is_some() {
            // Some runtimes turn this limit into an exception. The extra byte shows that it was passed.
            (policy, command) =
                (policy.file_size_bytes(self.limits.output.0 + 1), command.keep_scratch());
        }
        Run::start(
            &engine.sandbox,
            &policy,
            command.stdout(Output::capture(STDOUT_KEPT)),
            self.cancel,
        )
    }

    /// How the run failed, or else the file to judge in place of standard output: the problem's named
    /// one, if anything was written to it.
    fn output_file(&self, run: &Finished) -> Result<Option<File>, Ruling> {
        let (name, limit) = (self.bench.definition.files.output.as_ref(), self.limits.output);
        let opened = name.zip(run.scratch.as_ref()).map(|(name, scratch)| {
            scratch.open(name).and_then(|file| Ok((file.metadata()?.len(), file)))
        });
        match (opened, self.failure(run)) {
            (
                Some(Ok((size, _))),
                None | Some(Ruling { verdict: Verdict::RTE | Verdict::OLE, .. }),
            ) if size > limit.0 => Err(Ruling::new(Verdict::OLE, passed_output_limit(limit))),
            (_, Some(failure)) => Err(failure),
            (Some(Ok((1.., file))), None) => Ok(Some(file)),
            (Some(Err(error)), None) if error.kind() != io::ErrorKind::NotFound => {
                let name = name.map_or("", String::as_str);
                Err(Ruling::new(Verdict::WA, format!("{name} is not a regular, readable file")))
            }
            _ => Ok(None),
        }
    }
}
