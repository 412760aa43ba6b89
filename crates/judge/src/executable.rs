//! A program that has been built, and how to run it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use assize_model::{Bytes, Resources, Verdict};
use assize_sandbox::{Captured, Command, ErrorKind, Finished, Output, Policy, Status};
use tempfile::TempDir;

use crate::error::{Doing, Error, Result};
use crate::failure::{captured_text, failure, passed_memory_limit};
use crate::language::Variables;
use crate::libraries::Libraries;
use crate::{Language, Permit, run};

/// How much of each end of standard error is kept.
pub(crate) const STDERR_KEPT: usize = 4 << 10;
/// With less, a program would fail to start, and that would look like our fault.
const SMALLEST_MEMORY: Bytes = Bytes::mib(1);
const SMALLEST_SCRATCH: Bytes = Bytes::mib(64);
/// The placeholder that is defined for a submission with nothing but its standard streams.
pub(crate) const STREAMS_ONLY: &str = "streams_only";

/// The scratch folder has room for a named output file.
pub(crate) fn scratch_limit(limits: Resources) -> Bytes {
    Bytes(limits.output.0 + 1).max(SMALLEST_SCRATCH)
}

#[derive(Debug)]
pub(crate) struct Executable {
    pub language: Arc<Language>,
    pub variables: Variables,
    /// What it may read, without limits.
    pub grants: Policy,
    pub libraries: Libraries,
    /// What a problem or an operator adds to its language's variables.
    pub env: BTreeMap<String, String>,
    /// What its harness is told.
    pub args: Vec<String>,
    /// A folder, and the files in it that it may look for in its current one.
    pub own_files: (PathBuf, Vec<PathBuf>),
    /// Holds its sources and what was built from them.
    pub folder: TempDir,
}

impl Executable {
    /// Gives a submission what its problem has asked for, and may have.
    pub fn permitted(mut self, permit: &Permit, uses_files: bool) -> Self {
        let permissions = &permit.permissions;
        if let (Some(_), Ok(toolchain)) = (permissions.child_programs(), self.language.toolchain())
        {
            self.grants =
                self.libraries.grant(toolchain.grant(Policy::system())).read(self.folder.path());
        }
        // A link in a shared folder could redirect what another submission is granted there.
        self.grants = permit.apply(self.grants).symbolic_links(permissions.write.is_empty());
        if let Some(tasks) = permissions.child_programs() {
            let tasks = tasks.max(self.language.run.processes.unwrap_or(0));
            self.grants = self.grants.tasks(tasks.saturating_add(self.language.run.threads));
        }
        let reaches_out = permissions.child_programs().is_some() || !permissions.connect.is_empty();
        if reaches_out
            || permissions.paths().next().is_some()
            || uses_files
            || !self.libraries.folders.is_empty()
        {
            self.variables.unset(STREAMS_ONLY);
        }
        self.env.extend(permissions.env.clone());
        self
    }

    pub fn policy(&self, limits: Resources) -> Policy {
        let allowance = self.language.run.allowance;
        run::with_time(self.grants.clone(), limits.time)
            .memory_bytes((limits.memory.0 + allowance.0).max(SMALLEST_MEMORY.0))
            .output_bytes(limits.output.0)
            .scratch_bytes(scratch_limit(limits).0)
    }

    pub fn command(&self, limits: Resources) -> Result<Command> {
        let variables = self.variables.clone().with_memory(limits.memory);
        let run = &self.language.run;
        let command = self.language.command(&run.command, &run.env, &variables)?;
        let command =
            self.env.iter().fold(command, |command, (name, value)| command.env(name, value));
        Ok(command.args(&self.args).stderr(Output::capture(STDERR_KEPT)))
    }

    /// Has `command` start in its scratch folder, with copies of the files that it may look for there.
    pub fn with_own_files(&self, command: Command) -> Result<Command> {
        let (root, paths) = &self.own_files;
        paths.iter().try_fold(command, |command, path| {
            Ok(command.file(
                path.strip_prefix(root).unwrap_or(path),
                File::open(path).doing("copy a program's files")?,
            ))
        })
    }

    /// Has `command` start among the originals instead, where it cannot write.
    pub fn among_own_files(&self, command: Command) -> Command {
        command.current_dir(&self.own_files.0)
    }

    /// Like [`failure`], but a runtime that says it has run out of memory has passed the limit.
    pub fn failure(&self, run: &Finished, limits: Resources) -> Option<(Verdict, String)> {
        let failure = failure(&run.report, limits)?;
        let crashed = matches!(run.report.status, Status::Exited | Status::Signaled);
        self.out_of_heap(run, limits).filter(|_| crashed).or(Some(failure))
    }

    pub fn out_of_heap(&self, run: &Finished, limits: Resources) -> Option<(Verdict, String)> {
        let stderr = self.text(&run.stderr);
        let says_so = self.language.run.out_of_memory.iter().any(|sign| stderr.contains(sign));
        says_so.then(|| (Verdict::MLE, passed_memory_limit(limits.memory)))
    }

    /// Why the kernel would not execute the file that was built, if that is what `error` says. A
    /// source can cause this, by naming a loader that does not exist.
    pub fn refusal(&self, error: &Error) -> Option<String> {
        let Error::Sandbox(error) = error else { return None };
        let (message, ours) = (error.to_string(), self.variables.get("output_folder")?);
        let refused = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotExecutable);
        (refused && message.contains(ours)).then(|| message.replace(&format!("{ours}/"), ""))
    }

    /// What it printed, with its files under the names that their author gave them.
    pub fn text(&self, captured: &Captured) -> String {
        crate::build::without_source_folder(&captured_text(captured), self.folder.path())
    }
}
