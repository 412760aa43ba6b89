//! Keeping each contest that is in use up to date: for a request when it comes, and for those who watch by a pulse.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assize_store::Signal;
use tokio::sync::watch;

use super::Snapshot;
use crate::clics::Annex;
use crate::fault::{Fault, Result};
use crate::pages::Boards;
use crate::{App, Server, lock, next_signal};

/// However fast a contest changes, those who watch are told only this often.
const SHORTEST_BEAT: Duration = Duration::from_millis(250);
/// So many watchers are spread evenly over one beat.
const STAGGERED: usize = 1000;
/// Another process's changes to SQLite send no signal.
const LONGEST_BEAT: Duration = Duration::from_secs(20);

#[derive(Debug, Default)]
pub(crate) struct Desks {
    all: Mutex<HashMap<i64, Arc<Desk>>>,
    /// It grows whenever the log may not tell all, as after a restore. Each contest is then read anew.
    epoch: AtomicU64,
}

/// What is kept of one contest.
#[derive(Debug, Default)]
pub(crate) struct Desk {
    pub id: i64,
    pub boards: Boards,
    pub annex: Annex,
    latest: tokio::sync::Mutex<Option<Latest>>,
    pulse: Mutex<Option<watch::Sender<Arc<Snapshot>>>>,
}

#[derive(Debug)]
struct Latest {
    snapshot: Arc<Snapshot>,
    /// How far the log has been read.
    number: i64,
    epoch: u64,
}

impl Desks {
    pub fn desk(&self, id: i64) -> Arc<Desk> {
        Arc::clone(
            lock(&self.all).entry(id).or_insert_with(|| Arc::new(Desk { id, ..Desk::default() })),
        )
    }

    /// Drops those that nobody is using at this moment.
    pub fn forget_idle(&self) {
        lock(&self.all).retain(|_, desk| Arc::strong_count(desk) > 1);
    }
}

impl Server {
    /// The contest with every change that has been committed, by whichever server.
    pub(crate) async fn snapshot(&self, desk: &Desk) -> Result<Arc<Snapshot>> {
        let (number, epoch) =
            (self.store.last_change().await?, self.contests.epoch.load(Ordering::Relaxed));
        let mut latest = desk.latest.lock().await;
        let trusted = latest.as_ref().filter(|latest| latest.epoch >= epoch);
        if let Some(latest) = trusted.filter(|latest| latest.number >= number) {
            return Ok(Arc::clone(&latest.snapshot));
        }
        let news = self.store.contest_news(desk.id, trusted.map(|latest| latest.number)).await?;
        let news = news.ok_or(Fault::missing("contest"))?;
        let (number, old) = (news.number, latest.as_ref().map(|latest| &latest.snapshot));
        let snapshot = match old {
            Some(old) if news.head.is_none() && news.submissions.is_empty() => Arc::clone(old),
            _ => Arc::new(self.follow(old.map(|old| &**old), news).await?),
        };
        *latest = Some(Latest { snapshot: Arc::clone(&snapshot), number, epoch });
        Ok(snapshot)
    }

    /// Runs for as long as the server does.
    pub(crate) async fn doubt_contests(&self) {
        let mut signals = self.store.subscribe();
        loop {
            next_signal(&mut signals, |_| false).await;
            self.contests.epoch.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Desk {
    /// Snapshots from now on. One also comes when the clock alone changes what may be seen. Thousands may watch,
    /// and the database is asked once for all of them. It closes when the contest is deleted or the server stops.
    pub fn watch(
        self: &Arc<Self>,
        app: &App,
        known: &Arc<Snapshot>,
    ) -> watch::Receiver<Arc<Snapshot>> {
        let mut pulse = lock(&self.pulse);
        let start = || {
            let sender = watch::Sender::new(Arc::clone(known));
            tokio::spawn(Arc::clone(self).beat(App::clone(app), sender.clone()));
            sender
        };
        pulse.get_or_insert_with(start).subscribe()
    }

    /// How long a new watcher is to wait after each beat. If thousands woke at once, requests would queue behind them.
    pub fn stagger(&self) -> Duration {
        let others = lock(&self.pulse).as_ref().map_or(0, watch::Sender::receiver_count);
        SHORTEST_BEAT * (others % STAGGERED) as u32 / STAGGERED as u32
    }

    async fn beat(self: Arc<Self>, app: App, sender: watch::Sender<Arc<Snapshot>>) {
        let is_wanted = |signal| {
            matches!(signal, Signal::Contest(_) | Signal::Submission(_) | Signal::Problem(_))
        };
        loop {
            let mut signals = app.store.subscribe();
            let is_gone = match app.snapshot(&self).await {
                Ok(snapshot) => {
                    sender.send_replace(snapshot);
                    false
                }
                Err(fault) => fault.status.is_client_error(),
            };
            {
                let mut pulse = lock(&self.pulse);
                if is_gone || sender.is_closed() || app.stopping.is_cancelled() {
                    *pulse = None;
                    return;
                }
            }
            // The turn is looked for from a little before now, so that none falls between two beats.
            let now = crate::now();
            let turn = sender.borrow().record.contest.next_turn(now - SHORTEST_BEAT);
            let until_turn =
                turn.map(|turn| turn.duration_since(now).try_into().unwrap_or_default());
            let rest = tokio::time::sleep(until_turn.unwrap_or(LONGEST_BEAT).min(LONGEST_BEAT));
            tokio::time::sleep(SHORTEST_BEAT).await;
            tokio::select! {
                () = next_signal(&mut signals, is_wanted) => {}
                () = rest => {}
                () = app.stopping.cancelled() => {}
            }
        }
    }
}
