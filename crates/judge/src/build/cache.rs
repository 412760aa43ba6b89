//! What a toolchain would otherwise work out anew for every program: Go's library, a precompiled header, or the
//! classes of `javac`.
//!
//! The language's own command makes it, in a sandbox that holds no submission. Builds can only read it, and runs never
//! see it, so it bears on no test's time.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use assize_model::Limits;
use assize_sandbox::Policy;
use tempfile::TempDir;

use super::shelf::Shelf;
use super::{OUTPUT_FOLDER, Sources, collect, stage_support};
use crate::error::{Doing, Result};
use crate::language::CacheStep;
use crate::schedule::lock;
use crate::{Cancel, Engine};

/// By the language's id.
pub(crate) type Caches = Mutex<BTreeMap<String, Arc<Cache>>>;

#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// `None` once the attempt to make it has failed.
    folder: OnceLock<Option<Arc<TempDir>>>,
    making: Mutex<()>,
}

impl Engine {
    /// A folder with the language's cache in it. A build works without one, so it is no error if the command fails or
    /// its files cannot be kept.
    pub(super) fn cache_for(
        &self,
        sources: &Sources,
        cancel: &Cancel,
    ) -> Result<Option<Arc<TempDir>>> {
        let (Some(step), Some(parent)) = (wanted_by(sources), &self.settings.cache) else {
            return Ok(None);
        };
        let id = &sources.language.id;
        let cache = Arc::clone(lock(&self.caches).entry(id.clone()).or_default());
        if let Some(folder) = cache.folder.get() {
            return Ok(folder.clone());
        }
        // Where earlier builds have gone without, one more is quicker than waiting.
        let _making = match cache.making.try_lock() {
            Ok(making) => making,
            Err(_) if step.after > 0 => return Ok(None),
            Err(_) => lock(&cache.making),
        };
        if let Some(folder) = cache.folder.get() {
            return Ok(folder.clone());
        }
        let shelf = Shelf::new(parent, id, &key(sources, step)?);
        if !shelf.is_filled() {
            if shelf.count_miss() <= step.after {
                return Ok(None);
            }
            self.make(sources, step, &shelf, cancel)?;
        }
        // The cache folder may be closed to runs, so its files are linked into the workspace.
        let folder = self.workspace.folder("cache").doing("make a folder for a build's cache")?;
        let folder = shelf.link_into(folder.path()).is_ok().then(|| Arc::new(folder));
        Ok(cache.folder.get_or_init(|| folder).clone())
    }

    /// Fills the shelf, if it can. Of `sources`, only the language is used.
    fn make(
        &self,
        sources: &Sources,
        step: &CacheStep,
        shelf: &Shelf,
        cancel: &Cancel,
    ) -> Result<()> {
        let Ok(draft) = shelf.draft() else { return Ok(()) };
        let (language, toolchain) = (&sources.language, sources.toolchain()?);
        let folder = self.workspace.folder("cache").doing("make a folder for a build's cache")?;
        let mut variables = toolchain.variables.clone();
        stage_support(language, folder.path(), &mut variables)?;
        let policy = toolchain.grant(Policy::system()).read(folder.path());
        let limits = Limits::default().build;
        let run = self.compile(language, &step.command, &variables, policy, limits, cancel)?;
        let scratch = run.scratch.as_ref().filter(|_| run.report.success());
        if let Some(Ok(Ok(files))) = scratch.map(|made| collect(made, &step.outputs, draft.path()))
        {
            // This fails if another process has been quicker.
            let _ = shelf.fill(&draft.path().join(OUTPUT_FOLDER), &files);
        }
        Ok(())
    }
}

/// A compiler does not notice every flag that its cache was made without, so a problem's own flags rule it out.
fn wanted_by(sources: &Sources) -> Option<&CacheStep> {
    let build = sources.language.build.as_ref()?;
    let step = build.cache.as_ref()?;
    let variables = &sources.toolchain().ok()?.variables;
    let is_mentioned = |words: &String| {
        sources.files.values().any(|text| String::from_utf8_lossy(text).contains(words))
    };
    let fits = (sources.flags.is_empty() || !build.command.iter().any(|word| word.has("{flags}")))
        && step.since.as_ref().is_none_or(|since| !variables.is_older_than("version", since))
        && step.mentioning.as_ref().is_none_or(is_mentioned);
    fits.then_some(step)
}

/// A distribution may replace a compiler or a header and keep the version, so those files' ages count too.
fn key(sources: &Sources, step: &CacheStep) -> Result<blake3::Hash> {
    let (language, variables) = (&sources.language, &sources.toolchain()?.variables);
    let state = |template: &str| {
        let file = Path::new(&variables.expand(template).ok()?).metadata().ok()?;
        Some((file.len(), file.modified().ok()))
    };
    let watched = step.watches.iter().map(String::as_str).chain(["{executable}"]);
    let states: Vec<_> = watched.map(state).collect();
    let key = format!("{:?}", (&language.build, &language.support, variables, states));
    Ok(blake3::hash(key.as_bytes()))
}
