//! The results of tests whose judgement is not complete yet. They are only in memory, in that of each server.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use assize_protocol::{Progress, decode, encode};
use assize_store::Signal;
use tokio::sync::broadcast::{self, error::RecvError};

use crate::fault::Result;
use crate::{Server, lock, next_signal};

/// Another process's changes to SQLite send no signal.
const LOOKS_AGAIN: Duration = Duration::from_secs(20);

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

/// What wakes those who follow one submission.
pub(crate) struct Lookout {
    submission: i64,
    signals: broadcast::Receiver<Signal>,
    results: broadcast::Receiver<i64>,
}

impl Lookout {
    /// Waits until the submission may have changed, or has another test's result.
    pub async fn next(&mut self) {
        let Self { submission: id, signals, results } = self;
        tokio::select! {
            () = next_signal(signals, |signal| signal == Signal::Submission(*id)) => {}
            () = async { while results.recv().await.is_ok_and(|other| other != *id) {} } => {}
            () = tokio::time::sleep(LOOKS_AGAIN) => {}
        }
    }
}

impl Default for Live {
    fn default() -> Self {
        Self { attempts: Mutex::default(), changed: broadcast::Sender::new(256) }
    }
}

impl Server {
    /// It misses nothing from now on, so it is made before the first look.
    pub(crate) fn lookout(&self, submission: i64) -> Lookout {
        Lookout {
            submission,
            signals: self.store.subscribe(),
            results: self.live.changed.subscribe(),
        }
    }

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

    pub fn remove(&self, submission: i64, lease: &str) {
        lock(&self.attempts).retain(|&id, attempt| id != submission || attempt.lease != lease);
    }

    pub fn forget_silent(&self, silence: Duration) {
        lock(&self.attempts).retain(|_, attempt| attempt.heard_at.elapsed() < silence);
    }
}
