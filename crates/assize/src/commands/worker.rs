//! `assize worker`.

use std::sync::Arc;

use assize_worker::Remote;

use super::service::{self, Connection, Logging, WorkerArgs};
use crate::failure::{ALL_IS_WELL, Result};
use crate::host::Host;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    connection: Connection,
    /// What the server calls this worker [default: the host's name]
    #[arg(long, env = "ASSIZE_WORKER_NAME")]
    name: Option<String>,
    #[command(flatten)]
    worker: WorkerArgs,
    #[command(flatten)]
    logging: Logging,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    args.logging.start();
    let ((client, url, token), name) =
        (args.connection.open()?, args.name.clone().unwrap_or_else(service::host_name));
    let (source, secrets) = (
        Arc::new(Remote::new(client, &url, token)),
        Vec::from_iter(args.connection.token_file.clone()),
    );
    let stop = service::stop_on_signal(args.worker.grace.0, || ())?;
    let worker =
        args.worker.start(host, name, source, &host.cache_folder()?.join("blobs"), secrets)?;
    worker.join(&stop).and_then(|()| worker.run(&stop))?;
    Ok(ALL_IS_WELL)
}
