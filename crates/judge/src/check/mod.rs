//! Deciding whether output is right. This always happens outside the submission's sandbox.

mod desk;
mod grader;
mod pieces;
mod protocol;
mod scanner;
mod tokens;
mod validator;

#[cfg(test)]
mod tests;

use std::io::Read;

use assize_model::{Award, Check, Test, TokenRules, Verdict};
use assize_sandbox::Scratch;

pub(crate) use self::desk::{Desk, Pass};
pub(crate) use self::validator::Validator;
use crate::Cancel;
use crate::bench::Bench;
use crate::error::{Doing, Result};

/// A verdict, and what comes with it.
#[derive(Debug)]
pub(crate) struct Ruling {
    pub verdict: Verdict,
    pub message: String,
    pub award: Option<Award>,
    /// What a validator left behind.
    pub feedback: Option<Scratch>,
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict, message: message.into(), award: None, feedback: None }
    }

    fn of_difference(difference: Option<String>) -> Self {
        difference.map_or(Self::new(Verdict::AC, ""), |message| Self::new(Verdict::WA, message))
    }
}

impl From<(Verdict, String)> for Ruling {
    fn from((verdict, message): (Verdict, String)) -> Self {
        Self::new(verdict, message)
    }
}

/// An output that has been read as far as its check needs.
pub(crate) enum Reading {
    Compared(Ruling),
    /// For validators, which are not asked until it is known that the submission ended well.
    Kept(desk::Kept),
}

impl Bench<'_> {
    /// Rules on an output that is already complete.
    pub fn check(
        &self,
        test: &Test,
        output: &mut dyn Read,
        desk: &mut Desk,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        let reading = self.read_output(test, output, desk)?;
        self.rule(reading, Pass::first(test), desk, cancel)
    }

    pub fn read_output(
        &self,
        test: &Test,
        output: &mut dyn Read,
        desk: &mut Desk,
    ) -> Result<Reading> {
        let answer = || self.open_answer(test);
        let ruling = match &test.setup.check {
            Check::Validators(calls) => return self.keep(output, calls, desk).map(Reading::Kept),
            Check::Tokens(rules) => {
                tokens::first_difference(answer()?, output, rules).map(Ruling::of_difference)
            }
            Check::Unordered(piece) => {
                pieces::unordered(answer()?, output, *piece).map(Ruling::of_difference)
            }
            Check::EachLine => pieces::each_line(answer()?, output),
            Check::Missing => {
                let exact = TokenRules { case_sensitive: true, ..TokenRules::default() };
                tokens::first_difference(answer()?, output, &exact).map(|difference| {
                    match difference {
                        None => Ruling::new(Verdict::AC, ""),
                        Some(_) => Ruling::new(
                            Verdict::JE,
                            "this differs from the answer, and the problem's validator is missing",
                        ),
                    }
                })
            }
        };
        ruling.map(Reading::Compared).doing("compare the output")
    }

    pub fn rule(
        &self,
        reading: Reading,
        pass: Pass<'_>,
        desk: &mut Desk,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        match reading {
            Reading::Compared(ruling) => Ok(ruling),
            Reading::Kept(output) => self.consult(pass.calls(), &output, pass, desk, cancel),
        }
    }
}
