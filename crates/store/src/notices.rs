//! What the processes on one PostgreSQL tell each other: signals, and bulletins, which are stored nowhere.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sqlx::postgres::PgListener;
use sqlx::{Executor, PgPool};
use tokio::sync::broadcast;
use tokio::time::timeout;

use crate::sql::{Database, PATIENCE};
use crate::{Result, Signal, Store};

pub(crate) const SIGNALS: &str = "assize";
const BULLETINS: &str = "assize_bulletins";
/// A notice has room for 8,000 bytes, so a bulletin goes in pieces of so many before Base64.
const PIECE: usize = 5_700;
/// After so long without a notice, the connection has to show that it is still there.
const QUIET: Duration = Duration::from_secs(10);

/// Passes on what other processes send.
pub(crate) struct Receiver {
    pub pool: PgPool,
    /// Marks our own notices, which come back too.
    pub origin: String,
    pub signals: broadcast::Sender<Signal>,
    pub bulletins: broadcast::Sender<Arc<[u8]>>,
}

impl Receiver {
    pub async fn connect(&self) -> Result<PgListener> {
        let mut listener = PgListener::connect_with(&self.pool).await?;
        listener.listen_all([SIGNALS, BULLETINS]).await?;
        Ok(listener)
    }

    pub async fn run(self, mut listener: PgListener) {
        loop {
            self.receive(listener).await;
            listener = loop {
                tokio::time::sleep(Duration::from_millis(200)).await;
                if let Ok(Ok(listener)) = timeout(PATIENCE, self.connect()).await {
                    break listener;
                }
            };
            _ = self.signals.send(Signal::Everything);
        }
    }

    /// Returns once the connection is lost, even where no packet says so.
    async fn receive(&self, mut listener: PgListener) {
        let mut bulletin = Vec::new();
        listener.eager_reconnect(false);
        loop {
            let notice = match timeout(QUIET, listener.try_recv()).await {
                Ok(Ok(Some(notice))) => notice,
                Ok(_) => return,
                Err(_) => match timeout(PATIENCE, listener.execute("SELECT 1")).await {
                    Ok(Ok(_)) => continue,
                    _ => return,
                },
            };
            let mut words = notice.payload().split(' ');
            if words.next() == Some(&self.origin) {
                continue;
            } else if notice.channel() == SIGNALS {
                let signals = words.map(|word| Signal::parse(word).unwrap_or(Signal::Everything));
                signals.for_each(|signal| _ = self.signals.send(signal));
            } else if let (Some(left), Some(piece)) = (words.next(), words.next()) {
                _ = BASE64_STANDARD.decode_vec(piece, &mut bulletin);
                if left == "0" {
                    _ = self.bulletins.send(std::mem::take(&mut bulletin).into());
                }
            }
        }
    }
}

impl Store {
    /// Sends some bytes to the other servers. One that is away misses them.
    pub async fn announce(&self, bulletin: &[u8]) -> Result<()> {
        if !matches!(self.db, Database::Postgres(_)) {
            return Ok(());
        }
        let pieces = bulletin.chunks(PIECE).zip((0..bulletin.len().div_ceil(PIECE)).rev());
        let notices = Vec::from_iter(pieces.map(|(piece, left)| {
            format!("{} {left} {}", self.signals.origin, BASE64_STANDARD.encode(piece))
        }));
        // The notices of one statement come together, and in order.
        let send =
            "SELECT COUNT(pg_notify($1, notice)) FROM unnest(string_to_array($2, ',')) notice";
        self.write::<i64>(sql!(send, BULLETINS, notices.join(","))).await.map(drop)
    }

    /// What the other servers announce from now on.
    pub fn bulletins(&self) -> broadcast::Receiver<Arc<[u8]>> {
        self.signals.bulletins.subscribe()
    }
}
