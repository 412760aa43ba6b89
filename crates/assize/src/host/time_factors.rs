//! The setting that gives some languages more time than a problem's limit.

use std::collections::BTreeMap;

use assize_judge::Languages;
use assize_model::Diagnostic;
use serde::{Deserialize, Deserializer};

/// A language's id, and what its time limits are multiplied by.
pub type TimeFactor = (String, f64);

fn check((id, factor): TimeFactor) -> Result<TimeFactor, String> {
    match factor {
        0.1..=100.0 => Ok((id, factor)),
        _ => Err(format!("the time factor of {id} has to be from 0.1 to 100")),
    }
}

/// From `python3=3`.
pub fn parse(text: &str) -> Result<TimeFactor, String> {
    let pair = text
        .split_once('=')
        .and_then(|(id, factor)| Some((id.trim().to_owned(), factor.trim().parse().ok()?)));
    check(pair.ok_or("expected a language's id and a factor, as in python3=3")?)
}

/// From a table of `python3 = 3`.
pub fn from_table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<TimeFactor>, D::Error> {
    BTreeMap::deserialize(deserializer)?
        .into_iter()
        .map(|pair| check(pair).map_err(serde::de::Error::custom))
        .collect()
}

/// Of two for one language, the later counts.
pub fn settle(
    factors: &[TimeFactor],
    languages: &Languages,
) -> Result<BTreeMap<String, f64>, Diagnostic> {
    match factors.iter().find(|(id, _)| languages.get(id).is_none()) {
        Some((id, _)) => {
            let remedy = format!("use one of: {}", languages.ids());
            Err(Diagnostic::new(id, "this language has a time factor, and is unknown", remedy))
        }
        None => Ok(factors.iter().cloned().collect()),
    }
}
