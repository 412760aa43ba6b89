//! What a backend has made of its latest few lists of grants.

use std::collections::VecDeque;
use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::error::Result;
use crate::policy::{Files, Right};

const KEPT: usize = 4;

/// Grants, and the files that their paths lead to now. A mount or a rule holds on to its file, so a
/// path that has been replaced needs a new one.
#[derive(PartialEq)]
struct Key(Files, Vec<Option<(u64, u64)>>);

pub(super) struct Recent<T>(VecDeque<(Key, T)>);

impl<T> Recent<T> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn get(&mut self, files: &Files, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let file = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
        let key = Key(files.clone(), files.grants.iter().map(|grant| file(&grant.path)).collect());
        // These depend on what their folders hold, which the key does not show.
        let lasts = files.grants.iter().all(|grant| grant.right >= Right::Read);
        let kept = self.0.iter().position(|(other, _)| lasts && *other == key);
        let value = match kept.and_then(|index| self.0.remove(index)) {
            Some((_, value)) => value,
            None => make()?,
        };
        self.0.push_front((key, value));
        self.0.truncate(KEPT);
        Ok(&self.0[0].1)
    }
}
