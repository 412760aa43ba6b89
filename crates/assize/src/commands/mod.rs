//! One module for each command. Its `main` returns the exit status.

pub mod admin;
pub mod answers;
pub mod doctor;
pub mod grade;
pub mod judge;
mod judging;
pub mod languages;
pub mod manual;
pub mod new;
pub mod run;
pub mod serve;
mod service;
pub mod standings;
pub mod starter;
pub mod submit;
pub mod tricks;
pub mod verify;
pub mod worker;

use std::io;
use std::path::{Path, PathBuf};

use assize_judge::Workspace;
use assize_model::{Bytes, Diagnostic};
use assize_sandbox::Enforcement;
use include_dir::{Dir, include_dir};
use serde_json::Value;
use tempfile::TempDir;

use crate::failure::{self, Failure};

static EXAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../examples");

/// The flag of every command that runs a problem's code.
#[derive(Debug, clap::Args)]
struct CeilingArg {
    /// The most that a problem may ask for: paths, hosts, processes and limits
    #[arg(long, value_name = "FILE", env = "ASSIZE_POLICY")]
    policy: Option<PathBuf>,
}

/// A folder for what is unpacked or made for one package.
fn package_folder(workspace: &Workspace) -> failure::Result<TempDir> {
    workspace.folder("package").map_err(|error| Failure::io("make a folder", &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(
        path.display(),
        format!("cannot be written: {error}"),
        "check its folder, and the permissions",
    )
}

/// A bare number is bytes, which is rarely what was meant.
fn memory_limit(text: &str) -> Result<Bytes, &'static str> {
    let limit = Some(text.parse()?).filter(|&limit| limit >= Bytes::mib(1));
    limit.ok_or("that is less than 1 MiB: give a unit, as in 256M")
}

/// Each promise of a policy, with what keeps it.
fn enforced_json(enforcement: Enforcement) -> Value {
    enforcement.promises().into_iter().collect()
}

/// The promises whose figures are sampled, so that a run can overshoot them.
fn sampled(enforcement: Enforcement) -> Vec<&'static str> {
    let sampled = enforcement.promises().into_iter().filter(|&(_, means)| means == "sampling");
    sampled.map(|(promise, _)| promise).collect()
}
