//! The files that belong to one test, and the names that tests get.

use std::collections::HashMap;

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
}

/// The name of a test or group within `group`.
pub(crate) fn full_name(group: &str, name: &str) -> String {
    if group.is_empty() { name.to_owned() } else { format!("{group}/{name}") }
}
