//! The workers that have announced themselves.

use assize_protocol::{Capabilities, Need, encode};

use crate::sql::{Field, Packed, Transaction, Value};
use crate::{Error, Result, Signal, Store, now};

const WORKERS: &str = "SELECT w.*, CASE WHEN w.token_id = 0 THEN 1 ELSE COALESCE(t.is_trusted, 0) END AS is_trusted, t.suspension FROM workers w LEFT JOIN tokens t ON t.id = w.token_id";
const IS_TRUSTED: &str =
    "(token_id = 0 OR token_id IN (SELECT id FROM tokens WHERE is_trusted = 1))";
const MOST_FOR_ONE_DONOR: i64 = 100;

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
        /// Each need that it meets, in angle brackets.
        met: String,
        /// Whether its verdicts are believed.
        is_trusted: bool,
        /// Why its token has been suspended, if it has.
        suspension: Option<String>,
        /// When it was last heard from, give or take some seconds.
        seen_at: i64,
        /// Whether it has stopped.
        has_left: bool,
    }
}

impl Worker {
    /// Its token's id, if that is untrusted.
    pub fn donor(&self) -> Option<i64> {
        (!self.is_trusted).then_some(self.token_id)
    }
}

impl Store {
    /// What a worker of this name held before has been lost with it, and is tried again at once.
    pub async fn join(&self, token_id: i64, capabilities: &Capabilities) -> Result<()> {
        let mut tx = self.begin().await?;
        let insert = "INSERT INTO workers (token_id, name, capabilities, met, speed, seen_at, has_left) VALUES ($1, $2, $3, $4, $5, $6, 0)
            ON CONFLICT (token_id, name) DO UPDATE SET capabilities = $3, met = $4, speed = $5, seen_at = $6, has_left = 0 RETURNING id";
        let met = String::from_iter(capabilities.needs_met().map(|need| format!("<{need}>")));
        let (name, speed) = (&*capabilities.name, i64::from(capabilities.speed));
        let id: i64 =
            tx.one(sql!(insert, token_id, name, encode(capabilities), met, speed, now())).await?;
        let count =
            format!("SELECT COUNT(*) FROM workers WHERE token_id = $1 AND NOT {IS_TRUSTED}");
        if tx.one::<i64>(sql!(count, token_id)).await? > MOST_FOR_ONE_DONOR {
            return Err(Error::Conflict(format!(
                "this token has had {MOST_FOR_ONE_DONOR} workers within a week: reuse a --name"
            )));
        }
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
        tx.commit().await
    }

    /// One worker.
    pub async fn worker(&self, token_id: i64, name: &str) -> Result<Option<Worker>> {
        self.first(sql!(format!("{WORKERS} WHERE w.token_id = $1 AND w.name = $2"), token_id, name))
            .await
    }

    /// All of them.
    pub async fn workers(&self) -> Result<Vec<Worker>> {
        self.all(sql!(format!("{WORKERS} ORDER BY w.id"))).await
    }

    /// The untrusted ones that have not left.
    pub async fn present_donors(&self) -> Result<Vec<Worker>> {
        self.all(sql!(format!("{WORKERS} WHERE w.has_left = 0 AND NOT {IS_TRUSTED}"))).await
    }

    /// The trusted one that was last heard from.
    pub async fn latest_trusted_worker(&self) -> Result<Option<Worker>> {
        self.first(sql!(format!(
            "{WORKERS} WHERE {IS_TRUSTED} ORDER BY w.seen_at DESC, w.id DESC LIMIT 1"
        )))
        .await
    }

    /// For each set of needs that trusted workers meet, the one that was last heard from. The latest comes last.
    pub async fn kinds_of_worker(&self) -> Result<Vec<Worker>> {
        let places = format!(
            "SELECT id, ROW_NUMBER() OVER (PARTITION BY met ORDER BY has_left, seen_at DESC) AS place FROM workers WHERE {IS_TRUSTED}"
        );
        let query = format!(
            "{WORKERS} WHERE w.id IN (SELECT id FROM ({places}) places WHERE place = 1) ORDER BY w.has_left DESC, w.seen_at"
        );
        self.all(sql!(query)).await
    }

    /// One worker's, as it has measured it.
    pub async fn speed(&self, id: i64) -> Result<Option<i64>> {
        self.first(sql!("SELECT speed FROM workers WHERE id = $1", id)).await
    }

    /// Those of the trusted workers that have been there since then, from the slowest.
    pub async fn trusted_speeds(&self, since: i64) -> Result<Vec<i64>> {
        let query = format!(
            "SELECT speed FROM workers WHERE has_left = 0 AND seen_at > $1 AND {IS_TRUSTED} ORDER BY speed"
        );
        self.all(sql!(query, since)).await
    }

    /// Whether one trusted worker has all of these, and what judging a version needs. Until any has been heard of, one may.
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
        let kinds: Vec<String> =
            self.all(sql!(format!("SELECT DISTINCT met FROM workers WHERE {IS_TRUSTED}"))).await?;
        let fits = |met: &String| all.iter().all(|need| met.contains(&format!("<{need}>")));
        Ok(kinds.is_empty() || kinds.iter().any(fits))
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
