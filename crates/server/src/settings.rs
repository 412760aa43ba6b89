//! What the operator decides.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use assize_model::{Bytes, Endpoint};
use ipnet::IpNet;

/// A server's settings.
#[derive(Debug, Clone)]
pub struct Settings {
    /// With this, it speaks only TLS.
    pub tls: Option<Arc<rustls::ServerConfig>>,
    /// Those whose `X-Forwarded-For` is believed.
    pub proxies: Vec<IpNet>,
    /// Requests a minute for each account.
    pub account_rate: NonZeroU32,
    /// Requests a minute for each address, among those that have no valid token.
    pub address_rate: NonZeroU32,
    /// How long a source that keeps on past its limit is shut out.
    pub ban: Duration,
    /// Connections at once. One address may have half.
    pub connections: usize,
    /// How long a client may take over a request's head, and stall in its body.
    pub client_patience: Duration,
    /// The size of a request's body.
    pub body: Bytes,
    /// The size of a problem's zip.
    pub package: Bytes,
    /// Live jobs that may wait.
    pub queue: i64,
    /// Those that one account may have among them.
    pub queue_per_account: i64,
    /// How long a silent worker keeps a job.
    pub lease: Duration,
    /// The share of untrusted workers' verdicts that trusted ones make again, from 0 to 1.
    pub recheck: f64,
    /// How long a bare run is kept, and a blob that nothing uses.
    pub retention: Duration,
    /// Whether the Judge0 API may be used with no token.
    pub judge0_is_open: bool,
    /// Where its callbacks may go.
    pub callbacks: Vec<Endpoint>,
}
