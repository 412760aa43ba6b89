//! The jobs, for the worker inside `assize serve`.

use std::fs::File;
use std::path::PathBuf;

use assize_protocol::{BlobId, Capabilities, JobSource, Lease, Progress, Report, SourceError};
use tokio::io::AsyncWriteExt;
use tokio::runtime::Handle;

use crate::App;
use crate::fault::Result;

/// It has no token.
const NO_TOKEN: i64 = 0;

pub(crate) struct Local {
    pub server: App,
    pub runtime: Handle,
}

impl Local {
    fn wait<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T, SourceError> {
        self.runtime.block_on(work).map_err(|fault| {
            if fault.status.is_server_error() {
                SourceError::Unavailable(fault.message)
            } else {
                SourceError::Refused(fault.message)
            }
        })
    }
}

impl JobSource for Local {
    fn join(&self, capabilities: &Capabilities) -> Result<(), SourceError> {
        self.wait(self.server.join(NO_TOKEN, capabilities))
    }

    fn claim(&self, worker: &str, waits: bool) -> Result<Option<Lease>, SourceError> {
        self.wait(self.server.claim(NO_TOKEN, worker, waits))
    }

    fn heartbeat(&self, lease: &str, progress: &[Progress]) -> Result<bool, SourceError> {
        self.wait(self.server.heartbeat(lease, progress.to_vec()))
    }

    fn finish(&self, lease: &str, report: &Report) -> Result<(), SourceError> {
        self.wait(self.server.report(lease, report.clone()))
    }

    fn leave(&self, worker: &str) -> Result<(), SourceError> {
        self.wait(self.server.leave(NO_TOKEN, worker))
    }

    fn download(&self, id: BlobId, file: &mut File) -> Result<(), SourceError> {
        self.wait(async {
            let mut file = tokio::fs::File::from_std(file.try_clone()?);
            tokio::io::copy(&mut self.server.store.blobs.stream(id).await?, &mut file).await?;
            Ok(file.flush().await?)
        })
    }

    fn upload(&self, _: BlobId, mut file: File) -> Result<(), SourceError> {
        let blobs = &self.server.store.blobs;
        let mut draft = blobs.draft()?;
        std::io::copy(&mut file, &mut draft)?;
        self.wait(async { Ok(blobs.keep(draft).await.map(drop)?) })
    }

    fn path(&self, id: BlobId) -> Option<PathBuf> {
        self.server.store.blobs.path(id)
    }
}
