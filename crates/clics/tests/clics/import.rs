//! Other systems' feeds.

use assize_clics::{Feed, Imported, Ranking, Results, read_feed};
use assize_contest::Audience::Jury;
use assize_contest::{Scoring, Status};
use assize_model::Verdict::{AC, CE, WA};
use serde_json::{Value, json};

use crate::game::Game;

type Event = (&'static str, Value);
type Format = fn(&Event) -> Value;

/// A contest with the problem `a` and the teams `x` and `y`.
fn setup() -> Vec<Event> {
    vec![
        (
            "contest",
            json!({"id": "c", "start_time": "2026-03-01T10:00:00+01", "duration": "5:00:00", "penalty_time": 10}),
        ),
        ("problems", json!({"id": "a", "label": "A"})),
        ("teams", json!({"id": "x", "name": "X"})),
        ("teams", json!({"id": "y", "name": "Y"})),
    ]
}

fn submission(id: u32, team: &str, time: &str) -> Event {
    (
        "submissions",
        json!({"id": id.to_string(), "team_id": team, "problem_id": "a", "contest_time": time}),
    )
}

fn judgement(id: u32, submission: u32, verdict: impl Into<Option<&'static str>>) -> Event {
    (
        "judgements",
        json!({"id": id, "submission_id": submission, "judgement_type_id": verdict.into()}),
    )
}

fn with(mut event: Event, property: &str, value: impl Into<Value>) -> Event {
    event.1[property] = value.into();
    event
}

/// The setup and then `events`, as releases from 2022-07 on write them.
fn text(events: &[Event]) -> String {
    let line = |(kind, data): &Event| {
        format!("{}\n", json!({"type": kind, "id": data["id"], "data": data}))
    };
    setup().iter().chain(events).map(line).collect()
}

fn read(text: &str) -> Imported {
    read_feed("feed", text.as_bytes()).unwrap()
}

/// Each row as its team, its solves and its time.
fn rows(text: &str) -> Vec<String> {
    let board = Results::new(read(text), false, Ranking::Positions).scoreboard();
    let row = |row: &Value| {
        format!("{} {} {}", row["team_id"], row["score"]["num_solved"], row["score"]["total_time"])
    };
    Vec::from_iter(board["rows"].as_array().unwrap().iter().map(|one| row(one).replace('"', "")))
}

#[test]
fn every_release_gives_the_same_standings() {
    let mut events = setup();
    events.extend([submission(1, "x", "0:05:00"), judgement(1, 1, "WA"), ("map-info", json!({}))]);
    events.extend([
        submission(2, "x", "0:06:59.999"),
        judgement(2, 2, None),
        judgement(2, 2, "AC"),
    ]);
    let formats: [(Format, _); 3] = [
        (
            |(kind, data)| json!({"type": kind.replace("contest", "contests"), "id": "e", "op": "create", "data": data}),
            json!({"type": "teams", "id": "x", "op": "delete", "data": {"id": "y"}}),
        ),
        (
            |(kind, data)| json!({"contest_id": "c", "endpoint": kind, "id": data["id"], "data": data}),
            json!({"contest_id": "c", "endpoint": "teams", "id": null, "data": [{"id": "x"}]}),
        ),
        (
            |(kind, data)| json!({"type": kind, "id": data["id"], "data": data, "token": "1"}),
            json!({"type": "teams", "id": "y", "data": null}),
        ),
    ];
    for (format, deletion) in formats {
        let lines =
            events.iter().map(format).chain([deletion]).map(|event| format!("{event}\r\n\r\n"));
        assert_eq!(rows(&format!("\u{feff}{}", String::from_iter(lines))), ["x 1 0:16:00.000"]);
    }
}

#[test]
fn the_current_judgement_counts_or_else_the_latest_with_a_verdict() {
    let solves = |judgements: &[Event]| {
        rows(&text(&[&[submission(1, "x", "0:05:00")], judgements].concat()))[0]
            == "x 1 0:05:00.000"
    };
    let (right, wrong) = (judgement(1, 1, "AC"), judgement(2, 1, "WA"));
    assert!(!solves(&[right.clone(), wrong.clone(), right.clone()]));
    assert!(solves(&[right.clone(), judgement(2, 1, None)]));
    assert!(!solves(&[right.clone(), with(judgement(2, 1, None), "current", true)]));
    assert!(solves(&[right.clone(), with(wrong.clone(), "current", false)]));
    assert!(!solves(&[with(right.clone(), "valid", false)]));
    let began = |event, time| with(event, "start_time", format!("2026-03-01T{time}:00Z"));
    assert!(solves(&[began(right, "11:00"), began(wrong, "10:00")]));
}

#[test]
fn a_deletion_leaves_the_other_judgements_in_their_order() {
    let judgements = [judgement(1, 1, "WA"), judgement(2, 1, "WA"), judgement(3, 1, "AC")];
    let feed = text(&[&judgements[..], &[submission(1, "x", "0:05:00")]].concat());
    let deletion = json!({"type": "judgements", "id": "1", "data": null});
    assert_eq!(rows(&format!("{feed}{deletion}"))[0], "x 1 0:05:00.000");
}

#[test]
fn the_feed_says_which_verdicts_solve_and_which_cost() {
    let time = |id, solved, penalty| {
        let kind = ("judgement-types", json!({"id": id, "solved": solved, "penalty": penalty}));
        let tries = [submission(1, "x", "0:01:00"), submission(2, "x", "0:02:00")];
        rows(&text(&[&[kind, judgement(1, 1, id), judgement(2, 2, "AC")][..], &tries].concat()))
            .remove(0)
    };
    assert_eq!(time("CE", false, true), "x 1 0:12:00.000");
    assert_eq!(time("PE", false, false), "x 1 0:02:00.000");
    assert_eq!(time("OK", true, false), "x 1 0:01:00.000");
}

#[test]
fn each_releases_way_of_hiding_a_team_is_followed() {
    let solves = [submission(1, "x", "0:01:00"), judgement(1, 1, "AC")];
    let team = |id, group| ("teams", json!({"id": id, "group_ids": [group]}));
    for hiding in [
        vec![("groups", json!({"id": "g", "hidden": true})), team("x", "g")],
        vec![with(team("x", "g"), "hidden", true)],
        vec![with(setup().remove(0), "main_scoreboard_group_id", "g"), team("y", "g")],
    ] {
        assert_eq!(rows(&text(&[&solves[..], &hiding].concat())), ["y 0 0:00:00.000"]);
    }
    assert_eq!(rows(&text(&[team("x", "g")])).len(), 2);
}

#[test]
fn contest_times_count_and_only_within_the_contest() {
    let after_a_removed_interval =
        with(submission(1, "x", "4:59:59"), "time", "2026-03-01T16:00:00+01");
    let events =
        [after_a_removed_interval, submission(2, "y", "5:00:00"), submission(3, "y", "-0:00:01")];
    let verdicts = [1, 2, 3].map(|id| judgement(id, id, "AC"));
    assert_eq!(rows(&text(&[events, verdicts].concat())), ["x 1 4:59:00.000", "y 0 0:00:00.000"]);
}

#[test]
fn a_private_answer_stays_private() {
    let answer =
        |id, to, teams| with(("clarifications", json!({"id": id, "text": "No"})), to, teams);
    let feed = text(&[
        answer(1, "to_team_id", json!("y")),
        answer(2, "to_team_ids", json!(["x", "y"])),
        answer(3, "to_team_id", json!("gone")),
        answer(4, "to_team_id", json!(null)),
    ]);
    let recipients = Vec::from_iter(read(&feed).record.clarifications.iter().map(|one| one.to));
    assert_eq!(recipients, [Some(2), Some(1), Some(2), None]);
}

#[test]
fn a_fault_is_named_with_its_line() {
    let fault = |text: &str| read_feed("feed", text.as_bytes()).unwrap_err().to_string();
    for (event, message) in [
        (submission(1, "x", "5"), "submissions: contest_time: \"5\" is not a length of time"),
        (("submissions", json!({"id": "1"})), "submissions: missing field `problem_id`"),
        (("teams", json!({"name": "Z"})), "teams: missing field `id`"),
        (("state", json!({"started": "10:00"})), "state: started: \"10:00\" is not a time"),
        (judgement(1, 1, "HUH"), "there is no judgement type \"HUH\""),
    ] {
        let found = fault(&text(&[event]));
        assert!(found.starts_with(&format!("feed:5: {message}")), "{found}");
    }
    assert_eq!(fault("\n<contest>"), "feed:2: this line is not JSON, from column 1");
    assert!(fault("{\"rows\": []}").starts_with("feed:1: this is not an event"));
    assert_eq!(fault(""), "feed: this describes no contest");
}

#[test]
fn what_is_left_out_is_reported() {
    let strays = [submission(1, "z", "0:01:00"), submission(2, "z", "0:01:00")];
    let warnings = read(&(text(&strays) + "{\"type\": \"te")).warnings;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(ToString::to_string)),
        [
            "feed:7: the feed breaks off in this line, which is left out",
            "feed:5: there is no team \"z\", so this submission is left out, with 1 more that lack their team or problem",
        ]
    );
}

#[test]
fn our_own_feed_gives_our_own_scoreboard() {
    for scoring in [Scoring::Icpc, Scoring::Best] {
        let (mut game, mut feed, mut text) = (Game::new(5), Feed::new(), String::new());
        game.record.contest.scoring = scoring;
        for index in 0..30 {
            game.submit(index % 5 + 1, index % 2 + 1, index * 10, [WA, CE, AC][index as usize % 3]);
        }
        text.extend(feed.advance(&game.objects(Jury, 299)));
        game.judge(4, AC);
        game.submission(6).is_ignored = true;
        game.team(2).status = Status::Unofficial;
        game.team(3).status = Status::Disqualified;
        text.extend(feed.advance(&game.objects(Jury, 300)));
        let theirs = Results::new(read(&text), false, Ranking::Positions).scoreboard();
        assert_eq!(theirs, json!(game.objects(Jury, 300).scoreboard(None)));
    }
}
