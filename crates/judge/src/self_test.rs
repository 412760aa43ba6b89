//! Proving that a language works here, with its real toolchain in the sandbox.

use std::sync::Arc;
use std::time::Duration;

use assize_model::{Bytes, Limits, Resources};
use assize_sandbox::Output;

use crate::build::Role;
use crate::error::{Doing, Result};
use crate::run::Run;
use crate::{Cancel, Engine, Language, Sources};

const LIMITS: Resources =
    Resources { time: Duration::from_secs(10), memory: Bytes::mib(256), output: Bytes::mib(1) };

impl Engine {
    /// Builds and runs the language's own small program, as a submission. Returns what went wrong.
    pub fn self_test(&self, language: &Arc<Language>, cancel: &Cancel) -> Result<Option<String>> {
        let Some(test) = &language.self_test else {
            return Ok(Some("has no self-test".to_owned()));
        };
        let sources = Sources::of_self_test(language, test);
        let build = self.build(&sources, Role::Submission, &Limits::default(), cancel)?;
        let Some(program) = build.executable else {
            return Ok(Some(format!("does not build:\n{}", build.output.trim_end())));
        };

        let numbers = test.input.as_deref().unwrap_or("20 22\n");
        let input =
            self.workspace.input(numbers.as_bytes()).doing("write the self-test's input")?;
        let command = program.command(LIMITS)?.stdin(input).stdout(Output::capture(256));
        let run = Run::start(&self.sandbox, &program.policy(LIMITS), command, cancel)?.wait()?;
        if let Some((_, reason)) = program.failure(&run, LIMITS) {
            return Ok(Some(
                format!("{reason}\n{}", program.text(&run.stderr)).trim_end().to_owned(),
            ));
        }
        let printed = program.text(&run.stdout);
        Ok((printed.trim() != "42").then(|| format!("printed {printed:?} for 20 + 22")))
    }
}
