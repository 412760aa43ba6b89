//! `assize answers`.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use assize_formats::Loaded;
use assize_formats::figures::count;
use assize_judge::{Job, Languages, Sources};
use assize_model::{Diagnostic, JurySubmission};
use tempfile::TempPath;

use super::unwritable;
use crate::failure::{ALL_IS_WELL, Result};
use crate::host::Host;
use crate::terminal::{self, DIM, GOOD, Spinner, hanging};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A problem's folder
    problem: PathBuf,
    /// The solution to run [default: the problem's reference, or else an accepted submission]
    #[arg(long, short, value_name = "PATH")]
    reference: Option<PathBuf>,
    /// Write only the answers that do not exist yet
    #[arg(long)]
    missing: bool,
    #[command(flatten)]
    ceiling: super::CeilingArg,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let ceiling = host.ceiling(args.ceiling.policy.as_deref())?;
    let (workspace, cancel) = host.begin_work()?;
    let folder = super::package_folder(&workspace)?;
    let loaded = assize_formats::read_package_for_answers(&args.problem, folder.path())?;
    let (package, languages) = (&loaded.package, host.languages()?);
    if package.definition.execution.shares_runs() {
        let message = "this problem has no files of answers: its reference solution is run whenever they are needed";
        return Err(Diagnostic::new(
            args.problem.display(),
            message,
            "check it with `assize verify`",
        )
        .into());
    }
    let is_wanted = |answer| !args.missing || package.pending.answers.contains(&answer);
    for answer in package
        .definition
        .root
        .tests()
        .iter()
        .filter_map(|test| test.answer)
        .filter(|&answer| is_wanted(answer))
    {
        loaded.answer_path(answer)?;
    }
    let reference = reference(args, &loaded, &languages)?;
    reference.toolchain()?;
    loaded.warnings.iter().for_each(terminal::warning);

    let (engine, spinner) =
        (host.engine(languages, &workspace, loaded.secrets(), ceiling)?, Spinner::new());
    let job = Job { cancel: &cancel, events: &|event| spinner.follow(event) };
    let answers = engine.answers(package, &loaded.files, &reference, &is_wanted, job)?;
    spinner.clear();

    // All are written beside their places before any is replaced.
    let mut staged = Vec::new();
    for (answer, contents) in answers.files() {
        let path = loaded.answer_path(answer)?;
        staged.extend(
            stage(&contents, &path)
                .map_err(|error| unwritable(&path, &error))?
                .map(|copy| (copy, path)),
        );
    }
    let (written, root) = (staged.len(), args.problem.canonicalize().unwrap_or_default());
    for (copy, path) in staged {
        let (what, name) = (
            if path.exists() { "changed" } else { "new" },
            path.strip_prefix(&root).unwrap_or(&path),
        );
        copy.persist(&path).map_err(|error| unwritable(&path, &error.error))?;
        terminal::out(format_args!(
            "  {DIM}{what:7}{DIM:#}  {}",
            hanging(&name.to_string_lossy(), 0)
        ));
    }
    let (unchanged, name) = (answers.files().count() - written, hanging(reference.name(), 0));
    terminal::out(format_args!(
        "{GOOD}Wrote {}{GOOD:#} from {name}; {unchanged} already right",
        count(written, "answer")
    ));
    Ok(ALL_IS_WELL)
}

fn reference(args: &Args, loaded: &Loaded, languages: &Languages) -> Result<Sources> {
    let jury = &loaded.package.jury;
    let read =
        |one: &JurySubmission| Sources::read_from_jury(&one.program, &loaded.files, languages);
    Ok(match (&args.reference, jury.reference) {
        (Some(path), _) => match loaded.jury_submission(path) {
            Some(own) => read(own)?,
            None => {
                let (program, files) = assize_formats::read_submission(std::slice::from_ref(path))?;
                Sources::read_from_jury(&program, &files, languages)?
            }
        },
        (None, Some(place)) => read(&jury.submissions[place])?,
        (None, None) => {
            let accepted = jury.submissions.iter().filter(|one| one.expectation.is_accepted());
            accepted.filter_map(|one| read(one).ok()).find(|sources| sources.toolchain().is_ok()).ok_or_else(|| {
                let remedy = "put one in submissions/accepted, name it as `reference` in assize.toml, or pass --reference";
                Diagnostic::new(args.problem.display(), "there is no reference solution in an installed language", remedy)
            })?
        }
    })
}

/// A copy of `contents` beside `path`, unless `path` has them already.
fn stage(contents: &Path, path: &Path) -> io::Result<Option<TempPath>> {
    let (old, size) = (fs::metadata(path).ok(), fs::metadata(contents)?.len());
    if old.as_ref().is_some_and(|old| old.len() == size) && fs::read(path)? == fs::read(contents)? {
        return Ok(None);
    }
    let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
    let mut copy = tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(path.parent().unwrap_or(path))?;
    io::copy(&mut File::open(contents)?, copy.as_file_mut())?;
    Ok(Some(copy.into_temp_path()))
}
