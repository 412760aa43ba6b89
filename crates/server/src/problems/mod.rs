//! Finding a problem and its versions, and the limits that may be set for one.

mod cache;
mod draft;

use std::sync::Arc;
use std::time::Duration;

use assize_model::{Bytes, Seconds};
use assize_store::{Signal, Version};

pub(crate) use self::cache::Cache;
pub use self::draft::import;
pub(crate) use self::draft::{Draft, UNPACKING, check_id, is_zip};
use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::Caller;

impl Server {
    /// The one of this id, if it is in the archive or the caller is staff.
    pub(crate) async fn problem(
        &self,
        caller: Option<&Caller>,
        id: &str,
    ) -> Result<assize_store::Problem> {
        let problem = self.store.problem(id).await?.ok_or(Fault::missing("problem"))?;
        match caller.is_some_and(Caller::is_staff) || self.store.is_in_archive(problem.id).await? {
            true => Ok(problem),
            false => Err(Fault::missing("problem")),
        }
    }

    /// A version, once it is ready or has failed, or else when `patience` is up.
    pub(crate) async fn once_prepared(&self, id: i64, patience: Duration) -> Result<Version> {
        let is_done = |version: &Version| version.prepared.is_some() || version.fault.is_some();
        let is_wanted = |signal| matches!(signal, Signal::Problem(_));
        self.watch(patience, is_wanted, || self.version(Some(id)), is_done).await
    }

    /// This is a courtesy: if the server stops meanwhile, the jury has a button for it.
    pub(crate) fn verify_once_ready(self: &Arc<Self>, id: i64) {
        let app = Arc::clone(self);
        tokio::spawn(async move {
            let version = app.once_prepared(id, Duration::from_hours(1)).await?;
            if version.prepared.is_some() {
                app.store.verify(&version).await?;
            }
            Result::<_>::Ok(())
        });
    }

    pub(crate) async fn version(&self, id: Option<i64>) -> Result<Version> {
        self.store
            .version(id.ok_or(Fault::missing("problem"))?)
            .await?
            .ok_or(Fault::missing("problem"))
    }
}

/// A time limit that somebody has asked for in a field.
pub(crate) fn time_limit(field: &str, seconds: f64) -> Result<Duration> {
    let time = Seconds::new(seconds).filter(|_| (0.001..=3600.0).contains(&seconds));
    time.map(|time| time.0).ok_or(Fault::invalid(field, "it is from 0.001 to 3600 seconds"))
}

/// A memory limit, likewise.
pub(crate) fn memory_limit(field: &str, size: Bytes) -> Result<Bytes> {
    let size = Some(size).filter(|size| (Bytes::mib(1)..=Bytes::mib(1 << 20)).contains(size));
    size.ok_or(Fault::invalid(field, "it is from 1 MiB to 1 TiB"))
}
