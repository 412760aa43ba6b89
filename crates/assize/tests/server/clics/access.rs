//! Who is let in, and how.

use serde_json::json;

use super::caller::{Caller, Cup, column};
use crate::client::{Client, send};
use crate::site::Site;

#[test]
fn a_password_or_a_token_says_who_calls_and_the_cookie_does_not() {
    let mut site = Site::new();
    let Cup { contest, public, jury, ants, .. } = &Cup::at(&mut site);
    let admin = Caller { client: contest.site.admin.clone(), basic: None };
    for (who, kind, capabilities) in [
        (ants, "team", json!(["team_submit", "post_clar"])),
        (jury, "judge", json!(["contest_start", "contest_thaw", "post_clar"])),
        (&admin, "admin", json!(["contest_start", "contest_thaw", "post_clar"])),
    ] {
        assert_eq!(who.read("account")["type"], kind);
        assert_eq!(who.read("accounts"), json!([who.read("account")]));
        assert_eq!(who.read("access")["capabilities"], capabilities);
    }
    assert_eq!(public.read("access")["capabilities"], json!([]));
    public.get("account").is(404);
    contest.jury.get("/api/contests/cup/account").is(404);

    let stale = Caller { client: public.client.with("a-token-that-is-not-valid"), basic: None };
    for wrong in [public.named("jury-cup", "a guess"), public.named("nobody", "a guess"), stale] {
        let answer = wrong.get("teams");
        assert!(answer.headers["www-authenticate"].to_str().unwrap().starts_with("Basic "));
        assert_eq!(answer.is(401)["code"], 401);
    }
    // No other API takes a password.
    jury.get("/api/v1/me").is(401);
}

#[test]
fn a_private_contest_is_known_only_to_its_teams_and_the_jury() {
    let mut site = Site::new();
    let Cup { contest, public, jury, ants, .. } = &Cup::at(&mut site);
    let outsider = Caller { client: contest.site.user("ada", "participant"), basic: None };
    let listed = |who: &Caller| column(&who.read("/api/contests"), "id");
    assert_eq!([public, &outsider].map(listed), [json!(["cup"]), json!(["cup"])]);

    let mut feed = public.feed("");
    contest.set(&[("public", "")]).is(303);
    assert!(feed.all(|event| event["type"] != "problems"));
    assert_eq!(
        json!([public, &outsider, ants, jury].map(listed)),
        json!([[], [], ["cup"], ["cup"]])
    );
    for path in ["", "teams", "event-feed", "/api/contests/no-such"] {
        assert_eq!([public, &outsider].map(|who| who.get(path).status), [401, 404]);
    }
    ants.read("teams");
}

#[test]
fn a_new_password_ends_the_old_one_and_its_feed() {
    let mut site = Site::new();
    let Cup { contest, public, jury, .. } = &Cup::at(&mut site);
    let mut feed = jury.feed("");
    let change = json!({ "password": "another password" });
    contest.site.admin.call("PATCH", "accounts/jury-cup", change).is(200);
    jury.get("account").is(401);
    let renewed = public.named("JURY-cup", "another password");
    renewed.post("clarifications", json!({ "text": "After the change" })).is(201);
    assert!(feed.all(|event| event["type"] != "clarifications"));
}

#[test]
fn right_passwords_are_not_throttled_and_guesses_are() {
    let mut site = Site::new();
    let Cup { public, ants, bees, .. } = &Cup::at(&mut site);
    // Only ten in a minute could be checked afresh.
    (0..40).for_each(|_| _ = ants.read("state"));
    let elsewhere =
        Caller { client: Client::new(&public.client.url, [127, 0, 0, 2]), ..ants.clone() };
    elsewhere.read("state");

    let guesser = public.named(&ants.basic.as_ref().unwrap().0, "a guess");
    let statuses = Vec::from_iter((0..40).map(|_| guesser.get("state").status));
    assert!(statuses[0] == 401 && statuses.contains(&429), "{statuses:?}");
    // If the right one still passed here, guessing could go on at any rate.
    let is_refused = |_| guesser.get("state").status == 429 && ants.get("state").status == 429;
    assert!((0..5).any(is_refused));
    elsewhere.read("state");
    bees.read("state");
}

#[test]
fn requests_with_a_password_count_against_their_account() {
    let mut site = Site::new();
    site.start(&[]).user("ada", "participant");
    let public = Caller { client: site.start(&["--address-rate", "4"]).stranger(), basic: None };
    let ada = public.named("ada", "its password");
    assert!((0..20).any(|_| public.get("/api/").json["code"] == 429));
    (0..20).for_each(|_| assert_eq!(ada.read("/api/")["version"], "2026-01"));
}

#[test]
fn other_sites_may_read_and_may_not_write() {
    let mut site = Site::new();
    let Cup { public, ants, .. } = &Cup::at(&mut site);
    let from_afar = |who: &Caller, method| {
        let request = who.request(method, "clarifications").json(&json!({ "text": "Why?" }));
        send(request.header("Origin", "https://board.example"))
    };
    let asked = from_afar(public, "OPTIONS");
    assert_eq!(asked.headers["access-control-allow-headers"], "Authorization");
    for (answer, status) in
        [(asked, 204), (from_afar(ants, "GET"), 200), (from_afar(ants, "POST"), 403)]
    {
        assert_eq!(answer.headers["access-control-allow-origin"], "*");
        answer.is(status);
    }
    ants.post("clarifications", json!({ "text": "Why?" })).is(201);
}
