//! Reading another system's event feed, of any release from 2020-03 to 2026-01.

mod activity;
mod replay;
mod setup;
mod shapes;

use assize_contest::Record;
use assize_model::{Diagnostic, decode_text};
use jiff::Timestamp;

use self::replay::Replay;

const GIVE_A_FEED: &str = "give a contest's whole event feed as the Contest API sends it, with one JSON object on each line";

/// A contest as its feed leaves it.
#[derive(Debug, Clone)]
pub struct Imported {
    /// Teams and problems have the feed's ids as their keys, and all ids count from 1. A submission's time
    /// follows from its contest time, which leaves out any intervals that the judges removed.
    pub record: Record,
    /// The latest moment that the feed tells of.
    pub time: Timestamp,
    /// What was left out.
    pub warnings: Vec<Diagnostic>,
}

/// Reads the contents of the file called `name`.
pub fn read_feed(name: &str, bytes: &[u8]) -> Result<Imported, Diagnostic> {
    let (bytes, mut replay) = (decode_text(bytes), Replay::default());
    let mut notes = Notes { name, warnings: Vec::new() };
    for (line, text) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        // A feed sends empty lines to keep its connection open.
        if text.trim_ascii().is_empty() {
            continue;
        }
        match serde_json::from_str(&String::from_utf8_lossy(text.trim_ascii_end())) {
            Ok(event) => replay.apply(line, &event).map_err(|message| {
                notes.fault(line, message, "correct that line, or take it out")
            })?,
            Err(error) if error.is_eof() && line > 1 && !text.ends_with(b"\n") => {
                let message = "the feed breaks off in this line, which is left out";
                notes.warnings.push(notes.fault(line, message, "download it again for the rest"));
            }
            Err(error) => {
                let message = format!("this line is not JSON, from column {}", error.column());
                return Err(notes.fault(line, message, GIVE_A_FEED));
            }
        }
    }
    replay.restore_order();
    let stated = replay.contest.as_ref();
    let stated =
        stated.ok_or_else(|| Diagnostic::new(name, "this describes no contest", GIVE_A_FEED))?;
    let contest = replay.settings(stated);
    let (problems, teams) = (replay.problems(&contest), replay.teams(stated));
    let mut record =
        Record { contest, problems, teams, submissions: Vec::new(), clarifications: [].into() };
    record.submissions = replay.submissions(&record, &mut notes)?;
    record.clarifications = replay.clarifications(&record).into();
    Ok(Imported { time: replay.latest(&record), record, warnings: notes.warnings })
}

struct Notes<'a> {
    name: &'a str,
    warnings: Vec<Diagnostic>,
}

impl Notes<'_> {
    fn fault(&self, line: u64, message: impl Into<String>, remedy: &str) -> Diagnostic {
        Diagnostic::new(self.name, message, remedy).at_line(Some(line))
    }
}
