//! A judgement that a server tells of, in the documents of its API.

use std::time::Duration;

use assize_formats::figures::{count, out_of, time};
use assize_model::Verdict;
use assize_protocol::api::Submission;
use serde_json::Value;

use super::{BOLD, DIM, hanging, style};

fn verdict(document: &Value) -> Option<Verdict> {
    serde_json::from_value(document["verdict"].clone()).ok()
}

fn text(document: &Value, field: &str, indent: usize) -> String {
    hanging(document[field].as_str().unwrap_or_default(), indent)
}

pub fn heading(Submission { id, problem, language, .. }: &Submission) -> String {
    let language = language.as_ref().map_or(String::new(), |id| format!(", in {id}"));
    format!(
        "{BOLD}Submission {id}{BOLD:#}  {DIM}{}{DIM:#}",
        hanging(&format!("to {problem}{language}"), 0)
    )
}

pub fn test(test: &Value) -> String {
    let (verdict, cpu_time) = (
        verdict(test).unwrap_or(Verdict::JE),
        Duration::try_from_secs_f64(test["cpu_seconds"].as_f64().unwrap_or(0.0)),
    );
    let (style, message) = (
        style(verdict),
        if verdict == Verdict::AC { String::new() } else { text(test, "message", 6) },
    );
    let line = format!(
        "  {:24}  {style}{verdict:3}{style:#}  {:>7}  {message}",
        text(test, "name", 0),
        time(cpu_time.unwrap_or_default())
    );
    line.trim_end().to_owned()
}

pub fn summary(judgement: &Value) -> String {
    let title = verdict(judgement)
        .map_or(format!("{BOLD}No test that is shown failed{BOLD:#}"), |verdict| {
            format!("{0}{1}{0:#}", style(verdict), verdict.title())
        });
    let score = judgement["score"]
        .as_f64()
        .filter(|&score| judgement["max_score"] != 1 || score.fract() != 0.0)
        .map(|score| format!(": scores {}", out_of(score, judgement["max_score"].as_f64())));
    let concealed = judgement["concealed_tests"]
        .as_u64()
        .filter(|&tests| tests > 0)
        .map(|tests| format!("  {DIM}{} not shown{DIM:#}", count(tests as usize, "test")));
    let said = ["compile_output", "message"]
        .map(|field| text(judgement, field, 0))
        .into_iter()
        .filter(|said| !said.is_empty());
    format!(
        "\n{}{title}{}{}",
        String::from_iter(said.map(|said| said + "\n\n")),
        score.unwrap_or_default(),
        concealed.unwrap_or_default()
    )
}
