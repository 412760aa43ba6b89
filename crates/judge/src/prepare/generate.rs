//! Running a package's generators.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use assize_model::{Bytes, Diagnostic, FileId, Generation, Pending, Resources};
use assize_sandbox::{Input, Output};

use crate::bench::Bench;
use crate::error::{Doing, Result};
use crate::executable::Executable;
use crate::failure::passed_output_limit;
use crate::run::Run;
use crate::schedule::side_by_side;
use crate::{Event, Job};

/// All that a package's generators may make.
const LARGEST_TOTAL: Bytes = Bytes::mib(4096);

impl Bench<'_> {
    pub fn generate(&self, pending: &Pending, job: Job<'_>) -> Result<()> {
        let (engine, limits) = (self.engine, &self.definition.limits);
        let generators =
            engine.crew(limits.build.memory).map(&pending.generators, |(program, _)| {
                (job.events)(Event::Generating);
                engine.tool(
                    "generator",
                    &engine.read_tool("generator", program, self.files)?,
                    limits,
                    self.cancel,
                )
            })?;
        let total = AtomicU64::new(0);
        engine.crew(limits.validation.memory).map(&pending.generations, |generation| {
            let (program, asked) = &pending.generators[generation.generator];
            // A package may lower these limits. Raising them would take the operator's leave.
            let usual = limits.validation;
            let limits = Resources {
                time: asked.time.min(usual.time),
                memory: asked.memory.min(usual.memory),
                ..*asked
            };
            let size = self.run_generator(&generators[generation.generator], generation, limits)?;
            let fault = match size {
                Ok(size) if total.fetch_add(size, Ordering::Relaxed) + size <= LARGEST_TOTAL.0 => {
                    return Ok(());
                }
                Ok(_) => format!("takes the generated tests beyond {LARGEST_TOTAL}"),
                Err(ending) => ending,
            };
            let message = format!("for test {}, this generator {fault}", generation.test);
            Err(Diagnostic::new(&program.name, message, "correct the generator, or its arguments")
                .into())
        })?;
        Ok(())
    }

    /// How much it made, or how it failed.
    fn run_generator(
        &self,
        generator: &Executable,
        generation: &Generation,
        limits: Resources,
    ) -> Result<Result<u64, String>> {
        let mut command =
            generator.with_own_files(generator.command(limits)?)?.args(&generation.args);
        if let Some(stdin) = generation.stdin {
            command = command.stdin(
                Input::copy_of(&self.open(stdin)?, self.engine.workspace.path())
                    .doing("copy a generator's input")?,
            );
        }
        let (stderr, writer) = io::pipe().doing("make a pipe")?;
        let command = match generation.stderr.map(|_| Output::pipe(writer)) {
            Some(pipe) => command.stderr(pipe),
            None => command,
        };
        let keep = |stream: &mut dyn Read, file: Option<FileId>| {
            let copy = |file| {
                io::copy(&mut stream.take(limits.output.0 + 1), &mut self.files.create(file)?)
            };
            file.map_or(Ok(0), copy).doing("keep a generated test")
        };
        let mut run =
            Run::start(&self.engine.sandbox, &generator.policy(limits), command, self.cancel)?;
        let (answer, (input, run)) = side_by_side(
            || keep(&mut { stderr }, generation.stderr),
            || (keep(&mut run, generation.stdout), run.wait()),
        );
        let (size, run) = (input? + answer?, run?);
        Ok(match generator.failure(&run, limits) {
            _ if size > limits.output.0 => Err(passed_output_limit(limits.output)),
            Some((_, ending)) => {
                Err(format!("{ending}\n{}", generator.text(&run.stderr)).trim().to_owned())
            }
            None => Ok(size),
        })
    }
}
