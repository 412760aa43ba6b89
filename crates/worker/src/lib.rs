//! A worker: it takes jobs from a [`JobSource`], does them in the sandbox, and reports.
//!
//! The same one runs inside `assize serve` and as `assize worker`.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod cache;
mod heartbeat;
mod remote;
mod speed;
mod tasks;

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;
use std::{panic, thread};

use assize_judge::{Cancel, Engine, Error, Slot, Workspace};
use assize_model::Bytes;
use assize_protocol::{Capabilities, JobSource, Lease, OVERTIME, Report, SourceError, api};

use self::cache::Cache;
use self::heartbeat::Heartbeat;
pub use self::remote::{Remote, root_cause};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How often a result is offered to a server that is away, before the job is left to its lease.
const MOST_OFFERS: usize = 12;
/// How soon a worker that is waiting notices that it should stop.
const GLANCE: Duration = Duration::from_millis(50);

/// Does jobs until it is stopped.
#[expect(missing_debug_implementations, reason = "its source has nothing to show")]
pub struct Worker {
    engine: Engine,
    workspace: Arc<Workspace>,
    source: Arc<dyn JobSource>,
    cache: Cache,
    capabilities: Capabilities,
    /// How many jobs in a row it has failed at. It slows down, so as not to fail at the whole queue.
    failures: AtomicUsize,
}

/// The two ways to stop a worker.
#[derive(Debug, Clone, Default)]
pub struct Stop {
    /// It takes no more jobs, and finishes those that it has.
    pub drain: Cancel,
    /// It gives those back too.
    pub abort: Cancel,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Worker {
    /// Finds its toolchains. `cache` is a folder for at most so much test data, out of submissions' reach.
    pub fn new(
        name: String,
        engine: Engine,
        workspace: Arc<Workspace>,
        source: Arc<dyn JobSource>,
        cache: (&Path, Bytes),
    ) -> Result<Self, Error> {
        let all = engine.languages().all().collect();
        let found = engine.in_parallel(all, |language: &Arc<assize_judge::Language>| {
            let (id, name, extensions) =
                (language.id.clone(), language.name.clone(), language.extensions.clone());
            let toolchain = language.toolchain().ok();
            toolchain.map(|toolchain| engine.check_toolchain(toolchain)).transpose()?;
            let version = toolchain.map(|toolchain| toolchain.version().map(str::to_owned));
            let (build, run) = language.command_lines().unzip();
            let build = build.flatten();
            Ok(version.map(|version| api::Language { id, name, version, extensions, build, run }))
        });
        let (settings, enforcement) = (engine.settings(), engine.sandbox().enforcement());
        let cache = Cache::open(cache.0, cache.1, Arc::clone(&source))
            .map_err(|cause| Error::Io { what: "open the cache", cause })?;
        let mut capabilities = Capabilities {
            // Workers that share a host and a name differ in their caches.
            name: if cache.number == 0 { name } else { format!("{name}-{}", cache.number + 1) },
            languages: found?.into_iter().flatten().collect(),
            environments: settings.environments.keys().cloned().collect(),
            slots: settings.jobs.get() as u32,
            speed: speed::measure(),
            time_factors: settings.time_factors.clone(),
            sandbox: format!("{}, with {}", enforcement.backend, enforcement.accounting),
        };
        capabilities.time_factors.retain(|_, factor| *factor != 1.0);
        Ok(Self {
            engine: engine.for_many_callers().with_overtime(OVERTIME),
            workspace,
            source,
            cache,
            capabilities,
            failures: AtomicUsize::new(0),
        })
    }

    /// Announces it, waiting for the server if need be.
    pub fn join(&self, stop: &Stop) -> Result<(), SourceError> {
        persist(usize::MAX, &stop.drain, || self.source.join(&self.capabilities))?;
        let Capabilities { name, languages, slots, speed, sandbox, .. } = &self.capabilities;
        tracing::info!(
            name,
            languages = languages.len(),
            slots,
            speed,
            sandbox,
            "the worker is ready"
        );
        Ok(())
    }

    /// Works until it is stopped, or refused for good.
    pub fn run(&self, stop: &Stop) -> Result<(), SourceError> {
        let name = &self.capabilities.name;
        let ended = thread::scope(|scope| {
            loop {
                // A job is claimed with a slot in hand, so that it is the most urgent one at that moment.
                let mut slot = Some(self.engine.occupy());
                pause(self.failures.load(Relaxed), &stop.drain);
                if stop.drain.is_cancelled() {
                    return Ok(());
                }
                let lease = match self.source.claim(name, false) {
                    Ok(Some(lease)) => lease,
                    _ => {
                        // Running jobs may use the slot while there is no other.
                        slot = None;
                        let Some(lease) = self.wait_for_job(stop)? else { continue };
                        lease
                    }
                };
                let (give, take) = mpsc::channel();
                scope.spawn(move || self.work(&lease, &stop.abort, take));
                _ = give.send(slot.unwrap_or_else(|| self.engine.occupy()));
            }
        });
        ended.and(self.source.leave(name).or(Ok(())))
    }

    /// The request is left to itself if the worker stops meanwhile, and `leave` undoes what it gets.
    fn wait_for_job(&self, stop: &Stop) -> Result<Option<Lease>, SourceError> {
        let (source, capabilities, drain) =
            (Arc::clone(&self.source), self.capabilities.clone(), stop.drain.clone());
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let claim = || match source.claim(&capabilities.name, true) {
                // The server may have been restored from a backup that does not know this worker.
                Err(SourceError::Refused(_)) if !drain.is_cancelled() => {
                    source.join(&capabilities).map(|()| None)
                }
                other => other,
            };
            _ = sender.send(persist(usize::MAX, &drain, claim));
        });
        while !stop.drain.is_cancelled() {
            match receiver.recv_timeout(GLANCE) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Ok(result) if !stop.drain.is_cancelled() => return result,
                _ => break,
            }
        }
        Ok(None)
    }

    fn work(&self, lease: &Lease, abort: &Cancel, slot: mpsc::Receiver<Slot<'_>>) {
        let (cancel, _hook) = abort.child();
        Heartbeat::during(&*self.source, lease, &cancel, |heartbeat| {
            let slot = slot.recv();
            let done = panic::catch_unwind(panic::AssertUnwindSafe(|| {
                self.perform(&lease.task, &cancel, heartbeat)
            }));
            drop(slot);
            let report = done.unwrap_or(Report::Failed("the worker has a bug".to_owned()));
            if cancel.is_cancelled() {
                return;
            } else if let Report::Failed(reason) = &report {
                tracing::error!(reason, "a job failed");
                self.failures.fetch_add(1, Relaxed);
            } else {
                self.failures.store(0, Relaxed);
            }
            if let Err(error) =
                persist(MOST_OFFERS, &cancel, || self.source.finish(&lease.id, &report))
            {
                tracing::warn!(%error, "a result could not be reported, and its job will be done again");
            }
        });
    }
}

/// Tries again while the source is unavailable.
fn persist<T>(
    most: usize,
    cancel: &Cancel,
    mut attempt: impl FnMut() -> Result<T, SourceError>,
) -> Result<T, SourceError> {
    for failures in 1..most {
        match attempt() {
            Err(SourceError::Unavailable(reason)) if !cancel.is_cancelled() => {
                tracing::warn!(reason, "the server is unavailable")
            }
            other => return other,
        }
        pause(failures, cancel);
    }
    attempt()
}

/// Sleeps the longer the more failures there have been, and unevenly, so that workers do not all come back at once.
fn pause(failures: usize, cancel: &Cancel) {
    let time = LONGEST_PAUSE.min(FIRST_PAUSE * ((1 << failures.min(16)) / 2));
    let percent = 75 + RandomState::new().hash_one(()) % 50;
    let glances = (time.as_millis() as u64 * percent / 100).div_ceil(GLANCE.as_millis() as u64);
    (0..glances).take_while(|_| !cancel.is_cancelled()).for_each(|_| thread::sleep(GLANCE));
}
