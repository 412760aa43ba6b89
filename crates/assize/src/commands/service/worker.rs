//! The flags of a worker, be it `assize worker` or a server's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_model::{Bytes, Seconds};
use assize_protocol::JobSource;
use assize_worker::Worker;

use crate::commands::{CeilingArg, unwritable};
use crate::failure::Result;
use crate::host::Host;

#[derive(Debug, clap::Args)]
pub struct WorkerArgs {
    #[command(flatten)]
    ceiling: CeilingArg,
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
        fs::create_dir_all(cache).map_err(|error| unwritable(cache, &error))?;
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
