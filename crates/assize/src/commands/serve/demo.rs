//! The example problems, packed for `--demo`.

use std::io;
use std::path::Path;

use assize_model::{Diagnostic, Upload};
use assize_server::Exhibit;
use include_dir::{Dir, File};
use tempfile::TempDir;

use crate::commands::new::EXAMPLES;

/// From the easiest. The others are for practice.
const IN_THE_CONTEST: [&str; 8] =
    ["words", "fence", "herd", "median", "tide", "tiles", "well", "courier"];

pub fn exhibits() -> Result<Vec<Exhibit>, Diagnostic> {
    let folder = folder()?;
    EXAMPLES.extract(&folder).map_err(fault)?;
    let mut all = Vec::new();
    for example in EXAMPLES.dirs() {
        let (id, mut zip) = (name(example.path()), tempfile::tempfile().map_err(fault)?);
        assize_formats::pack(&folder.path().join(&id), &mut zip)?;
        let solutions =
            if IN_THE_CONTEST.contains(&&*id) { solutions(example) } else { Vec::new() };
        all.push(Exhibit { id, zip, solutions });
    }
    all.sort_by_key(|exhibit| IN_THE_CONTEST.iter().position(|id| *id == exhibit.id));
    Ok(all)
}

fn solutions(example: &Dir<'_>) -> Vec<Upload> {
    let sorts = ["accepted", "wrong_answer", "run_time_error"]
        .map(|sort| example.get_dir(example.path().join("submissions").join(sort)));
    let upload = |file: &File<'_>| Upload {
        files: [(name(file.path()), file.contents().to_vec().into())].into(),
        ..Upload::default()
    };
    sorts.into_iter().flatten().flat_map(Dir::files).map(upload).collect()
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// For the state of a demonstration that is not to be kept.
pub fn folder() -> Result<TempDir, Diagnostic> {
    tempfile::Builder::new().prefix("assize-demo-").tempdir().map_err(fault)
}

fn fault(error: io::Error) -> Diagnostic {
    Diagnostic::new(
        "--demo",
        format!("cannot write its files: {error}"),
        "set TMPDIR to a folder with room",
    )
}
