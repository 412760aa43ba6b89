//! `standings`. What feeds mean is tested in `assize-clics`.

use serde_json::json;

use crate::lab::Lab;

const FEED: &str = r#"
{"type":"contest","data":{"id":"c","start_time":"2026-03-01T10:00:00Z","duration":"5:00:00","scoreboard_freeze_duration":"1:00:00"}}
{"type":"problems","id":"a","data":{"id":"a","label":"A"}}
{"type":"teams","id":null,"data":[{"id":"x","name":"Ants"},{"id":"y","name":"Bees"}]}
{"type":"submissions","id":"1","data":{"id":"1","team_id":"y","problem_id":"a","contest_time":"4:10:00"}}
{"type":"judgements","id":"1","data":{"id":"1","submission_id":"1","judgement_type_id":"AC"}}
"#;

#[test]
fn a_feed_gives_a_table_or_a_scoreboard() {
    let lab = Lab::new();
    let feed = lab.write("cup/event-feed.ndjson", FEED);
    let table = lab.assize(&["standings", "cup", "--world-finals"]);
    assert!(table.status == 0 && table.stdout.contains("*1/250  gold medal"), "{table:?}");
    let all = lab.assize(&["standings", &feed, "--json"]);
    assert_eq!(all.column("rows", "team_id"), json!(["y", "x"]));
    let frozen = lab.assize(&["standings", &feed, "--json", "--frozen"]);
    assert_eq!(frozen.column("rows", "rank"), json!([1, 1]));
}

#[test]
fn a_bad_feed_is_refused_with_its_line() {
    let lab = Lab::new();
    lab.write("bad", FEED.replace("4:10:00", "late"));
    lab.assize(&["standings", "bad"]).is_refused(&["bad:5:", "contest_time"]);
    lab.assize(&["standings", "none"]).is_refused(&["no such file"]);
    lab.write("points", FEED.replace(r#""id":"c""#, r#""scoreboard_type":"score""#));
    lab.assize(&["standings", "points", "--world-finals"]).is_refused(&["counts points"]);
}
