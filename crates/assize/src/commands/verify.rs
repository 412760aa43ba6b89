//! `assize verify`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use assize_formats::Loaded;
use assize_formats::figures::count;
use assize_judge::Job;
use assize_model::{Diagnostic, Extent, Seconds, Verification};

use crate::failure::{ALL_IS_WELL, BAD_INPUT, Failure, NOT_WELL, Result};
use crate::host::Host;
use crate::terminal::{self, BAD, DIM, GOOD, Spinner, grid};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Problems, as folders or zips, or a contest's folder of them
    #[arg(required = true)]
    problem: Vec<PathBuf>,
    /// Run every submission on every test, and not only as far as its label needs
    #[arg(long, short)]
    all: bool,
    /// CPU time for each test, such as 2s or 500ms [default: each problem's]
    #[arg(long, short, value_name = "TIME")]
    time: Option<Seconds>,
    #[command(flatten)]
    ceiling: super::CeilingArg,
    /// Write the grid and a plot of run times to a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// A problem's path, and what was found.
type Report = (String, Verification);

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let ceiling = host.ceiling(args.ceiling.policy.as_deref())?;
    // Find out now, and not after all the work.
    if let Some(path) = &args.html {
        File::options()
            .create(true)
            .append(true)
            .open(path)
            .map_err(|error| super::unwritable(path, &error))?;
    }
    let (workspace, cancel) = host.begin_work()?;
    let paths: Vec<_> =
        args.problem.iter().flat_map(|path| assize_formats::find_problems(path)).collect();
    let folders =
        paths.iter().map(|_| super::package_folder(&workspace)).collect::<Result<Vec<_>>>()?;
    let packages: Vec<_> = paths
        .iter()
        .zip(&folders)
        .map(|(path, folder)| assize_formats::read_package(path, folder.path()))
        .collect();
    let all_opened = packages.iter().all(|package| package.is_ok());
    if let ([Err(fault)], false, None) = (&packages[..], args.json, &args.html) {
        return Err(fault.clone().into());
    }

    let secrets = packages.iter().flatten().flat_map(Loaded::secrets).collect();
    let engine = host.engine(host.languages()?, &workspace, secrets, ceiling)?;
    let (spinner, queue) = (Spinner::new(), Mutex::default());
    let job = Job { cancel: &cancel, events: &|event| spinner.follow(event) };
    engine.in_parallel(packages.into_iter().enumerate().collect(), |(place, package)| {
        let path = paths[place].display().to_string();
        let found = match package {
            Ok(Loaded { mut package, files, mut warnings, .. }) => {
                if !package.definition.execution.protects_grade() {
                    let remedy = "a function problem or the pytest bridge protects both";
                    warnings.push(Diagnostic::new(&path, assize_formats::UNPROTECTED, remedy));
                }
                package.timing.stated = args.time.map(|time| time.0).or(package.timing.stated);
                let found = engine.verify(
                    &package,
                    &files,
                    if args.all { Extent::All } else { Extent::Needed },
                    job,
                )?;
                Verification { warnings: [warnings, found.warnings].concat(), ..found }
            }
            Err(fault) => {
                Verification { name: path.clone(), errors: vec![fault], ..Verification::default() }
            }
        };
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        Queue::add(&mut queue, place, (path, found), |report| {
            spinner.above(|| print(report, args.json))
        });
        Ok(())
    })?;
    spinner.clear();

    let Queue { shown: reports, .. } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(path) = &args.html {
        fs::write(path, assize_formats::grid::page(&summary(&reports), &reports))
            .map_err(|error| super::unwritable(path, &error))?;
    }
    conclude(&reports, args.json);
    Ok(match (all_opened, reports.iter().all(|(_, found)| found.is_ok())) {
        (false, _) => BAD_INPUT,
        (_, false) => NOT_WELL,
        _ => ALL_IS_WELL,
    })
}

/// Problems finish in any order, and are shown in theirs.
#[derive(Default)]
struct Queue {
    shown: Vec<Report>,
    early: BTreeMap<usize, Report>,
}

impl Queue {
    fn add(&mut self, place: usize, report: Report, show: impl Fn(&Report)) {
        self.early.insert(place, report);
        while let Some(next) = self.early.remove(&self.shown.len()) {
            show(&next);
            self.shown.push(next);
        }
    }
}

fn print((path, found): &Report, quiet: bool) {
    if !quiet && !found.tests.is_empty() {
        grid::print(path, found);
    }
    found.warnings.iter().for_each(terminal::warning);
    found.errors.iter().for_each(|error| terminal::error(&Failure::from(error.clone())));
    if !quiet {
        terminal::out("");
    }
}

fn conclude(reports: &[Report], json: bool) {
    if json {
        let problems =
            reports.iter().map(|(path, found)| assize_formats::verification_json(path, found));
        return terminal::json(&BTreeMap::from([("problems", Vec::from_iter(problems))]));
    }
    if reports.iter().any(|(_, found)| !found.submissions.is_empty()) {
        terminal::out(format_args!("{DIM}{}{DIM:#}\n", grid::LEGEND));
    }
    let (style, title) = if reports.iter().all(|(_, found)| found.is_ok()) {
        (GOOD, "Verified")
    } else {
        (BAD, "Not verified")
    };
    terminal::out(format_args!("{style}{title}{style:#}: {}", summary(reports)));
}

fn summary(reports: &[Report]) -> String {
    let all = || reports.iter().map(|(_, found)| found);
    let submissions = || all().flat_map(|found| &found.submissions);
    let rows = || submissions().filter_map(|one| one.result.as_ref().ok());
    let (good, not_run) =
        (all().filter(|found| found.is_ok()).count(), submissions().count() - rows().count());
    let parts = [
        (reports.len() > 1).then(|| format!("{good} of {} problems are well", reports.len())),
        Some(format!(
            "{} of {} as labelled",
            rows().filter(|row| row.miss.is_none()).count(),
            count(rows().count(), "submission")
        )),
        (not_run > 0).then(|| format!("{not_run} not run")),
        Some(count(all().map(|found| found.errors.len()).sum(), "error")),
        Some(count(all().map(|found| found.warnings.len()).sum(), "warning")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}
