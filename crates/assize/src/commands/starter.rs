//! `assize starter`.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use assize_judge::Starter;
use assize_model::{Diagnostic, Function};

use super::unwritable;
use crate::failure::{ALL_IS_WELL, Result};
use crate::host::Host;
use crate::terminal::{self, hanging};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A function problem
    problem: PathBuf,
    /// Print the code for this language
    #[arg(long, short, value_name = "ID", required_unless_present = "output")]
    language: Option<String>,
    /// Write it to FOLDER/ID/ instead, for every language unless one is named
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let (workspace, _) = host.begin_work()?;
    let unpacked = super::package_folder(&workspace)?;
    let problem = assize_formats::read_package(&args.problem, unpacked.path())?.package.definition;
    let (languages, all) = (host.languages()?, Function::LANGUAGES.iter().map(|&id| id.to_owned()));
    for id in args
        .language
        .clone()
        .map(|id| vec![id])
        .or(problem.languages.clone())
        .unwrap_or(all.collect())
    {
        let remedy = format!("use one of: {}", Function::LANGUAGES.join(", "));
        let language = languages
            .get(&id)
            .ok_or_else(|| Diagnostic::new(&id, "this language is unknown", remedy))?;
        let Starter { file, text } = assize_judge::starter(&problem, language)?;
        let Some(folder) = args.output.as_ref().map(|folder| folder.join(&id)) else {
            terminal::out(text.trim_end());
            continue;
        };
        // A file that is there may be somebody's work by now.
        let path = folder.join(file);
        let written = fs::create_dir_all(&folder)
            .and_then(|()| File::create_new(&path)?.write_all(text.as_bytes()));
        written.map_err(|error| unwritable(&path, &error))?;
        terminal::out(hanging(&path.to_string_lossy(), 0));
    }
    Ok(ALL_IS_WELL)
}
