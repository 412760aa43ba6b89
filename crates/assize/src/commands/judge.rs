//! `assize judge`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use assize_formats::Loaded;
use assize_judge::{Job, Languages, Submission};
use assize_model::{Extent, Program, Verdict, Viewer};
use serde_json::Value;

use super::judging::{Audience, Terms};
use super::unwritable;
use crate::failure::{ALL_IS_WELL, NOT_WELL, OUR_FAULT, Result};
use crate::host::Host;
use crate::terminal::{self, JudgingView, Spinner};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An ICPC, Polygon or DMOJ package, a folder with an assize.toml or with .in and .ans files, or a zip of one
    problem: PathBuf,
    /// The source files, or a folder of them
    #[arg(required = true)]
    submission: Vec<PathBuf>,
    /// The file or class to start in, where there are several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    #[command(flatten)]
    terms: Terms,
    /// Go on after a test that fails
    #[arg(long, short)]
    all: bool,
    /// Show only what this reader may see
    #[arg(long, value_name = "READER", default_value = "staff")]
    view: Audience,
    /// Print the judgement as JSON
    #[arg(long)]
    json: bool,
    /// Write the judgement as Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    // Old results must not pass for these.
    args.gradescope.as_deref().map(clear).transpose()?;
    let ceiling = args.terms.ceiling(host)?;
    let (workspace, cancel) = host.begin_work()?;
    let unpacked = super::package_folder(&workspace)?;
    let loaded = assize_formats::read_package(&args.problem, unpacked.path())?;

    // Check the submission first: preparing the problem may take a while.
    let languages = host.languages()?;
    let submission = read_submission(args, &loaded, &languages);
    if let Err(fault) = &submission {
        args.report(|| assize_formats::gradescope_refusal(fault))?;
    }
    let submission = submission?;
    submission.sources().map(|sources| sources.toolchain()).transpose()?;
    loaded.warnings.iter().for_each(terminal::warning);

    let engine = host.engine(languages, &workspace, loaded.secrets(), ceiling)?;
    let (Loaded { package, files, .. }, spinner, viewer) =
        (loaded, Spinner::new(), args.view.into());
    let problem = args.terms.prepare(&engine, package, &files, &spinner, &cancel)?;
    let display = JudgingView::new(spinner, &problem.definition, viewer, args.json);
    display.begin(&submission, engine.time_limit(&problem, &submission));
    // Which tests are skipped would tell of the concealed ones.
    let needs_all = args.all || viewer != Viewer::STAFF || args.gradescope.is_some();
    let extent = if needs_all { Extent::All } else { Extent::Needed };
    let job = Job { cancel: &cancel, events: &|event| display.show(event) };
    let judgement = engine.judge(&problem, &files, &submission, extent, job)?;

    let view = viewer.view(&problem.definition, &judgement);
    display.end(&view);
    if judgement.verdict != Verdict::JE {
        args.report(|| assize_formats::gradescope_json(&problem.definition, &judgement))?;
    }
    if args.json {
        let (mut json, enforcement) =
            (assize_formats::judgement_json(&problem, &view), host.sandbox()?.enforcement());
        json["backend"] = enforcement.backend.to_string().into();
        json["sampled"] = super::sampled(enforcement).into();
        terminal::json(&json);
    }
    Ok(match view.verdict {
        None | Some(Verdict::AC) => ALL_IS_WELL,
        Some(Verdict::JE) => OUR_FAULT,
        _ => NOT_WELL,
    })
}

impl Args {
    fn report(&self, results: impl FnOnce() -> Value) -> Result<()> {
        let Some(path) = &self.gradescope else { return Ok(()) };
        Ok(fs::write(path, format!("{:#}\n", results()))
            .map_err(|error| unwritable(path, &error))?)
    }
}

/// Makes sure that the file can be written, and that it is not there.
fn clear(path: &Path) -> Result<()> {
    let remove = |_| {
        if path.is_file() && !path.is_symlink() {
            fs::remove_file(path)
        } else {
            io::Result::Ok(())
        }
    };
    Ok(fs::File::create(path).and_then(remove).map_err(|error| unwritable(path, &error))?)
}

/// One of the jury's own submissions is read as `verify` reads it, unless flags say otherwise.
fn read_submission(
    args: &Args,
    loaded: &Loaded,
    languages: &Languages,
) -> std::result::Result<Submission, assize_model::Diagnostic> {
    let definition = &loaded.package.definition;
    let own = args
        .submission
        .first()
        .filter(|_| args.submission.len() == 1)
        .and_then(|path| loaded.jury_submission(path));
    let as_flags_say = |program: Program| Program {
        language: args.terms.language.clone().or(program.language),
        entry: args.entry.clone().or(program.entry),
        ..program
    };
    let submission = match own {
        Some(own) => {
            Submission::read_from_jury(
                &as_flags_say(own.program.clone()),
                &loaded.files,
                languages,
                definition,
            )?
            .0
        }
        None => {
            let (program, files) = assize_formats::read_submission(&args.submission)?;
            loaded.check_is_apart(&program, &files)?;
            Submission::read(&as_flags_say(program), &files, languages, definition)?
        }
    };
    submission.check_allowed(definition)?;
    Ok(submission)
}
