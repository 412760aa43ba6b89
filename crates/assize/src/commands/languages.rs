//! `assize languages`.

use std::sync::Arc;
use std::thread;

use assize_judge::{Language, Languages};
use assize_model::Diagnostic;
use serde_json::{Value, json};

use crate::failure::{ALL_IS_WELL, NOT_WELL, Result};
use crate::host::Host;
use crate::terminal::{self, BAD, DIM, GOOD, Spinner};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these languages. With --test, one that is not installed is a failure
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Also build and run a small program in each installed language
    #[arg(long)]
    test: bool,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

struct Row {
    language: Arc<Language>,
    /// If the self-test was run: what went wrong.
    fault: Option<Option<String>>,
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    let languages = host.languages()?;
    let mut rows = choose(&languages, &args.ids)?;
    thread::scope(|scope| {
        for row in &rows {
            scope.spawn(|| row.language.toolchain().is_ok());
        }
    });
    if args.test {
        test(&mut rows, languages, host)?;
    }

    if args.json {
        terminal::json(&rows.iter().map(Row::json).collect::<Value>());
    } else {
        print(&rows);
    }
    let all_are_needed = args.test && !args.ids.is_empty();
    let fails = |row: &Row| row.fault.as_ref().map_or(all_are_needed, Option::is_some);
    Ok(if rows.iter().any(fails) { NOT_WELL } else { ALL_IS_WELL })
}

fn choose(languages: &Languages, ids: &[String]) -> Result<Vec<Row>> {
    if let Some(id) = ids.iter().find(|id| languages.get(id).is_none()) {
        let remedy = format!("name some of: {}", languages.ids());
        return Err(Diagnostic::new(id, "this language is unknown", remedy).into());
    }
    let chosen = languages.all().filter(|one| ids.is_empty() || ids.contains(&one.id));
    Ok(chosen.map(|one| Row { language: Arc::clone(one), fault: None }).collect())
}

/// Runs the self-tests of the installed languages, as many at once as there are jobs.
fn test(rows: &mut [Row], languages: Languages, host: &Host) -> Result<()> {
    let (workspace, cancel) = host.begin_work()?;
    let engine = host.engine(languages, &workspace, Vec::new(), Default::default())?;
    let (spinner, installed) =
        (Spinner::new(), rows.iter_mut().filter(|row| row.language.toolchain().is_ok()));
    engine.in_parallel(installed.collect(), |row| {
        spinner.say(format!("Testing {}", row.language.name));
        row.fault = Some(engine.self_test(&row.language, &cancel)?);
        Ok(())
    })?;
    Ok(())
}

impl Row {
    fn version(&self) -> Option<&str> {
        self.language.toolchain().ok()?.version()
    }

    fn json(&self) -> Value {
        let Language { id, name, extensions, .. } = &*self.language;
        let mut row = json!({
            "id": id,
            "name": name,
            "version": self.version(),
            "available": self.language.toolchain().is_ok(),
            "extensions": extensions,
            "remedy": self.language.toolchain().err(),
        });
        if let Some(fault) = &self.fault {
            row["test"] = json!({ "ok": fault.is_none(), "message": fault });
        }
        row
    }
}

fn print(rows: &[Row]) {
    let width = |text: fn(&Row) -> &str| rows.iter().map(|row| text(row).len()).max().unwrap_or(0);
    let ids = width(|row| &row.language.id);
    let names = width(|row| &row.language.name);
    let versions = width(|row| row.version().unwrap_or("-"));
    for row in rows {
        let Language { id, name, extensions, .. } = &*row.language;
        let state = match (row.language.toolchain(), &row.fault) {
            (Err(remedy), _) => format!("{DIM}not available: {remedy}{DIM:#}"),
            (_, Some(Some(fault))) => format!("{BAD}fails{BAD:#}: {}", terminal::hanging(fault, 4)),
            (_, Some(None)) => format!("{GOOD}works{GOOD:#}"),
            (_, None) => format!(".{}", extensions.join(" .")),
        };
        terminal::out(format_args!(
            "{id:ids$}  {name:names$}  {:versions$}  {state}",
            row.version().unwrap_or("-")
        ));
    }
}
