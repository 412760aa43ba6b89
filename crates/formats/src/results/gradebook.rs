//! A class's scores, as CSV for a spreadsheet.

use assize_model::{Definition, Judgement};

use super::UNPROTECTED;
use super::spreadsheet::{text, writer};
use crate::Student;

/// One student's line.
#[derive(Debug, Clone, Copy)]
pub struct GradebookRow<'a> {
    /// Whose it is.
    pub student: &'a Student,
    /// What became of their work, or why it has no score.
    pub result: Result<&'a Judgement, &'a str>,
}

/// The gradebook of `assize grade`.
pub fn gradebook_csv(problem: &Definition, rows: &[GradebookRow<'_>]) -> std::io::Result<Vec<u8>> {
    let (mut csv, tests) = (writer(), problem.root.tests());
    let columns = ["student", "id", "email", "late", "verdict", "score", "max_score", "note"];
    csv.write_record(columns.into_iter().chain(tests.iter().map(|test| &*test.name)).map(text))?;
    for GradebookRow { student, result } in rows {
        let number =
            |number: Option<f64>| number.map_or(String::new(), |number| number.to_string());
        let note = result.err().or((!problem.execution.protects_grade()).then_some(UNPROTECTED));
        let summary = [
            text(&student.name),
            text(&student.id),
            text(&student.email),
            if student.is_late { "yes" } else { "" }.to_owned(),
            result.map_or(String::new(), |judgement| judgement.verdict.to_string()),
            number(result.ok().map(|judgement| judgement.score)),
            number(problem.root.rule.max_score),
            text(note.unwrap_or_default()),
        ];
        let score = |place: usize| {
            result
                .ok()
                .map(|judgement| judgement.tests[place].as_ref().map_or(0.0, |test| test.score))
        };
        csv.write_record(summary.into_iter().chain((0..tests.len()).map(score).map(number)))?;
    }
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}
