//! Running a built submission on one test.

mod batch;
mod interactive;
mod measured;
mod test_data;
mod together;

use std::time::Duration;

use assize_model::{
    Bytes, Execution, NamedFiles, Outcome, Permissions, Resources, Test, Verdict, excerpt,
};
use assize_sandbox::{Command, Finished, Policy};

pub(crate) use self::measured::Measured;
pub(crate) use self::test_data::Marks;
use crate::Cancel;
use crate::bench::Bench;
use crate::check::{Desk, Pass, Ruling};
use crate::error::Result;
use crate::executable::{Executable, scratch_limit};
use crate::run::wall_limit;

/// A submission under one set of limits.
pub(crate) struct Attempt<'a> {
    pub bench: &'a Bench<'a>,
    pub submission: &'a Executable,
    pub limits: Resources,
    pub cancel: &'a Cancel,
}

impl Bench<'_> {
    /// A limit that the problem does not set is the usual one, or the operator's if that is lower.
    fn limit<T: Ord + Copy>(&self, key: fn(&Permissions) -> Option<T>, usual: T) -> T {
        let most = key(&self.engine.settings.ceiling).map_or(usual, |most| most.min(usual));
        key(&self.definition.request).unwrap_or(most)
    }

    pub(crate) fn wall_limit(&self, time_limit: Duration) -> Duration {
        self.limit(|policy| policy.wall, wall_limit(time_limit.min(self.wall_basis)))
    }
}

impl<'a> Attempt<'a> {
    pub fn new(
        bench: &'a Bench<'a>,
        submission: &'a Executable,
        time: Duration,
        memory: Bytes,
        cancel: &'a Cancel,
    ) -> Self {
        Self {
            bench,
            submission,
            limits: Resources { time, memory, output: bench.definition.limits.output },
            cancel,
        }
    }

    /// Runs one pass after another, for as long as the validator asks for more.
    pub fn run(&self, test: &Test, desk: &mut Desk) -> Result<Measured> {
        let (mut measured, mut feedback) = (Measured::begin(self.limits.time), None);
        for number in 1.. {
            let (run, mut ruling) = match self
                .pass(Pass { test, feedback: feedback.as_ref() }, desk)
            {
                Ok(result) => result,
                Err(error) => {
                    let refusal = self.submission.refusal(&error).ok_or(error)?;
                    return Ok(Measured::without_run(Outcome::without_run(Verdict::RTE, refusal)));
                }
            };
            measured.add(&run.report);
            let most = self.bench.definition.passes;
            let fault = match (ruling.asks_for_more(), ruling.verdict, most) {
                (false, ..) => None,
                (_, Verdict::AC, Some(most)) if number < most => {
                    feedback = ruling.feedback;
                    continue;
                }
                (_, Verdict::AC, Some(most)) => Some(format!("asks for more than {most} passes")),
                (_, _, Some(_)) => {
                    Some("rejected the output, and yet wrote nextpass.in".to_owned())
                }
                (_, _, None) => {
                    Some("wrote nextpass.in, and this problem's type is not multi-pass".to_owned())
                }
            };
            if let Some(fault) = fault {
                ruling = Ruling::new(Verdict::JE, format!("the validator {fault}"));
            } else if most.is_some() && ruling.verdict != Verdict::AC {
                ruling.message = format!("pass {number}: {}", ruling.message);
            }
            let printed = (ruling.verdict != Verdict::AC).then(|| {
                let (head, is_more) = (run.stdout.head(), !run.stdout.tail().is_empty());
                (excerpt(head, is_more), self.submission.text(&run.stderr))
            });
            measured.end(ruling, printed.unwrap_or_default());
            break;
        }
        Ok(measured)
    }

    fn pass(&self, pass: Pass<'_>, desk: &mut Desk) -> Result<(Finished, Ruling)> {
        let (run, ruling) = match self.bench.definition.execution {
            Execution::Interactive => self.interact(pass, desk)?,
            _ => self.batch(pass, desk)?,
        };
        // The JVM exits with 0 when a thread other than the main one runs out of heap.
        let may_be_out_of_heap = ruling.verdict == Verdict::WA && run.report.success();
        let out_of_heap =
            may_be_out_of_heap.then(|| self.submission.out_of_heap(&run, self.limits)).flatten();
        Ok((run, out_of_heap.map_or(ruling, Ruling::from)))
    }

    pub fn policy(&self) -> Policy {
        let (bench, any) = (self.bench, Bytes(u64::MAX));
        let policy = (self.submission.policy(self.limits))
            .wall_time(bench.wall_limit(self.limits.time))
            .scratch_bytes(bench.limit(|policy| policy.scratch, scratch_limit(self.limits)).0);
        match bench.limit(|policy| policy.stack, any) {
            stack if stack == any => policy,
            stack => policy.stack_bytes(stack.0),
        }
    }

    fn command(&self, test: &Test) -> Result<Command> {
        let (definition, setup) = (self.bench.definition, &test.setup);
        let command = self.submission.command(self.limits)?.args(&setup.args);
        if definition.read_only_folder
            && setup.files.is_empty()
            && definition.files == NamedFiles::default()
        {
            return Ok(self.submission.among_own_files(command));
        }
        self.bench.with_files(self.submission.with_own_files(command)?, &setup.files)
    }

    fn failure(&self, run: &Finished) -> Option<Ruling> {
        self.submission.failure(run, self.limits).map(Ruling::from)
    }
}
