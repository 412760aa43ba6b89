//! A function problem's own checker: an output validator whose three files are JSON.

use std::time::Duration;

use assize_model::{Ending, Outcome, Reply, Signature, Test, Value, Verdict};
use serde_json::Value as Json;

use super::Caller;
use crate::check::Desk;
use crate::error::Result;

/// The checker has limits of its own, and the submission's clock must not run out meanwhile.
const WAITING_TIME: Duration = Duration::from_secs(24 * 60 * 60);

impl Caller<'_> {
    /// `reply` is of the right types. An error that was expected needs no checker.
    pub(super) fn consult(
        &mut self,
        test: &Test,
        reply: &Reply,
        desk: &mut Desk,
    ) -> Result<Outcome> {
        let (step, signature) = (&test.steps()[0], &self.function.signatures[0]);
        let (Reply::Returned(value, changed), Some(Ending::Returns(expected))) =
            (reply, &step.ending)
        else {
            return Ok(Outcome::without_run(Verdict::AC, String::new()));
        };
        let printed = self.session.printed();
        // JSON has no such numbers, and no ordinary checker is ready for them.
        let is_odd = |value: &Value| {
            value.any(&|part| matches!(part, Value::Float(number) if !number.is_finite()))
        };
        if changed.iter().chain([value]).any(is_odd)
            && !step.changes.iter().flatten().chain([expected]).any(is_odd)
        {
            let message = format!(
                "{} gave a number that is not finite",
                self.function.describe(test.steps())
            );
            return Ok(Outcome { stderr: printed, ..Outcome::without_run(Verdict::WA, message) });
        }
        self.session.lap(self.attempt.limits.time, WAITING_TIME);
        let files = [
            step.arguments.iter().map(json).collect(),
            ending(signature, expected, step.changes.iter().flatten()),
            ending(signature, value, changed.iter()),
        ];
        let files = files.map(|document| format!("{document}\n"));
        let ruling = self.attempt.bench.consult_on(
            test,
            files.each_ref().map(String::as_bytes),
            desk,
            self.attempt.cancel,
        )?;
        let reason =
            if ruling.message.is_empty() { "the checker rejects that" } else { &ruling.message };
        let message = match ruling.verdict {
            Verdict::AC if ruling.message.is_empty() => String::new(),
            _ => format!(
                "{} returned {}: {reason}",
                self.function.describe(test.steps()),
                value.abridged()
            ),
        };
        Ok(Outcome {
            award: ruling.award,
            stderr: printed,
            ..Outcome::without_run(ruling.verdict, message)
        })
    }
}

/// The result alone, or else an object with that as `return` and each `mut` argument by its name.
fn ending<'a>(
    signature: &Signature,
    result: &Value,
    changed: impl Iterator<Item = &'a Value>,
) -> Json {
    let mut named: serde_json::Map<_, _> = signature
        .changed()
        .map(|parameter| parameter.name.clone())
        .zip(changed.map(json))
        .collect();
    if named.is_empty() {
        return json(result);
    }
    named.insert("return".to_owned(), json(result));
    named.into()
}

fn json(value: &Value) -> Json {
    match value {
        Value::Null | Value::Other(_) => Json::Null,
        Value::Bool(truth) => (*truth).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) if number.is_finite() => (*number).into(),
        Value::Float(number) => number.to_string().into(),
        Value::String(text) => text.as_str().into(),
        Value::Map(pairs) => {
            let key = |key: &Value| {
                if let Value::String(text) = key { text.clone() } else { key.to_string() }
            };
            pairs.iter().map(|(name, value)| (key(name), json(value))).collect()
        }
        _ => value.items().unwrap_or_default().iter().map(json).collect(),
    }
}
