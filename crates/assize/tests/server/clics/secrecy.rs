//! What only the jury may know reaches nobody else, by any endpoint or by the feed.

use serde_json::{Value, json};

use super::caller::{COLLECTIONS, Caller, Cup, column, submission};
use crate::contest::{ADDS, MULTIPLIES};
use crate::site::Site;

/// The replies of all endpoints that only change when the contest does, and a new feed up to now.
fn all_that_is_told(who: &Caller) -> Value {
    let paths = COLLECTIONS.into_iter().chain(["", "state", "access", "runs", "/api/contests"]);
    let mut told = Value::from_iter(paths.map(|path| (path, who.get(path).json)));
    told["scoreboard"] = who.read("scoreboard")["rows"].take();
    // Awards come last.
    let last = told["awards"].as_array().unwrap().last().unwrap()["id"].clone();
    told["feed"] = who.feed("").until("awards", |award| award["id"] == last).into();
    told
}

#[test]
fn problems_are_secret_until_the_start() {
    let mut site = Site::new();
    let Cup { contest, public, jury, ants, .. } = &Cup::at(&mut site);
    jury.post("clarifications", json!({ "text": "Mind plus", "problem_id": "plus" })).is(201);
    let id = jury.post("submissions", submission("plus", ADDS)).is(201)["id"].take();
    let tried = format!("submissions/{}", id.as_str().unwrap());
    let paths = ["problems/plus", "problems/add/statement/sv", "clarifications/1"];
    let knows = |who: &Caller| all_that_is_told(who).to_string().to_lowercase().contains("plus");
    assert!(knows(jury) && jury.get(&tried).status == 200);
    assert_eq!(paths.map(|path| jury.get(path).status), [200; 3]);
    for who in [public, ants] {
        assert!(!knows(who) && who.get(&tried).status == 404);
        assert_eq!(paths.map(|path| who.get(path).status), [404; 3]);
    }
    // Nor does a refusal tell a problem from a guess.
    for kind in ["submissions", "clarifications"] {
        let [real, guess] = ["plus", "minus"].map(|problem| {
            let mut body = submission(problem, ADDS);
            body["text"] = "Is it there?".into();
            ants.post(kind, body)
        });
        assert!(real.status >= 400 && real.text == guess.text, "{real:?}");
    }

    let mut feed = public.feed("");
    feed.until("awards", |_| true);
    contest.press("start");
    feed.until("problems", |problem| problem["id"] == "plus");
    for who in [public, ants] {
        assert!(knows(who));
        assert_eq!(paths.map(|path| who.get(path).status), [200; 3]);
    }
}

#[test]
fn a_frozen_verdict_changes_nothing_that_others_are_told() {
    let mut site = Site::new();
    let cup @ Cup { contest, public, jury, ants, bees } = &Cup::at(&mut site);
    contest.press("start");
    let early = cup.submit(ants, "add", MULTIPLIES);
    contest.press("freeze");
    let mut feeds = [public, bees].map(|who| who.feed(""));
    let late = cup.submit(ants, "add", ADDS);
    let judged = |who: &Caller| column(&who.read("judgements"), "submission_id");
    assert_eq!([ants, jury].map(judged), [json!([early, late]), json!([early, late])]);
    assert_eq!([public, bees].map(judged), [json!([early]), json!([early])]);
    let frozen = jury.read("judgements")[1]["id"].take();
    let frozen = format!("judgements/{}", frozen.as_str().unwrap());
    assert_eq!([public, bees, ants].map(|who| who.get(&frozen).status), [404, 404, 200]);

    // Whether it solves the problem or not, they get the very same.
    let before = [public, bees, jury].map(all_that_is_told);
    let page = contest.at(&format!("/submissions/{late}"));
    contest.jury.post(&page, &[("do", "rule"), ("verdict", "WA"), ("reason", "A test")]).is(303);
    let after = [public, bees, jury].map(all_that_is_told);
    assert_eq!(before[..2], after[..2]);
    assert_ne!(before[2]["scoreboard"], after[2]["scoreboard"]);

    let is_late = |event: &Value| event["data"]["submission_id"] == late;
    contest.press("end");
    for feed in &mut feeds {
        assert!(!feed.until("state", |state| state["ended"].is_string()).iter().any(is_late));
    }
    contest.press("thaw");
    for (feed, who) in feeds.iter_mut().zip([public, bees]) {
        let events = feed.until("judgements", |judgement| judgement["submission_id"] == late);
        assert!(events.iter().any(|event| event["data"]["thawed"].is_string()));
        assert_eq!(judged(who), json!([early, late]));
    }
}

#[test]
fn only_the_jury_learns_of_single_tests_and_of_others_questions() {
    let mut site = Site::new();
    let cup @ Cup { contest, public, jury, ants, bees } = &Cup::at(&mut site);
    contest.press("start");
    cup.submit(ants, "add", MULTIPLIES);
    ants.post("clarifications", json!({ "text": "A private question" })).is(201);
    let run = format!("runs/{}", jury.read("runs")[1]["id"].as_str().unwrap());
    for (who, sees_runs, sees_question) in
        [(jury, true, true), (ants, false, true), (bees, false, false), (public, false, false)]
    {
        let told = all_that_is_told(who).to_string();
        assert_eq!(told.contains(r#"run_time":"#), sees_runs, "{told}");
        assert_eq!(who.get(&run).status == 200, sees_runs);
        assert_eq!(told.contains("A private question"), sees_question);
        assert!(!told.contains(r"31337 1\n"));
    }
}
