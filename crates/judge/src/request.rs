//! Building a program and running it on some inputs, with no problem to judge it by.

use std::fs::File;
use std::num::NonZeroU32;

use assize_model::{
    Bytes, Definition, Diagnostic, FileId, Files, Limits, Permissions, Ran, RunBuild, RunReport,
    RunRequest, Verdict,
};
use assize_sandbox::{Input, Output};

use crate::bench::Bench;
use crate::build::without_source_folder;
use crate::error::{Doing, Result};
use crate::execute::Attempt;
use crate::run::Run;
use crate::upload::{InMemory, NAME};
use crate::{Cancel, Engine, Languages, Sources};

impl Sources {
    /// Reads and checks its program. This runs nothing, and needs no toolchain.
    pub fn of_request(request: &RunRequest, languages: &Languages) -> Result<Self, Diagnostic> {
        let (program, files) = InMemory::of(&request.upload)?;
        let mut sources = match request.build {
            RunBuild::Scripts => Self {
                files: crate::build::contents(&program, &files)?,
                compiled: vec!["run".to_owned()],
                ..Self::empty(NAME, &languages.scripts)
            },
            _ => Self::read(&program, &files, languages)?,
        };
        sources.flags.clone_from(&request.flags);
        sources.harness.defers_build =
            request.build == RunBuild::Unchecked && !sources.language.is_compiled();
        Ok(sources)
    }
}

impl Engine {
    /// Builds a program once, and runs it on each input.
    pub fn run(&self, request: &RunRequest, cancel: &Cancel) -> Result<RunReport> {
        let RunRequest { time, wall, memory, stack, output, .. } = *request;
        let most = self.most_processes();
        let definition = Definition {
            name: NAME.to_owned(),
            limits: Limits { memory, output, ..Limits::default() },
            request: Permissions {
                wall,
                stack,
                processes: NonZeroU32::new(request.processes.min(most)),
                ..Permissions::default()
            },
            ..Definition::default()
        };
        let inputs = InMemory(request.inputs.iter().map(|input| &input[..]).collect());
        let bench = Bench::new(self, &definition, &inputs, time, cancel)?;
        let build = bench.build(&Sources::of_request(request, &self.languages)?)?;
        let Some(program) = &build.executable else {
            return Ok(RunReport { compile_output: build.output, runs: None });
        };
        let attempt = Attempt::new(&bench, program, time, memory, cancel);
        let runs = self.crew(memory).map(0..request.inputs.len() * request.repeats, |place| {
            attempt
                .run_on(
                    request,
                    &inputs.open(FileId(place / request.repeats)).doing("copy an input")?,
                )
                .or_else(|error| {
                    let refusal = program.refusal(&error).ok_or(error)?;
                    Ok(Ran { failure: Some((Verdict::RTE, refusal)), ..Ran::default() })
                })
        })?;
        Ok(RunReport { runs: Some(runs), compile_output: build.output })
    }
}

impl Attempt<'_> {
    fn run_on(&self, request: &RunRequest, input: &File) -> Result<Ran> {
        let (program, engine, kept) =
            (self.submission, self.bench.engine, request.output.0 as usize);
        let input = Input::copy_of(input, engine.workspace.path()).doing("copy an input")?;
        let command = program
            .with_own_files(program.command(self.limits)?)?
            .args(&request.args)
            .stdin(input)
            .stdout(Output::capture(kept));
        let command = if request.merges_streams {
            command.stderr_to_stdout()
        } else {
            command.stderr(Output::capture(kept))
        };
        let policy = request
            .file_size
            .iter()
            .fold(self.policy(), |policy, size| policy.file_size_bytes(size.0));
        let run = Run::start(&engine.sandbox, &policy, command, self.cancel)?.wait()?;
        let stderr = str::from_utf8(run.stderr.head())
            .map(|text| without_source_folder(text, program.folder.path()).into_bytes());
        Ok(Ran {
            failure: program.failure(&run, self.limits),
            stdout: run.stdout.head().to_vec().into(),
            stderr: stderr.unwrap_or_else(|_| run.stderr.head().to_vec()).into(),
            cpu_time: run.report.cpu_time,
            wall_time: run.report.wall_time,
            memory: Bytes(run.report.memory_bytes),
            exit_code: run.report.exit_code,
            signal: run.report.signal,
        })
    }
}
