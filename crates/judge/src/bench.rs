//! One problem, set up for any number of submissions.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use assize_model::{Definition, Execution, Files, Test};

use crate::error::Result;
use crate::executable::Executable;
use crate::{Cancel, Engine, Permit};

pub(crate) struct Bench<'a> {
    pub engine: &'a Engine,
    pub definition: &'a Definition,
    pub files: &'a dyn Files,
    pub cancel: &'a Cancel,
    pub permit: Permit,
    pub tests: Vec<&'a Test>,
    /// For each test, the number of the first that is like it. Only those are run.
    pub originals: Vec<usize>,
    /// A CPU time limit beyond this one earns no more wall time.
    pub wall_basis: Duration,
    tools: OnceLock<Tools>,
}

/// The problem's own programs.
pub(crate) struct Tools {
    pub validators: Vec<Arc<Executable>>,
    pub grader: Option<Arc<Executable>>,
}

impl<'a> Bench<'a> {
    /// `time_limit` is held against the operator's ceiling, with all else that the problem asks for.
    pub fn new(
        engine: &'a Engine,
        definition: &'a Definition,
        files: &'a dyn Files,
        time_limit: Duration,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        let (permit, tests) = (engine.permit(definition, time_limit)?, definition.root.tests());
        let mut firsts = HashMap::new();
        let original = |(number, test): (usize, &&Test)| {
            let first = *firsts.entry((test.input, test.answer)).or_insert(number);
            // Each test has an output of its own, where those are what is handed in.
            if tests[first].is_like(test) && definition.execution != Execution::SubmitAnswer {
                first
            } else {
                number
            }
        };
        let originals = tests.iter().enumerate().map(original).collect();
        Ok(Self {
            engine,
            definition,
            files,
            cancel,
            permit,
            tests,
            originals,
            wall_basis: Duration::MAX,
            tools: OnceLock::new(),
        })
    }

    /// Builds them ahead of their first use, which would otherwise do that in every slot at once.
    pub fn build_tools(&self) -> Result<()> {
        self.tools().map(drop)
    }

    pub fn tools(&self) -> Result<&Tools> {
        if let Some(tools) = self.tools.get() {
            return Ok(tools);
        }
        let Self { engine, definition, .. } = self;
        let build = |kind, program, unbuffered| {
            let mut sources = engine.read_tool(kind, program, self.files)?;
            sources.unbuffered = unbuffered;
            engine.tool(kind, &sources, &definition.limits, self.cancel)
        };
        let validators = definition
            .validators
            .iter()
            .map(|one| build("validator", &one.program, one.unbuffered));
        let validators = validators.collect::<Result<_>>()?;
        let grader =
            definition.grader.as_ref().map(|grader| build("grader", grader, false)).transpose()?;
        Ok(self.tools.get_or_init(|| Tools { validators, grader }))
    }
}
