//! Files by their hashes, in a folder or in S3. One appears whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use assize_protocol::{BlobId, Prepared};
use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt};
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio_util::io::StreamReader;

use crate::sql::Transaction;
use crate::{Error, Result, Store};

/// The file among the blobs that says whose they are.
const OWNER: &str = "owner";

/// Where blobs are kept.
#[derive(Debug)]
pub struct Blobs {
    /// They lie here unless they are in S3, and pass through here anyway.
    folder: PathBuf,
    s3: Option<Arc<dyn ObjectStore>>,
}

impl Blobs {
    /// `url` is like `s3://bucket/prefix`. The rest comes from the usual `AWS_*` variables.
    pub(crate) fn open(folder: &Path, url: Option<&str>) -> Result<Self> {
        fs::create_dir_all(folder.join("blobs"))?;
        let s3 = url.map(|url| {
            let place = url.strip_prefix("s3://").ok_or(Error::Conflict(
                "the blob store's URL has to begin with s3://".to_owned(),
            ))?;
            let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
            let retry = object_store::RetryConfig {
                max_retries: 3,
                retry_timeout: Duration::from_secs(10),
                ..Default::default()
            };
            let bucket =
                AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(retry).build()?;
            Result::Ok(Arc::new(PrefixStore::new(bucket, prefix)) as _)
        });
        Ok(Self { folder: folder.join("blobs").canonicalize()?, s3: s3.transpose()? })
    }

    /// Where one lies, unless they are in S3.
    pub fn path(&self, id: BlobId) -> Option<PathBuf> {
        self.s3.is_none().then(|| self.folder.join(id.to_string()))
    }

    /// An empty file, to fill and [keep](Self::keep).
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix("draft-").tempfile_in(&self.folder)
    }

    /// An empty folder on the same disk.
    pub fn scratch(&self) -> io::Result<tempfile::TempDir> {
        tempfile::Builder::new().prefix("draft-").tempdir_in(&self.folder)
    }

    /// Stores a draft for good. If that blob is there, it counts as new again.
    pub async fn keep(&self, mut draft: NamedTempFile) -> Result<BlobId> {
        let folder = self.s3.is_none().then(|| self.folder.clone());
        let stored = tokio::task::spawn_blocking(move || {
            let id = draft.rewind().and_then(|()| BlobId::of(&draft))?;
            let Some(folder) = folder else { return Ok((id, Some(draft))) };
            draft.as_file().sync_all()?;
            draft.persist(folder.join(id.to_string()))?;
            File::open(folder)?.sync_all().map(|()| (id, None))
        });
        let (id, draft) = stored.await.map_err(io::Error::from)??;
        if let Some((s3, draft)) = self.s3.as_ref().zip(draft) {
            let mut object = BufWriter::new(Arc::clone(s3), id.to_string().into());
            tokio::io::copy(&mut tokio::fs::File::open(draft.path()).await?, &mut object).await?;
            object.shutdown().await?;
        }
        Ok(id)
    }

    /// Its contents, as they come.
    pub async fn stream(&self, id: BlobId) -> Result<Pin<Box<dyn AsyncRead + Send>>> {
        Ok(match &self.s3 {
            None => Box::pin(tokio::fs::File::open(self.folder.join(id.to_string())).await?),
            Some(s3) => {
                Box::pin(StreamReader::new(s3.get(&id.to_string().into()).await?.into_stream()))
            }
        })
    }

    /// The problem that one holds.
    pub async fn prepared(&self, id: BlobId) -> Result<Prepared> {
        self.decoded(id).await
    }

    /// The value that one holds.
    pub async fn decoded<T: DeserializeOwned>(&self, id: BlobId) -> Result<T> {
        let mut bytes = Vec::new();
        self.stream(id).await?.read_to_end(&mut bytes).await?;
        Ok(assize_protocol::decode(&bytes[..])?)
    }

    /// Whether they are those of the store with this id, as they become if they are nobody's.
    pub(crate) async fn belong_to(&self, store: i64) -> Result<bool> {
        let (ours, path) = (store.to_string(), self.folder.join(OWNER));
        let Some(s3) = &self.s3 else {
            if !path.exists() {
                fs::write(&path, &ours)?;
            }
            return Ok(fs::read(path)? == ours.as_bytes());
        };
        match s3.get(&OWNER.into()).await {
            Err(object_store::Error::NotFound { .. }) => {
                Ok(s3.put(&OWNER.into(), ours.into()).await.map(|_| true)?)
            }
            found => Ok(found?.bytes().await? == ours),
        }
    }

    /// Removes those from before then that are not in use, and drafts that were left behind.
    async fn sweep(&self, before: SystemTime, used: &HashSet<BlobId>) -> Result<()> {
        let is_unused = |name: &str| name.parse().is_ok_and(|id| !used.contains(&id));
        let mut entries = tokio::fs::read_dir(&self.folder).await?;
        while let Some(entry) = entries.next_entry().await? {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_old = entry
                .metadata()
                .await
                .and_then(|file| file.modified())
                .is_ok_and(|time| time < before);
            if is_old && (name.starts_with("draft-") || self.s3.is_none() && is_unused(&name)) {
                match entry.file_type().await?.is_dir() {
                    true => tokio::fs::remove_dir_all(entry.path()).await?,
                    false => tokio::fs::remove_file(entry.path()).await?,
                }
            }
        }
        if let Some(s3) = &self.s3 {
            let mut objects = s3.list(None);
            while let Some(object) = objects.try_next().await? {
                if SystemTime::from(object.last_modified) < before
                    && is_unused(object.location.as_ref())
                {
                    s3.delete(&object.location).await?;
                }
            }
        }
        Ok(())
    }
}

impl Transaction<'_> {
    pub async fn blobs_in_use(&mut self) -> Result<HashSet<BlobId>> {
        let mut used = HashSet::from_iter(
            self.all::<BlobId>(sql!(
                "SELECT package FROM versions UNION SELECT statement FROM versions"
            ))
            .await?,
        );
        for id in self
            .all(sql!("SELECT DISTINCT prepared FROM versions WHERE prepared IS NOT NULL"))
            .await?
        {
            used.extend(self.store.blobs.prepared(id).await?.files.into_values().chain([id]));
        }
        Ok(used)
    }
}

impl Store {
    /// A server that is started on the wrong database must not take all blobs for unused.
    pub(crate) async fn owns_blobs(&self) -> Result<bool> {
        let owns =
            self.blobs.belong_to(self.one(sql!("SELECT value FROM identity")).await?).await?;
        if !owns {
            tracing::warn!(
                "the blobs are another database's, and none is removed: if this one replaces that, delete their file `owner`"
            );
        }
        Ok(owns)
    }

    /// Removes the blobs that no problem uses. Those younger than `grace` may be about to be.
    pub async fn collect_blobs(&self, grace: Duration) -> Result<()> {
        if !self.owns_blobs().await? {
            return Ok(());
        }
        let before = SystemTime::now() - grace;
        let used = self.snapshot().await?.blobs_in_use().await?;
        self.blobs.sweep(before, &used).await
    }
}
