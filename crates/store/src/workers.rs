//! The workers that have announced themselves.

use assize_protocol::{Capabilities, Need, encode};

use crate::sql::{Field, Packed, Transaction, Value};
use crate::{Result, Signal, Store, now};

impl Field for Capabilities {
    fn from_value(value: Option<Value>) -> Option<Self> {
        Packed::from_value(value).map(|packed| packed.0)
    }
}

record! {
    /// A worker.
    pub struct Worker {
        /// Its id.
        id: i64,
        /// Its token's id, or 0 if it is a server's own.
        token_id: i64,
        /// What it can do.
        capabilities: Capabilities,
        /// When it was last heard from, give or take some seconds.
        seen_at: i64,
        /// Whether it has stopped.
        has_left: bool,
    }
}

impl Store {
    /// What a worker of this name held before has been lost with it, and is tried again at once.
    pub async fn join(&self, token_id: i64, capabilities: &Capabilities) -> Result<()> {
        let mut tx = self.begin().await?;
        let insert = "INSERT INTO workers (token_id, name, capabilities, seen_at, has_left) VALUES ($1, $2, $3, $4, 0)
            ON CONFLICT (token_id, name) DO UPDATE SET capabilities = $3, seen_at = $4, has_left = 0 RETURNING id";
        let id: i64 = tx
            .one(sql!(insert, token_id, &*capabilities.name, encode(capabilities), now()))
            .await?;
        tx.run(sql!(
            "UPDATE jobs SET expires_at = 0 WHERE worker_id = $1 AND lease IS NOT NULL",
            id
        ))
        .await?;
        tx.commit().await
    }

    /// It has stopped, and gives back what it holds.
    pub async fn leave(&self, id: i64) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.run(sql!("UPDATE workers SET has_left = 1 WHERE id = $1", id)).await?;
        tx.take_back(id).await?;
        tx.signals.push(Signal::Everything);
        tx.commit().await
    }

    /// One worker.
    pub async fn worker(&self, token_id: i64, name: &str) -> Result<Option<Worker>> {
        self.first(sql!("SELECT * FROM workers WHERE token_id = $1 AND name = $2", token_id, name))
            .await
    }

    /// All of them.
    pub async fn workers(&self) -> Result<Vec<Worker>> {
        self.all(sql!("SELECT * FROM workers ORDER BY id")).await
    }

    /// Whether one worker has all of these, and what judging a version needs. Until any has been heard of, one may.
    pub async fn can_meet(
        &self,
        needs: impl Iterator<Item = &Need>,
        version: Option<i64>,
    ) -> Result<bool> {
        let mut all: Vec<_> = needs.map(Need::to_string).collect();
        all.extend(
            self.all(sql!(
                "SELECT need FROM needs WHERE version_id = $1 AND is_for_judging = 1",
                version
            ))
            .await?,
        );
        let workers = self.workers().await?;
        let fits = |worker: &Worker| {
            all.iter()
                .all(|need| worker.capabilities.needs_met().any(|met| met.to_string() == *need))
        };
        Ok(workers.is_empty() || workers.iter().any(fits))
    }

    /// Notes that it is alive.
    pub async fn see_worker(&self, id: i64) -> Result<()> {
        self.write::<i64>(sql!("UPDATE workers SET seen_at = $2 WHERE id = $1", id, now()))
            .await
            .map(drop)
    }

    /// Forgets those that have not been heard from since then.
    pub async fn expire_workers(&self, before: i64) -> Result<()> {
        self.write::<i64>(sql!("DELETE FROM workers WHERE seen_at < $1", before)).await.map(drop)
    }
}

impl Transaction<'_> {
    /// Queues a worker's jobs again, with no attempt counted.
    pub async fn take_back(&mut self, worker: i64) -> Result<()> {
        self.signals.push(Signal::Queued);
        self.run(sql!("UPDATE jobs SET lease = NULL, attempts = attempts - 1 WHERE worker_id = $1 AND lease IS NOT NULL", worker)).await
    }
}
