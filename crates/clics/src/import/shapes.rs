//! The properties that a record needs, as any release of the API writes them.

use std::time::Duration;

use assize_contest::{parse_penalty, parse_reltime};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

/// A string, or a number where a system has written that in its place.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Text(pub String);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Text")]
pub(super) struct Moment(pub Timestamp);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Text")]
pub(super) struct Offset(pub SignedDuration);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Offset")]
pub(super) struct Length(pub Duration);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "Text")]
pub(super) struct Penalty(pub Duration);

#[derive(Debug, Deserialize)]
pub(super) struct Contest {
    pub id: Option<Text>,
    pub name: Option<Text>,
    pub formal_name: Option<Text>,
    pub start_time: Option<Moment>,
    pub duration: Length,
    pub scoreboard_freeze_duration: Option<Length>,
    pub scoreboard_type: Option<ScoreboardType>,
    pub penalty_time: Option<Penalty>,
    pub main_scoreboard_group_id: Option<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ScoreboardType {
    PassFail,
    Score,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct State {
    pub started: Option<Moment>,
    pub frozen: Option<Moment>,
    pub ended: Option<Moment>,
    pub thawed: Option<Moment>,
    pub finalized: Option<Moment>,
}

#[derive(Debug, Deserialize)]
pub(super) struct JudgementType {
    pub penalty: Option<bool>,
    pub solved: Option<bool>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Problem {
    pub label: Option<Text>,
    pub name: Option<Text>,
    pub ordinal: Option<i64>,
    pub rgb: Option<String>,
    pub color: Option<String>,
    pub time_limit: Option<f64>,
    pub memory_limit: Option<f64>,
    pub output_limit: Option<f64>,
    pub code_limit: Option<f64>,
    pub test_data_count: Option<usize>,
    pub max_score: Option<f64>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Group {
    pub name: Option<Text>,
    /// Only in 2020-03.
    pub hidden: Option<bool>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Organization {
    pub name: Option<Text>,
    pub formal_name: Option<Text>,
    pub country: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Team {
    pub name: Option<Text>,
    pub display_name: Option<Text>,
    pub icpc_id: Option<Text>,
    pub organization_id: Option<Text>,
    pub group_ids: Option<Vec<Text>>,
    /// From 2021-11 to 2023-06.
    pub hidden: Option<bool>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Submission {
    pub language_id: Option<Text>,
    pub problem_id: Text,
    pub team_id: Option<Text>,
    pub time: Option<Moment>,
    pub contest_time: Option<Offset>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Judgement {
    pub submission_id: Text,
    pub judgement_type_id: Option<Text>,
    pub simplified_judgement_type_id: Option<Text>,
    pub score: Option<f64>,
    /// From 2026-01.
    pub current: Option<bool>,
    /// DOMjudge's word for the same.
    pub valid: Option<bool>,
    pub start_time: Option<Moment>,
    pub end_time: Option<Moment>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Clarification {
    pub from_team_id: Option<Text>,
    /// Until 2023-06.
    pub to_team_id: Option<Text>,
    pub to_team_ids: Option<Vec<Text>>,
    pub to_group_ids: Option<Vec<Text>>,
    pub reply_to_id: Option<Text>,
    pub problem_id: Option<Text>,
    pub text: Option<Text>,
    pub time: Option<Moment>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Award {
    pub team_ids: Option<Vec<Text>>,
}

impl Text {
    /// The first of `texts` that is not blank.
    pub fn first<const N: usize>(texts: [&Option<Self>; N], otherwise: &str) -> String {
        let mut texts = texts.into_iter().flatten().map(|text| &*text.0);
        texts.find(|text| !text.trim().is_empty()).unwrap_or(otherwise).to_owned()
    }
}

impl Judgement {
    pub fn verdict(&self) -> Option<&Text> {
        self.judgement_type_id.as_ref().or(self.simplified_judgement_type_id.as_ref())
    }
}

impl TryFrom<Value> for Text {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err("expected a string"),
        }
    }
}

impl TryFrom<Text> for Moment {
    type Error = String;

    fn try_from(Text(text): Text) -> Result<Self, String> {
        let fault = |_| format!("{text:?} is not a time such as 2026-03-01T10:00:00+01:00");
        text.parse().map(Self).map_err(fault)
    }
}

impl TryFrom<Text> for Offset {
    type Error = String;

    fn try_from(Text(text): Text) -> Result<Self, String> {
        let fault = || format!("{text:?} is not a length of time such as 1:30:00");
        parse_reltime(&text).map(Self).ok_or_else(fault)
    }
}

impl TryFrom<Offset> for Length {
    type Error = &'static str;

    fn try_from(Offset(length): Offset) -> Result<Self, Self::Error> {
        length.try_into().map(Self).map_err(|_| "this length of time is negative")
    }
}

impl TryFrom<Text> for Penalty {
    type Error = String;

    fn try_from(Text(text): Text) -> Result<Self, String> {
        let fault = || format!("{text:?} is not a penalty such as 20 or 0:20:00");
        parse_penalty(&text).map(Self).ok_or_else(fault)
    }
}
