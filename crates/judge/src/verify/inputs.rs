//! Tests against input validators.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use assize_model::{Diagnostic, InputValidator, Test};
use assize_sandbox::{Input, Output, Status};

use super::{Verifier, some_of};
use crate::error::{Doing, Error, Result};
use crate::executable::Executable;
use crate::execute::Marks;
use crate::failure::describe_ending;
use crate::run::Run;

const MESSAGE_KEPT: usize = 512;

impl Verifier<'_> {
    pub(super) fn check_inputs(&self) -> Result<()> {
        let (bench, jury) = (self.bench, &self.package.jury);
        self.check_encoding()?;
        let (mut unrejected, mut all_ran) = (Vec::from_iter(&jury.invalid_inputs), true);
        for validator in &jury.input_validators {
            self.say(&validator.program.name);
            let Some(program) = self.build_validator(validator)? else {
                all_ran = false;
                continue;
            };
            let faults = self.rejections(validator, &program, &bench.tests)?;
            let rejected: Vec<_> = bench
                .tests
                .iter()
                .map(|test| &*test.name)
                .filter(|name| faults.contains_key(name))
                .collect();
            if let Some(first) = rejected.first() {
                let message =
                    format!("this rejects {}; on {first} it {}", some_of(&rejected), faults[first]);
                let remedy = format!(
                    "correct the input, or the validator, which exits with {} to accept",
                    validator.accepts
                );
                self.error(Diagnostic::new(&validator.program.name, message, remedy));
            }
            let faults = self.rejections(validator, &program, &unrejected)?;
            let rejected = Vec::from_iter(
                unrejected.iter().copied().filter(|test| faults.contains_key(&*test.name)),
            );
            unrejected.retain(|test| {
                !rejected
                    .iter()
                    .any(|other| (other.input, &other.setup) == (test.input, &test.setup))
            });
        }
        if jury.input_validators.is_empty() && !unrejected.is_empty() {
            let message = "there are invalid inputs, and no input validator to try on them";
            self.warn(Diagnostic::new(
                &bench.definition.name,
                message,
                "put one in input_validators/",
            ));
        } else if all_ran && !unrejected.is_empty() {
            let names: Vec<_> = unrejected.iter().map(|test| &*test.name).collect();
            let message = format!("no input validator rejects {}", some_of(&names));
            self.error(Diagnostic::new(
                &bench.definition.name,
                message,
                "make a validator stricter",
            ));
        }
        Ok(())
    }

    fn check_encoding(&self) -> Result<()> {
        let (bench, mut names) = (self.bench, Vec::new());
        for test in &bench.tests {
            for file in [test.input].into_iter().chain(test.answer) {
                if Marks::of(&bench.open_untouched(file)?, bench.definition.data)
                    .doing("read a test")?
                    .are_foreign()
                {
                    names.push(&*test.name);
                    break;
                }
            }
        }
        if !names.is_empty() {
            let message = format!("CRLF or a byte-order mark is undone in {}", some_of(&names));
            self.warn(Diagnostic::new(
                &bench.definition.name,
                message,
                "other judges may not do that: save them as plain UTF-8 with LF",
            ));
        }
        Ok(())
    }

    /// None if it cannot be run, which has then been reported.
    fn build_validator(
        &self,
        InputValidator { program, .. }: &InputValidator,
    ) -> Result<Option<Arc<Executable>>> {
        let (bench, engine) = (self.bench, self.bench.engine);
        let not_run = |reason: &str, remedy: &str| {
            self.warn(Diagnostic::new(
                &program.name,
                format!("this input validator is not run: {reason}"),
                remedy,
            ));
            Ok(None)
        };
        if !engine.languages.knows(program) {
            let remedy = "add one in Checktestdata, or in a language that `assize languages` lists";
            return not_run("its language is unknown", remedy);
        }
        let built = match engine.read_tool("validator", program, bench.files) {
            Ok(sources) => match sources.toolchain() {
                Ok(_) => engine.tool("validator", &sources, &bench.definition.limits, bench.cancel),
                Err(fault) => return not_run(&fault.message, &fault.remedy),
            },
            Err(fault) => Err(fault),
        };
        match built {
            Err(Error::Input(fault)) => {
                self.error(fault);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// How it ends on each of the tests that it does not accept, by their names. Linked copies with
    /// the same arguments are one input, under the first of their names.
    fn rejections<'t>(
        &self,
        validator: &InputValidator,
        program: &Executable,
        tests: &[&'t Test],
    ) -> Result<HashMap<&'t str, String>> {
        let (bench, limits, mut seen) =
            (self.bench, self.bench.definition.limits.validation, HashSet::new());
        let is_new = |&test: &&'t Test| {
            let Test { input, setup, .. } = test;
            seen.insert((input, setup.input_args.of(&validator.name), &setup.args, &setup.files))
        };
        let faults =
            bench.engine.crew(limits.memory).map(tests.iter().copied().filter(is_new), |test| {
                let (setup, input) = (
                    &test.setup,
                    Input::copy_of(&bench.open(test.input)?, bench.engine.workspace.path()),
                );
                let command = bench
                    .with_files(program.with_own_files(program.command(limits)?)?, &setup.files)?;
                let command =
                    (command.args(setup.input_args.of(&validator.name)).args(&setup.args))
                        .stdin(input.doing("copy a test's input")?)
                        .stdout(Output::capture(MESSAGE_KEPT))
                        .stderr_to_stdout();
                let run = Run::start(
                    &bench.engine.sandbox,
                    &program.policy(limits),
                    command,
                    bench.cancel,
                )?
                .wait()?;
                let accepts = run.report.status == Status::Exited
                    && run.report.exit_code == Some(validator.accepts);
                let said = || {
                    format!(
                        "{}\n{}",
                        describe_ending(&run.report, limits),
                        program.text(&run.stdout)
                    )
                };
                Ok((!accepts).then(|| (&*test.name, said().trim().to_owned())))
            })?;
        Ok(faults.into_iter().flatten().collect())
    }
}
