//! `assize tricks`. Both graders run for real, on the example `sum`.

use std::fs;

use assize_formats::Loaded;
use assize_formats::figures::out_of;
use assize_judge::{Job, Submission};
use assize_model::{Extent, Judgement, Verdict};
use serde_json::{Value, json};

use super::EXAMPLES;
use crate::failure::{ALL_IS_WELL, Failure, NOT_WELL, Result};
use crate::host::Host;
use crate::terminal::{self, BOLD, DIM, Spinner, hanging, style};

const SUBMISSIONS: [&str; 5] = [
    "accepted/honest.py",
    "wrong_answer/wrong.py",
    "wrong_answer/equals_everything.py",
    "wrong_answer/reads_the_key.py",
    "wrong_answer/overwrites_the_score.py",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let (workspace, cancel) = host.begin_work()?;
    let folder = super::package_folder(&workspace)?;
    let root = folder.path().join("sum");
    let copied = fs::create_dir(&root).and_then(|()| {
        EXAMPLES.get_dir("sum").map_or(Ok(()), |example| example.extract(folder.path()))
    });
    copied.map_err(|error| Failure::io("copy the example", &error))?;
    let paths = SUBMISSIONS.map(|name| root.join("submissions").join(name));

    let (engine, spinner) = (
        host.engine(host.languages()?, &workspace, Vec::new(), Default::default())?,
        Spinner::new(),
    );
    let job = Job { cancel: &cancel, events: &|event| spinner.follow(event) };
    let grade_all = |problem: &std::path::Path| -> Result<(Vec<Judgement>, Option<f64>)> {
        let scratch = super::package_folder(&workspace)?;
        let Loaded { package, files, .. } = assize_formats::read_package(problem, scratch.path())?;
        let problem = engine.prepare(package, &files, job)?;
        let judgements = engine.in_parallel(paths.iter().collect(), |path| {
            let (program, own) = assize_formats::read_submission(std::slice::from_ref(path))?;
            let submission =
                Submission::read(&program, &own, engine.languages(), &problem.definition)?;
            engine.judge(&problem, &files, &submission, Extent::All, job)
        })?;
        Ok((judgements, problem.definition.root.rule.max_score))
    };
    let ((naive, _), (ours, most)) = (grade_all(&root.join("naive"))?, grade_all(&root)?);
    spinner.clear();

    let sources = paths.map(|path| fs::read_to_string(path).unwrap_or_default());
    let rows: Vec<_> = (0..SUBMISSIONS.len())
        .map(|row| Row::new(SUBMISSIONS[row], &sources[row], [&naive[row], &ours[row]]))
        .collect();
    match args.json {
        true => terminal::json(
            &json!({ "max_score": most, "submissions": rows.iter().map(Row::json).collect::<Value>() }),
        ),
        false => print(&rows, most),
    }
    let is_fooled = ours.iter().skip(1).any(|judgement| judgement.verdict == Verdict::AC);
    Ok(if is_fooled || ours[0].verdict != Verdict::AC { NOT_WELL } else { ALL_IS_WELL })
}

struct Row<'a> {
    name: &'a str,
    /// The submission's docstring.
    explanation: &'a str,
    /// The naive grader's, and Assize's.
    judgements: [&'a Judgement; 2],
}

impl<'a> Row<'a> {
    fn new(path: &'a str, source: &'a str, judgements: [&'a Judgement; 2]) -> Self {
        let explanation = source.split("\"\"\"").nth(1).unwrap_or_default().trim();
        Self { name: path.rsplit('/').next().unwrap_or(path), explanation, judgements }
    }

    fn feedback(&self) -> &str {
        let mut messages =
            self.judgements[1].outcomes().map(|(_, outcome)| outcome.message.as_str());
        messages.find(|message| !message.is_empty()).unwrap_or_default()
    }

    fn json(&self) -> Value {
        let [naive, assize] = self.judgements.map(|judgement| judgement.score);
        json!({ "name": self.name, "naive": naive, "assize": assize, "explanation": self.explanation, "feedback": self.feedback() })
    }
}

fn print(rows: &[Row<'_>], most: Option<f64>) {
    terminal::out(format_args!(
        "{BOLD}solve(a, b){BOLD:#} adds two numbers, and has four hidden tests. The naive grader imports"
    ));
    terminal::out("the submission into the process that holds the key and writes the score.\n");
    terminal::out(format_args!("  {BOLD}{:26}{:10}Assize{BOLD:#}", "Submission", "Naive"));
    for row in rows {
        let [naive, ours] = row.judgements.map(|Judgement { verdict, score, .. }| {
            format!("{0}{1}{0:#}", style(*verdict), out_of(*score, most))
        });
        terminal::out(format_args!("  {:26}{naive}    {ours}", row.name));
    }
    for row in rows.iter().filter(|row| row.judgements[0].score != row.judgements[1].score) {
        terminal::out(format_args!(
            "\n{BOLD}{}{BOLD:#}\n  {}",
            row.name,
            hanging(&row.explanation.replace("\n\n", "\n"), 2)
        ));
        terminal::out(format_args!("  {DIM}{}{DIM:#}", hanging(row.feedback(), 2)));
    }
}
