//! A program's files, with all else that decides what is built from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use assize_model::{Bytes, Definition, Diagnostic};

use super::harness::Harness;
use crate::language::{Entry, SelfTest};
use crate::libraries::Libraries;
use crate::{Language, Languages, Toolchain};

/// A program that is fit to be built.
#[derive(Debug, Clone)]
pub struct Sources {
    pub(crate) name: String,
    pub(crate) language: Arc<Language>,
    pub(crate) files: BTreeMap<String, Vec<u8>>,
    /// Those of the files that are in the language, as opposed to headers and data.
    pub(crate) compiled: Vec<String>,
    /// The file or class to start in. A class that was not asked for is found after the build.
    pub(crate) entry: Option<String>,
    /// More arguments for the compiler, in languages that have a place for them.
    pub(crate) flags: Vec<String>,
    /// Whether standard output should need no flush, in languages that can arrange that.
    pub(crate) unbuffered: bool,
    pub(crate) harness: Harness,
    pub(crate) libraries: Libraries,
}

impl Sources {
    pub(crate) fn of_self_test(language: &Arc<Language>, test: &SelfTest) -> Self {
        let (name, source) = (&test.file, &test.source);
        Self {
            files: [(name.clone(), source.clone().into_bytes())].into(),
            compiled: vec![name.clone()],
            entry: (language.entry == Some(Entry::File)).then(|| name.clone()),
            ..Self::empty(name, language)
        }
    }

    pub(crate) fn empty(name: &str, language: &Arc<Language>) -> Self {
        Self {
            name: name.to_owned(),
            language: Arc::clone(language),
            files: BTreeMap::new(),
            compiled: Vec::new(),
            entry: None,
            flags: Vec::new(),
            unbuffered: false,
            harness: Harness::default(),
            libraries: Libraries::default(),
        }
    }

    /// The same program in an installed variant of its language, such as PyPy for Python.
    pub fn in_variant(&self, languages: &Languages) -> Option<Self> {
        let variant = languages.all().find(|other| {
            other.variant_of.as_ref() == Some(&self.language.id) && other.toolchain().is_ok()
        })?;
        Some(Self { language: Arc::clone(variant), ..self.clone() })
    }

    /// The files that it may look for in its current folder: data, and what an interpreter loads.
    pub(crate) fn companions(&self) -> impl Iterator<Item = &String> {
        let is_loaded = self.compiled.len() > 1
            && self.harness.files.is_empty()
            && self.language.entry == Some(Entry::File)
            && !self.language.run.standalone;
        self.files
            .keys()
            .filter(move |name| is_loaded || !self.compiled.contains(name) && !is_header(name))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The language that it is in.
    pub fn language(&self) -> &Language {
        &self.language
    }

    /// The toolchain that will build it.
    pub fn toolchain(&self) -> Result<&Toolchain, Diagnostic> {
        self.language.toolchain().map_err(|remedy| {
            Diagnostic::new(
                &self.name,
                format!("{} is not available here", self.language.name),
                remedy,
            )
        })
    }

    /// Refuses a language that the problem does not allow. A variant is allowed with its base.
    pub fn check_allowed(&self, problem: &Definition) -> Result<(), Diagnostic> {
        let Language { id, variant_of, .. } = &*self.language;
        let is_ours = |other: &String| other == id || Some(other) == variant_of.as_ref();
        match &problem.languages {
            Some(allowed) if !allowed.iter().any(is_ours) => Err(Diagnostic::new(
                &self.name,
                format!("this problem does not allow {}", self.language.name),
                format!("use one of: {}", allowed.join(", ")),
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn size(&self) -> Bytes {
        Bytes(self.files.values().map(|contents| contents.len() as u64).sum())
    }

    /// Covers everything that decides what is built.
    pub(crate) fn digest(&self) -> blake3::Hash {
        let version = self.language.toolchain().ok().and_then(Toolchain::version);
        let mut hasher = blake3::Hasher::new();
        let Language { id, build, run, support, .. } = &*self.language;
        let choices = (&self.entry, &self.flags, self.unbuffered);
        hasher.update(format!("{:?}", (id, build, run, support, version, choices)).as_bytes());
        for (name, contents) in &self.files {
            hasher.update(format!("{:?}", (name, contents.len())).as_bytes()).update(contents);
        }
        hasher.finalize()
    }
}

pub(super) fn is_header(name: &str) -> bool {
    [".h", ".hh", ".hpp"].iter().any(|extension| name.ends_with(extension))
}
