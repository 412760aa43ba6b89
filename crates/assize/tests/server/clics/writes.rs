//! Submissions, clarifications, and the contest's times.

use serde_json::{Value, json};

use super::caller::{Caller, Cup, column, submission};
use crate::client::send;
use crate::contest::ADDS;
use crate::site::Site;

/// With these properties in place of its own.
fn with(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}

#[test]
fn a_team_submits_while_the_contest_runs() {
    let mut site = Site::new();
    let Cup { contest, public, jury, ants, bees } = &Cup::at(&mut site);
    let good = submission("add", ADDS);
    ants.post("submissions", good.clone()).is(403);
    contest.press("start");
    for (changes, status) in [
        (json!({ "team_id": bees.team_id() }), 403),
        (json!({ "time": "2026-01-01T00:00:00Z" }), 422),
        (json!({ "id": "7" }), 422),
        (json!({ "problem_id": "no-such" }), 422),
        (json!({ "language_id": "no-such" }), 422),
        (json!({ "entry_point": "no-such.py" }), 422),
        (json!({ "files": [] }), 422),
        (json!({ "files": [{ "data": "not base64" }] }), 422),
        (json!({ "files": [{ "data": "bm90IGEgemlw" }] }), 422),
        (
            json!({ "files": [with(good["files"][0].clone(), json!({ "mime": "text/plain" }))] }),
            422,
        ),
    ] {
        assert_eq!(
            ants.post("submissions", with(good.clone(), changes)).is(status)["code"],
            status
        );
    }
    public.post("submissions", good.clone()).is(401);
    jury.post("submissions", with(good.clone(), json!({ "team_id": ants.team_id() }))).is(403);
    assert_eq!(jury.read("submissions"), json!([]));

    let full = json!({ "team_id": ants.team_id(), "entry_point": "main.py", "time": null });
    let made = ants.post("submissions", with(good.clone(), full));
    let stored = ants.read(made.headers["location"].to_str().unwrap());
    assert_eq!((&made.is(201), &stored["entry_point"]), (&stored, &json!("main.py")));
    contest.site.admin.judged(stored["id"].as_str().unwrap().parse().unwrap());
    assert_eq!(public.read("scoreboard")["rows"][0]["score"]["num_solved"], 1);

    contest.set_status("Bees", "Disqualified").is(303);
    bees.post("submissions", good.clone()).is(403);
    contest.press("end");
    ants.post("submissions", good).is(403);
}

#[test]
fn the_form_of_domjudges_client_is_taken_too() {
    let mut site = Site::new();
    let Cup { contest, ants, .. } = &Cup::at(&mut site);
    contest.press("start");
    let parts = [
        (r#""problem""#, "add"),
        (r#""language""#, "python3"),
        (r#""entry_point""#, "start.py"),
        (r#""code[]"; filename="start.py""#, "import adds"),
        (r#""code[]"; filename="adds.py""#, ADDS),
    ];
    let post = |parts: &[(&str, &str)]| {
        let part = |(name, text): &(&str, &str)| {
            format!("--cut\r\nContent-Disposition: form-data; name={name}\r\n\r\n{text}\r\n")
        };
        let request = ants.request("POST", "submissions");
        let request = request.header("Content-Type", "multipart/form-data; boundary=cut");
        send(request.body(String::from_iter(parts.iter().map(part)) + "--cut--\r\n"))
    };
    post(&parts[1..]).is(422);
    post(&parts[..3]).is(422);
    let id = post(&parts).is(201)["id"].as_str().unwrap().parse().unwrap();
    assert_eq!(contest.site.admin.judged(id)["verdict"], "AC");
}

#[test]
fn teams_ask_and_the_jury_answers_one_or_all() {
    let mut site = Site::new();
    let Cup { contest, public, jury, ants, bees } = &Cup::at(&mut site);
    contest.press("start");
    let say = |who: &Caller, text: &str, rest| {
        who.post("clarifications", with(json!({ "text": text }), rest))
    };
    let asked = say(ants, "Why?", json!({ "problem_id": "add" })).is(201);
    assert_eq!([&asked["from_team_id"], &asked["problem_id"]], [&ants.team_id(), "add"]);
    let (question, [one, other]) = (&asked["id"], [ants, bees].map(Caller::team_id));
    for (who, rest, status) in [
        (public, json!({}), 401),
        (ants, json!({ "text": " " }), 422),
        (ants, json!({ "to_team_ids": [other] }), 403),
        (ants, json!({ "from_team_id": other }), 403),
        (bees, json!({ "reply_to_id": question }), 404),
        (jury, json!({ "from_team_id": one }), 403),
        (jury, json!({ "to_team_ids": [one, other] }), 422),
        (jury, json!({ "to_team_ids": ["no-such"] }), 422),
        (jury, json!({ "to_group_ids": ["north"] }), 422),
        (jury, json!({ "contest_time": "0:01:00" }), 422),
    ] {
        say(who, "Refused", rest).is(status);
    }
    say(jury, "Because", json!({ "reply_to_id": question, "to_team_ids": [one] })).is(201);
    say(jury, "In old words", json!({ "to_team_id": other })).is(201);
    say(jury, "Hear all", json!({})).is(201);
    assert_eq!(
        json!([ants, bees, public].map(|who| column(&who.read("clarifications"), "text"))),
        json!([["Why?", "Because", "Hear all"], ["In old words", "Hear all"], ["Hear all"]])
    );
}

#[test]
fn the_jury_sets_the_start_until_it_is_near() {
    let mut site = Site::new();
    let Cup { contest, public, jury, ants, .. } = &Cup::at(&mut site);
    let later = json!({ "id": "cup", "start_time": "2999-01-01T12:00:00+02" });
    for (who, changes, status) in [
        (public, json!({}), 401),
        (ants, json!({}), 403),
        (jury, json!({ "id": "other" }), 409),
        (jury, json!({ "start_time": "2020-01-01T00:00:00Z" }), 403),
        (jury, json!({ "start_time": "soon" }), 422),
        (jury, json!({ "name": "Another" }), 422),
        (jury, json!({ "countdown_pause_time": "0:01:00" }), 422),
    ] {
        who.patch(with(later.clone(), changes)).is(status);
    }
    jury.patch(json!({ "id": "cup" })).is(422);
    assert_eq!(jury.patch(later.clone()).is(200)["start_time"], "2999-01-01T10:00:00.000Z");
    assert!(contest.jury.read(&contest.at("/manage/audit")).contains("the start to 2999"));
    jury.patch(json!({ "id": "cup", "start_time": null, "countdown_pause_time": "0:01:00" }))
        .is(200);
    assert_eq!(public.read("")["start_time"], Value::Null);
    contest.press("start");
    jury.patch(later).is(403);
}

#[test]
fn the_jury_sets_a_thaw_after_the_end() {
    let mut site = Site::new();
    let Cup { contest, public, jury, .. } = &Cup::at(&mut site);
    let thaw = |time: &Value| jury.patch(json!({ "id": "cup", "scoreboard_thaw_time": time }));
    contest.press("start").press("freeze");
    thaw(&public.read("state")["frozen"]).is(403);
    contest.press("end");
    let later = json!("2999-01-01T00:00:00.000Z");
    thaw(&later).is(204);
    assert_eq!(public.read("")["scoreboard_thaw_time"], later);
    assert_eq!(public.read("state")["thawed"], Value::Null);
    let thawed = thaw(&public.read("state")["ended"]).is(200);
    assert_eq!(public.read("state")["thawed"], thawed["scoreboard_thaw_time"]);
    thaw(&later).is(403);
}
