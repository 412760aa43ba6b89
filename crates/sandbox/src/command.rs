//! What to run, and where its streams lead.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;

use crate::{Input, Output};

/// A program with its arguments, environment and streams.
///
/// It starts with an empty environment and empty input, in its scratch folder, and its output is
/// counted and dropped. Where the scratch folder is not `/tmp`, `TMPDIR` names it.
#[derive(Debug)]
#[must_use]
pub struct Command {
    pub(crate) program: PathBuf,
    pub(crate) args: Vec<OsString>,
    pub(crate) env: Vec<(OsString, OsString)>,
    pub(crate) current_dir: Option<PathBuf>,
    pub(crate) stdin: Input,
    pub(crate) stdout: Output,
    pub(crate) stderr: Option<Output>,
    pub(crate) input_file: Option<String>,
    pub(crate) files: Vec<(PathBuf, File)>,
    pub(crate) keep_scratch: bool,
    pub(crate) watched: bool,
}

impl Command {
    /// Runs the file at `program`, which the policy must grant. No search path is tried.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            env: Vec::new(),
            current_dir: None,
            stdin: Input::empty(),
            stdout: Output::capture(0),
            stderr: Some(Output::capture(0)),
            input_file: None,
            files: Vec::new(),
            keep_scratch: false,
            watched: false,
        }
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl Into<OsString>) -> Self {
        self.args([arg])
    }

    /// Adds several arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        let name = name.into();
        self.env.retain(|(other, _)| *other != name);
        self.env.push((name, value.into()));
        self
    }

    /// Starts in a granted folder instead of the scratch folder.
    pub fn current_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { current_dir: Some(folder.into()), ..self }
    }

    /// Sets standard input.
    pub fn stdin(self, stdin: Input) -> Self {
        Self { stdin, ..self }
    }

    /// Also puts a copy of standard input, which must not be a pipe, in the scratch folder. It counts
    /// towards no limit.
    pub fn stdin_as_file(self, name: impl Into<String>) -> Self {
        Self { input_file: Some(name.into()), ..self }
    }

    /// Puts a copy of the rest of `file` in the scratch folder, under a relative path. The run may
    /// change and execute it, and it counts towards no limit. A later file replaces one of its name.
    pub fn file(mut self, name: impl Into<PathBuf>, file: File) -> Self {
        self.files.push((name.into(), file));
        self
    }

    /// Sets where standard output goes.
    pub fn stdout(self, stdout: Output) -> Self {
        Self { stdout, ..self }
    }

    /// Sets where standard error goes.
    pub fn stderr(self, stderr: Output) -> Self {
        Self { stderr: Some(stderr), ..self }
    }

    /// Makes standard error the same stream as standard output, which keeps their order.
    pub fn stderr_to_stdout(self) -> Self {
        Self { stderr: None, ..self }
    }

    /// Hands the scratch folder back in [`Finished::scratch`](crate::Finished::scratch).
    pub fn keep_scratch(self) -> Self {
        Self { keep_scratch: true, ..self }
    }

    /// Lists what the run tries in [`Finished::attempts`](crate::Finished::attempts). That slows down
    /// each call that names a file.
    pub fn watch(self) -> Self {
        Self { watched: true, ..self }
    }
}
