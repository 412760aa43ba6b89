//! DOMjudge's `@EXPECTED_RESULTS@: CORRECT, TIMELIMIT` in a comment, and its `@EXPECTED_SCORE@`.

use assize_model::Verdict::{AC, CE, MLE, OLE, RTE, TLE, WA};
use assize_model::{Demand, Expectation, Verdict, decode_text};

use crate::Result;
use crate::tree::{Entry, Tree};

const TAGS: &[&str] = &["@EXPECTED_RESULTS@:", "@EXPECTED_SCORE@:"];
const SEARCHED: u64 = 256 << 10;

/// It demands nothing if there is no tag. Several tags must all hold.
pub(super) fn expectation(tree: &mut Tree, submission: &Entry) -> Result<Expectation> {
    let mut expectation = Expectation::default();
    for (_, file) in tree.walk(submission)? {
        let bytes = file.start(SEARCHED)?;
        for (number, line) in String::from_utf8_lossy(&decode_text(&bytes)).lines().enumerate() {
            let Some((_, value)) = TAGS.iter().find_map(|tag| line.split_once(tag)) else {
                continue;
            };
            let value = value.trim_end_matches(|c: char| !c.is_alphanumeric()).trim();
            if let Some(score) = value.parse().ok().filter(|score: &f64| score.is_finite()) {
                expectation.demands.push(Demand::Score(String::new(), score, score));
            } else if let Some(verdicts) =
                value.split(',').map(verdicts).collect::<Option<Vec<_>>>()
            {
                let Expectation { demands, slow_on, .. } = Expectation::verdict(&verdicts.concat());
                expectation.demands.extend(demands);
                expectation.slow_on = slow_on;
            } else {
                let remedy =
                    "use CORRECT, WRONG-ANSWER, TIMELIMIT, RUN-ERROR, COMPILER-ERROR or a score";
                let fault = file
                    .fault(format!("{value:?} is not a result, so this tag has no effect"), remedy);
                tree.warn([fault.at_line(Some(number as u64 + 1))]);
            }
        }
    }
    Ok(expectation)
}

/// Whether the tags leave it no verdict but `AC`.
pub(super) fn demands_acceptance(expectation: &Expectation) -> bool {
    expectation.demands.contains(&Demand::Verdict(vec![AC]))
}

fn verdicts(word: &str) -> Option<&'static [Verdict]> {
    Some(match word.trim().to_ascii_uppercase().replace('_', "-").as_str() {
        "CORRECT" | "ACCEPTED" | "AC" => &[AC],
        "WRONG-ANSWER" | "NO-OUTPUT" | "PRESENTATION-ERROR" | "WA" => &[WA],
        "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" | "TLE" => &[TLE],
        "RUN-ERROR" | "RUN-TIME-ERROR" | "RTE" => &[RTE],
        "MEMORY-LIMIT" | "MLE" => &[MLE],
        "OUTPUT-LIMIT" | "OLE" => &[OLE],
        "COMPILER-ERROR" | "CE" => &[CE],
        "CHECK-MANUALLY" => &[AC, WA, TLE, RTE, CE],
        _ => return None,
    })
}
