//! A problem's own output validator: `validator input answer feedback/ [args] < output`.

use std::io::{self, Read};
use std::path::Path;

use assize_model::{Resources, Verdict, printable};
use assize_sandbox::{Command, Finished, Policy, Scratch, Status};

use crate::error::Result;
use crate::executable::Executable;
use crate::failure::describe_ending;

const ACCEPTS: i32 = 42;
const REJECTS: i32 = 43;
const LONGEST_MESSAGE: u64 = 4 << 10;

/// The names of the copies of a test that a validator is given.
pub(crate) const INPUT: &str = "input";
pub(crate) const ANSWER: &str = "answer";

pub(crate) struct Validator<'a> {
    pub program: &'a Executable,
    pub limits: Resources,
}

impl Validator<'_> {
    /// `test` is a folder that holds [`INPUT`] and [`ANSWER`]. Feedback goes to the scratch folder.
    pub fn invocation(&self, test: &Path, args: &[String]) -> Result<(Policy, Command)> {
        let command = self.program.command(self.limits)?;
        let command = command.args([test.join(INPUT), test.join(ANSWER)]).arg("./").args(args);
        Ok((self.program.policy(self.limits).read(test), command.keep_scratch()))
    }

    pub fn accepted(run: &Finished) -> bool {
        run.report.status == Status::Exited && run.report.exit_code == Some(ACCEPTS)
    }

    /// `AC` or `WA` with the validator's words, or `JE` with ours.
    pub fn decision(&self, run: &Finished) -> (Verdict, String) {
        let verdict = match (&run.report.status, run.report.exit_code) {
            (Status::Exited, Some(ACCEPTS)) => Verdict::AC,
            (Status::Exited, Some(REJECTS)) => Verdict::WA,
            (status, _) => {
                let ending = describe_ending(&run.report, self.limits);
                let hint = if *status == Status::Exited { ", not 42 or 43" } else { "" };
                let said = self.program.text(&run.stderr);
                return (
                    Verdict::JE,
                    format!("the validator {ending}{hint}\n{said}").trim().into(),
                );
            }
        };
        match run.scratch.as_ref().map_or(Ok(None), feedback) {
            Ok(Some(message)) => (verdict, message),
            Ok(None) => (verdict, self.program.text(&run.stderr).trim().into()),
            Err(message) => (Verdict::JE, message),
        }
    }
}

fn feedback(scratch: &Scratch) -> Result<Option<String>, String> {
    for name in ["judgemessage.txt", "teammessage.txt"] {
        let mut bytes = Vec::new();
        match scratch.open(name).and_then(|file| file.take(LONGEST_MESSAGE).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(_) => {
                return Err(format!("the validator's {name} is not a regular, readable file"));
            }
            Ok(_) if bytes.trim_ascii().is_empty() => {}
            Ok(_) => return Ok(Some(printable(bytes.trim_ascii()))),
        }
    }
    Ok(None)
}
