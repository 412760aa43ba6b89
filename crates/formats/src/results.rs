//! A judgement as the JSON document that scripts read. Its field names are a promise.

use assize_model::{Judgement, Outcome, Problem, Verdict};
use serde_json::{Value, json};

/// The document of `assize judge --json`.
pub fn judgement_json(problem: &Problem, judgement: &Judgement) -> Value {
    let groups = judgement.groups.iter().map(|group| {
        json!({
            "name": group.name,
            "verdict": group.verdict,
            "score": score(group.verdict),
            "max_score": 1,
        })
    });
    let tests = judgement.tests.iter().map(|(name, outcome)| test(name, outcome.as_ref()));
    json!({
        "verdict": judgement.verdict,
        "score": score(Some(judgement.verdict)),
        "max_score": 1,
        "language": judgement.language,
        "time_limit_seconds": problem.time_limit.as_secs_f64(),
        "memory_limit_bytes": problem.definition.limits.memory,
        "compile_output": judgement.compile_output,
        "groups": groups.collect::<Value>(),
        "tests": tests.collect::<Value>(),
    })
}

fn test(name: &str, outcome: Option<&Outcome>) -> Value {
    let verdict = outcome.map(|outcome| outcome.verdict);
    json!({
        "name": name,
        "verdict": verdict,
        "score": score(verdict),
        "cpu_seconds": outcome.map(|outcome| outcome.cpu_time.as_secs_f64()),
        "wall_seconds": outcome.map(|outcome| outcome.wall_time.as_secs_f64()),
        "memory_bytes": outcome.map(|outcome| outcome.memory),
        "exit_code": outcome.and_then(|outcome| outcome.exit_code),
        "signal": outcome.and_then(|outcome| outcome.signal),
        "message": outcome.map_or("", |outcome| &outcome.message),
        "stderr": outcome.map_or("", |outcome| &outcome.stderr),
    })
}

/// Problems are pass-fail.
fn score(verdict: Option<Verdict>) -> u8 {
    (verdict == Some(Verdict::AC)).into()
}
