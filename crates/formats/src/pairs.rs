//! The files that belong to one test, and the names that tests get.

use std::collections::HashMap;

use assize_model::Diagnostic;

use crate::tree::{Entry, Listing};

/// A folder's entries by stem and extension, where the case of the extension does not count.
pub(crate) struct Pairs<'a>(HashMap<(&'a str, String), &'a Entry>);

impl<'a> Pairs<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        Self(listing.values().map(|entry| (entry.stem_and_extension(), entry)).collect())
    }

    pub fn find(&self, stem: &'a str, extension: &str) -> Option<&'a Entry> {
        self.0.get(&(stem, extension.to_owned())).copied()
    }

    /// A warning about a file that looks like part of a test, and will not be used.
    pub fn stray(&self, file: &'a Entry, answers: &[&str]) -> Option<Diagnostic> {
        let (stem, extension) = file.stem_and_extension();
        if extension == "txt" && stem.ends_with(".in") {
            return Some(file.fault("this test is left out", format!("rename it to {stem}")));
        }
        let is_answer = answers.contains(&extension.as_str()) && file.name != "a.out";
        (is_answer && self.find(stem, "in").is_none()).then(|| {
            file.fault(
                "this answer has no input, and is left out",
                format!("add {stem}.in, or remove it"),
            )
        })
    }
}

/// The name of a test or group within `group`.
pub(crate) fn full_name(group: &str, name: &str) -> String {
    if group.is_empty() { name.to_owned() } else { format!("{group}/{name}") }
}
