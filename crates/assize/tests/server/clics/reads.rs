//! Collections, objects and files.

use std::io::{Cursor, read_to_string};

use serde_json::json;

use super::caller::{COLLECTIONS, Cup, PDF, column};
use crate::contest::{ADDS, MULTIPLIES};
use crate::site::Site;

on_both!(objects_are_listed_fetched_and_filtered);

fn objects_are_listed_fetched_and_filtered(mut site: Site) {
    let cup @ Cup { contest, jury, ants, bees, .. } = &Cup::at(&mut site);
    contest.press("start");
    let ids = [(ants, "add", MULTIPLIES), (ants, "plus", ADDS), (bees, "add", ADDS)]
        .map(|(who, problem, code)| cup.submit(who, problem, code));
    ants.post("clarifications", json!({ "text": "Why?" })).is(201);
    jury.post("clarifications", json!({ "text": "Hear all" })).is(201);
    for kind in COLLECTIONS.into_iter().chain(["runs"]) {
        let all = jury.read(kind);
        assert_ne!(all, json!([]), "{kind}");
        for one in all.as_array().unwrap() {
            assert_eq!(&jury.read(&format!("{kind}/{}", one["id"].as_str().unwrap())), one);
        }
        assert_eq!(jury.get(&format!("{kind}/no-such")).is(404)["code"], 404);
    }
    jury.get("no-such").is(404);
    assert_eq!(jury.read("/api/contests"), json!([jury.read("")]));

    let (team, found) = (ants.team_id(), |path: &str, property| column(&jury.read(path), property));
    assert_eq!(found(&format!("submissions?team_id={team}"), "id"), json!(ids[..2]));
    assert_eq!(found(&format!("submissions?team_id={team}&problem_id=add"), "id"), json!(ids[..1]));
    assert_eq!(found("submissions?language_id=c", "id"), json!([]));
    assert_eq!(found("submissions?strict=1", "id"), json!(ids));
    assert_eq!(found("judgements?judgement_type_id=AC", "submission_id"), json!(ids[1..]));
    assert_eq!(found("clarifications?from_team_id=", "text"), json!(["Hear all"]));
    let judgement = &found(&format!("judgements?submission_id={}", ids[0]), "id")[0];
    let runs = format!("runs?judgement_id={}", judgement.as_str().unwrap());
    assert_eq!(found(&runs, "judgement_type_id"), json!(["AC", "WA"]));
    assert_eq!(found(&runs, "ordinal"), json!([1, 2]));
}

#[test]
fn the_scoreboard_ranks_all_or_one_group() {
    let mut site = Site::new();
    let cup @ Cup { contest, public, ants, bees, .. } = &Cup::at(&mut site);
    contest.press("start");
    cup.submit(bees, "add", ADDS);
    let ranks = |path: &str| ["team_id", "rank"].map(|one| column(&public.read(path)["rows"], one));
    assert_eq!(ranks("scoreboard"), [json!([bees.team_id(), ants.team_id()]), json!([1, 2])]);
    let north = &public.read(&format!("teams/{}", ants.team_id()))["group_ids"][0];
    let path = format!("scoreboard?group_id={}", north.as_str().unwrap());
    assert_eq!(ranks(&path), [json!([ants.team_id()]), json!([1])]);
    public.get("scoreboard?group_id=no-such").is(404);
}

#[test]
fn statements_are_for_all_and_sources_for_their_team_and_the_jury() {
    let mut site = Site::new();
    let cup @ Cup { contest, public, jury, ants, bees } = &Cup::at(&mut site);
    contest.press("start");
    let address = |file: &serde_json::Value| format!("/api/{}", file[0]["href"].as_str().unwrap());
    let pdf = public.get(&address(&public.read("problems/add")["statement"]));
    assert_eq!(pdf.headers["content-type"], "application/pdf");
    assert_eq!(pdf.shows(200), PDF);

    let path = format!("submissions/{}", cup.submit(ants, "add", ADDS));
    let files = address(&ants.read(&path)["files"]);
    for who in [ants, jury] {
        let bytes = who.request("GET", &files).send().unwrap().bytes().unwrap();
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        assert_eq!(read_to_string(zip.by_name("main.py").unwrap()).unwrap(), ADDS);
    }
    for (who, status) in [(bees, 404), (public, 401)] {
        assert_eq!(who.read(&path)["files"], json!([]));
        who.get(&files).is(status);
    }
}
