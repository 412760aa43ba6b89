//! A judgement as plain text, for the student whose work it was.

use std::fmt::Write;

use assize_model::{Definition, Outcome, Shown, Verdict, View, printable};

/// The feedback file of `assize grade`.
pub fn feedback_text(problem: &Definition, student: &str, view: &View<'_>) -> String {
    let mut text = format!("{}\n{student}\n", problem.name);
    if view.verdict == Some(Verdict::CE) {
        _ = write!(text, "\n{}\n{}\n", Verdict::CE.title(), view.compile_output.trim_end());
    }
    for &Shown { test, result } in &view.tests {
        let Some(result) = result else { continue };
        let most = test.worth.most().filter(|_| problem.scored);
        let points = most.map_or(String::new(), |most| format!(" ({} of {most})", result.score));
        let verdict = Some(result.outcome.verdict).filter(|&verdict| verdict != Verdict::AC);
        _ = writeln!(
            text,
            "\n{}: {}{points}",
            test.title(),
            verdict.map_or(
                if most.is_some_and(|most| result.score < most) {
                    "Partly right"
                } else {
                    "Passed"
                },
                Verdict::title
            )
        );
        details(&result.outcome).lines().for_each(|line| _ = writeln!(text, "    {line}"));
    }
    _ = match (view.whole, problem.root.rule.max_score) {
        (Some(whole), Some(most)) => writeln!(text, "\nScore: {} of {most}", whole.score),
        (Some(whole), None) => writeln!(text, "\nScore: {}", whole.score),
        (None, _) if view.concealed == 1 => {
            writeln!(text, "\n1 test is not shown, and so neither is the score.")
        }
        (None, _) => {
            writeln!(text, "\n{} tests are not shown, and so neither is the score.", view.concealed)
        }
    };
    printable(text.as_bytes())
}

/// Why a test did not get all its points, and what the submission printed meanwhile.
pub(super) fn details(outcome: &Outcome) -> String {
    let is_full = outcome.verdict == Verdict::AC && outcome.award.is_none();
    match (if is_full { "" } else { outcome.message.trim() }, outcome.stderr.trim_matches('\n')) {
        (message, "") => message.to_owned(),
        (message, printed) => format!("{message}\nIt printed:\n{printed}"),
    }
}
