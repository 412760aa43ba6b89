//! Probes, and figures for Prometheus.

use std::time::Duration;

use assize_store::Role;
use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::App;
use crate::fault::{Fault, Result};
use crate::net::{Access, Visitor};

pub(crate) const PROBES: [&str; 2] = ["/healthz", "/readyz"];

#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<[(&'static str, String); 2], Counter>,
    request_time: Histogram,
    jobs: Family<[(&'static str, &'static str); 1], Counter>,
    job_time: Histogram,
    queue: Family<[(&'static str, &'static str); 1], Gauge>,
    slots: Gauge,
    pub connections: Gauge,
    pub dropped: Counter,
    pub suspensions: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let seconds = || Histogram::new(exponential_buckets(0.001, 4.0, 10));
        let mut all = Self {
            registry: Registry::with_prefix("assize"),
            requests: Family::default(),
            request_time: seconds(),
            jobs: Family::default(),
            job_time: seconds(),
            queue: Family::default(),
            slots: Gauge::default(),
            connections: Gauge::default(),
            dropped: Counter::default(),
            suspensions: Counter::default(),
        };
        let registry = &mut all.registry;
        registry.register("requests", "Requests, by route and status", all.requests.clone());
        registry.register(
            "request_seconds",
            "From a request to the start of its answer",
            all.request_time.clone(),
        );
        registry.register("jobs", "Attempts at jobs, by how they ended", all.jobs.clone());
        registry.register("job_seconds", "From queueing a job to its result", all.job_time.clone());
        registry.register("queue", "Jobs, by their state", all.queue.clone());
        registry.register("slots", "Slots of the workers that are online", all.slots.clone());
        registry.register(
            "suspensions",
            "Untrusted tokens that a check has suspended",
            all.suspensions.clone(),
        );
        registry.register("connections", "Open connections", all.connections.clone());
        registry.register(
            "dropped_connections",
            "Connections that were banned or too many",
            all.dropped.clone(),
        );
        all
    }

    pub fn note_request(&self, route: &str, status: StatusCode, time: Duration) {
        self.requests
            .get_or_create(&[("route", route.to_owned()), ("status", status.as_str().to_owned())])
            .inc();
        self.request_time.observe(time.as_secs_f64());
    }

    pub fn note_job(&self, ending: &'static str, time: Option<Duration>) {
        self.jobs.get_or_create(&[("ending", ending)]).inc();
        time.iter().for_each(|time| self.job_time.observe(time.as_secs_f64()));
    }
}

pub(crate) fn router() -> Router<App> {
    Router::new()
        .route(PROBES[0], get(async || "ok\n"))
        .route(PROBES[1], get(ready))
        .route("/metrics", get(figures))
}

async fn ready(State(app): State<App>) -> Result<&'static str> {
    if app.stopping.is_cancelled() {
        return Err(Fault::new(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping"));
    }
    Ok(app.store.ping().await.map(|()| "ok\n")?)
}

async fn figures(State(app): State<App>, visitor: Visitor) -> Result<impl IntoResponse> {
    if !visitor.is_local {
        Access::From(Role::Jury).check(&visitor)?;
    }
    let (metrics, backlog, mut text) = (&app.metrics, app.store.backlog().await?, String::new());
    for (state, count) in
        [("live", backlog.live), ("background", backlog.background), ("running", backlog.running)]
    {
        metrics.queue.get_or_create(&[("state", state)]).set(count);
    }
    metrics.slots.set(app.slots().await?);
    _ = prometheus_client::encoding::text::encode(&mut text, &metrics.registry);
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text,
    ))
}
