//! The `results.json` of a `run_autograder` that was written for Gradescope.

use assize_model::{Award, LeaderboardEntry, Outcome, Verdict, Visibility, printable};
use serde_json::Value;

use super::Heading;
use super::command::Entry;

pub(super) fn read(text: &str) -> Result<Vec<Entry>, String> {
    let results: Value = serde_json::from_str(text)
        .map_err(|error| format!("left results that are not JSON: {error}"))?;
    let list = |key: &str| results[key].as_array().map_or(&[][..], Vec::as_slice);
    let mut entries: Vec<_> = list("tests")
        .iter()
        .zip(1..)
        .map(|(test, place)| entry(test, &results, format!("test {place}")))
        .collect();

    let scores = list("tests")
        .iter()
        .filter_map(|test| number(&test["score"]))
        .reduce(|sum, score| sum + score);
    match (number(&results["score"]), scores) {
        (None, None) if entries.is_empty() => {
            return Err("left results with no score and no tests".to_owned());
        }
        (Some(_), None) => entries.push(entry(&results, &results, "score".to_owned())),
        // The total stands above the tests' scores, and takes a penalty from each alike.
        (Some(total), Some(sum)) if total < sum - 1e-9 => {
            for (_, outcome, _) in &mut entries {
                if let Some(Award::Points(points)) = &mut outcome.award {
                    *points *= total.max(0.0) / sum;
                }
            }
        }
        _ => {}
    }
    let visible = entries
        .iter_mut()
        .filter(|(heading, ..)| heading.visibility.is_none_or(|when| when == Visibility::Visible));
    for ((_, outcome, _), column) in visible.zip(list("leaderboard")) {
        let (name, value) =
            (words(&column["name"]).unwrap_or_default(), column["value"].to_string());
        outcome.leaderboard =
            Some(LeaderboardEntry { name, value, ascending: column["order"] == "asc" }.into());
    }
    Ok(entries)
}

fn entry(test: &Value, results: &Value, unnamed: String) -> Entry {
    let (score, most) = (number(&test["score"]), number(&test["max_score"]));
    let has_passed = match test["status"].as_str() {
        Some(status) => status == "passed",
        None => score.zip(most).map_or(score != Some(0.0), |(score, most)| score >= most),
    };
    // One that is misspelt must not leave a test in the open.
    let visibility =
        [&test["visibility"], &results["visibility"]].into_iter().find(|value| !value.is_null());
    let heading = Heading {
        name: words(&test["name"]).unwrap_or(unnamed),
        number: words(&test["number"]),
        tags: test["tags"].as_array().into_iter().flatten().filter_map(words).collect(),
        points: most.or(score),
        visibility: visibility
            .map(|value| serde_json::from_value(value.clone()).unwrap_or(Visibility::Hidden)),
        is_weighed: true,
        ..Heading::default()
    };
    let outcome = Outcome::without_run(
        if has_passed { Verdict::AC } else { Verdict::WA },
        words(&test["output"]).unwrap_or_default(),
    );
    (heading, Outcome { award: score.map(Award::Points), ..outcome }, false)
}

/// Graders write numbers as strings too.
fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number: &f64| number.is_finite())
}

fn words(value: &Value) -> Option<String> {
    let text =
        value.as_str().map(str::to_owned).or_else(|| Some(value.as_number()?.to_string()))?;
    Some(printable(format!("{:.4096}", text.trim()).as_bytes())).filter(|text| !text.is_empty())
}
