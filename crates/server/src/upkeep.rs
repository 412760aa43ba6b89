//! What a server does by the clock. Any number may do it at once, and a failure only puts it off.

use std::time::Duration;

use assize_store::now;

use crate::Server;
use crate::fault::Result;

const WORKERS_KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const LONGEST_REAPING: Duration = Duration::from_secs(30);
const LONGEST_BETWEEN_SWEEPS: Duration = Duration::from_secs(60 * 60);

impl Server {
    pub(crate) async fn keep_up(&self) {
        let reaping = async {
            loop {
                // A connection to the database may have been cut with no packet to say so.
                _ = tokio::time::timeout(LONGEST_REAPING, self.reap()).await;
                self.live.forget_silent(self.settings.lease * 2);
                tokio::time::sleep(self.settings.lease / 4).await;
            }
        };
        let sweeping = async {
            loop {
                tokio::time::sleep(LONGEST_BETWEEN_SWEEPS.min(self.settings.retention / 2)).await;
                _ = self.sweep().await;
            }
        };
        self.stopping
            .run_until_cancelled(async {
                tokio::join!(
                    reaping,
                    sweeping,
                    self.store.be_woken(),
                    self.doubt_contests(),
                    self.hear_of_tests()
                )
            })
            .await;
    }

    async fn sweep(&self) -> Result<()> {
        let ago = |time: Duration| now() - time.as_millis() as i64;
        self.contests.forget_idle();
        self.store.expire_runs(ago(self.settings.retention)).await?;
        self.store.expire_logins().await?;
        self.store.expire_workers(ago(WORKERS_KEPT)).await?;
        // A blob of a problem that is being prepared is not in use yet.
        if !self.store.is_preparing().await? {
            self.store.collect_blobs(self.settings.retention).await?;
        }
        Ok(())
    }
}
