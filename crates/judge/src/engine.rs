//! The engine's entry points.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use assize_model::{Definition, Diagnostic, Files, Judgement, Permissions, Problem, Program};
use assize_sandbox::{Policy, Sandbox};

use crate::build::{Build, Role};
use crate::ceiling::{Ceiling, lies_in};
use crate::error::Result;
use crate::executable::Executable;
use crate::execute::Trial;
use crate::{Cancel, Event, Languages, Sources, Workspace, permit, schedule};

const VALIDATORS_KEPT: usize = 16;

/// Builds and judges programs.
#[derive(Debug)]
pub struct Engine {
    /// Built validators by their digests, the latest last. They lie in the workspace, so they go first.
    validators: Mutex<VecDeque<(blake3::Hash, Arc<Executable>)>>,
    pub(crate) sandbox: Sandbox,
    pub(crate) languages: Languages,
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) settings: Settings,
}

/// What the operator decides.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How many tests may run at once.
    pub jobs: NonZeroUsize,
    /// Where inferred time limits are kept.
    pub cache: Option<PathBuf>,
    /// Folders that hold answers. A language whose grants cover one is refused.
    pub secrets: Vec<PathBuf>,
    /// The most that a problem may ask for.
    pub ceiling: Permissions,
}

/// What the caller keeps of one piece of work: a way to stop it, and a way to follow it.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "a closure has nothing to show")]
pub struct Job<'a> {
    /// Stops it.
    pub cancel: &'a Cancel,
    /// Is told of each step, from any thread but never from two at once.
    pub events: &'a (dyn Fn(Event) + Sync),
}

/// What to do after a test that is not accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnFailure {
    /// Skip the rest.
    Stop,
    /// Run them all.
    Continue,
}

impl Engine {
    /// An engine that keeps its files in `workspace`.
    pub fn new(
        sandbox: Sandbox,
        languages: Languages,
        workspace: Arc<Workspace>,
        mut settings: Settings,
    ) -> Self {
        settings.secrets.push(workspace.path().to_owned());
        Self { validators: Mutex::default(), sandbox, languages, workspace, settings }
    }

    /// Builds a submission once, and runs it on the problem's tests.
    pub fn judge(
        &self,
        problem: &Problem,
        files: &dyn Files,
        submission: &Sources,
        on_failure: OnFailure,
        job: Job<'_>,
    ) -> Result<Judgement> {
        let definition = &problem.definition;
        submission.check_allowed(definition)?;
        let permissions = self.permissions(problem)?;
        (job.events)(Event::Building);
        let (validators, build) = self.both(
            || self.validators(definition, files, job.cancel),
            || self.build(submission, Role::Submission, &definition.limits, job.cancel),
        );
        let (validators, Build { executable, output }) = (validators?, build?);

        let mut outcomes = Vec::new();
        if let Some(executable) = executable {
            let submission = &executable.permitted(&permissions, &definition.files)?;
            let trial = Trial { engine: self, problem, files, submission, validators: &validators };
            outcomes = trial.run_all(on_failure, job)?;
        }
        Ok(Judgement::new(&definition.root, submission.language.id.clone(), output, outcomes))
    }

    /// What the problem's submissions get, unless the operator or this host has to refuse it.
    fn permissions(&self, problem: &Problem) -> Result<Permissions> {
        let permissions = Ceiling { operator: &self.settings.ceiling, problem }.settle()?;
        let policy = permit(Policy::empty(), &permissions)?;
        self.sandbox.check(&policy)?;
        self.check_keeps_secrets(&policy)?;
        if let Some(path) = permissions.paths().find(|path| lies_in(path, &self.settings.secrets)) {
            let message = "this lies among the problem's own files, which no submission may see";
            return Err(
                Diagnostic::new(path.display(), message, "move it out of the problem").into()
            );
        }
        Ok(permissions)
    }

    /// Does two things, side by side if there is a slot for each.
    fn both<A: Send, B>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B,
    ) -> (A, B) {
        if self.settings.jobs == NonZeroUsize::MIN {
            return (first(), second());
        }
        schedule::side_by_side(first, second)
    }

    pub(crate) fn validators(
        &self,
        definition: &Definition,
        files: &dyn Files,
        cancel: &Cancel,
    ) -> Result<Vec<Arc<Executable>>> {
        let build = |program| self.validator(program, definition, files, cancel);
        definition.validators.iter().map(build).collect()
    }

    fn validator(
        &self,
        program: &Program,
        definition: &Definition,
        files: &dyn Files,
        cancel: &Cancel,
    ) -> Result<Arc<Executable>> {
        let sources = Sources::read(program, files, &self.languages).map_err(|fault| {
            let remedy =
                "a validator is one program, in one of the languages that `assize languages` lists";
            Diagnostic { remedy: remedy.to_owned(), ..fault }
        })?;
        let digest = sources.digest();
        let kept = || self.validators.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, validator)) = kept().iter().find(|(other, _)| *other == digest) {
            return Ok(Arc::clone(validator));
        }

        let build = self.build(&sources, Role::Validator, &definition.limits, cancel)?;
        let validator = Arc::new(build.executable.ok_or_else(|| {
            let message = format!("this validator does not build:\n{}", build.output.trim_end());
            Diagnostic::new(&program.name, message, "correct the validator")
        })?);
        let mut kept = kept();
        if kept.len() == VALIDATORS_KEPT {
            kept.pop_front();
        }
        kept.push_back((digest, Arc::clone(&validator)));
        Ok(validator)
    }

    /// Refuses a policy under which a run could read answers, or other runs' files.
    pub(crate) fn check_keeps_secrets(&self, policy: &Policy) -> Result<()> {
        let secrets = self.settings.secrets.iter().map(PathBuf::as_path);
        for secret in secrets.chain(self.sandbox.scratch_parent()) {
            if let Some(grant) = policy.grant_covering(secret) {
                let message =
                    format!("submissions could read this, as it lies in {}", grant.display());
                let remedy = "move it out of the system's and the toolchains' folders, and of those that policies grant";
                return Err(Diagnostic::new(secret.display(), message, remedy).into());
            }
        }
        Ok(())
    }
}
