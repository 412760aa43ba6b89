//! The folder through which validators see one test, and which no submission is granted.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use assize_model::{Argument, Call, Check, Test, Verdict};
use assize_sandbox::{Input, Scratch, Spool};
use tempfile::TempDir;

use super::Ruling;
use crate::Cancel;
use crate::bench::Bench;
use crate::error::{Doing, Result};
use crate::run::Run;
use crate::workspace::place;

pub(super) const INPUT: &str = "input";
pub(super) const ANSWER: &str = "answer";
pub(super) const OUTPUT: &str = "output";
pub(super) const NEXT_INPUT: &str = "nextpass.in";

/// A slot keeps it from test to test, and so keeps its validators' policy the same.
#[derive(Default)]
pub(crate) struct Desk(Option<TempDir>);

/// A submission's output, for validators that read it from standard input or else from the desk.
pub(crate) struct Kept(Option<Spool>);

/// One run of a submission on a test.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub test: &'a Test,
    /// The validator's feedback from the pass before, which has this one's input.
    pub feedback: Option<&'a Scratch>,
}

impl<'a> Pass<'a> {
    pub fn first(test: &'a Test) -> Self {
        Self { test, feedback: None }
    }

    pub fn calls(self) -> &'a [Call] {
        match &self.test.setup.check {
            Check::Validators(calls) => calls,
            _ => &[],
        }
    }
}

impl Ruling {
    /// Whether the validator has left the input for another pass.
    pub fn asks_for_more(&self) -> bool {
        let opened = self.feedback.as_ref().map(|feedback| feedback.open(NEXT_INPUT));
        opened.is_some_and(|opened| {
            !opened.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        })
    }
}

impl Bench<'_> {
    pub fn open_input(&self, pass: Pass<'_>) -> Result<File> {
        match pass.feedback {
            Some(feedback) => feedback.open(NEXT_INPUT).doing("read the input for the next pass"),
            None => self.open(pass.test.input),
        }
    }

    fn put<'d>(&self, desk: &'d mut Desk, name: &str, contents: impl Read) -> Result<&'d Path> {
        let folder = match &mut desk.0 {
            Some(folder) => folder,
            none => {
                none.insert(self.engine.workspace.folder("test").doing("make a folder for tests")?)
            }
        };
        let folder = TempDir::path(folder);
        // Writing over the last test's copy would make ext4 flush it to disk.
        let _ = fs::remove_file(folder.join(name));
        place(folder, name.as_ref(), contents).doing("copy a test")?;
        Ok(folder)
    }

    /// Copies the input and the answer to the desk, and says where that is.
    pub fn show<'d>(&self, pass: Pass<'_>, desk: &'d mut Desk) -> Result<&'d Path> {
        self.put(desk, INPUT, self.open_input(pass)?)?;
        self.put(desk, ANSWER, self.open_answer(pass.test)?)
    }

    pub fn keep(&self, output: &mut dyn Read, calls: &[Call], desk: &mut Desk) -> Result<Kept> {
        if calls.iter().any(|call| call.args.contains(&Argument::Output)) {
            return self.put(desk, OUTPUT, output).map(|_| Kept(None));
        }
        let spool = Spool::new(self.engine.workspace.path());
        spool
            .and_then(|mut spool| io::copy(output, &mut spool).map(|_| Kept(Some(spool))))
            .doing("keep the output")
    }

    /// Asks each validator in turn, until one does not accept.
    pub fn consult(
        &self,
        calls: &[Call],
        output: &Kept,
        pass: Pass<'_>,
        desk: &mut Desk,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        self.ask_validators(calls, output, pass, self.show(pass, desk)?, cancel)
    }

    /// The same for a test whose input and answer are no files.
    pub fn consult_on(
        &self,
        test: &Test,
        [input, answer, mut output]: [&[u8]; 3],
        desk: &mut Desk,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        let pass = Pass::first(test);
        let output = self.keep(&mut output, pass.calls(), desk)?;
        self.put(desk, INPUT, input)?;
        self.ask_validators(pass.calls(), &output, pass, self.put(desk, ANSWER, answer)?, cancel)
    }

    fn ask_validators(
        &self,
        calls: &[Call],
        output: &Kept,
        pass: Pass<'_>,
        folder: &Path,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        let mut ruling = Ruling::new(Verdict::JE, "the problem has no validator");
        for call in calls {
            let validator = self.validator(call)?;
            let (policy, command) = validator.invocation(folder, &folder.join(OUTPUT), pass)?;
            let stdin = output
                .0
                .as_ref()
                .map_or(Ok(Input::empty()), Spool::input)
                .doing("keep the output")?;
            let run =
                Run::start(&self.engine.sandbox, &policy, command.stdin(stdin), cancel)?.wait()?;
            ruling = validator.ruling(run).after(&ruling);
            if ruling.verdict != Verdict::AC {
                break;
            }
        }
        Ok(ruling)
    }
}
