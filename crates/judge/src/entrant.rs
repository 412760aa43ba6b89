//! Making a submission ready for one problem.

use std::collections::BTreeMap;

use assize_model::Execution;

use crate::bench::Bench;
use crate::build::{Build, Role};
use crate::error::Result;
use crate::executable::Executable;
use crate::suite::Candidate;
use crate::trial::Trial;
use crate::{Sources, Submission, function};

/// What a submission is, once it has been built.
pub(crate) enum Entrant {
    Unbuilt,
    Program(Box<Executable>),
    Suite(Box<Candidate>),
    Outputs(BTreeMap<String, Vec<u8>>),
}

impl Bench<'_> {
    /// Builds a submission, with the files that the problem adds to it.
    pub fn enter(&self, submission: &Submission) -> Result<Trial<'_>> {
        let Self { engine, definition, .. } = self;
        let mut trial = Trial::unbuilt(self, String::new());
        let sources = match submission {
            Submission::Outputs(outputs) => {
                trial.entrant = Entrant::Outputs(outputs.clone());
                return Ok(trial);
            }
            Submission::Files(files) => {
                Sources { files: files.clone(), ..Sources::empty("", &engine.languages.scripts) }
            }
            Submission::Program(sources) => {
                trial.language = Some(sources.language.id.clone());
                trial.time_factor = engine.time_factor(&sources.language);
                if let Some(limit) = definition.limits.code.filter(|&limit| sources.size() > limit)
                {
                    trial.compile_output =
                        format!("The source is larger than this problem's limit of {limit}.\n");
                    return Ok(trial);
                }
                sources.with_included(&definition.included, self.files, &engine.languages)?
            }
        };
        let sources = self.equip(sources)?;
        if let Execution::Suite(suite) = &definition.execution {
            (trial.entrant, trial.compile_output) = self.enter_suite(suite, sources)?;
        } else {
            (trial.entrant, trial.compile_output) = self.enter_program(&sources)?;
            trial.deferred = sources.harness.defers_build.then_some(sources);
        }
        Ok(trial)
    }

    /// Adds the problem's flags and libraries, and a function's harness.
    fn equip(&self, mut sources: Sources) -> Result<Sources> {
        sources.flags.extend_from_slice(&self.definition.flags);
        sources.unbuffered = self.definition.unbuffered;
        sources.libraries = self.engine.libraries(self.definition)?;
        if let Execution::Function(_) = self.definition.execution {
            function::attach(self.definition, &mut sources)?;
        }
        Ok(sources)
    }

    /// The program, and what the compiler said.
    fn enter_program(&self, sources: &Sources) -> Result<(Entrant, String)> {
        const HINT: &str =
            "\nDefine what the problem asks for with the names and types of its starter code.\n";
        Ok(match self.build(sources)? {
            Build { executable: Some(built), output } => (Entrant::Program(built.into()), output),
            Build { output, .. } if output.contains("assize_") => (Entrant::Unbuilt, output + HINT),
            Build { output, .. } => (Entrant::Unbuilt, output),
        })
    }

    /// Builds it with what the problem has asked for.
    pub fn build(&self, sources: &Sources) -> Result<Build> {
        let definition = self.definition;
        let build =
            self.engine.build(sources, Role::Submission, &definition.limits, self.cancel)?;
        let uses_files = definition.files != Default::default()
            || definition.execution.shares_runs()
            || self.tests.iter().any(|test| !test.setup.files.is_empty());
        Ok(Build {
            executable: build.executable.map(|built| built.permitted(&self.permit, uses_files)),
            ..build
        })
    }
}
