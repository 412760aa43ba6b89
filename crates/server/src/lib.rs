//! The online judge's HTTP side: pages, accounts, contests, courses, the native, Contest and Judge0 APIs, and jobs for workers.
//!
//! It runs nobody's code, and needs no toolchain. Of the engine's crate it uses only what reads a submission.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

pub mod accounts;
mod api;
mod clics;
mod contests;
mod courses;
mod demo;
mod fault;
mod jobs;
mod judge0;
mod metrics;
mod net;
mod pages;
pub mod problems;
mod settings;
mod submissions;
mod upkeep;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use assize_judge::Languages;
use assize_protocol::{JobSource, WORKER_ROUTES};
use assize_store::{Signal, Store};
use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, broadcast};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::demo::{Demo, Exhibit};
pub use self::fault::Fault;
use self::fault::Result;
use self::net::Credentials;
pub use self::net::{choose_cryptography, tls_from_files};
pub use self::settings::Settings;

/// What all requests share.
#[derive(Debug)]
pub struct Server {
    store: Store,
    settings: Settings,
    languages: Languages,
    flood: net::Flood,
    passwords: net::Passwords,
    connections: net::Seats,
    large_bodies: net::Seats,
    feeds: clics::Feeds,
    live: jobs::Live,
    lobby: jobs::Lobby,
    problems: problems::Cache,
    contests: contests::Desks,
    metrics: metrics::Metrics,
    /// Ends whatever waits.
    stopping: CancellationToken,
}

type App = Arc<Server>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    /// `languages` tell it what a submission is written in.
    pub fn new(store: Store, languages: Languages, settings: Settings) -> Arc<Self> {
        let (flood, stopping) = (net::Flood::new(&settings), CancellationToken::new());
        Arc::new(Self {
            store,
            settings,
            languages,
            flood,
            passwords: Default::default(),
            connections: Default::default(),
            large_bodies: Default::default(),
            feeds: Default::default(),
            live: Default::default(),
            lobby: Default::default(),
            problems: Default::default(),
            contests: Default::default(),
            metrics: metrics::Metrics::new(),
            stopping,
        })
    }

    /// The jobs, for a worker in this process. It must not be called on the runtime's own threads.
    pub fn job_source(self: &Arc<Self>) -> Arc<dyn JobSource> {
        Arc::new(jobs::Local {
            server: Arc::clone(self),
            runtime: tokio::runtime::Handle::current(),
        })
    }

    /// Serves until it is stopped, and then until the requests in hand are answered. `judge0` serves that API
    /// alone, with no prefix.
    pub async fn serve(self: &Arc<Self>, listener: TcpListener, judge0: Option<TcpListener>) {
        // Otherwise a flood could keep the tokens at its address from ever being looked up.
        self.flood.learn_owners(self.store.bearers().await.unwrap_or_default());
        let all = Router::new()
            .merge(api::router(self))
            .merge(metrics::router())
            .nest("/judge0", judge0::router(self))
            .route("/judge0/", axum::routing::get(async || ()))
            .nest(WORKER_ROUTES, jobs::router());
        let all = self
            .finish(all, Credentials::Token)
            .merge(clics::dressed(self.finish(clics::router(), Credentials::Password)))
            .merge(self.finish(pages::router(), Credentials::Cookie));
        let alone = async {
            if let Some(listener) = judge0 {
                let routes = judge0::router(self).fallback(async || Fault::no_route());
                net::listen(self, listener, self.finish(routes, Credentials::Token)).await;
            }
        };
        tokio::join!(net::listen(self, listener, all), alone, self.keep_up());
    }

    /// Has [`serve`](Self::serve) come to its end.
    pub fn stop(&self) {
        self.stopping.cancel();
    }

    /// The last step, once its own worker has ended too. A failure is only logged, as it loses nothing.
    pub async fn close(&self) {
        if let Err(error) = self.store.checkpoint().await {
            tracing::warn!(%error, "the database's log is left beside it");
        }
    }

    fn finish(self: &Arc<Self>, routes: Router<App>, credentials: Credentials) -> Router {
        routes
            .method_not_allowed_fallback(async || {
                Fault::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take this method: see /api/v1/openapi.json, or /judge0/ for Judge0's API")
            })
            .layer(from_fn_with_state((Arc::clone(self), credentials), net::receive))
            .with_state(Arc::clone(self))
    }

    /// Looks again at each signal that is `wanted`, until what it finds `is_final` or the time is up.
    async fn watch<T, F: Future<Output = Result<T>>>(
        &self,
        patience: Duration,
        wanted: impl Fn(Signal) -> bool,
        look: impl Fn() -> F,
        is_final: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let (mut signals, deadline) = (self.store.subscribe(), Instant::now() + patience);
        loop {
            let found = look().await?;
            if is_final(&found) || patience.is_zero() {
                return Ok(found);
            }
            tokio::select! {
                biased;
                () = self.stopping.cancelled() => return Ok(found),
                () = tokio::time::sleep_until(deadline) => return Ok(found),
                () = next_signal(&mut signals, &wanted) => {}
            }
        }
    }
}

/// Does work that grows with a contest, without holding up other requests. However many ask, they take two cores.
async fn aside<T>(work: impl FnOnce() -> T) -> T {
    static TURNS: Semaphore = Semaphore::const_new(2);
    let _turn = TURNS.acquire().await;
    tokio::task::block_in_place(work)
}

/// Waits for one that is wanted, or may have been.
async fn next_signal(signals: &mut broadcast::Receiver<Signal>, wanted: impl Fn(Signal) -> bool) {
    while signals.recv().await.is_ok_and(|signal| signal != Signal::Everything && !wanted(signal)) {
    }
}

/// Milliseconds since 1970, as RFC 3339.
fn timestamp(milliseconds: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default())
}

/// The present, as exactly as the store keeps times.
fn now() -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(assize_store::now()).unwrap_or_default()
}
