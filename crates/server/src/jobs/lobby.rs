//! Where idle workers wait. Those that can do the same jobs stand in one line, and only its first watches the
//! queue, so a new job costs the database one look and not one for each worker.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use assize_store::Worker;
use tokio::sync::OwnedMutexGuard;

use crate::lock;

type Line = Arc<tokio::sync::Mutex<()>>;

/// By what its workers can meet, and by their token if that is untrusted.
#[derive(Debug, Default)]
pub(crate) struct Lobby(Mutex<HashMap<(String, Option<i64>), Line>>);

impl Lobby {
    /// Waits until the worker is the first in its line, which it is until this is dropped.
    pub async fn turn(&self, worker: &Worker) -> OwnedMutexGuard<()> {
        let line = {
            let mut lines = lock(&self.0);
            lines.retain(|_, line| Arc::strong_count(line) > 1);
            Arc::clone(lines.entry((worker.met.clone(), worker.donor())).or_default())
        };
        line.lock_owned().await
    }
}
