//! What `serve`, `worker`, `admin` and `submit` share.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, thread};

use assize_model::{Bytes, Diagnostic, Seconds};
use assize_protocol::JobSource;
use assize_store::Store;
use assize_worker::{Stop, Worker};
use reqwest::blocking::Client;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use tokio::runtime::Runtime;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::failure::{Failure, Result};
use crate::host::Host;
use crate::terminal;

/// Where a server keeps its state.
#[derive(Debug, Clone, clap::Args)]
pub struct Place {
    /// The server's folder [default: ~/.local/share/assize]
    #[arg(long, global = true, env = "ASSIZE_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// As postgres://USER:PASSWORD@HOST/NAME [default: SQLite, in the folder]
    #[arg(
        long,
        global = true,
        env = "ASSIZE_DATABASE",
        value_name = "URL",
        hide_env_values = true
    )]
    database: Option<String>,
    /// Keep test data in s3://BUCKET/PREFIX [default: in the folder]
    #[arg(long, global = true, env = "ASSIZE_BLOBS", value_name = "URL")]
    blobs: Option<String>,
}

impl Place {
    pub fn at(folder: &Path) -> Self {
        Self { data: Some(folder.to_owned()), database: None, blobs: None }
    }

    pub fn is_default(&self) -> bool {
        self.data.is_none() && self.database.is_none() && self.blobs.is_none()
    }

    /// The store, and its folder.
    pub async fn open(&self, host: &Host) -> Result<(Store, PathBuf)> {
        let folder = self.data.clone().or(host.data_folder()).ok_or(Diagnostic::new(
            "--data",
            "there is no home folder",
            "name a folder",
        ))?;
        let store = Store::open(&folder, self.database.as_deref(), self.blobs.as_deref()).await;
        let store = store.map_err(|error| Failure {
            remedy: Some("check --data, --database and --blobs".to_owned()),
            ..error.into()
        })?;
        Ok((store, folder.canonicalize().unwrap_or(folder)))
    }

    pub fn sqlite_file(&self) -> Option<PathBuf> {
        let path = self.database.as_ref()?.strip_prefix("sqlite:")?;
        Path::new(path.strip_prefix("//").unwrap_or(path)).canonicalize().ok()
    }
}

/// How to reach a server.
#[derive(Debug, clap::Args)]
pub struct Connection {
    /// The server, as https://HOST:PORT
    #[arg(long, env = "ASSIZE_SERVER", value_name = "URL", value_parser = url)]
    server: reqwest::Url,
    /// A file that holds the token [default: the variable ASSIZE_TOKEN]
    #[arg(long, env = "ASSIZE_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Trust this certificate authority too, in PEM
    #[arg(long, env = "ASSIZE_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
}

fn url(text: &str) -> std::result::Result<reqwest::Url, &'static str> {
    let url =
        reqwest::Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or("expected https://HOST:PORT, or http://HOST:PORT")
}

impl Connection {
    /// A client, the server's URL with no slash at its end, and the token.
    pub fn open(&self) -> Result<(Client, String, String)> {
        let read = |path: &PathBuf| {
            fs::read(path).map_err(|error| Diagnostic::unreadable(path.display(), &error))
        };
        let in_file =
            self.token_file.as_ref().map(read).transpose()?.map(|bytes| {
                String::from_utf8_lossy(&assize_model::decode_text(&bytes)).into_owned()
            });
        let token =
            in_file.or(std::env::var("ASSIZE_TOKEN").ok()).map(|token| token.trim().to_owned());
        let token = token
            .filter(|token| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()));
        let token = token.ok_or(Diagnostic::new(
            &self.server,
            "there is no token for this server",
            "set ASSIZE_TOKEN, or pass --token-file",
        ))?;
        let is_local = self
            .server
            .host_str()
            .is_some_and(|host| host == "localhost" || host == "[::1]" || host.starts_with("127."));
        if self.server.scheme() == "http" && !is_local {
            terminal::caution("the token crosses the network unencrypted: use https");
        }

        let mut client = Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(90))
            .redirect(reqwest::redirect::Policy::none());
        // A server closes a connection that has been idle for some seconds.
        client = client.pool_idle_timeout(Duration::from_secs(5));
        if let Some(path) = &self.ca {
            let certificates = reqwest::Certificate::from_pem_bundle(&read(path)?)
                .ok()
                .filter(|all| !all.is_empty());
            client = client.tls_certs_merge(certificates.ok_or(Diagnostic::new(
                path.display(),
                "there is no certificate here",
                "name a PEM file",
            ))?);
        } else if self.server.scheme() == "http" {
            client = client.tls_certs_only([]);
        }
        let client =
            client.build().map_err(|error| Failure::io("set up TLS", &io::Error::other(error)))?;
        Ok((client, self.server.as_str().trim_end_matches('/').to_owned(), token))
    }
}

#[derive(Debug, clap::Args)]
pub struct WorkerArgs {
    #[command(flatten)]
    ceiling: super::CeilingArg,
    /// How much test data the worker keeps, beyond that of its running jobs
    #[arg(long, env = "ASSIZE_CACHE_SIZE", value_name = "SIZE", default_value = "10G")]
    cache_size: Bytes,
    /// How long running jobs may go on after SIGTERM, before they are given back
    #[arg(long, env = "ASSIZE_GRACE", value_name = "TIME", default_value = "25s")]
    pub grace: Seconds,
}

impl WorkerArgs {
    /// No submission may be able to read `cache`, the settings, or the `secrets`.
    pub fn start(
        &self,
        host: &Host,
        name: String,
        source: Arc<dyn JobSource>,
        cache: &Path,
        mut secrets: Vec<PathBuf>,
    ) -> Result<Worker> {
        fs::create_dir_all(cache).map_err(|error| super::unwritable(cache, &error))?;
        secrets.extend([cache.to_owned()].into_iter().chain(host.config_file()));
        let secrets = secrets.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let workspace = Arc::new(host.workspace(Some(host.sandbox()?))?);
        let engine = host.engine(
            host.languages()?,
            &workspace,
            secrets,
            host.ceiling(self.ceiling.policy.as_deref())?,
        )?;
        Ok(Worker::new(name, engine, workspace, source, (cache, self.cache_size))?)
    }
}

#[derive(Debug, clap::Args)]
pub struct Logging {
    /// The least that is logged: error, warn, info, or debug for every request
    #[arg(long, env = "ASSIZE_LOG", value_name = "LEVEL", default_value = "info")]
    log: Level,
}

impl Logging {
    /// Logs go to standard error: as text on a terminal, and else as lines of JSON.
    pub fn start(&self) {
        let (layer, ours) = (
            tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false),
            Targets::new().with_target("assize", self.log),
        );
        let layer = if io::stderr().is_terminal() {
            layer.boxed()
        } else {
            layer.json().flatten_event(true).boxed()
        };
        tracing_subscriber::registry().with(layer.with_filter(ours)).init();
    }
}

pub fn runtime() -> Result<Runtime> {
    let threads = thread::available_parallelism().map_or(1, usize::from).clamp(2, 8);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .enable_all()
        .build()
        .map_err(|error| Failure::io("start threads", &error))
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// The first signal drains, and calls `also`. A second one, or the end of the grace, aborts.
pub fn stop_on_signal(grace: Duration, also: impl FnOnce() + Send + 'static) -> Result<Stop> {
    // A limit on the size of files is then an error like a full disk, and not the end.
    let signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ]);
    let (mut signals, stop) =
        (signals.map_err(|error| Failure::io("handle signals", &error))?, Stop::default());
    let Stop { drain, abort } = stop.clone();
    thread::spawn(move || {
        let mut stops = signals.forever().filter(|&signal| signal != SIGXFSZ);
        stops.next();
        tracing::info!("stopping, once the jobs in hand are done");
        drain.cancel();
        also();
        let late = abort.clone();
        thread::spawn(move || (thread::sleep(grace), late.cancel()));
        stops.for_each(|_| abort.cancel());
    });
    Ok(stop)
}
