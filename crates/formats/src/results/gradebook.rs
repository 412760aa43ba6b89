//! A class's scores, as CSV for a spreadsheet.

use assize_model::{Definition, Judgement, printable};

use super::UNPROTECTED;
use crate::Student;

/// One student's line.
#[derive(Debug, Clone, Copy)]
pub struct GradebookRow<'a> {
    /// Whose it is.
    pub student: &'a Student,
    /// What became of their work, or why it has no score.
    pub result: Result<&'a Judgement, &'a str>,
}

/// The gradebook of `assize grade`. It begins with a byte-order mark, which tells Excel its encoding.
pub fn gradebook_csv(problem: &Definition, rows: &[GradebookRow<'_>]) -> std::io::Result<Vec<u8>> {
    let (mut csv, tests) =
        (csv::Writer::from_writer(b"\xEF\xBB\xBF".to_vec()), problem.root.tests());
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

/// An apostrophe keeps a spreadsheet from running a cell as a formula, or changing it as a number or
/// a date. A plain whole number survives as it is.
fn text(cell: &str) -> String {
    let cell = printable(cell.as_bytes()).replace(['\n', '\t'], " ");
    let start = cell.trim_start();
    let is_plain = start
        .parse::<u64>()
        .is_ok_and(|number| number < 100_000_000_000 && number.to_string() == cell);
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_figure = start.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && start.chars().all(|c| c.is_ascii_digit() || " .,:/%+-eE".contains(c));
    let is_truth = ["true", "false"].iter().any(|word| start.eq_ignore_ascii_case(word));
    // Where the list separator is a semicolon, a cell is split there, with or without quotes.
    let cell = cell.replace(';', ",");
    if !is_plain && (is_formula || is_figure || is_truth) { format!("'{cell}") } else { cell }
}
