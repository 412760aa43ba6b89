//! The log of changes, in the order of their commits, and the signals that wake whoever waits for one.

use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::broadcast;
use tokio_util::task::AbortOnDropHandle;

use crate::notices::{Receiver, SIGNALS};
use crate::sql::{Database, Transaction};
use crate::{Result, Store, now, secret};

/// With more in one transaction, one signal stands for all.
const MOST_SENT: usize = 32;
/// It is one statement, as all other commits wait for it. The advisory lock has them wait in line, where the row's
/// own would wake them all.
const LOG_AND_NOTIFY: &str = "WITH turn AS (SELECT pg_advisory_xact_lock(1634956139)),
    raised AS (UPDATE counters SET value = value + $1 FROM turn WHERE name = 'changes' RETURNING value - $1 AS before),
    logged AS (INSERT INTO changes SELECT before + place, split_part(word, '=', 1), split_part(word, '=', 2)::BIGINT, $3
        FROM raised, unnest(string_to_array($2, ' ')) WITH ORDINALITY words (word, place))
    SELECT pg_notify($4, $5)";

/// What has changed, by its id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// An account.
    Account(i64),
    /// A problem, or one of its versions.
    Problem(i64),
    /// A submission, or its judgement.
    Submission(i64),
    /// A contest's settings, problems, teams, clarifications, balloons or rejudgings.
    Contest(i64),
    /// A run has ended. This and the next two are not logged.
    Run(i64),
    /// There is a job to claim.
    Queued,
    /// Anything may have.
    Everything,
}

record! {
    /// An entry of the log.
    pub struct Change {
        /// Its place there. No number is left out, and none appears before a lower one.
        number: i64,
        /// `account`, `problem`, `submission` or `contest`.
        kind: String,
        /// The id of what has changed.
        subject: i64,
        /// When.
        created_at: i64,
    }
}

impl Signal {
    fn is_logged(self) -> bool {
        matches!(self, Self::Account(_) | Self::Problem(_) | Self::Submission(_) | Self::Contest(_))
    }

    fn parts(self) -> (&'static str, i64) {
        match self {
            Self::Account(id) => ("account", id),
            Self::Problem(id) => ("problem", id),
            Self::Submission(id) => ("submission", id),
            Self::Contest(id) => ("contest", id),
            Self::Run(id) => ("run", id),
            Self::Queued => ("queued", 0),
            Self::Everything => ("everything", 0),
        }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (kind, id) =
            text.split_once('=').and_then(|(kind, id)| Some((kind, id.parse().ok()?)))?;
        [
            Self::Account(id),
            Self::Problem(id),
            Self::Submission(id),
            Self::Contest(id),
            Self::Run(id),
            Self::Queued,
        ]
        .into_iter()
        .find(|one| one.parts().0 == kind)
    }
}

/// PostgreSQL carries them to other processes. With SQLite, `assize admin` knocks on a socket of the server's.
#[derive(Debug)]
pub(crate) struct Signals {
    pub sender: broadcast::Sender<Signal>,
    pub bulletins: broadcast::Sender<Arc<[u8]>>,
    pub origin: String,
    socket: PathBuf,
    _receiver: Option<AbortOnDropHandle<()>>,
}

impl Signals {
    pub async fn new(db: &Database, folder: &Path) -> Result<Self> {
        let (sender, bulletins) = (broadcast::Sender::new(1024), broadcast::Sender::new(1024));
        let (origin, mut task) = (secret(), None);
        if let Database::Postgres(pool) = db {
            let receiver = Receiver {
                pool: pool.clone(),
                origin: origin.clone(),
                signals: sender.clone(),
                bulletins: bulletins.clone(),
            };
            let listener = receiver.connect().await?;
            task = Some(AbortOnDropHandle::new(tokio::spawn(receiver.run(listener))));
        }
        Ok(Self { sender, bulletins, origin, socket: folder.join("wake"), _receiver: task })
    }
}

fn words(signals: &[Signal]) -> String {
    let word = |signal: &Signal| format!("{}={}", signal.parts().0, signal.parts().1);
    Vec::from_iter(signals.iter().map(word)).join(" ")
}

impl Transaction<'_> {
    /// The counter stays locked until the commit, which puts commits in order. So this comes last.
    pub async fn log(&mut self) -> Result<()> {
        self.signals.dedup();
        let logged =
            Vec::from_iter(self.signals.iter().copied().filter(|signal| signal.is_logged()));
        if self.signals.len() > MOST_SENT {
            self.signals = vec![Signal::Everything];
        }
        let notice = || format!("{} {}", self.store.signals.origin, words(&self.signals));
        let count = logged.len() as i64;
        match self.store.db {
            _ if self.signals.is_empty() => Ok(()),
            Database::Postgres(_) if logged.is_empty() => {
                self.run(sql!("SELECT pg_notify($1, $2)", SIGNALS, notice())).await
            }
            Database::Postgres(_) => {
                self.run(sql!(LOG_AND_NOTIFY, count, words(&logged), now(), SIGNALS, notice()))
                    .await
            }
            Database::Sqlite { .. } if logged.is_empty() => Ok(()),
            Database::Sqlite { .. } => {
                let raise = "UPDATE counters SET value = value + $1 WHERE name = 'changes' RETURNING value - $1";
                let before: i64 = self.one(sql!(raise, count)).await?;
                for (signal, number) in logged.iter().zip(before + 1..) {
                    let ((kind, subject), insert) =
                        (signal.parts(), "INSERT INTO changes VALUES ($1, $2, $3, $4)");
                    self.run(sql!(insert, number, kind, subject, now())).await?;
                }
                Ok(())
            }
        }
    }
}

impl Store {
    /// All signals from now on. Subscribe before looking, so that none falls in between.
    pub fn subscribe(&self) -> broadcast::Receiver<Signal> {
        self.signals.sender.subscribe()
    }

    /// Has the server of this folder look at everything again, if one is running.
    pub fn wake_server(&self) {
        _ = UnixDatagram::unbound().and_then(|socket| {
            socket.set_nonblocking(true).and_then(|()| socket.send_to(&[0], &self.signals.socket))
        });
    }

    /// The other end of that. Where it fails, as for a very long path, a change is only noticed later.
    pub async fn be_woken(&self) -> std::io::Result<()> {
        _ = std::fs::remove_file(&self.signals.socket);
        let socket = tokio::net::UnixDatagram::bind(&self.signals.socket)?;
        loop {
            socket.recv(&mut [0]).await?;
            _ = self.signals.sender.send(Signal::Everything);
        }
    }

    /// The log, from after an entry.
    pub async fn changes(&self, after: i64, limit: i64) -> Result<Vec<Change>> {
        self.all(sql!(
            "SELECT * FROM changes WHERE number > $1 ORDER BY number LIMIT $2",
            after,
            limit
        ))
        .await
    }
}
