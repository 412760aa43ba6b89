//! `assize judge`.

use std::path::PathBuf;

use assize_formats::Loaded;
use assize_judge::{Job, Languages, Submission};
use assize_model::{Bytes, Extent, Program, Seconds, Verdict};

use crate::failure::{ALL_IS_WELL, NOT_WELL, OUR_FAULT, Result};
use crate::host::Host;
use crate::terminal::{self, JudgingView};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An ICPC, Polygon or DMOJ package or a folder of .in and .ans files, or a zip of one
    problem: PathBuf,
    /// The source files, or a folder of them
    #[arg(required = true)]
    submission: Vec<PathBuf>,
    /// The submission's language [default: by its extension]
    #[arg(long, short, value_name = "ID")]
    language: Option<String>,
    /// The file or class to start in, where there are several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// CPU time for each test, such as 2s or 500ms [default: the problem's]
    #[arg(long, short, value_name = "TIME")]
    time: Option<Seconds>,
    /// Memory for each test, such as 256M [default: the problem's]
    #[arg(long, short, value_name = "SIZE", value_parser = super::memory_limit)]
    memory: Option<Bytes>,
    #[command(flatten)]
    ceiling: super::CeilingArg,
    /// Go on after a test that fails
    #[arg(long, short)]
    all: bool,
    /// Print the judgement as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let ceiling = host.ceiling(args.ceiling.policy.as_deref())?;
    let (workspace, cancel) = host.begin_work()?;
    let unpacked = super::package_folder(&workspace)?;
    let loaded = assize_formats::read_package(&args.problem, unpacked.path())?;

    // Check the submission first: preparing the problem may take a while.
    let languages = host.languages()?;
    let submission = read_submission(args, &loaded, &languages)?;
    loaded.warnings.iter().for_each(terminal::warning);

    let engine = host.engine(languages, &workspace, loaded.secrets(), ceiling)?;
    let Loaded { mut package, files, .. } = loaded;
    package.timing.stated = args.time.map(|time| time.0).or(package.timing.stated);
    let view = JudgingView::new(&package.definition, args.json);
    let job = Job { cancel: &cancel, events: &|event| view.show(event) };
    let mut problem = engine.prepare(package, &files, job)?;
    if let Some(memory) = args.memory {
        problem.definition.limits.memory = memory;
    }
    view.begin(&problem, &submission, engine.time_limit(&problem, &submission));
    let extent = if args.all { Extent::All } else { Extent::Needed };
    let judgement = engine.judge(&problem, &files, &submission, extent, job)?;

    view.end(&problem.definition, &judgement);
    if args.json {
        let (mut json, enforcement) =
            (assize_formats::judgement_json(&problem, &judgement), host.sandbox()?.enforcement());
        json["backend"] = enforcement.backend.to_string().into();
        json["sampled"] = super::sampled(enforcement).into();
        terminal::json(&json);
    }
    Ok(match judgement.verdict {
        Verdict::AC => ALL_IS_WELL,
        Verdict::JE => OUR_FAULT,
        _ => NOT_WELL,
    })
}

/// One of the jury's own submissions is read as `verify` reads it, unless flags say otherwise.
fn read_submission(args: &Args, loaded: &Loaded, languages: &Languages) -> Result<Submission> {
    let definition = &loaded.package.definition;
    let own = args
        .submission
        .first()
        .filter(|_| args.submission.len() == 1)
        .and_then(|path| loaded.jury_submission(path));
    let as_flags_say = |program: Program| Program {
        language: args.language.clone().or(program.language),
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
    submission.sources().map(|sources| sources.toolchain()).transpose()?;
    Ok(submission)
}
