//! Where a worker gets its jobs: the server in its own process, or one across the network.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{BlobId, Lease, Need, Progress, Report, api};

/// A worker and its server have to be of one version, so that verdicts do not depend on who judges.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Carries that with each request of a worker's.
pub const VERSION_HEADER: &str = "assize-version";
/// Where a server serves its workers.
pub const WORKER_ROUTES: &str = "/worker/v1";

/// What a worker can do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Capabilities {
    /// Tells it from the others that share its token.
    pub name: String,
    /// The languages that it has.
    pub languages: Vec<api::Language>,
    /// The names of its environments.
    pub environments: Vec<String>,
    /// How many tests it runs at once.
    pub slots: u32,
    /// How many steps of a fixed program it does in a millisecond.
    pub speed: u32,
    /// What it multiplies time limits by, for each language where that is not 1.
    pub time_factors: BTreeMap<String, f64>,
    /// Its sandbox's backend and accounting.
    pub sandbox: String,
}

impl Capabilities {
    /// All that it can meet.
    pub fn needs_met(&self) -> impl Iterator<Item = Need> {
        let languages = self.languages.iter().map(|language| Need::Language(language.id.clone()));
        languages.chain(self.environments.iter().cloned().map(Need::Environment))
    }
}

/// Why a source did not do as it was asked.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    /// It may later.
    #[error("{0}")]
    Unavailable(String),
    /// It never will.
    #[error("{0}")]
    Refused(String),
}

impl From<std::io::Error> for SourceError {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

/// A queue of jobs, and the blobs that they need. Each call blocks.
pub trait JobSource: Send + Sync {
    /// Announces a worker. The jobs that one of its name held before go back to the queue.
    fn join(&self, capabilities: &Capabilities) -> Result<(), SourceError>;

    /// A job that fits the worker. If it `waits`, this takes some seconds to say that there is none.
    fn claim(&self, worker: &str, waits: bool) -> Result<Option<Lease>, SourceError>;

    /// Extends a lease, and says whether it is still the worker's.
    fn heartbeat(&self, lease: &str, progress: &[Progress]) -> Result<bool, SourceError>;

    /// Ends a lease. A report on one that has passed to another worker is ignored.
    fn finish(&self, lease: &str, report: &Report) -> Result<(), SourceError>;

    /// Gives back all that the worker holds, with no attempt counted.
    fn leave(&self, worker: &str) -> Result<(), SourceError>;

    /// Writes a blob to an empty file.
    fn download(&self, id: BlobId, file: &mut File) -> Result<(), SourceError>;

    /// Stores a blob.
    fn upload(&self, id: BlobId, file: File) -> Result<(), SourceError>;

    /// Where a blob lies, if that is on this machine and it need not be copied.
    fn path(&self, _id: BlobId) -> Option<PathBuf> {
        None
    }
}
