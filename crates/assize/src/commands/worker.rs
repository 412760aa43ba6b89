//! `assize worker`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use assize_worker::Remote;

use super::service::{self, Connection, Logging, WorkerArgs};
use super::unwritable;
use crate::failure::{ALL_IS_WELL, Result};
use crate::host::Host;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    connection: Connection,
    /// What the server calls this worker [default: the host's name]
    #[arg(long, env = "ASSIZE_WORKER_NAME")]
    name: Option<String>,
    /// A file whose time says when the server last answered, for a probe
    #[arg(long, env = "ASSIZE_CONTACT_FILE", value_name = "FILE")]
    contact_file: Option<PathBuf>,
    #[command(flatten)]
    worker: WorkerArgs,
    #[command(flatten)]
    logging: Logging,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    args.logging.start();
    let ((client, url, token), name) =
        (args.connection.open()?, args.name.clone().unwrap_or_else(service::host_name));
    let contact = args.contact_file.as_deref().map(untouched).transpose()?;
    let (source, secrets) = (
        Arc::new(Remote::new(client, &url, token).noting_contact(contact)),
        Vec::from_iter(args.connection.token_file.clone()),
    );
    let stop = service::stop_on_signal(args.worker.grace.0, || ())?;
    let worker =
        args.worker.start(host, name, source, &host.cache_folder()?.join("blobs"), secrets)?;
    worker.join(&stop).and_then(|()| worker.run(&stop))?;
    Ok(ALL_IS_WELL)
}

fn untouched(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path);
    let file = file.and_then(|file| file.set_modified(UNIX_EPOCH).map(|()| file));
    Ok(file.map_err(|error| unwritable(path, &error))?)
}
