//! `assize judge`.

use std::path::PathBuf;

use assize_formats::Loaded;
use assize_judge::{Job, OnFailure, Sources};
use assize_model::{Bytes, Seconds, TimeLimit, Verdict};

use crate::failure::{ALL_IS_WELL, Failure, NOT_WELL, OUR_FAULT, Result};
use crate::host::Host;
use crate::terminal::{self, JudgingView};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An ICPC problem package or a folder of .in and .ans files, or a zip of either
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
    /// The most that the problem may ask for: paths, hosts, processes and limits
    #[arg(long, value_name = "FILE", env = "ASSIZE_POLICY")]
    policy: Option<PathBuf>,
    /// Go on after a test that fails
    #[arg(long, short)]
    all: bool,
    /// Print the judgement as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let ceiling = host.ceiling(args.policy.as_deref())?;
    let (workspace, cancel) = host.begin_work()?;
    let unpacked = workspace.folder("package").map_err(|e| Failure::io("make a folder", &e))?;
    let loaded = assize_formats::read_package(&args.problem, unpacked.path())?;

    // Check the submission first: preparing the problem may take a while.
    let languages = host.languages()?;
    let (mut program, program_files) = assize_formats::read_submission(&args.submission)?;
    (program.language, program.entry) = (args.language.clone(), args.entry.clone());
    loaded.check_is_apart(&program, &program_files)?;
    let submission = Sources::read(&program, &program_files, &languages)?;
    submission.check_allowed(&loaded.package.definition)?;
    submission.toolchain()?;
    loaded.warnings.iter().for_each(terminal::warning);

    let engine = host.engine(languages, &workspace, loaded.secrets(), ceiling)?;
    let Loaded { mut package, files, .. } = loaded;
    if let Some(Seconds(limit)) = args.time {
        package.time_limit = TimeLimit::Stated(limit);
    }
    let view = JudgingView::new(&package.definition, args.json);
    let job = Job { cancel: &cancel, events: &|event| view.show(event) };
    let mut problem = engine.prepare(package, &files, job)?;
    if let Some(memory) = args.memory {
        problem.definition.limits.memory = memory;
    }
    view.begin(&problem, &submission);
    let on_failure = if args.all { OnFailure::Continue } else { OnFailure::Stop };
    let judgement = engine.judge(&problem, &files, &submission, on_failure, job)?;

    view.end(&judgement);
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
