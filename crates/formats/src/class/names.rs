//! Whose work a file is, by the names that Canvas, Moodle and Gradescope give in their exports.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Deserialize;

use super::Student;
use crate::Result;
use crate::tree::{Entry, OuterLinks};

const METADATA: &str = "submission_metadata.yml";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// As in `doejane_LATE_1234_56789_stack-1.py`, where `-1` marks a second upload.
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<name>.+?)(?<late>_(?:LATE|late))?_(?<id>\d+)_(?:(?<file>\d{5,})_(?<stem>.+?)(?:-\d+)?(?<extension>\.[^.]*)?|(?<page>(?:text|link)\.html))$",
    )
});
/// As in `Jane Doe_1234_assignsubmission_file_stack.py`, or a folder without the last part.
static MOODLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<name>.*?)_(?<id>\d+)_assignsubmission_[a-z]+_?(?<stem>.+)?$"));
static GRADESCOPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^assignment_\d+_export$"));

/// Whether a folder that stands alone holds the class, and is not its only student.
pub(super) fn is_wrapper(name: &str, is_zipped: bool) -> bool {
    GRADESCOPE.is_match(name) || is_zipped && !MOODLE.is_match(name) && !name.contains('@')
}

/// Canvas gives each file a number of its own, which tells its names from those like `hw_3_20250101_ada.py`.
pub(super) fn are_of_canvas<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    names
        .filter_map(|name| CANVAS.captures(name)?.name("file"))
        .all(|number| seen.insert(number.as_str()))
}

pub(super) struct Owner {
    /// The same for all of one student's files.
    pub key: String,
    pub student: Student,
    /// What the student called the file.
    pub file: String,
}

/// Gradescope's list of who made each `submission_ID` folder.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Roster(BTreeMap<String, Submission>);

#[derive(Debug, Deserialize)]
struct Submission {
    #[serde(rename = ":submitters", default)]
    submitters: Option<Vec<Submitter>>,
}

#[derive(Debug, Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    id: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

impl Roster {
    /// Reads the list if it is among `entries`, and takes it out of them.
    pub fn take_from(entries: &mut Vec<(PathBuf, String)>) -> Result<Self> {
        let Some(place) = entries.iter().position(|(_, name)| name == METADATA) else {
            return Ok(Self::default());
        };
        let file = Entry::named(&entries.remove(place).0, METADATA.as_ref(), OuterLinks::Refuse)?;
        let text = std::fs::read(file.real()).map_err(|error| file.unreadable(&error))?;
        let text = String::from_utf8_lossy(&assize_model::decode_text(&text)).into_owned();
        // The rest is every result that there ever was, which can be very large.
        let mut is_wanted = false;
        let wanted = text.lines().map(|line| {
            let is_key = line.starts_with("  :") || line.starts_with("submission_");
            is_wanted = if is_key {
                line.starts_with("  :submitters:") || !line.starts_with(' ')
            } else {
                is_wanted
            };
            if is_wanted { line } else { "" }
        });
        crate::yaml::parse(&file, &wanted.collect::<Vec<_>>().join("\n"))
    }

    pub fn owner(&self, entry: &str, is_folder: bool, is_canvas: bool) -> Owner {
        let canvas = || CANVAS.captures(entry).filter(|_| is_canvas && !is_folder);
        if let Some(found) = MOODLE.captures(entry).or_else(canvas) {
            let part = |name| found.name(name).map_or("", |part| part.as_str());
            let (name, id, is_late) =
                (part("name").to_owned(), part("id").to_owned(), !part("late").is_empty());
            let file = Some(["stem", "extension", "page"].map(part).concat())
                .filter(|file| !file.is_empty());
            return Owner {
                key: format!("{name}/{id}"),
                file: file.unwrap_or(name.clone()),
                student: Student { name, id, is_late, ..Student::default() },
            };
        }
        let stem = entry.rsplit_once('.').filter(|_| !is_folder).map_or(entry, |(stem, _)| stem);
        let team = self
            .0
            .get(entry)
            .and_then(|submission| submission.submitters.as_deref())
            .unwrap_or_default();
        let all = |field: fn(&Submitter) -> Option<&String>| {
            team.iter().filter_map(field).cloned().collect::<Vec<_>>().join(" & ")
        };
        let student = Student {
            name: Some(all(|one| one.name.as_ref()))
                .filter(|name| !name.is_empty())
                .unwrap_or(stem.to_owned()),
            id: all(|one| one.id.as_ref()),
            email: all(|one| one.email.as_ref()),
            ..Student::default()
        };
        Owner { key: stem.to_owned(), student, file: entry.to_owned() }
    }
}
