//! `assize admin backup` and `restore`.

use std::fs::{self, File};
use std::path::Path;

use assize_model::Diagnostic;
use assize_store::Store;

use crate::commands::unwritable;
use crate::failure::Result;

/// It holds passwords' hashes and hidden tests, so only its owner may read it.
pub async fn back_up(store: &Store, path: &Path) -> Result<()> {
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))
        .map_err(|error| unwritable(path, &error))?;
    if fs::symlink_metadata(path).is_ok() {
        return Err(Diagnostic::new(path.display(), "this file exists", "name a new one").into());
    }
    if store.accounts(0, 1).await?.is_empty() {
        return Err(Diagnostic::new(
            path.display(),
            "there are no accounts to back up",
            "give the server's own --data and --database",
        )
        .into());
    }
    store.back_up(draft.as_file()).await?;
    Ok(draft.persist_noclobber(path).map(drop).map_err(|error| unwritable(path, &error.error))?)
}

pub async fn restore(store: &Store, path: &Path, replaces: bool) -> Result<()> {
    let file = File::open(path).map_err(|error| Diagnostic::unreadable(path.display(), &error))?;
    if !replaces && !store.accounts(0, 1).await?.is_empty() {
        return Err(Diagnostic::new(
            path.display(),
            "there are accounts here, and all that is stored would be lost",
            "pass --replace, or name another --data or --database",
        )
        .into());
    }
    Ok(store.restore(file).await?)
}
