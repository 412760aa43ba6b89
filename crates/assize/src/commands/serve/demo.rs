//! The example problems, packed for `--demo`.

use std::io;
use std::path::Path;

use assize_model::{Diagnostic, Upload};
use assize_server::{Demo, Exhibit};
use include_dir::{Dir, File};
use tempfile::TempDir;

use crate::commands::EXAMPLES;

/// From the easiest. The others are for practice.
const IN_THE_CONTEST: [&str; 8] =
    ["words", "fence", "herd", "median", "tide", "tiles", "well", "courier"];

pub fn exhibits() -> Result<Demo, Diagnostic> {
    let folder = folder()?;
    EXAMPLES.extract(&folder).map_err(fault)?;
    let exhibit = |id: &str, is_played: bool| {
        let mut zip = tempfile::tempfile().map_err(fault)?;
        assize_formats::pack(&folder.path().join(id), &mut zip)?;
        let solutions = if is_played { solutions(id) } else { Vec::new() };
        Ok::<_, Diagnostic>(Exhibit { id: id.to_owned(), zip, solutions })
    };
    let mut ids = Vec::from_iter(EXAMPLES.dirs().map(|example| name(example.path())));
    ids.sort_by_key(|id| IN_THE_CONTEST.iter().position(|other| other == id));
    let archive = ids.iter().map(|id| exhibit(id, IN_THE_CONTEST.contains(&&**id)));
    Ok(Demo {
        archive: archive.collect::<Result<_, _>>()?,
        assignments: [exhibit("median", true)?, exhibit("stack", true)?],
        graders: [exhibit("sum/naive", false)?, exhibit("sum", false)?],
    })
}

fn solutions(id: &str) -> Vec<Upload> {
    let sorts = [
        "reference",
        "submissions/accepted",
        "submissions/wrong_answer",
        "submissions/run_time_error",
    ]
    .map(|sort| EXAMPLES.get_dir(Path::new(id).join(sort)));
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
