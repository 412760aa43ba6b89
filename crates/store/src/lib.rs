//! All that a server keeps: SQLite or PostgreSQL, the queue, the change log, and blobs.
//!
//! Each query is written once, in the SQL that both databases share. What differs is in `sql/`, apart from
//! PostgreSQL's locks and notices.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

#[macro_use]
mod sql;

mod accounts;
mod audit;
mod backup;
mod blobs;
mod changes;
mod contests;
mod courses;
mod donors;
mod judgements;
mod leases;
mod migrate;
mod notices;
mod problems;
mod queue;
mod rejudges;
mod rejudgings;
mod runs;
mod submissions;
mod switches;
mod tokens;
mod versions;
mod workers;

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

pub use accounts::{Account, Role};
pub use audit::{Deed, Note};
pub use blobs::Blobs;
pub use changes::{Change, Signal};
pub use contests::{Basis, ContestRow, Edit, Head, Member, News, Placed, Placement};
pub use courses::{Course, CourseEdit, Enrolling, Invitation, Scope};
pub use donors::Opinion;
pub use judgements::{JudgementRow, Summary};
pub use leases::{Again, Ending, Job, MOST_LENT};
pub use problems::{Listed, Problem, ProblemChange};
pub use queue::{Backlog, Subject};
pub use rejudges::Rejudge;
pub use rejudgings::{Rejudged, Rejudging, RejudgingState, Venue};
pub use runs::{NewRun, Run};
pub use submissions::{Coursework, Filter, InContest, NewSubmission, Submission};
pub use switches::Switch;
pub use tokens::{Bearer, NewToken, Token};
pub use versions::{NewVersion, Version};
pub use workers::Worker;

use self::changes::Signals;
use self::sql::Database;

/// Why the store did not do as it was asked. It has then changed nothing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The database failed.
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    /// A file failed, or what was read is damaged.
    #[error("the storage failed: {0}")]
    Io(#[from] std::io::Error),
    /// The S3 store failed.
    #[error("the blob store failed: {0}")]
    S3(#[from] object_store::Error),
    /// It goes against what is stored.
    #[error("{0}")]
    Conflict(String),
}

/// The result of anything here.
pub type Result<T> = std::result::Result<T, Error>;

/// A server's state. Several processes may have it open at once.
#[derive(Debug)]
pub struct Store {
    db: Database,
    signals: Signals,
    /// Files by their hashes.
    pub blobs: Blobs,
}

impl Store {
    /// Opens it, making it or bringing it up to date if need be. What has no URL lies in `folder`.
    pub async fn open(folder: &Path, database: Option<&str>, blobs: Option<&str>) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let db = Database::open(folder, database).await?;
        let store = Self {
            signals: Signals::new(&db, folder).await?,
            db,
            blobs: Blobs::open(folder, blobs)?,
        };
        store.migrate().await?;
        store.owns_blobs().await.map(|_| store)
    }

    /// Fails unless the database answers.
    pub async fn ping(&self) -> Result<()> {
        self.one::<i64>(sql!("SELECT value FROM counters")).await.map(drop)
    }
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

/// A random number from 0 to just under 1.
pub fn lot() -> f64 {
    f64::from(getrandom::u32().expect("Linux has getrandom")) / 2_f64.powi(32)
}

/// 192 random bits, in hexadecimal.
pub fn secret() -> String {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).expect("Linux has getrandom");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
