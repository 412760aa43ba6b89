//! Running a built submission on tests.

mod batch;
mod interactive;

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use assize_model::{
    Bytes, Check, Execution, FileId, Files, Outcome, Problem, Resources, Test, Verdict,
};
use assize_sandbox::{Command, Finished};
use tempfile::TempDir;

use crate::check::validator::{self, Validator};
use crate::error::{Doing, Result};
use crate::executable::Executable;
use crate::schedule::Schedule;
use crate::workspace::place;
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
        let host = rustix::system::sysinfo();
        let fit = host.totalram * u64::from(host.mem_unit) / self.limits().memory.0;
        self.engine.settings.jobs.get().min(fit as usize).max(1)
    }

    fn run(&self, test: &Test, slot: &mut Slot, cancel: &Cancel) -> Result<Outcome> {
        let (run, (verdict, message)) = match (self.problem.definition.execution, &test.check) {
            (Execution::Batch, Check::Tokens(rules)) => self.compare(test, rules, cancel)?,
            (Execution::Batch, Check::Validators(args)) => {
                self.validate(test, args, slot, cancel)?
            }
            (Execution::Interactive, _) => self.interact(test, slot, cancel)?,
        };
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

    /// Opens test data after its byte-order mark, which an editor may have added and no program expects.
    fn open(&self, id: FileId) -> Result<File> {
        let open = || {
            let (mut file, mut start) = (self.files.open(id)?, [0; 3]);
            if file.read(&mut start)? < start.len() || start != *"\u{feff}".as_bytes() {
                file.rewind()?;
            }
            Ok(file)
        };
        open().doing("read a test")
    }

    fn open_answer(&self, test: &Test) -> Result<Box<dyn Read>> {
        Ok(match test.answer {
            Some(answer) => Box::new(self.open(answer)?),
            None => Box::new(io::empty()),
        })
    }

    /// Copies a test into the slot's folder, which only validators are granted.
    fn show_to_validators<'s>(&self, test: &Test, slot: &'s mut Slot) -> Result<&'s Path> {
        let folder = match slot {
            Some(folder) => folder,
            None => {
                slot.insert(self.engine.workspace.folder("test").doing("make a folder for tests")?)
            }
        };
        let folder = TempDir::path(folder);
        let input: Box<dyn Read> = Box::new(self.open(test.input)?);
        for (name, contents) in
            [(validator::INPUT, input), (validator::ANSWER, self.open_answer(test)?)]
        {
            // Writing over the last test's copy would make ext4 flush it to disk.
            let _ = fs::remove_file(folder.join(name));
            place(folder, name.as_ref(), contents).doing("copy a test")?;
        }
        Ok(folder)
    }
}

/// A verdict, and the reason for it.
type Decision = (Verdict, String);
