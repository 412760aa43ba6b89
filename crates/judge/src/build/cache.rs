//! What a toolchain would otherwise compile anew for every program, such as Go's library.
//!
//! The language's own command makes it, in a sandbox that holds no submission. Builds can only read it.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use assize_model::Limits;
use assize_sandbox::Policy;
use tempfile::TempDir;

use super::{OUTPUT_FOLDER, Sources, collect, stage_support};
use crate::error::{Doing, Result};
use crate::language::CacheStep;
use crate::workspace::place;
use crate::{Cancel, Engine};

/// Lists the files. Their folder may be closed to runs, so they are linked into the workspace.
const INDEX: &str = "index";

impl Engine {
    /// A folder with the language's cache in it, for one build. A build works without one, so a cache
    /// that cannot be made or kept is no error.
    pub(super) fn cache_for(&self, sources: &Sources, cancel: &Cancel) -> Result<Option<TempDir>> {
        let (language, toolchain) = (&sources.language, sources.toolchain()?);
        let step = language.build.as_ref().and_then(|build| build.cache.as_ref());
        let step = step.filter(|step| {
            !step
                .since
                .as_ref()
                .is_some_and(|since| toolchain.variables.is_older_than("version", since))
        });
        let (Some(step), Some(parent)) = (step, &self.settings.cache) else { return Ok(None) };

        let key = format!("{:?}", (&language.build, &language.support, &toolchain.variables));
        let key = blake3::hash(key.as_bytes()).to_hex();
        let parent = parent.join("toolchains");
        let kept = parent.join(format!("{}-{}", language.id, &key[..16]));
        if !kept.exists() {
            let made = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
            let Ok(made) = made else { return Ok(None) };
            if self.fill(sources, step, made.path(), cancel)? {
                // This fails if another build has been quicker.
                let _ = fs::rename(&made, &kept);
            }
        }
        let folder = self.workspace.folder("cache").doing("make a folder for a build's cache")?;
        Ok(link(&kept, folder.path()).is_ok().then_some(folder))
    }

    fn fill(
        &self,
        sources: &Sources,
        step: &CacheStep,
        target: &Path,
        cancel: &Cancel,
    ) -> Result<bool> {
        let toolchain = sources.toolchain()?;
        let folder = self.workspace.folder("cache").doing("make a folder for a build's cache")?;
        let mut variables = toolchain.variables.clone();
        stage_support(&sources.language, folder.path(), &mut variables)?;
        let policy = toolchain.grant(Policy::system()).read(folder.path());
        let limits = Limits::default().build;
        let run = self.compile(sources, &step.command, &variables, policy, limits, cancel)?;
        let Some(scratch) = run.scratch.as_ref().filter(|_| run.report.success()) else {
            return Ok(false);
        };
        let Ok(Ok(files)) = collect(scratch, &step.outputs, target) else { return Ok(false) };
        let root = target.join(OUTPUT_FOLDER);
        let names = files.iter().filter_map(|file| file.strip_prefix(&root).ok()?.to_str());
        Ok(fs::write(target.join(INDEX), names.collect::<Vec<_>>().join("\n")).is_ok())
    }
}

fn link(kept: &Path, folder: &Path) -> io::Result<()> {
    for name in fs::read_to_string(kept.join(INDEX))?.lines() {
        let original = kept.join(OUTPUT_FOLDER).join(name);
        // An empty file comes first, for the sake of the folders above it.
        let path = place(folder, name.as_ref(), io::empty())?;
        fs::remove_file(&path)?;
        if fs::hard_link(&original, &path).is_err() {
            place(folder, name.as_ref(), File::open(original)?)?;
        }
    }
    Ok(())
}
