//! Languages. Each is a TOML file that says how to find a toolchain, build and run.

mod built_in;
mod definition;
mod detect;
mod template;
mod toolchain;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use assize_model::{Diagnostic, Program, decode_text};
use assize_sandbox::Sandbox;

use self::built_in::BUILT_IN;
pub use self::definition::Language;
pub(crate) use self::definition::{CacheStep, Entry, Parsed, SelfTest};
pub(crate) use self::detect::Author;
pub(crate) use self::template::{Argument, Variables};
pub use self::toolchain::Toolchain;

/// How much of a file is searched for signs of its language.
const SEARCHED: usize = 256 << 10;

/// The languages that are defined, whether or not they are installed.
#[derive(Debug)]
pub struct Languages {
    by_id: BTreeMap<String, Arc<Language>>,
    /// For a problem's own programs that bring the means to build and run them.
    pub(crate) scripts: Arc<Language>,
    /// For its input validators.
    checktestdata: Arc<Language>,
}

impl Languages {
    /// The built-in languages, and each `ID.toml` in `folder`, which adds one or replaces one.
    /// Toolchains that the runs of `sandbox` cannot reach are passed over.
    pub fn load(folder: Option<&Path>, sandbox: Option<&Sandbox>) -> Result<Self, Diagnostic> {
        let mut defined = BTreeMap::new();
        for (id, text) in BUILT_IN {
            defined.insert(
                id.to_string(),
                Language::parse(id, format!("{id}.toml"), text.as_bytes())?,
            );
        }
        let added = folder.map(read_folder).transpose()?.unwrap_or_default();
        defined.extend(added.into_iter().map(|language| (language.id.clone(), language)));

        // Runtimes come first, so that the languages that run on them can refer to them.
        let mut defined: Vec<_> = defined.into_values().collect();
        defined.sort_by_key(Language::has_runtime);
        let own = |id: &str, text: &str| {
            Language::parse(id, format!("{id}.toml"), text.as_bytes())
                .map(|one| Arc::new(one.within(sandbox)))
        };
        let mut languages = Self {
            by_id: BTreeMap::new(),
            scripts: own("scripts", include_str!("../../languages/jury/scripts.toml"))?,
            checktestdata: own(
                "checktestdata",
                include_str!("../../languages/jury/checktestdata.toml"),
            )?,
        };
        for language in defined {
            let language = language.settle(&languages, sandbox)?;
            languages.by_id.insert(language.id.clone(), Arc::new(language));
        }
        Ok(languages)
    }

    /// All of them, in the order of their ids.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.by_id.values()
    }

    /// The one with this id.
    pub fn get(&self, id: &str) -> Option<&Arc<Language>> {
        self.by_id.get(id)
    }

    /// Whether one of the jury's programs is in a language that is defined.
    pub(crate) fn knows(&self, program: &Program) -> bool {
        let is_known =
            |name: &String| self.only_for_juries(name).is_some() || !self.claiming(name).is_empty();
        program
            .language
            .as_ref()
            .map_or_else(|| program.files.keys().any(is_known), |id| self.get(id).is_some())
    }

    /// The language that a file of this name puts a jury's program in, and that nobody else may use.
    pub(crate) fn only_for_juries(&self, file: &str) -> Option<&Arc<Language>> {
        match file {
            "build" | "run" => Some(&self.scripts),
            _ => self
                .checktestdata
                .extensions
                .contains(&self.extension(file))
                .then_some(&self.checktestdata),
        }
    }

    /// The languages that have this file's extension.
    pub(crate) fn claiming(&self, file: &str) -> Vec<&Arc<Language>> {
        let extension = self.extension(file);
        self.all().filter(|language| language.extensions.contains(&extension)).collect()
    }

    /// Its case counts only where that tells languages apart, as with `.c` and `.C`.
    fn extension(&self, file: &str) -> String {
        let exact = file.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned();
        let is_known = self.all().any(|language| language.extensions.contains(&exact));
        if is_known { exact } else { exact.to_ascii_lowercase() }
    }

    /// The languages that a program's files are in, by their ids.
    pub(crate) fn detect(
        &self,
        files: &BTreeMap<String, Vec<u8>>,
        author: Author,
    ) -> BTreeMap<&str, &Arc<Language>> {
        let mut by_extension = BTreeMap::<_, Vec<_>>::new();
        for (name, contents) in files {
            by_extension.entry(self.extension(name)).or_default().push(&contents[..]);
        }
        let found = by_extension.iter().flat_map(|(one, files)| self.choose(one, files, author));
        let mut found: BTreeMap<_, _> = found.map(|one| (one.id.as_str(), one)).collect();
        if found.values().any(|language| !language.auxiliary) {
            found.retain(|_, language| !language.auxiliary);
        }
        found
    }

    /// Of the languages that share an extension, those with the best evidence; or else its owners.
    fn choose(&self, extension: &String, files: &[&[u8]], author: Author) -> Vec<&Arc<Language>> {
        let (sharers, owners): (Vec<_>, Vec<_>) = (self.all())
            .filter(|language| language.extensions.contains(extension))
            .partition(|language| language.detect.shares.contains(extension));
        if sharers.is_empty() {
            return owners;
        }
        let beginning = |file: &&[u8]| {
            let text = decode_text(file);
            String::from_utf8_lossy(&text[..text.len().min(SEARCHED)]).into_owned()
        };
        let texts: Vec<_> = files.iter().map(beginning).collect();
        let weighed: Vec<_> =
            sharers.into_iter().map(|one| (one.detect.evidence(&texts, author), one)).collect();
        match weighed.iter().filter_map(|pair| pair.0).max() {
            None => owners,
            best => weighed.iter().filter(|pair| pair.0 == best).map(|pair| pair.1).collect(),
        }
    }

    /// All the ids, as a list for people.
    pub fn ids(&self) -> String {
        self.by_id.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
    }
}

fn read_folder(folder: &Path) -> Result<Vec<Language>, Diagnostic> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.map_err(|error| Diagnostic::unreadable(folder.display(), &error))?,
    };
    let mut languages = Vec::new();
    for entry in entries.flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let id = name.to_str().and_then(|name| name.strip_suffix(".toml"));
        if let Some(id) = id.filter(|id| !id.starts_with('.')) {
            let text = fs::read(&path).map_err(|e| Diagnostic::unreadable(path.display(), &e))?;
            languages.push(Language::parse(id, path.display().to_string(), &text)?);
        }
    }
    Ok(languages)
}
