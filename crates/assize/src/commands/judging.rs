//! The flags that `judge` and `grade` share.

use assize_judge::{Cancel, Engine, Job};
use assize_model::{Bytes, Files, Package, Permissions, Problem, Seconds, Viewer, Visibility};

use crate::failure::Result;
use crate::host::Host;
use crate::terminal::{self, Spinner};

/// What submissions are judged under.
#[derive(Debug, clap::Args)]
pub struct Terms {
    /// The language of what is handed in [default: by its extension]
    #[arg(long, short, value_name = "ID")]
    pub language: Option<String>,
    /// CPU time for each test, such as 2s or 500ms [default: the problem's]
    #[arg(long, short, value_name = "TIME")]
    time: Option<Seconds>,
    /// Memory for each test, such as 256M [default: the problem's]
    #[arg(long, short, value_name = "SIZE", value_parser = super::memory_limit)]
    memory: Option<Bytes>,
    #[command(flatten)]
    ceiling: super::CeilingArg,
}

impl Terms {
    pub fn ceiling(&self, host: &Host) -> Result<Permissions> {
        host.ceiling(self.ceiling.policy.as_deref())
    }

    pub fn prepare(
        &self,
        engine: &Engine,
        mut package: Package,
        files: &dyn Files,
        spinner: &Spinner,
        cancel: &Cancel,
    ) -> Result<Problem> {
        if !package.definition.execution.protects_grade() {
            spinner.above(|| terminal::caution(assize_formats::UNPROTECTED));
        }
        package.timing.stated = self.time.map(|time| time.0).or(package.timing.stated);
        let mut problem = engine.prepare(
            package,
            files,
            Job { cancel, events: &|event| spinner.follow(event) },
        )?;
        let limits = &mut problem.definition.limits;
        limits.memory = self.memory.unwrap_or(limits.memory);
        Ok(problem)
    }
}

/// Who reads the results.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Audience {
    /// Visible tests only
    #[value(alias = "visible")]
    Student,
    /// A student, once the work is due
    #[value(alias = "after-due-date")]
    AfterDueDate,
    /// A student, once the grades are published
    #[value(alias = "after-published")]
    AfterPublished,
    /// Everything
    Staff,
}

impl From<Audience> for Viewer {
    fn from(audience: Audience) -> Self {
        match audience {
            Audience::Student => Self(Visibility::Visible),
            Audience::AfterDueDate => Self(Visibility::AfterDueDate),
            Audience::AfterPublished => Self(Visibility::AfterPublished),
            Audience::Staff => Self::STAFF,
        }
    }
}
