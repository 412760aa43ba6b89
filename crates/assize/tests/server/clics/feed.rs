//! The event feed.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::caller::{COLLECTIONS, Caller, Cup};
use crate::client::Client;
use crate::contest::{ADDS, MULTIPLIES};
use crate::site::{Site, eventually};

on_both!(a_feed_follows_a_contest_to_its_end);

/// What a client holds of one collection after these, by id.
fn held(events: &[Value], kind: &str) -> Value {
    let mut held = serde_json::Map::new();
    for event in events.iter().filter(|event| event["type"] == kind) {
        match (event["id"].as_str(), &event["data"]) {
            (None, all) => held = by_id(all).as_object().unwrap().clone(),
            (Some(id), Value::Null) => _ = held.remove(id),
            (Some(id), object) => _ = held.insert(id.to_owned(), object.clone()),
        }
    }
    held.into()
}

fn by_id(all: &Value) -> Value {
    all.as_array().unwrap().iter().map(|one| (one["id"].as_str().unwrap(), one.clone())).collect()
}

fn a_feed_follows_a_contest_to_its_end(mut site: Site) {
    let cup @ Cup { contest, public, jury, ants, bees } = &Cup::at(&mut site);
    let feeds = [public, ants, jury].map(|who| (who, who.feed("")));
    contest.press("start");
    cup.submit(ants, "add", MULTIPLIES);
    cup.submit(ants, "add", ADDS);
    jury.post("clarifications", json!({ "text": "Hear all" })).is(201);
    contest.press("freeze");
    cup.submit(bees, "plus", ADDS);
    contest.press("end").press("finalise").press("thaw");
    for (who, feed) in feeds {
        let events = Vec::from_iter(feed);
        assert!(events.last().unwrap()["data"]["end_of_updates"].is_string());
        for kind in COLLECTIONS {
            assert_eq!(held(&events, kind), by_id(&who.read(kind)), "{kind}");
        }
    }
    assert_eq!(held(&Vec::from_iter(jury.feed("")), "runs"), by_id(&jury.read("runs")));
}

#[test]
fn a_token_resumes_a_feed_even_after_a_restart() {
    let mut site = Site::new();
    let cup = Cup::at(&mut site);
    cup.contest.press("start");
    let first = cup.submit(&cup.ants, "add", ADDS);
    let read = cup.jury.feed("").until("awards", |_| true);
    let (second, jury) = (cup.submit(&cup.bees, "add", ADDS), cup.jury);
    site.start(&[]);

    let since = format!("?since_token={}", read.last().unwrap()["token"].as_str().unwrap());
    let rest = jury.feed(&since).until("judgements", |one| one["submission_id"] == second);
    let submitted =
        |events| Vec::from_iter(held(events, "submissions").as_object().unwrap().keys().cloned());
    assert_eq!([submitted(&read), submitted(&rest)], [[first], [second]]);
    for query in ["since_token=nonsense", "since_id=7"] {
        assert_eq!(jury.get(&format!("event-feed?{query}")).is(400)["code"], 400);
    }
}

#[test]
fn a_silent_feed_sends_newlines() {
    let mut site = Site::new();
    let response = Cup::at(&mut site).public.request("GET", "event-feed").send().unwrap();
    let mut lines = BufReader::new(response).lines();
    assert!(lines.any(|line| line.unwrap().is_empty()));
}

#[test]
fn open_feeds_are_limited_but_never_keep_the_jury_out() {
    let mut site = Site::new();
    let Cup { public, jury, .. } = &Cup::at(&mut site);
    let from =
        |last| Caller { client: Client::new(&public.client.url, [127, 0, 0, last]), basic: None };
    let status = |last| from(last).request("GET", "event-feed").send().unwrap().status();
    let eight = |last| Vec::from_iter((0..8).map(|_| from(last).feed("")));
    let mut open = vec![eight(1)];
    assert_eq!(status(1), 429);
    open.extend((2..=8).map(eight));
    assert_eq!(status(9), 503);
    jury.feed("").until("teams", |_| true);
    open.clear();
    eventually(|| status(1) == 200);
}
