//! Bringing a database up to this release's schema.

use crate::{Error, Result, Store};

/// A release never changes one that an earlier release had.
const MIGRATIONS: &[&str] = &[include_str!("../migrations/001.sql")];
pub(crate) const SCHEMA: i64 = MIGRATIONS.len() as i64;

impl Store {
    /// All of them happen, or none.
    pub(crate) async fn migrate(&self) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.run_on_postgres(sql!("SELECT pg_advisory_xact_lock(1634956137)")).await?;
        tx.run(sql!("CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY)")).await?;
        let done: i64 = tx.one(sql!("SELECT COUNT(*) FROM migrations")).await?;
        if done > SCHEMA {
            return Err(Error::Conflict(format!(
                "this database is of a later Assize: its schema is {done}, and ours {SCHEMA}"
            )));
        }
        for (migration, number) in MIGRATIONS.iter().zip(1_i64..).skip(done as usize) {
            tx.script(self.db.dialect(migration)).await?;
            tx.run(sql!("INSERT INTO migrations VALUES ($1)", number)).await?;
        }
        let identity =
            getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()))? as i64;
        tx.run(sql!(
            "INSERT INTO identity SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM identity)",
            identity
        ))
        .await?;
        tx.commit().await
    }
}
