//! `assize grade`.

mod output;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use assize_formats::figures::{count, out_of};
use assize_formats::{Loaded, Student};
use assize_judge::{Cancel, Engine, Error, Job, Submission, Workspace};
use assize_model::{Extent, Judgement, Problem, Program, Verdict};

use self::output::Output;
use super::judging::{Audience, Terms};
use crate::failure::{ALL_IS_WELL, BAD_INPUT, Failure, NOT_WELL, OUR_FAULT, Result};
use crate::host::Host;
use crate::terminal::{self, BAD, BOLD, DIM, Spinner, hanging, style};

const WIDEST_NAME: usize = 40;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The problem, as a folder or a zip
    problem: PathBuf,
    /// A folder or zip with one file or folder for each student, or an export of Canvas, Moodle or Gradescope
    class: PathBuf,
    /// The folder for the gradebook and the feedback
    #[arg(long, short, value_name = "FOLDER", default_value = "grades")]
    output: PathBuf,
    /// Put into the feedback only what this reader may see
    #[arg(long, value_name = "READER", default_value = "student")]
    view: Audience,
    /// Judge again what an earlier run has judged
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    terms: Terms,
}

struct Grader<'a> {
    args: &'a Args,
    engine: &'a Engine,
    loaded: &'a Loaded,
    problem: &'a Problem,
    /// The problem's.
    fingerprint: String,
    workspace: &'a Workspace,
    output: &'a Output,
    cancel: &'a Cancel,
    reused: AtomicUsize,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let ceiling = args.terms.ceiling(host)?;
    let (workspace, cancel) = host.begin_work()?;
    let (unpacked, unpacked_class) =
        (super::package_folder(&workspace)?, super::package_folder(&workspace)?);
    let loaded = assize_formats::read_package(&args.problem, unpacked.path())?;
    let ignored = args.output.canonicalize().unwrap_or_default();
    let students = assize_formats::read_class(&args.class, unpacked_class.path(), &ignored)?;
    loaded.warnings.iter().for_each(terminal::warning);
    let output = Output::open(&args.output, &args.class, &loaded.package.definition.name)?;

    let others_work =
        [&args.class, &args.output].into_iter().filter_map(|path| path.canonicalize().ok());
    let engine = host.engine(
        host.languages()?,
        &workspace,
        loaded.secrets().into_iter().chain(others_work).collect(),
        ceiling,
    )?;
    let spinner = Spinner::new();
    let problem =
        args.terms.prepare(&engine, loaded.package.clone(), &loaded.files, &spinner, &cancel)?;
    let grader = Grader {
        args,
        engine: &engine,
        loaded: &loaded,
        problem: &problem,
        fingerprint: engine.fingerprint(&problem, &loaded.files)?,
        workspace: &workspace,
        output: &output,
        cancel: &cancel,
        reused: AtomicUsize::new(0),
    };
    let results = grader.grade_all(&students, &spinner)?;
    spinner.clear();
    output.write(&problem.definition, args.view.into(), &students, &results)?;

    let faults: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    let reused = match grader.reused.into_inner() {
        0 => String::new(),
        reused => format!(", {reused} of them unchanged since they were judged"),
    };
    terminal::out(format_args!(
        "\n{BOLD}Graded {} of {}{BOLD:#}{reused}.",
        students.len() - faults.len(),
        count(students.len(), "student")
    ));
    terminal::out(output);
    Ok(faults
        .iter()
        .map(|fault| if fault.status == BAD_INPUT { NOT_WELL } else { OUR_FAULT })
        .max()
        .unwrap_or(ALL_IS_WELL))
}

impl Grader<'_> {
    /// Only an interruption stops this: anything else is one student's result.
    fn grade_all(&self, students: &[Student], spinner: &Spinner) -> Result<Vec<Result<Judgement>>> {
        let width = students
            .iter()
            .map(|student| student.name.chars().count())
            .max()
            .unwrap_or(0)
            .min(WIDEST_NAME);
        let (done, all) = (AtomicUsize::new(0), students.len());
        spinner.say(format!("Grading {}", count(all, "student")));
        Ok(self.engine.in_parallel(students.iter().collect(), |student| {
            let result = self.grade(student).map_err(|fault| {
                let rest = fault.message.strip_prefix(&format!("{}: ", student.name));
                Failure { message: rest.unwrap_or(&fault.message).to_owned(), ..fault }
            });
            if self.cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let words = match &result {
                Ok(Judgement { verdict, score, .. }) => {
                    let (style, score) = (
                        style(*verdict),
                        out_of(*score, self.problem.definition.root.rule.max_score),
                    );
                    format!("{style}{verdict:3}{style:#}  {score}")
                }
                Err(fault) => format!("{BAD}not graded:{BAD:#} {}", hanging(&fault.message, 4)),
            };
            spinner.above(|| {
                let (done, digits) =
                    (done.fetch_add(1, Ordering::Relaxed) + 1, all.to_string().len());
                terminal::out(format_args!(
                    "{DIM}{done:digits$}/{all}{DIM:#}  {:width$}  {words}",
                    hanging(&student.name, 0)
                ));
            });
            Ok(result)
        })?)
    }

    fn grade(&self, student: &Student) -> Result<Judgement> {
        let (scratch, definition) =
            (super::package_folder(self.workspace)?, &self.problem.definition);
        let (program, files) = student.work(scratch.path())?;
        self.loaded.check_is_apart(&program, &files)?;
        let program = Program { language: self.args.terms.language.clone(), ..program };
        let submission = Submission::read(&program, &files, self.engine.languages(), definition)?;

        let key = submission
            .fingerprint(&format!("{:?}", (&self.fingerprint, &student.name, &student.id)));
        let is_whole =
            |judgement: &Judgement| judgement.tests.len() == definition.root.tests().len();
        if let Some(judgement) =
            self.output.recall(&key).filter(|known| !self.args.fresh && is_whole(known))
        {
            self.reused.fetch_add(1, Ordering::Relaxed);
            return Ok(judgement);
        }
        let job = Job { cancel: self.cancel, events: &drop };
        let judgement =
            self.engine.judge(self.problem, &self.loaded.files, &submission, Extent::All, job)?;
        if judgement.verdict == Verdict::JE
            || judgement.outcomes().any(|(_, outcome)| outcome.verdict == Verdict::JE)
        {
            let message = "the problem's own checking failed: `assize judge` shows how".to_owned();
            return Err(Failure { status: OUR_FAULT, message, remedy: None });
        }
        self.output.remember(&key, &judgement)?;
        Ok(judgement)
    }
}
