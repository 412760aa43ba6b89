//! Finding the file that a program of several starts in.

use std::collections::HashSet;
use std::path::Path;

use assize_model::Diagnostic;

use super::Sources;
use crate::language::Entry;

/// Whatever their extension.
const USUAL_ENTRIES: &[&str] = &["main", "__main__", "index"];

impl Sources {
    pub(super) fn entry_file(&self, asked_for: Option<&str>) -> Result<String, Diagnostic> {
        let entry = match (asked_for, &self.compiled[..]) {
            (Some(wanted), several) => several.iter().find(|name| *name == wanted),
            (None, [only]) => Some(only),
            (None, several) => several
                .iter()
                .find(|name| is_usual_entry(name))
                .or_else(|| self.marked_entry())
                .or_else(|| self.unmentioned_entry()),
        };
        entry.cloned().ok_or_else(|| {
            let remedy =
                format!("call it main, or pass --entry with one of: {}", self.compiled.join(", "));
            let message = asked_for
                .map_or("it is not clear which file to start in".into(), |name| {
                    format!("there is no source file named {name}")
                });
            Diagnostic::new(&self.name, message, remedy)
        })
    }

    /// Starts in the file that defines `name`, unless a start was asked for.
    pub(crate) fn start_at_definition(&mut self, name: &str) {
        if self.language.entry == Some(Entry::File) && self.entry.is_none() {
            let defines = format!(r"\b(?:def|class|fn|struct|function|const|let|var)\s+{name}\b");
            let found = self.file_with(&defines).cloned().or_else(|| self.entry_file(None).ok());
            self.entry = found.or_else(|| self.compiled.first().cloned());
        }
    }

    /// Moves the start to one of `added`, the sources that a problem has brought, if that is a main program.
    pub(super) fn start_in_driver(&mut self, added: &[String]) {
        let driver = added
            .iter()
            .find(|name| is_usual_entry(name))
            .or(added.iter().find(|name| stem(name) == "grader"));
        if let Some(driver) = driver {
            // On the JVM the class is found after the build, and is not the submission's to choose.
            self.entry = (self.language.entry == Some(Entry::File)).then(|| driver.clone());
        }
    }

    /// The file whose name no other has in it, and so cannot be loaded, if only one is like that.
    fn unmentioned_entry(&self) -> Option<&String> {
        let words = |name: &String| {
            let words =
                self.files[name].split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
            words.filter(|&word| word != stem(name).as_bytes()).collect::<Vec<_>>()
        };
        let mentioned: HashSet<_> = self.compiled.iter().flat_map(words).collect();
        let mut others =
            self.compiled.iter().filter(|name| !mentioned.contains(stem(name).as_bytes()));
        others.next().filter(|_| others.next().is_none())
    }

    /// The file that has its language's sign of a main program, if only one does.
    fn marked_entry(&self) -> Option<&String> {
        let sign = &self.language.entry_sign.as_ref()?.0;
        let has_sign = |name: &&String| sign.is_match(&String::from_utf8_lossy(&self.files[*name]));
        let mut marked = self.compiled.iter().filter(has_sign);
        marked.next().filter(|_| marked.next().is_none())
    }
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

fn is_usual_entry(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or("", |(stem, _)| stem.trim_start_matches("src/"));
    USUAL_ENTRIES.iter().any(|usual| stem.eq_ignore_ascii_case(usual))
}
