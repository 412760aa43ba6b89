//! The programs and problems that the measures use.

use std::fs::{self, Permissions};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use assize_judge::{Engine, Languages, Settings, Workspace};
use assize_sandbox::{Accounting, Backend, Sandbox};
use tempfile::TempDir;

use crate::Result;

const PROGRAMS: &[(&str, &str)] = &[
    ("bare", include_str!("programs/bare.c")),
    ("compute", include_str!("programs/compute.c")),
    ("hog", include_str!("programs/hog.c")),
    ("opens", include_str!("programs/opens.c")),
    ("writes", include_str!("programs/writes.c")),
    ("copy", include_str!("programs/copy.c")),
    ("empty", include_str!("programs/empty.c")),
    ("repeat", include_str!("programs/repeat.c")),
    ("spin", include_str!("programs/spin.c")),
    ("sum", include_str!("programs/sum.c")),
    ("touch", include_str!("programs/touch.c")),
];

const METADATA: &str = "problem_format_version: 2025-09
name: Sum
uuid: 5c0f1d0e-6f0b-4c57-9a55-0d6a3f1b7c11
limits:
  time_limit: 30
  output: 2048
";

pub struct Fixture {
    folder: TempDir,
    pub backend: Backend,
}

impl Fixture {
    pub fn new(backend: Backend) -> Result<Self> {
        // The temporary folder may be in memory, which would spoil the measure of ours.
        let fixture = Self { folder: tempfile::tempdir_in("/var/tmp")?, backend };
        fs::set_permissions(&fixture.folder, Permissions::from_mode(0o755))?;
        for (name, source) in PROGRAMS {
            fs::write(fixture.source(name), source)?;
        }
        for name in ["bare", "compute", "empty", "hog", "opens", "writes"] {
            let mut gcc = Command::new("gcc");
            output(
                gcc.args(["-O2", "-static", "-o"])
                    .arg(fixture.path(name))
                    .arg(fixture.source(name)),
            )?;
        }
        Ok(fixture)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn source(&self, name: &str) -> PathBuf {
        self.path(&format!("{name}.c"))
    }

    /// A package whose tests each have two numbers to add.
    pub fn problem(&self, name: &str, tests: usize) -> Result<PathBuf> {
        let problem = self.path(name);
        fs::create_dir_all(problem.join("data/secret"))?;
        fs::write(problem.join("problem.yaml"), METADATA)?;
        for test in 0..tests {
            let path = |extension| problem.join(format!("data/secret/{test:04}.{extension}"));
            fs::write(path("in"), format!("{test} 7\n"))?;
            fs::write(path("ans"), format!("{}\n", test + 7))?;
        }
        Ok(problem)
    }

    /// The same, for a program that prints nothing.
    pub fn silent_problem(&self, tests: usize) -> Result<PathBuf> {
        let problem = self.problem(&format!("silent-{tests}"), tests)?;
        for entry in fs::read_dir(problem.join("data/secret"))? {
            fs::write(entry?.path(), "")?;
        }
        Ok(problem)
    }

    /// The real binary.
    pub fn assize(&self, subcommand: &str) -> Command {
        let binary = std::env::var_os("CARGO_BIN_EXE_assize");
        let mut command = Command::new(binary.unwrap_or(env!("CARGO_BIN_EXE_assize").into()));
        command
            .arg(subcommand)
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env("ASSIZE_BACKEND", self.backend.to_string());
        command
    }

    /// The same, judging one of the programs with one slot.
    pub fn judge(&self, problem: &Path, program: &str) -> Command {
        let mut command = self.assize("judge");
        command.args(["--jobs", "1"]).arg(problem).arg(self.source(program));
        command
    }

    /// The sandbox that the binary would choose.
    pub fn sandbox(&self) -> Result<Sandbox> {
        let wanted = std::env::var("ASSIZE_ACCOUNTING").unwrap_or_default();
        let kind = Accounting::ALL.iter().filter(|kind| kind.to_string() == wanted);
        Ok(kind
            .fold(Sandbox::builder().backend(self.backend), |builder, &kind| {
                builder.accounting(kind)
            })
            .build()?)
    }

    /// The binary's engine with so many slots, and a folder for a package.
    pub fn engine(&self, jobs: usize) -> Result<(Engine, TempDir)> {
        let (workspace, sandbox) =
            (Arc::new(Workspace::create(&self.path("cache"))?), self.sandbox()?);
        sandbox.admit(workspace.path())?;
        let settings = Settings {
            jobs: NonZeroUsize::try_from(jobs)?,
            cache: None,
            secrets: Vec::new(),
            ceiling: Default::default(),
            time_factors: Default::default(),
            environments: Default::default(),
        };
        let scratch = workspace.folder("package")?;
        Ok((Engine::new(sandbox, Languages::load(None, None)?, workspace, settings), scratch))
    }

    /// The mean seconds of a fork, exec and wait of an empty static program.
    pub fn bare(&self, count: usize, gap_ms: u64) -> Result<f64> {
        let mut bare = Command::new(self.path("bare"));
        bare.arg(self.path("empty")).args([count.to_string(), gap_ms.to_string()]).env_clear();
        Ok(output(&mut bare)?.trim().parse()?)
    }
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.output().map_err(|error| format!("{:?}: {error}", command.get_program()))?;
    if !output.status.success() {
        return Err(
            format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    Ok(String::from_utf8(output.stdout)?)
}

pub fn seconds(command: &mut Command) -> Result<f64> {
    let began = Instant::now();
    output(command)?;
    Ok(began.elapsed().as_secs_f64())
}
