//! Libraries beyond a language's own: an operator's named environment, or a test framework.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use assize_model::{Definition, Diagnostic};
use assize_sandbox::Policy;

use crate::Engine;
use crate::error::Result;

/// Folders of the host's, and what is to be found in them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Libraries {
    pub folders: Vec<PathBuf>,
    /// Where Python looks for packages.
    pub packages: Vec<PathBuf>,
    pub jars: Vec<PathBuf>,
}

/// What lies in `folder` at paths that match `pattern`.
pub(crate) fn find(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&pattern).into_iter().flatten().flatten().collect()
}

/// As in `PATH`.
pub(crate) fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(":")
}

impl Libraries {
    /// A virtual environment, a folder of Python packages or one of jars.
    fn in_folder(folder: PathBuf) -> Self {
        let mut packages = find(&folder, "lib/python*/site-packages");
        packages.extend(packages.is_empty().then(|| folder.clone()));
        Self {
            packages,
            jars: [find(&folder, "*.jar"), find(&folder, "lib/*.jar")].concat(),
            folders: vec![folder],
        }
    }

    pub fn grant(&self, policy: Policy) -> Policy {
        self.folders.iter().fold(policy, Policy::read)
    }

    pub fn env(&self) -> BTreeMap<String, String> {
        // NumPy would start a thread for each of the host's cores.
        let env = [("PYTHONPATH", joined(&self.packages)), ("OMP_NUM_THREADS", "1".to_owned())];
        env.into_iter()
            .filter(|_| !self.packages.is_empty())
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }
}

impl Engine {
    /// Those of the environment that a problem names.
    pub(crate) fn libraries(&self, problem: &Definition) -> Result<Libraries> {
        let Some(name) = &problem.environment else { return Ok(Libraries::default()) };
        let folder = self.settings.environments.get(name).ok_or_else(|| {
            let message =
                format!("this problem needs the environment {name:?}, which is not set up here");
            Diagnostic::new(
                &problem.name,
                message,
                format!("install its libraries in a folder, and pass --environment {name}=FOLDER"),
            )
        })?;
        let real = folder.canonicalize().and_then(|real| real.read_dir().map(|_| real));
        let libraries = Libraries::in_folder(
            real.map_err(|error| Diagnostic::unreadable(folder.display(), &error))?,
        );
        libraries.folders.iter().try_for_each(|folder| self.sandbox.check_reach(folder))?;
        self.check_keeps_secrets(&libraries.grant(Policy::empty()))?;
        Ok(libraries)
    }
}
