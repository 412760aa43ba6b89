//! Results as the JSON documents that scripts read. Their field names are a promise.

use assize_model::{
    Diagnostic, Judgement, Problem, Row, Test, TestResult, Verification, VerifiedSubmission,
};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

/// The document of `assize judge --json`.
pub fn judgement_json(problem: &Problem, judgement: &Judgement) -> Value {
    let root = &problem.definition.root;
    let groups = judgement.groups.iter().map(|group| {
        json!({
            "name": group.name,
            "verdict": group.verdict,
            "score": number(group.score),
            "max_score": group.max_score.map(number),
        })
    });
    let tests = root.tests().into_iter().zip(&judgement.tests);
    json!({
        "verdict": judgement.verdict,
        "score": number(judgement.score),
        "max_score": root.rule.max_score.map(number),
        "message": judgement.message,
        "language": judgement.language,
        "time_limit_seconds": judgement.time_limit.as_secs_f64(),
        "memory_limit_bytes": problem.definition.limits.memory,
        "compile_output": judgement.compile_output,
        "groups": groups.collect::<Value>(),
        "tests": tests.map(|(test, result)| test_json(test, result.as_ref())).collect::<Value>(),
    })
}

fn test_json(test: &Test, result: Option<&TestResult>) -> Value {
    let outcome = result.map(|result| &*result.outcome);
    json!({
        "name": test.name,
        "verdict": outcome.map(|outcome| outcome.verdict),
        "score": number(result.map_or(0.0, |result| result.score)),
        "cpu_seconds": outcome.map(|outcome| outcome.cpu_time.as_secs_f64()),
        "wall_seconds": outcome.map(|outcome| outcome.wall_time.as_secs_f64()),
        "memory_bytes": outcome.map(|outcome| outcome.memory),
        "exit_code": outcome.and_then(|outcome| outcome.exit_code),
        "signal": outcome.and_then(|outcome| outcome.signal),
        "message": outcome.map_or("", |outcome| &outcome.message),
        "stderr": outcome.map_or("", |outcome| &outcome.stderr),
    })
}

/// A whole score is written without a fraction.
fn number(score: f64) -> Value {
    if score == f64::from(score as i32) { (score as i32).into() } else { score.into() }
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
