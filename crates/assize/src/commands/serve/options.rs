//! The flags of `assize serve`. Each can also be a variable, or a key under `[serve]` in `config.toml`.

use std::net::SocketAddr;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use assize_model::{Bytes, Endpoint, Seconds};
use assize_server::Settings;
use ipnet::IpNet;

use crate::commands::service::{Logging, Place, WorkerArgs};
use crate::failure::Result;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub place: Place,
    /// The address and port to listen on
    #[arg(long, env = "ASSIZE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,
    /// Start with the example problems and a running contest. Without --data, nothing is kept
    #[arg(long, env = "ASSIZE_DEMO")]
    pub demo: bool,
    /// Speak TLS, with this chain of certificates
    #[arg(long, env = "ASSIZE_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its key
    #[arg(long, env = "ASSIZE_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Believe X-Forwarded-For from these addresses or ranges
    #[arg(long, env = "ASSIZE_PROXY", value_name = "ADDR", value_delimiter = ',', value_parser = range)]
    proxy: Vec<IpNet>,
    /// Leave all jobs to `assize worker`
    #[arg(long, env = "ASSIZE_NO_WORKER")]
    pub no_worker: bool,
    #[command(flatten)]
    pub worker: WorkerArgs,
    #[command(flatten)]
    pub logging: Logging,
    /// How long a silent worker keeps a job
    #[arg(long, env = "ASSIZE_LEASE", value_name = "TIME", default_value = "30s")]
    lease: Seconds,
    /// The percentage of untrusted workers' verdicts that trusted ones make again
    #[arg(long, env = "ASSIZE_RECHECK", value_name = "PERCENT", default_value = "10", value_parser = percentage)]
    recheck: f64,
    /// How long bare runs are kept, and blobs that nothing uses
    #[arg(long, env = "ASSIZE_RETENTION", value_name = "TIME", default_value = "24h")]
    retention: Seconds,
    #[command(flatten, next_help_heading = "Limits")]
    limits: Limits,
    #[command(flatten, next_help_heading = "Judge0")]
    pub judge0: Judge0,
}

#[derive(Debug, clap::Args)]
struct Limits {
    /// Requests a minute for each account
    #[arg(long, env = "ASSIZE_ACCOUNT_RATE", value_name = "N", default_value = "3000")]
    account_rate: NonZeroU32,
    /// Requests a minute for each address, among those with no valid token
    #[arg(long, env = "ASSIZE_ADDRESS_RATE", value_name = "N", default_value = "2000")]
    address_rate: NonZeroU32,
    /// How long a source that keeps on past its limit is shut out
    #[arg(long, env = "ASSIZE_BAN", value_name = "TIME", default_value = "5min")]
    ban: Seconds,
    /// Connections at once, of which one address may have half
    #[arg(long, env = "ASSIZE_MAX_CONNECTIONS", value_name = "N", default_value = "8192")]
    max_connections: NonZeroUsize,
    /// How long a client may take over a request's head, or stall in its body
    #[arg(long, env = "ASSIZE_CLIENT_TIMEOUT", value_name = "TIME", default_value = "20s")]
    client_timeout: Seconds,
    /// The size of a request's body
    #[arg(long, env = "ASSIZE_MAX_BODY", value_name = "SIZE", default_value = "4M")]
    max_body: Bytes,
    /// The size of a problem's zip
    #[arg(long, env = "ASSIZE_MAX_PACKAGE", value_name = "SIZE", default_value = "1G")]
    max_package: Bytes,
    /// Submissions and runs that may wait
    #[arg(long, env = "ASSIZE_MAX_QUEUE", value_name = "N", default_value = "10000")]
    max_queue: NonZeroU32,
    /// Those that one participant may have among them
    #[arg(long, env = "ASSIZE_MAX_QUEUE_PER_ACCOUNT", value_name = "N", default_value = "100")]
    max_queue_per_account: NonZeroU32,
}

#[derive(Debug, clap::Args)]
pub struct Judge0 {
    /// Serve its API here too, with no prefix
    #[arg(long, env = "ASSIZE_JUDGE0_LISTEN", value_name = "ADDR")]
    pub judge0_listen: Option<SocketAddr>,
    /// Let anybody use its API, with no token
    #[arg(long, env = "ASSIZE_JUDGE0_OPEN")]
    judge0_open: bool,
    /// Allow callbacks to these hosts
    #[arg(long, env = "ASSIZE_JUDGE0_CALLBACK", value_name = "HOST:PORT", value_delimiter = ',')]
    judge0_callback: Vec<Endpoint>,
}

fn range(text: &str) -> std::result::Result<IpNet, &'static str> {
    let one = text.parse::<std::net::IpAddr>().map(IpNet::from);
    one.or_else(|_| text.parse()).map_err(|_| "expected an address, or a range such as 10.0.0.0/8")
}

fn percentage(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl Args {
    /// No more connections are taken than there are `descriptors` for.
    pub fn settings(&self, descriptors: usize) -> Result<Settings> {
        let (limits, tls) = (&self.limits, self.tls_cert.as_ref().zip(self.tls_key.as_ref()));
        Ok(Settings {
            tls: tls
                .map(|(certificate, key)| assize_server::tls_from_files(certificate, key))
                .transpose()?,
            proxies: self.proxy.clone(),
            account_rate: limits.account_rate,
            address_rate: limits.address_rate,
            ban: limits.ban.0,
            connections: limits.max_connections.get().min(descriptors),
            client_patience: limits.client_timeout.0,
            body: limits.max_body,
            package: limits.max_package,
            queue: limits.max_queue.get().into(),
            queue_per_account: limits.max_queue_per_account.get().into(),
            lease: self.lease.0,
            recheck: self.recheck / 100.0,
            retention: self.retention.0,
            judge0_is_open: self.judge0.judge0_open,
            callbacks: self.judge0.judge0_callback.clone(),
        })
    }
}
