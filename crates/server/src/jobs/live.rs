//! The results of tests whose judgement is not complete yet. They are only in memory, in that of each server.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use assize_protocol::{Progress, decode, encode};
use tokio::sync::broadcast::{self, error::RecvError};

use crate::fault::Result;
use crate::{Server, lock};

#[derive(Debug)]
pub(crate) struct Live {
    /// By the submission's id.
    attempts: Mutex<HashMap<i64, Attempt>>,
    changed: broadcast::Sender<i64>,
}

#[derive(Debug)]
struct Attempt {
    lease: String,
    tests: Vec<Progress>,
    heard_at: Instant,
}

impl Default for Live {
    fn default() -> Self {
        Self { attempts: Mutex::default(), changed: broadcast::Sender::new(256) }
    }
}

impl Server {
    pub(super) async fn tell_of_tests(
        &self,
        submission: i64,
        lease: &str,
        tests: Vec<Progress>,
    ) -> Result<()> {
        let bulletin = encode(&(submission, lease, &tests));
        self.live.add(submission, lease, tests);
        Ok(self.store.announce(&bulletin).await?)
    }

    /// Takes in what workers tell the other servers.
    pub(crate) async fn hear_of_tests(&self) {
        let mut bulletins = self.store.bulletins();
        loop {
            match bulletins.recv().await.map(|bytes| decode::<(_, String, _)>(&*bytes)) {
                Ok(Ok((submission, lease, tests))) => self.live.add(submission, &lease, tests),
                Err(RecvError::Closed) => return,
                _ => {}
            }
        }
    }
}

impl Live {
    fn add(&self, submission: i64, lease: &str, tests: Vec<Progress>) {
        let mut attempts = lock(&self.attempts);
        let earlier = attempts.remove(&submission).filter(|attempt| attempt.lease == lease);
        let mut all = earlier.map(|attempt| attempt.tests).unwrap_or_default();
        all.extend(tests);
        attempts.insert(
            submission,
            Attempt { lease: lease.to_owned(), tests: all, heard_at: Instant::now() },
        );
        _ = self.changed.send(submission);
    }

    /// Those of one attempt, after its first few.
    pub fn since(&self, submission: i64, lease: &str, known: usize) -> Vec<Progress> {
        let attempts = lock(&self.attempts);
        let attempt = attempts.get(&submission).filter(|attempt| attempt.lease == lease);
        attempt.and_then(|attempt| attempt.tests.get(known..)).unwrap_or_default().to_vec()
    }

    /// The ids of the submissions that get results from now on.
    pub fn subscribe(&self) -> broadcast::Receiver<i64> {
        self.changed.subscribe()
    }

    pub fn remove(&self, submission: i64, lease: &str) {
        lock(&self.attempts).retain(|&id, attempt| id != submission || attempt.lease != lease);
    }

    pub fn forget_silent(&self, silence: Duration) {
        lock(&self.attempts).retain(|_, attempt| attempt.heard_at.elapsed() < silence);
    }
}
