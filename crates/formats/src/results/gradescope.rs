//! Gradescope's `results.json`. It holds every test, as Gradescope does the concealing. So nothing
//! outside a test's own entry may depend on what that test did, but for the score.

use assize_model::{
    Definition, Diagnostic, Judgement, Test, TestResult, Verdict, Visibility, tidy,
};
use serde_json::{Value, json};

use super::feedback::details;
use super::{UNPROTECTED, number};

/// The results of a submission that was judged.
pub fn gradescope_json(problem: &Definition, judgement: &Judgement) -> Value {
    let tests: Vec<_> =
        problem.root.tests().into_iter().zip(judgement.tests.iter().map(Option::as_ref)).collect();
    let most = tests.iter().map(|(test, _)| test.worth.most()).sum::<Option<f64>>();
    let earned = tests.iter().filter_map(|(_, result)| Some((*result)?.score)).sum();
    // Where groups decide the score, tests' own points would only mislead.
    let adds_up = problem.scored
        && most.map(tidy) == problem.root.rule.max_score
        && tidy(earned) == judgement.score;
    let leaderboard = tests
        .iter()
        .filter(|(test, _)| test.visibility == Visibility::Visible)
        .filter_map(|(_, result)| {
            let entry = (*result)?.outcome.leaderboard.as_ref()?;
            let (value, order) =
                (entry.value.parse::<Value>().ok()?, if entry.ascending { "asc" } else { "desc" });
            Some(json!({ "name": entry.name, "value": value, "order": order }))
        });
    let protected = problem.execution.protects_grade();
    json!({
        "score": number(judgement.score),
        "output": if judgement.verdict == Verdict::CE { judgement.compile_output.as_str() } else { "" },
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests.iter().map(|&(test, result)| test_json(test, result, adds_up)).collect::<Value>(),
        "leaderboard": leaderboard.collect::<Value>(),
        "extra_data": { "grade_protected": protected, "note": (!protected).then_some(UNPROTECTED) },
    })
}

/// The results of one that could not be, such as a PDF.
pub fn gradescope_refusal(fault: &Diagnostic) -> Value {
    let output = format!("This submission cannot be graded: {}.", fault.message);
    json!({ "score": 0, "output": output, "output_format": "text", "stdout_visibility": "hidden", "tests": [] })
}

fn test_json(test: &Test, result: Option<&TestResult>, with_points: bool) -> Value {
    let (score, most) = (result.map_or(0.0, |result| result.score), test.worth.most());
    let passed = result.is_some_and(|result| result.outcome.verdict == Verdict::AC)
        && most.is_none_or(|most| score >= tidy(most));
    let mut entry = json!({
        "name": test.title(),
        "status": if passed { "passed" } else { "failed" },
        "output": result.map_or("This test was not run.".to_owned(), |result| details(&result.outcome)),
        "visibility": test.visibility,
    });
    if let Some(most) = most.filter(|_| with_points) {
        (entry["score"], entry["max_score"]) = (number(score), number(most));
    }
    if let Some(unit) = test.unit() {
        entry["tags"] = unit.tags.clone().into();
        unit.number.iter().for_each(|label| entry["number"] = label.as_str().into());
    }
    entry
}
