//! Having prepared problems and their statements at hand.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};

use assize_model::{Bytes, Problem};
use assize_protocol::{BlobId, Edition};
use assize_statement::Statement;
use assize_store::Version;

use crate::fault::{Fault, Result};
use crate::{Server, lock};

const PROBLEMS_KEPT: usize = 64;
const STATEMENTS_KEPT: Bytes = Bytes::mib(48);

/// A blob's contents never change, so nothing here goes stale.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    problems: Recent<Edition, Problem>,
    statements: Recent<BlobId, Statement>,
    blobs: Recent<BlobId, HashSet<BlobId>>,
}

/// Values with their weights. The latest to be used come first.
#[derive(Debug)]
struct Recent<K, V>(Mutex<VecDeque<(K, Arc<V>, usize)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V> Recent<K, V> {
    fn get(&self, key: &K) -> Option<Arc<V>> {
        let mut all = lock(&self.0);
        let place = all.iter().position(|(other, ..)| other == key)?;
        all.make_contiguous()[..=place].rotate_right(1);
        Some(Arc::clone(&all[0].1))
    }

    /// It drops the oldest of the others until they weigh no more than `most`.
    fn keep(&self, key: K, value: V, weight: usize, most: usize) -> Arc<V> {
        let (mut all, value, mut total) = (lock(&self.0), Arc::new(value), 0);
        all.retain(|(other, _, weight)| {
            total += weight;
            *other != key && total <= most
        });
        all.push_front((key, Arc::clone(&value), weight));
        value
    }
}

impl Server {
    /// The problem of a version that is ready, under that version's limits.
    pub(crate) async fn prepared(&self, version: &Version) -> Result<Arc<Problem>> {
        self.problem_of(version.edition()).await
    }

    pub(crate) async fn problem_of(&self, edition: Option<Edition>) -> Result<Arc<Problem>> {
        let edition = edition.ok_or(Fault::missing("problem"))?;
        if let Some(problem) = self.problems.problems.get(&edition) {
            return Ok(problem);
        }
        let problem = edition.apply(&self.problem_in(edition.prepared).await?).into_owned();
        Ok(self.problems.problems.keep(edition, problem, 1, PROBLEMS_KEPT))
    }

    /// Those that a prepared problem's files are in.
    pub(crate) async fn blobs_of(&self, prepared: BlobId) -> Result<Arc<HashSet<BlobId>>> {
        if let Some(blobs) = self.problems.blobs.get(&prepared) {
            return Ok(blobs);
        }
        let blobs = self.store.blobs.prepared(prepared).await?.files.into_values().collect();
        Ok(self.problems.blobs.keep(prepared, blobs, 1, PROBLEMS_KEPT))
    }

    pub(crate) async fn statement(&self, version: &Version) -> Result<Arc<Statement>> {
        if let Some(statement) = self.problems.statements.get(&version.statement) {
            return Ok(statement);
        }
        let statement: Statement = self.store.blobs.decoded(version.statement).await?;
        let weight = statement.files.values().fold(64 << 10, |sum, file| sum + file.contents.len());
        Ok(self.problems.statements.keep(
            version.statement,
            statement,
            weight,
            STATEMENTS_KEPT.0 as usize,
        ))
    }

    pub(crate) async fn problem_in(&self, blob: BlobId) -> Result<Problem> {
        Ok(self.store.blobs.prepared(blob).await?.problem)
    }
}
