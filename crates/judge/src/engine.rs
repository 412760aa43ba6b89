//! The engine, and what all its jobs share.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assize_model::{
    Bytes, Definition, Diagnostic, Extent, Files, Judgement, Limits, Permissions, Problem, Program,
};
use assize_sandbox::{Policy, Sandbox};

use crate::bench::Bench;
use crate::build::{Caches, Role};
use crate::ceiling::{Ceiling, PROCESSES, lies_in};
use crate::error::Result;
use crate::executable::Executable;
use crate::schedule::{Crew, Slot, Slots, lock};
use crate::{
    Cancel, Event, Language, Languages, Permit, Sources, Submission, Toolchain, Workspace,
};

const TOOLS_KEPT: usize = 16;

/// Builds and judges programs.
#[derive(Debug)]
pub struct Engine {
    /// Problems' own programs by their digests, the latest last. They and the caches lie in the workspace, so they go first.
    tools: Mutex<VecDeque<(blake3::Hash, Arc<Executable>)>>,
    pub(crate) caches: Caches,
    slots: Slots,
    overtime: f64,
    pub(crate) sandbox: Sandbox,
    pub(crate) languages: Languages,
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) settings: Settings,
}

/// What the operator decides.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How many tests or builds may run at once.
    pub jobs: NonZeroUsize,
    /// Where what is slow to find out or to make is kept.
    pub cache: Option<PathBuf>,
    /// Folders that hold answers. A language whose grants cover one is refused.
    pub secrets: Vec<PathBuf>,
    /// The most that a problem may ask for.
    pub ceiling: Permissions,
    /// What time limits are multiplied by, for some languages' ids.
    pub time_factors: BTreeMap<String, f64>,
    /// The folders of libraries that problems may name.
    pub environments: BTreeMap<String, PathBuf>,
}

/// What the caller keeps of one piece of work: a way to stop it, and a way to follow it.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "a closure has nothing to show")]
pub struct Job<'a> {
    /// Stops it.
    pub cancel: &'a Cancel,
    /// Is told of each step, from any thread.
    pub events: &'a (dyn Fn(Event) + Sync),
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
        // It holds references' answers, and files that every build trusts.
        settings.secrets.extend(settings.cache.iter().flat_map(|cache| cache.canonicalize()));
        let slots = Slots::new(settings.jobs.get());
        Self {
            tools: Mutex::default(),
            caches: Caches::default(),
            slots,
            overtime: 1.0,
            sandbox,
            languages,
            workspace,
            settings,
        }
    }

    /// Builds a submission once, and runs it on the problem's tests.
    pub fn judge(
        &self,
        problem: &Problem,
        files: &dyn Files,
        submission: &Submission,
        extent: Extent,
        job: Job<'_>,
    ) -> Result<Judgement> {
        let Problem { definition, time_limit } = problem;
        submission.check_allowed(definition)?;
        let limit = self.time_limit(problem, submission);
        let mut bench = Bench::new(self, definition, files, *time_limit, job.cancel)?;
        bench.wall_basis = limit;
        (job.events)(Event::Building);
        let (tools, trial) = self
            .crew(definition.limits.build.memory)
            .both(|| bench.build_tools(), || bench.enter(submission));
        let mut trial = tools.and(trial)?;
        trial.judge(limit, limit.mul_f64(self.overtime), extent, job.events)
    }

    /// Has callers bring no slot of their own. Each then [occupies](Self::occupy) one for its call.
    #[must_use]
    pub fn for_many_callers(mut self) -> Self {
        self.slots = Slots::new(self.settings.jobs.get() + 1);
        self
    }

    /// Lets a submission's runs go on for so many times their limit. Its verdicts are the same, and its times show by
    /// how much it was too slow.
    #[must_use]
    pub fn with_overtime(self, overtime: f64) -> Self {
        Self { overtime, ..self }
    }

    /// Waits for a slot. Work that has several gives one up as its next test ends.
    pub fn occupy(&self) -> Slot<'_> {
        self.slots.occupy()
    }

    /// Refuses a problem that would fail on its first submission: one that asks for too much, or whose own
    /// programs do not build.
    pub fn check(&self, problem: &Problem, files: &dyn Files, cancel: &Cancel) -> Result<()> {
        self.libraries(&problem.definition)?;
        Bench::new(self, &problem.definition, files, problem.time_limit, cancel)?.build_tools()
    }

    /// Refuses a toolchain whose folders, or the system's, hold one of the secrets.
    pub fn check_toolchain(&self, toolchain: &Toolchain) -> Result<()> {
        self.check_keeps_secrets(&toolchain.grant(Policy::system()))
    }

    /// The sandbox that it was made with.
    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// What the operator has decided.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn most_processes(&self) -> u32 {
        self.settings.ceiling.processes.map_or(PROCESSES, u32::from)
    }

    /// The languages that it was made with.
    pub fn languages(&self) -> &Languages {
        &self.languages
    }

    /// The problem's time limit, times the factor of the submission's language.
    pub fn time_limit(&self, problem: &Problem, submission: &Submission) -> Duration {
        problem.time_limit.mul_f64(
            submission.sources().map_or(1.0, |sources| self.time_factor(&sources.language)),
        )
    }

    /// Does `task` for each item, in as many slots as are spare. Calls of the engine from within `task`
    /// share those slots, so that work on several problems keeps them all busy.
    pub fn in_parallel<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        task: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.crew(Limits::default().memory).map(items, task)
    }

    /// No more run at once than the host has room for, if each may take `memory`.
    pub(crate) fn crew(&self, memory: Bytes) -> Crew<'_> {
        self.slots.crew((self.sandbox.memory_available() / memory.0) as usize)
    }

    pub(crate) fn time_factor(&self, language: &Language) -> f64 {
        self.settings.time_factors.get(&language.id).copied().unwrap_or(1.0)
    }

    /// What the problem's submissions get, unless the operator or this host has to refuse it.
    pub(crate) fn permit(&self, problem: &Definition, time_limit: Duration) -> Result<Permit> {
        let permit = Permit::new(
            Ceiling { operator: &self.settings.ceiling, problem, time_limit }.settle()?,
        )?;
        let policy = permit.apply(Policy::empty());
        self.sandbox.check(&policy)?;
        self.check_keeps_secrets(&policy)?;
        if let Some(path) =
            permit.permissions.paths().find(|path| lies_in(path, &self.settings.secrets))
        {
            let message = "this lies among the problem's own files, which no submission may see";
            return Err(
                Diagnostic::new(path.display(), message, "move it out of the problem").into()
            );
        }
        Ok(permit)
    }

    /// Reads one of a problem's own programs. `kind` is what messages call it.
    pub(crate) fn read_tool(
        &self,
        kind: &str,
        program: &Program,
        files: &dyn Files,
    ) -> Result<Sources> {
        Sources::read_from_jury(program, files, &self.languages).map_err(|fault| {
            let remedy = format!(
                "a {kind} is one program, in one of the languages that `assize languages` lists"
            );
            Diagnostic { remedy, ..fault }.into()
        })
    }

    /// Builds it, unless that was done lately.
    pub(crate) fn tool(
        &self,
        kind: &str,
        sources: &Sources,
        limits: &Limits,
        cancel: &Cancel,
    ) -> Result<Arc<Executable>> {
        let digest = sources.digest();
        if let Some((_, tool)) = lock(&self.tools).iter().find(|(other, _)| *other == digest) {
            return Ok(Arc::clone(tool));
        }
        let build = self.build(sources, Role::Tool, limits, cancel)?;
        let tool = Arc::new(build.executable.ok_or_else(|| {
            let message = format!("this {kind} does not build:\n{}", build.output.trim_end());
            Diagnostic::new(&sources.name, message, format!("correct the {kind}"))
        })?);
        let mut kept = lock(&self.tools);
        if kept.len() == TOOLS_KEPT {
            kept.pop_front();
        }
        kept.push_back((digest, Arc::clone(&tool)));
        Ok(tool)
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
