//! Finding the problems in a contest's folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::package::MARKERS;
use crate::tree::{gist, is_clutter, natural_order};

/// As in `year/round/problems/name`.
pub(super) const DEEPEST: usize = 4;

/// The problems in the folders beneath `path`, or the zips in it. If it is a problem itself, or
/// holds none, that is just `path`.
pub fn find_problems(path: &Path) -> Vec<PathBuf> {
    let has = |path: &PathBuf, extension: &str| {
        path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    };
    let mut found = search(path, DEEPEST);
    let entries = entries(path);
    if found.is_empty() && !entries.iter().any(|entry| has(entry, "in") || entry.ends_with("data"))
    {
        found.extend(entries.into_iter().filter(|entry| has(entry, "zip")));
    }
    if found.is_empty() { vec![path.to_owned()] } else { found }
}

fn search(folder: &Path, levels: usize) -> Vec<PathBuf> {
    if is_problem(folder) {
        return vec![folder.to_owned()];
    }
    let inner = entries(folder).into_iter().filter(|entry| levels > 0 && !entry.is_symlink());
    inner.flat_map(|entry| search(&entry, levels - 1)).collect()
}

/// Tests alone do not make it one, as they might be one group of a plain problem.
pub(super) fn is_problem(folder: &Path) -> bool {
    let markers = Vec::from_iter(MARKERS.iter().map(|marker| gist(marker)));
    let is_marker = |entry: &PathBuf| {
        let name = entry.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // A contest's `problems.yaml` would pass for a misspelt `problem.yaml`.
        markers.contains(&gist(&name)) && !name.starts_with("problems.")
    };
    entries(folder).iter().any(is_marker)
        || ["data/secret", "submissions/accepted"].iter().any(|inner| folder.join(inner).is_dir())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = all
        .filter(|entry| !is_clutter(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    paths.sort_by_cached_key(|path| {
        natural_order(&path.file_name().unwrap_or_default().to_string_lossy())
    });
    paths
}
