//! Checks against public data that is not part of this repository.
//!
//! `ASSIZE_FEEDS` names a folder of real contests' event feeds that have first-to-solve awards.

use std::collections::BTreeMap;
use std::fs;

use assize_clics::{Details, Kind, Objects, read_feed};
use assize_contest::Audience;
use serde_json::{Value, json};

fn first_solves(awards: impl Iterator<Item = Value>) -> BTreeMap<String, Value> {
    let first_solve = |award: Value| {
        let problem = award["id"].as_str()?.strip_prefix("first-to-solve-")?;
        Some((problem.to_owned(), award["team_ids"].clone()))
    };
    awards.filter_map(first_solve).collect()
}

#[test]
fn each_real_feed_gives_the_first_solves_that_it_records() {
    let folder = std::env::var_os("ASSIZE_FEEDS").expect("ASSIZE_FEEDS is not set");
    let feeds = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!feeds.is_empty());
    for path in feeds {
        let (name, text) = (path.display().to_string(), fs::read_to_string(&path).unwrap());
        let events = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
        let awards = events.map(Result::unwrap).filter(|event| event["type"] == "awards");
        let recorded = first_solves(awards.map(|event| event["data"].clone()));

        let (imported, details) = (read_feed(&name, text.as_bytes()).unwrap(), Details::default());
        assert_eq!(imported.warnings, []);
        let objects = Objects::new(imported.record.view(Audience::Jury, imported.time), &details);
        let found = first_solves(objects.list(Kind::Awards).map(|award| json!(award)));
        assert!(!recorded.is_empty(), "{name} records no first solve");
        assert_eq!(found, recorded, "{name}");
        println!("{name}: {} first solves agree", found.len());
    }
}
