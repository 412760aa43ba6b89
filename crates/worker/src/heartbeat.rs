//! Keeping a lease alive, and telling of tests as they end.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use assize_judge::Cancel;
use assize_protocol::{JobSource, Lease, Progress};

/// Results that come within this time of each other go in one message. A quick job sends none.
const GATHERING: Duration = Duration::from_millis(50);

pub(crate) struct Heartbeat(mpsc::Sender<Progress>);

impl Heartbeat {
    /// Beats while `work` lasts, and cancels it if the lease has passed to another.
    pub fn during(
        source: &dyn JobSource,
        lease: &Lease,
        cancel: &Cancel,
        work: impl FnOnce(&Self),
    ) {
        let ((sender, results), (_alive, gathering)) = (mpsc::channel(), mpsc::channel::<()>());
        thread::scope(|scope| {
            let (heartbeat, _alive) = (Self(sender), _alive);
            scope.spawn(move || {
                loop {
                    let first = results.recv_timeout(lease.term / 4).ok();
                    if gathering.recv_timeout(GATHERING) == Err(RecvTimeoutError::Disconnected) {
                        break;
                    }
                    let progress: Vec<_> = first.into_iter().chain(results.try_iter()).collect();
                    if let Ok(false) = source.heartbeat(&lease.id, &progress) {
                        cancel.cancel();
                    }
                }
            });
            work(&heartbeat);
        });
    }

    pub fn tell(&self, progress: Progress) {
        _ = self.0.send(progress);
    }
}
