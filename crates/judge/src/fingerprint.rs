//! Names for a problem and a submission, which change whenever their judgement could.

use std::io::{self, Write};

use assize_model::{Definition, FileId, Files, Problem};

use crate::error::{Doing, Result};
use crate::libraries::find;
use crate::{Engine, Settings, Submission, function, suite};

impl Engine {
    /// Covers the problem with its files, this engine, and the settings that bear on a verdict.
    pub fn fingerprint(&self, problem: &Problem, files: &dyn Files) -> Result<String> {
        let (mut hasher, Settings { ceiling, time_factors, .. }) =
            (blake3::Hasher::new(), &self.settings);
        hasher.update(
            format!("{:?}", (env!("CARGO_PKG_VERSION"), problem.time_limit, ceiling, time_factors))
                .as_bytes(),
        );
        self.hash_whole(&problem.definition, files, &mut hasher).doing("read the problem")?;
        Ok(hasher.finalize().to_string())
    }

    pub(crate) fn hash_whole(
        &self,
        problem: &Definition,
        files: &dyn Files,
        hasher: &mut blake3::Hasher,
    ) -> io::Result<()> {
        let harnesses =
            function::harnesses().map(str::as_bytes).into_iter().chain(suite::harnesses());
        harnesses.for_each(|text| _ = hasher.update(text));
        write!(hasher, "{problem:?}")?;
        for path in self
            .libraries(problem)
            .iter()
            .flat_map(|libraries| &libraries.folders)
            .flat_map(|folder| find(folder, "**/*"))
        {
            let state = path.metadata().map(|file| (file.len(), file.modified().ok()));
            write!(hasher, "{:?}", (path, state.ok()))?;
        }
        hash_files(problem.file_ids(), files, hasher)
    }
}

pub(crate) fn hash_files(
    ids: impl IntoIterator<Item = FileId>,
    files: &dyn Files,
    hasher: &mut blake3::Hasher,
) -> io::Result<()> {
    for id in ids {
        hasher.update(blake3::Hasher::new().update_reader(files.open(id)?)?.finalize().as_bytes());
    }
    Ok(())
}

impl Submission {
    /// Covers its files, its toolchain, and the [fingerprint](Engine::fingerprint) of its problem.
    pub fn fingerprint(&self, problem: &str) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(problem.as_bytes());
        match self {
            Self::Program(sources) => _ = hasher.update(sources.digest().as_bytes()),
            Self::Outputs(files) | Self::Files(files) => {
                for (name, contents) in files {
                    hasher
                        .update(format!("{:?}", (name, contents.len())).as_bytes())
                        .update(contents);
                }
            }
        }
        hasher.finalize().to_string()
    }
}
