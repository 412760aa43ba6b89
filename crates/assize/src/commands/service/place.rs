//! The flags that say where a server keeps its state.

use std::path::{Path, PathBuf};

use assize_model::Diagnostic;
use assize_store::Store;

use crate::failure::{Failure, Result};
use crate::host::Host;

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
