//! Running a built submission on tests.

mod batch;
mod interactive;
mod test_data;

use std::sync::Arc;
use std::time::Duration;

use assize_model::{
    Bytes, Check, Execution, Files, Outcome, Permissions, Problem, Resources, Test, Verdict,
};
use assize_sandbox::{Command, Finished, Policy};
use tempfile::TempDir;

use crate::check::validator::Validator;
use crate::error::Result;
use crate::executable::{Executable, scratch_limit};
use crate::run::wall_limit;
use crate::schedule::Schedule;
use crate::{Cancel, Engine, Event, Job, OnFailure};

/// One submission against one problem.
pub(crate) struct Trial<'a> {
    pub engine: &'a Engine,
    pub problem: &'a Problem,
    pub files: &'a dyn Files,
    pub submission: &'a Executable,
    pub validators: &'a [Arc<Executable>],
}

/// What a slot keeps from test to test: the folder through which validators see the current one.
type Slot = Option<TempDir>;

impl Trial<'_> {
    /// The outcomes of the first tests, up to where the rest are skipped.
    pub fn run_all(&self, on_failure: OnFailure, job: Job<'_>) -> Result<Vec<Outcome>> {
        let tests = self.problem.definition.root.tests();
        (job.events)(Event::Testing);
        let schedule = Schedule {
            tasks: tests.len(),
            slots: self.slots(),
            cancel: job.cancel,
            is_last: &|outcome: &Outcome| {
                on_failure == OnFailure::Stop && outcome.verdict != Verdict::AC
            },
            deliver: &|index, outcome| {
                (job.events)(Event::Tested {
                    name: tests[index].name.clone(),
                    outcome: outcome.clone(),
                });
            },
        };
        schedule.run(|slot, index, cancel| self.run(tests[index], slot, cancel))
    }

    /// No more tests run at once than the host has memory for.
    fn slots(&self) -> usize {
        let fit = self.engine.sandbox.memory_available() / self.limits().memory.0;
        self.engine.settings.jobs.get().min(fit as usize).max(1)
    }

    fn run(&self, test: &Test, slot: &mut Slot, cancel: &Cancel) -> Result<Outcome> {
        let result = match (self.problem.definition.execution, &test.check) {
            (Execution::Batch, Check::Tokens(rules)) => self.compare(test, rules, cancel),
            (Execution::Batch, Check::Validators(args)) => self.validate(test, args, slot, cancel),
            (Execution::Interactive, _) => self.interact(test, slot, cancel),
        };
        let (run, mut decision) = match result {
            Ok(result) => result,
            Err(error) => {
                return self.submission.refusal(&error).map(Outcome::not_started).ok_or(error);
            }
        };
        if decision.0 == Verdict::WA && run.report.success() {
            // The JVM exits with 0 when a thread other than the main one runs out of heap.
            decision = self.submission.out_of_heap(&run, self.limits()).unwrap_or(decision);
        }
        let (verdict, message) = decision;
        let report = &run.report;
        Ok(Outcome {
            verdict,
            message,
            cpu_time: report.cpu_time,
            wall_time: report.wall_time,
            memory: Bytes(report.memory_bytes),
            exit_code: report.exit_code,
            signal: report.signal,
            stderr: if verdict == Verdict::AC {
                String::new()
            } else {
                self.submission.text(&run.stderr)
            },
        })
    }

    fn limits(&self) -> Resources {
        let limits = &self.problem.definition.limits;
        Resources { time: self.problem.time_limit, memory: limits.memory, output: limits.output }
    }

    /// A limit that the problem does not set is the usual one, or the operator's if that is lower.
    fn limit<T: Ord + Copy>(&self, key: fn(&Permissions) -> Option<T>, usual: T) -> T {
        let most = key(&self.engine.settings.ceiling).map_or(usual, |most| most.min(usual));
        key(&self.problem.definition.request).unwrap_or(most)
    }

    fn wall_limit(&self) -> Duration {
        self.limit(|policy| policy.wall, wall_limit(self.problem.time_limit))
    }

    fn policy(&self) -> Policy {
        let (limits, any) = (self.limits(), Bytes(u64::MAX));
        let policy = (self.submission.policy(limits))
            .wall_time(self.wall_limit())
            .scratch_bytes(self.limit(|policy| policy.scratch, scratch_limit(limits)).0);
        match self.limit(|policy| policy.stack, any) {
            stack if stack == any => policy,
            stack => policy.stack_bytes(stack.0),
        }
    }

    fn command(&self, test: &Test) -> Result<Command> {
        Ok(self.submission.command(self.limits())?.args(&test.args))
    }

    fn failure(&self, run: &Finished) -> Option<Decision> {
        self.submission.failure(run, self.limits())
    }

    fn validators(&self) -> impl Iterator<Item = Validator<'_>> {
        let limits = self.problem.definition.limits.validation;
        self.validators.iter().map(move |program| Validator { program, limits })
    }
}

/// A verdict, and the reason for it.
type Decision = (Verdict, String);
