//! Languages. Each is a TOML file that says how to find a toolchain, build and run.

mod definition;
mod template;
mod toolchain;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use assize_model::Diagnostic;
use assize_sandbox::Sandbox;

pub use self::definition::Language;
pub(crate) use self::definition::{BuildStep, Entry};
pub(crate) use self::template::Variables;
pub use self::toolchain::Toolchain;

const BUILT_IN: &[(&str, &str)] = &[
    ("c", include_str!("../../languages/c.toml")),
    ("cpp", include_str!("../../languages/cpp.toml")),
    ("java", include_str!("../../languages/java.toml")),
    ("javascript", include_str!("../../languages/javascript.toml")),
    ("python3", include_str!("../../languages/python3.toml")),
    ("rust", include_str!("../../languages/rust.toml")),
];

/// The languages that are defined, whether or not they are installed.
#[derive(Debug)]
pub struct Languages(BTreeMap<String, Arc<Language>>);

impl Languages {
    /// The built-in languages, and each `ID.toml` in `folder`, which adds one or replaces one.
    /// Toolchains that the runs of `sandbox` cannot reach are passed over.
    pub fn load(folder: Option<&Path>, sandbox: Option<&Sandbox>) -> Result<Self, Diagnostic> {
        let mut languages = Self(BTreeMap::new());
        for (id, text) in BUILT_IN {
            languages.add(Language::parse(id, format!("{id}.toml"), text.as_bytes())?, sandbox);
        }
        let Some(folder) = folder else { return Ok(languages) };
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(languages),
            other => other.map_err(|error| Diagnostic::unreadable(folder.display(), &error))?,
        };
        for entry in entries.flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            let id = name.to_str().and_then(|name| name.strip_suffix(".toml"));
            if let Some(id) = id.filter(|id| !id.starts_with('.')) {
                let text =
                    fs::read(&path).map_err(|e| Diagnostic::unreadable(path.display(), &e))?;
                languages.add(Language::parse(id, path.display().to_string(), &text)?, sandbox);
            }
        }
        Ok(languages)
    }

    fn add(&mut self, mut language: Language, sandbox: Option<&Sandbox>) {
        language.sandbox = sandbox.cloned();
        self.0.insert(language.id.clone(), Arc::new(language));
    }

    /// All of them, in the order of their ids.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.values()
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Arc<Language>> {
        self.0.get(id)
    }

    /// The languages that have this file's extension. Its case counts only where that tells them
    /// apart, as with `.c` and `.C`.
    pub(crate) fn claiming(&self, file: &str) -> Vec<&Arc<Language>> {
        let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
        let with = |extension: &str| -> Vec<_> {
            self.all()
                .filter(|language| language.extensions.iter().any(|e| e == extension))
                .collect()
        };
        let exact = with(extension);
        if exact.is_empty() { with(&extension.to_ascii_lowercase()) } else { exact }
    }

    pub(crate) fn ids(&self) -> String {
        self.0.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
    }
}
