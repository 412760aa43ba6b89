//! `assize admin import`.

use std::path::PathBuf;
use std::time::Duration;

use assize_judge::Languages;
use assize_model::Diagnostic;
use assize_server::problems;
use assize_store::{ProblemChange, Store, Version};

use crate::failure::{Failure, NOT_WELL, Result};
use crate::terminal::{self, hanging};

/// A folder is read here first, where its faults have their own paths and its links still lead somewhere.
pub async fn import(
    store: &Store,
    languages: &Languages,
    paths: &[PathBuf],
    change: ProblemChange,
) -> Result<()> {
    let mut zips = Vec::new();
    for path in paths.iter().flat_map(|path| assize_formats::find_problems(path)) {
        let (scratch, mut zip) = store
            .blobs
            .scratch()
            .and_then(|scratch| Ok((scratch, store.blobs.draft()?)))
            .map_err(assize_store::Error::from)?;
        assize_formats::read_package(&path, scratch.path())?;
        assize_formats::pack(&path, zip.as_file_mut())?;
        let real = path.canonicalize().unwrap_or(path);
        let name = if real.is_dir() { real.file_name() } else { real.file_stem() };
        zips.push((name.unwrap_or_default().to_string_lossy().replace(' ', "-"), zip));
    }
    let (mut versions, mut faults) = (Vec::new(), Vec::new());
    for (id, zip) in zips {
        let version = problems::import(store, languages, &id, None, zip).await?;
        store.change_problem(version.problem_id, change).await?;
        versions.push((version, id));
        store.wake_server();
    }
    for (version, id) in versions {
        let version = once_prepared(store, version).await?;
        let state = if version.prepared.is_some() {
            "ready"
        } else if version.fault.is_some() {
            "failed"
        } else {
            "waits for a worker"
        };
        terminal::out(format_args!(
            "{id}\tversion {}\t{state}\t{}",
            version.number,
            hanging(&version.name, 0)
        ));
        faults.extend(version.fault.map(|fault| format!("{id}: {fault}")));
    }
    faults.is_empty().then_some(()).ok_or(Failure {
        status: NOT_WELL,
        message: faults.join("\n"),
        remedy: None,
    })
}

/// Waits for as long as a trusted worker is there to prepare it.
async fn once_prepared(store: &Store, mut version: Version) -> Result<Version> {
    while version.prepared.is_none()
        && version.fault.is_none()
        && !store.trusted_speeds(assize_store::now() - 60_000).await?.is_empty()
    {
        tokio::time::sleep(Duration::from_millis(100)).await;
        version = store.version(version.id).await?.ok_or(Diagnostic::new(
            &version.name,
            "this has been deleted meanwhile",
            "import it again",
        ))?;
    }
    Ok(version)
}
