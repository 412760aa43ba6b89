//! Results as the JSON documents that scripts read. Their field names are a promise.

use assize_model::{Diagnostic, Problem, Row, Shown, Verification, VerifiedSubmission, View};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::number;

/// The document of `assize judge --json`.
pub fn judgement_json(problem: &Problem, view: &View<'_>) -> Value {
    let (definition, whole) = (&problem.definition, view.whole);
    let groups = whole.iter().flat_map(|whole| &whole.groups).map(|group| {
        json!({
            "name": group.name,
            "verdict": group.verdict,
            "score": number(group.score),
            "max_score": group.max_score.map(number),
        })
    });
    json!({
        "verdict": view.verdict,
        "score": whole.map(|whole| number(whole.score)),
        "max_score": whole.and(definition.root.rule.max_score).map(number),
        "message": whole.map_or("", |whole| &whole.message),
        "language": view.language,
        "time_limit_seconds": view.time_limit.as_secs_f64(),
        "memory_limit_bytes": definition.limits.memory,
        "grade_protected": definition.execution.protects_grade(),
        "compile_output": view.compile_output,
        "groups": groups.collect::<Value>(),
        "tests": view.tests.iter().map(test_json).collect::<Value>(),
        "concealed_tests": view.concealed,
    })
}

/// One of its `tests`.
pub fn test_json(&Shown { test, result }: &Shown<'_>) -> Value {
    let outcome = result.map(|result| &*result.outcome);
    json!({
        "name": test.name,
        "title": test.title(),
        "visibility": test.visibility,
        "verdict": outcome.map(|outcome| outcome.verdict),
        "score": number(result.map_or(0.0, |result| result.score)),
        "max_score": test.worth.most().map(number),
        "cpu_seconds": outcome.map(|outcome| outcome.cpu_time.as_secs_f64()),
        "wall_seconds": outcome.map(|outcome| outcome.wall_time.as_secs_f64()),
        "memory_bytes": outcome.map(|outcome| outcome.memory),
        "exit_code": outcome.and_then(|outcome| outcome.exit_code),
        "signal": outcome.and_then(|outcome| outcome.signal),
        "message": outcome.map_or("", |outcome| &outcome.message),
        "stderr": outcome.map_or("", |outcome| &outcome.stderr),
    })
}

/// One problem of `assize verify --json`. A grid can be large, so it is written as it is needed.
pub fn verification_json<'a>(path: &'a str, found: &'a Verification) -> impl Serialize + 'a {
    let diagnostic = |severity, Diagnostic { file, line, message, remedy }: &Diagnostic| json!({ "severity": severity, "file": file, "line": line, "message": message, "remedy": remedy });
    let errors = found.errors.iter().map(|error| diagnostic("error", error));
    let summary = json!({
        "path": path,
        "name": found.name,
        "ok": found.is_ok(),
        "time_limit_seconds": found.time_limit.map(|limit| limit.as_secs_f64()),
        "time_limit_inferred": found.inferred_from.is_some(),
        "max_score": found.max_score.map(number),
        "diagnostics": errors.chain(found.warnings.iter().map(|one| diagnostic("warning", one))).collect::<Value>(),
    });
    ProblemJson {
        summary,
        tests: &found.tests,
        submissions: found.submissions.iter().map(submission_json).collect(),
    }
}

#[derive(Serialize)]
struct ProblemJson<'a> {
    #[serde(flatten)]
    summary: Value,
    tests: &'a [String],
    submissions: Vec<SubmissionJson<'a>>,
}

#[derive(Serialize)]
struct SubmissionJson<'a> {
    #[serde(flatten)]
    summary: Value,
    #[serde(serialize_with = "cells")]
    tests: Option<&'a Row>,
}

fn submission_json(submission: &VerifiedSubmission) -> SubmissionJson<'_> {
    let row = submission.result.as_ref().ok();
    let summary = json!({
        "path": submission.path,
        "verdict": row.map(|row| row.verdict),
        "score": row.map(|row| number(row.score)),
        "ok": row.map(|row| row.miss.is_none()),
        "message": submission.result.as_ref().map_or_else(Some, |row| row.miss.as_ref()),
        "language": row.and_then(|row| row.language.as_ref()),
        "cpu_seconds": row.and_then(Row::slowest).map(|time| time.as_secs_f64()),
        "share_of_limit": row.and_then(Row::share_of_limit),
    });
    SubmissionJson { summary, tests: row }
}

fn cells<S: Serializer>(row: &Option<&Row>, serializer: S) -> Result<S::Ok, S::Error> {
    let cells = row.iter().flat_map(|row| &row.cells);
    serializer.collect_seq(cells.map(|cell| {
        cell.map(|(verdict, time)| json!({ "verdict": verdict, "cpu_seconds": time.as_secs_f64() }))
    }))
}
