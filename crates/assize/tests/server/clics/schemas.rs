//! Real replies against the specification's JSON schemas, which are not part of this repository.
//!
//! `ASSIZE_CLICS_SCHEMAS` names the folder `json-schema` of icpc/ccs-specs, at its branch 2026-01.

use std::env;
use std::process::Command;

use serde_json::{Value, json};

use super::caller::{COLLECTIONS, Caller, Cup};
use crate::contest::{ADDS, MULTIPLIES};
use crate::site::Site;

/// The name of a schema, and what has to meet it.
type Case = (String, Value);

fn replies(who: &Caller) -> Vec<Case> {
    let singles = [("api_information", "/api/"), ("contests", "/api/contests"), ("contest", "")];
    let singles =
        singles.into_iter().chain(["access", "state", "scoreboard"].map(|one| (one, one)));
    let mut all = Vec::from_iter(singles.map(|(schema, path)| (schema.to_owned(), who.read(path))));
    let has_runs = who.read("access").to_string().contains(r#""runs""#);
    for kind in COLLECTIONS.into_iter().chain(has_runs.then_some("runs")) {
        let objects = who.read(kind);
        for id in objects.as_array().unwrap().iter().map(|one| one["id"].as_str().unwrap()) {
            all.push((kind.trim_end_matches('s').to_owned(), who.read(&format!("{kind}/{id}"))));
        }
        all.push((kind.to_owned(), objects));
    }
    all
}

/// The feed's schema takes any object for any type, so the data is held to its own as well.
fn event(line: Value) -> Vec<Case> {
    let (kind, data) = (line["type"].as_str().unwrap(), &line["data"]);
    let schema = if data.is_array() { kind } else { kind.trim_end_matches('s') };
    let own = (!data.is_null()).then(|| (schema.to_owned(), data.clone()));
    own.into_iter().chain([("event-feed".to_owned(), line)]).collect()
}

fn play(scoring: &str) -> Vec<Case> {
    let mut site = Site::new();
    let cup @ Cup { contest, public, jury, ants, bees } = &Cup::at(&mut site);
    let (callers, mut cases) = ([public, ants, jury], Vec::new());
    contest.set(&[("scoring", scoring), ("gold", "1")]).is(303);
    let feeds = callers.map(|who| who.feed(""));
    cases.extend(callers.into_iter().flat_map(replies));
    contest.press("start");
    for code in ["(", MULTIPLIES, ADDS] {
        cup.submit(ants, "add", code);
    }
    let asked = ants.post("clarifications", json!({ "text": "Why?", "problem_id": "add" })).is(201);
    let answer =
        json!({ "text": "So.", "reply_to_id": asked["id"], "to_team_ids": [ants.team_id()] });
    cases.push(("clarification".into(), jury.post("clarifications", answer).is(201)));
    jury.post("clarifications", json!({ "text": "Hear all" })).is(201);
    contest.press("freeze");
    cup.submit(bees, "plus", ADDS);
    cases.extend(callers.into_iter().flat_map(replies));
    contest.set_status("Bees", "Unofficial").is(303);
    contest.press("end").press("finalise").press("thaw");
    cases.extend(callers.into_iter().flat_map(replies));
    cases.extend(feeds.into_iter().flatten().flat_map(event));
    cases
}

#[test]
#[ignore = "it needs ASSIZE_CLICS_SCHEMAS"]
fn every_reply_and_event_meets_its_schema() {
    let schemas = env::var("ASSIZE_CLICS_SCHEMAS").expect("ASSIZE_CLICS_SCHEMAS is not set");
    let python = env::var("ASSIZE_TEST_CLIENTS").expect("scripts/check sets this variable");
    let cases = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&cases, &["Icpc", "Ioi"].map(play).concat()).unwrap();
    let mut validate = Command::new(python);
    validate.args(["-I", "-c", include_str!("validate.py"), &schemas]).arg(cases.path());
    assert!(validate.status().unwrap().success());
}
