//! The folder that `grade` fills: the gradebook, the feedback, and the judgements that a rerun reuses.

use std::collections::HashSet;
use std::fmt;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use assize_formats::{GradebookRow, Student};
use assize_model::{Definition, Diagnostic, Judgement, Viewer, printable};

use crate::commands::unwritable;
use crate::failure::{BAD_INPUT, Result};
use crate::terminal::{DIM, hanging};

const GRADEBOOK: &str = "gradebook.csv";
const FEEDBACK: &str = "feedback";
const JUDGED: &str = ".judged";
/// In that folder, the name of the problem that the gradebook is for.
const PROBLEM: &str = "problem";
/// In characters, each of which may take four of a name's 255 bytes.
const LONGEST_STEM: usize = 56;

pub struct Output(PathBuf);

impl Output {
    /// A folder is taken only if it is new or was ours for this problem before, as its files are written over.
    pub fn open(folder: &Path, class: &Path, problem: &str) -> Result<Self> {
        let is_taken = [GRADEBOOK, FEEDBACK].iter().any(|name| folder.join(name).exists())
            && !folder.join(JUDGED).exists();
        if is_taken
            || folder
                .canonicalize()
                .is_ok_and(|real| class.canonicalize().is_ok_and(|class| class == real))
        {
            let message = "this folder holds other files, which could be written over";
            return Err(
                Diagnostic::new(folder.display(), message, "name another with --output").into()
            );
        }
        let earlier = fs::read_to_string(folder.join(JUDGED).join(PROBLEM)).ok();
        if let Some(other) = earlier.filter(|earlier| earlier != problem) {
            let message = format!("this folder holds the grades for {other}");
            let remedy = "name another with --output, or remove it";
            return Err(Diagnostic::new(folder.display(), message, remedy).into());
        }
        for inner in [JUDGED, FEEDBACK].map(|name| folder.join(name)) {
            fs::create_dir_all(&inner).map_err(|error| unwritable(folder, &error))?;
        }
        Ok(Self(folder.to_owned()))
    }

    pub fn recall(&self, key: &str) -> Option<Judgement> {
        serde_json::from_slice(&fs::read(self.0.join(JUDGED).join(key)).ok()?).ok()
    }

    pub fn remember(&self, key: &str, judgement: &Judgement) -> Result<()> {
        self.put(JUDGED, key, &serde_json::to_vec(judgement).unwrap_or_default())
    }

    pub fn write(
        &self,
        problem: &Definition,
        viewer: Viewer,
        students: &[Student],
        results: &[Result<Judgement>],
    ) -> Result<()> {
        let rows = students.iter().zip(results).map(|(student, result)| GradebookRow {
            student,
            result: result.as_ref().map_err(|fault| &*fault.message),
        });
        let csv = assize_formats::gradebook_csv(problem, &Vec::from_iter(rows))
            .map_err(|error| unwritable(&self.0, &error))?;
        self.put(JUDGED, PROBLEM, problem.name.as_bytes())?;
        self.put("", GRADEBOOK, &csv)?;

        // What an earlier run wrote may have been for other students, or for staff.
        for old in fs::read_dir(self.0.join(FEEDBACK))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            if old.extension() == Some("txt".as_ref()) {
                fs::remove_file(&old).map_err(|error| unwritable(&old, &error))?;
            }
        }
        let mut taken = HashSet::new();
        for (student, result) in students.iter().zip(results) {
            let text = match result {
                Ok(judgement) => assize_formats::feedback_text(
                    problem,
                    &student.name,
                    &viewer.view(problem, judgement),
                ),
                Err(fault) => {
                    let reason = if fault.status == BAD_INPUT {
                        &fault.message
                    } else {
                        "the grader failed, through no fault of yours"
                    };
                    printable(
                        format!(
                            "{}\n{}\n\nThis was not graded: {reason}.\n",
                            problem.name, student.name
                        )
                        .as_bytes(),
                    )
                }
            };
            self.put(FEEDBACK, &file_name(student, &mut taken), text.as_bytes())?;
        }
        Ok(())
    }

    /// The file appears whole or not at all.
    fn put(&self, folder: &str, name: &str, contents: &[u8]) -> Result<()> {
        let (folder, usual) = (self.0.join(folder), Permissions::from_mode(0o666));
        let written = tempfile::Builder::new().permissions(usual).tempfile_in(&folder).and_then(
            |mut file| {
                file.write_all(contents)?;
                Ok(file.persist(folder.join(name))?)
            },
        );
        Ok(written.map(drop).map_err(|error| unwritable(&folder.join(name), &error))?)
    }
}

/// One that any system takes, and that differs from the others in more than case.
fn file_name(student: &Student, taken: &mut HashSet<String>) -> String {
    let words = format!("{:.LONGEST_STEM$} {:.12}", student.name, student.id);
    let words: Vec<_> = words
        .split(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let stem = if words.is_empty() { "student".to_owned() } else { words.join("_") };
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    let free = std::iter::once(stem.clone())
        .chain(numbered)
        .find(|name| taken.insert(name.to_lowercase()));
    format!("{}.txt", free.unwrap_or_default())
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = |name| hanging(&self.0.join(name).to_string_lossy(), 0);
        write!(
            f,
            "  {}  {DIM}for staff{DIM:#}\n  {}/      {DIM}one file for each student{DIM:#}",
            path(GRADEBOOK),
            path(FEEDBACK)
        )
    }
}
