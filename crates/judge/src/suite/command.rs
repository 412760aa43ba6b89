//! Suites that are one command, which leaves its results in files.

use std::collections::BTreeMap;
use std::io::Read;

use assize_model::{Bytes, Framework, Outcome, Verdict, Visibility};
use assize_sandbox::{Output, Scratch};

use super::{Heading, OURS, Round, Tried, gradescope, harness, junit_xml};
use crate::Sources;
use crate::error::Result;
use crate::executable::STDERR_KEPT;
use crate::execute::Attempt;
use crate::run::Run;
use crate::session::{Ended, Finding};

/// For all files of results together.
const LARGEST_RESULTS: Bytes = Bytes::mib(16);
const GRADESCOPE_RESULTS: &str = "autograder/results/results.json";

/// One test in a file of results, and whether it was skipped.
pub(super) type Entry = (Heading, Outcome, bool);

/// The start script copies the folder `start` to where it runs.
pub(super) fn join(
    framework: &Framework,
    sources: &mut Sources,
    tests: BTreeMap<String, Vec<u8>>,
    data: BTreeMap<String, Vec<u8>>,
) {
    let (script, submission, source) = match framework {
        Framework::Command { command, .. } => {
            sources.harness.args = vec![command.clone()];
            ("command.sh", "start", "start")
        }
        _ => ("gradescope.sh", "start/autograder/submission", "start/autograder/source"),
    };
    let own = std::mem::take(&mut sources.files)
        .into_iter()
        .map(|(name, text)| (format!("{submission}/{name}"), text));
    sources.files = own.collect();
    for (name, contents) in data.into_iter().chain(tests) {
        sources.put_beside(&format!("{source}/{name}"), contents);
    }
    for (name, text) in
        harness("python").into_iter().filter(|(name, _)| name.starts_with("gradescope_utils"))
    {
        sources.put_beside(&format!("{OURS}/{name}"), text);
    }
    harness("shell")
        .into_iter()
        .filter(|(name, _)| name == script)
        .for_each(|(_, text)| sources.put_beside("run", text));
}

pub(super) fn run(framework: &Framework, attempt: &Attempt<'_>) -> Result<Round> {
    let (program, limits) = (attempt.submission, attempt.limits);
    let command = program
        .command(limits)?
        .stdout(Output::capture(STDERR_KEPT))
        .stderr_to_stdout()
        .keep_scratch();
    let mut run =
        Run::start(&attempt.bench.engine.sandbox, &attempt.policy(), command, attempt.cancel)?
            .wait()?;
    let entries = match (framework, run.scratch.take()) {
        (_, None) => Err("left no results".to_owned()),
        (Framework::Command { results, .. }, Some(scratch)) => read(&scratch, results)
            .and_then(|texts| {
                texts.iter().map(|text| junit_xml::read(text)).collect::<Result<Vec<_>, _>>()
            })
            .map(|all| all.concat()),
        (_, Some(scratch)) => {
            read(&scratch, GRADESCOPE_RESULTS).and_then(|texts| gradescope::read(&texts[0]))
        }
    };
    run.stderr = std::mem::take(&mut run.stdout);
    let ended = Ended::new(run, program, limits);

    // A command exits with another code than 0 merely because a test has failed.
    let has_met_limit = ended.failure.as_ref().is_some_and(|(verdict, _)| *verdict != Verdict::RTE);
    let mut excuse = match &entries {
        _ if has_met_limit => ended.outcome("the suite"),
        Ok(_) => Outcome::without_run(Verdict::WA, "this test is not among the results".to_owned()),
        Err(fault) => Outcome::without_run(Verdict::RTE, format!("the suite {fault}")),
    };
    // It may have printed anything, of any test.
    let is_all_open = attempt.bench.tests.iter().all(|test| test.visibility == Visibility::Visible);
    excuse.stderr = if is_all_open { ended.printed.clone() } else { String::new() };

    let mut counts = BTreeMap::<String, usize>::new();
    let tried = entries.into_iter().flatten().filter(|_| !has_met_limit).map(
        |(mut heading, outcome, was_skipped)| {
            if let count @ 2.. =
                *counts.entry(heading.name.clone()).and_modify(|count| *count += 1).or_insert(1)
            {
                heading.name += &format!(" ({count})");
            }
            let measured = Finding { outcome, lap: Some(0) }.measured(&ended.report, limits.time);
            Tried {
                heading: Heading { id: heading.name.clone(), ..heading },
                measured,
                was_skipped,
            }
        },
    );
    let tried: Vec<_> = tried.collect();
    let is_needed = tried.is_empty() || !attempt.bench.tests.is_empty();
    Ok(Round {
        tried,
        excuses: Vec::from_iter(is_needed.then(|| (String::new(), excuse))),
        ..Round::default()
    })
}

/// The files that match `pattern`, of which there is at least one.
fn read(scratch: &Scratch, pattern: &str) -> Result<Vec<String>, String> {
    let unreadable = |error| format!("left results that cannot be read: {error}");
    let mut names = match glob::Pattern::new(pattern.trim_start_matches("./")) {
        Ok(glob) if glob::Pattern::escape(pattern) != pattern => Vec::from_iter(
            scratch.files().map_err(unreadable)?.into_iter().filter(|name| glob.matches_path(name)),
        ),
        _ => Vec::from_iter(scratch.open(pattern).is_ok().then(|| pattern.into())),
    };
    names.sort();
    let (mut texts, mut room) = (Vec::new(), LARGEST_RESULTS.0);
    for name in names {
        let mut text = Vec::new();
        let length = scratch
            .open(name)
            .and_then(|file| file.take(room + 1).read_to_end(&mut text))
            .map_err(unreadable)?;
        room = room
            .checked_sub(length as u64)
            .ok_or(format!("left more than {LARGEST_RESULTS} of results"))?;
        texts.push(String::from_utf8_lossy(&assize_model::decode_text(&text)).into_owned());
    }
    if texts.is_empty() { Err(format!("left no {pattern}")) } else { Ok(texts) }
}
