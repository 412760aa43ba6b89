//! Putting a program of ours in front of a submission.

use std::collections::BTreeMap;
use std::path::Path;

use regex_lite::Regex;

use super::Sources;

/// Our own files among a submission's, and how it is started in their place.
#[derive(Debug, Clone, Default)]
pub(crate) struct Harness {
    /// They lie beside the sources, and never in the run's own folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The one of them that an interpreter starts in.
    pub start: Option<String>,
    /// Its command line.
    pub args: Vec<String>,
    /// Whether the build is only a check, which would take as long as all the tests, and is put off.
    pub defers_build: bool,
}

impl Sources {
    /// Adds a file of the problem's, in place of any of the submission's that stand in its way.
    pub(crate) fn put(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        self.make_room(name);
        self.files.insert(name.to_owned(), contents.into());
    }

    /// Adds one to the harness, likewise.
    pub(crate) fn put_beside(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        self.make_room(name);
        self.harness.files.insert(name.to_owned(), contents.into());
    }

    /// The same, for one that the compiler is given.
    pub(crate) fn compile_beside(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        self.put_beside(name, contents);
        self.compiled.push(name.to_owned());
    }

    pub(crate) fn make_room(&mut self, name: &str) {
        let is_apart =
            |own: &String| !Path::new(own).starts_with(name) && !Path::new(name).starts_with(own);
        self.files.retain(|own, _| is_apart(own));
        self.harness.files.retain(|own, _| is_apart(own));
        self.compiled.retain(is_apart);
    }

    /// The first of its files in which `pattern` is found.
    pub(crate) fn file_with(&self, pattern: &str) -> Option<&String> {
        let pattern = Regex::new(pattern).ok()?;
        let is_code =
            |name: &String| self.compiled.contains(name) || super::sources::is_header(name);
        let mut code = self.files.iter().filter(|(name, _)| is_code(name));
        code.find(|(_, text)| pattern.is_match(&String::from_utf8_lossy(text)))
            .map(|(name, _)| name)
    }

    /// Replaces the first match of `pattern` in each of its sources.
    pub(crate) fn rewrite(&mut self, pattern: &str, replacement: &str) {
        let Ok(pattern) = Regex::new(pattern) else { return };
        for (_, text) in self.files.iter_mut().filter(|(name, _)| self.compiled.contains(name)) {
            *text =
                pattern.replace(&String::from_utf8_lossy(text), replacement).into_owned().into();
        }
    }
}
