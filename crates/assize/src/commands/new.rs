//! `assize new`. Its starting points are the examples, so each is known to work.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use assize_model::Diagnostic;
use include_dir::{Dir, DirEntry};

use super::EXAMPLES;
use crate::failure::{ALL_IS_WELL, Result};
use crate::terminal::{self, DIM, GOOD, hanging};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The kind of problem
    kind: Kind,
    /// A folder that is empty, or does not exist yet
    folder: PathBuf,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Output is compared with the answer
    #[value(alias = "batch")]
    PassFail,
    /// A program of yours checks the output
    #[value(alias = "custom", alias = "checker")]
    Validator,
    /// Groups of tests earn points
    #[value(alias = "scored")]
    Scoring,
    /// The submission talks to a program of yours
    Interactive,
    /// The submission is run again, on input made from its output
    MultiPass,
    /// The outputs are handed in, and no program
    SubmitAnswer,
    /// The submission reads and writes files with given names
    Files,
    /// The submission is a function, in any of seven languages
    Function,
    /// pytest or unittest files try a Python module
    #[value(alias = "pytest")]
    Suite,
    /// Only inputs and answers, with no package around them
    Plain,
}

impl Kind {
    fn example(self) -> &'static str {
        match self {
            Self::PassFail => "tide",
            Self::Validator => "tiles",
            Self::Scoring => "orchard",
            Self::Interactive => "well",
            Self::MultiPass => "courier",
            Self::SubmitAnswer => "queens",
            Self::Files => "herd",
            Self::Function => "median",
            Self::Suite => "stack",
            Self::Plain => "words",
        }
    }
}

pub fn main(Args { kind, folder }: &Args) -> Result<u8> {
    let fault = |message: String| {
        Diagnostic::new(
            folder.display(),
            message,
            "name a new or empty folder that you can write to",
        )
    };
    match fs::read_dir(folder).map(|mut entries| entries.next().is_none()) {
        Ok(false) => return Err(fault("this folder is not empty".to_owned()).into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            return Err(fault(format!("cannot be used: {error}")).into());
        }
        _ => {}
    }
    let example = EXAMPLES.get_dir(kind.example()).ok_or(io::ErrorKind::NotFound.into());
    let copied = example.and_then(|example| copy(example, folder, 0)).and_then(|()| rename(folder));
    copied.map_err(|error| fault(format!("cannot be written: {error}")))?;

    let folder = folder.to_string_lossy();
    let folder = hanging(&shlex::try_quote(&folder).unwrap_or_default(), 0);
    terminal::out(format_args!(
        "{GOOD}Made {folder}{GOOD:#}, a working problem to turn into yours."
    ));
    if !matches!(
        kind,
        Kind::Interactive | Kind::MultiPass | Kind::SubmitAnswer | Kind::Function | Kind::Suite
    ) {
        terminal::out(format_args!(
            "  assize answers {folder}  {DIM}writes the answers, once you have inputs and a solution{DIM:#}"
        ));
    }
    terminal::out(format_args!("  assize verify {folder}   {DIM}checks it all{DIM:#}"));
    Ok(ALL_IS_WELL)
}

fn copy(from: &Dir<'_>, to: &Path, depth: usize) -> io::Result<()> {
    fs::create_dir_all(to)?;
    // One submission of each sort is enough to start from, and Python is the shortest.
    let is_sort = depth == 2 && to.parent().is_some_and(|parent| parent.ends_with("submissions"));
    let python = from
        .entries()
        .iter()
        .find(|entry| is_sort && entry.path().extension() == Some("py".as_ref()));
    for entry in python.map_or(from.entries(), std::slice::from_ref) {
        let path = to.join(entry.path().file_name().unwrap_or_default());
        match entry {
            DirEntry::Dir(inner) => copy(inner, &path, depth + 1)?,
            DirEntry::File(file) => fs::write(path, file.contents())?,
        }
    }
    Ok(())
}

/// Gives the copy an identity of its own.
fn rename(folder: &Path) -> io::Result<()> {
    let name =
        folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    // A JSON string is one in YAML and in TOML too.
    let (name, uuid) = (serde_json::Value::from(name), uuid::Uuid::new_v4());
    for path in ["problem.yaml", "assize.toml"]
        .map(|file| folder.join(file))
        .iter()
        .filter(|path| path.exists())
    {
        // Tests have names too, in the tables that follow.
        let mut is_in_table = false;
        let replace = |line: &str| match line.split_inclusive([':', '=']).next() {
            _ if is_in_table || line.starts_with('[') => {
                is_in_table = true;
                format!("{line}\n")
            }
            Some(key @ ("name:" | "name =")) => format!("{key} {name}\n"),
            Some("uuid:") => format!("uuid: {uuid}\n"),
            _ => format!("{line}\n"),
        };
        fs::write(path, String::from_iter(fs::read_to_string(path)?.lines().map(replace)))?;
    }
    Ok(())
}
