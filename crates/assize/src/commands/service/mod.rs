//! What `serve`, `worker`, `admin` and `submit` share: their flags, and the life of a process that runs for long.

mod connection;
mod place;
mod worker;

use std::io::IsTerminal;
use std::time::Duration;
use std::{io, thread};

use assize_worker::Stop;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use tokio::runtime::Runtime;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub use self::connection::Connection;
pub use self::place::Place;
pub use self::worker::WorkerArgs;
use crate::failure::{Failure, Result};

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
