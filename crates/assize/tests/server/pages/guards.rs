//! Who may ask for a page, whose forms count, and where a login leads.

use serde_json::json;

use super::routes;
use crate::contest::{ADDS, PROBLEMS};
use crate::session::{Session, encoded};
use crate::site::Site;

const LOGIN: [(&str, &str); 2] = [("name", "ada"), ("password", "its password")];

/// How many of a guest, a team, the jury and an administrator are kept out of a page.
fn kept_out(route: &str) -> usize {
    let has = |parts: &[&str]| parts.iter().any(|part| route.contains(part));
    match route {
        "/accounts" => 3,
        _ if has(&["/manage", "/queue", "/audit", "/new", "/clarifications/"]) => 2,
        _ if has(&["/account", "/submissions"]) => 1,
        _ => 0,
    }
}

#[test]
fn each_page_is_for_its_roles_and_has_a_policy() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (site, ants) = (contest.site, contest.team("Ants"));
    let (guest, admin) = (site.guest(), site.member("root", "admin"));
    admin.post("/accounts", &[("do", "open")]).is(303);
    contest.press("start").submit(&ants, "A", ADDS);
    contest.press("end").press("publish").ask(&ants, "Why?");
    contest.rejudge("");

    for route in
        routes().into_iter().filter(|route| !route.contains("{course}") && route != "/tricks")
    {
        let file = if route.contains("/problems/") { "heaps.svg" } else { "0" };
        let parts = [("{contest}", "cup"), ("{problem}", "add"), ("{id}", "1"), ("{file}", file)];
        let path = parts.iter().fold(route.clone(), |path, (part, to)| path.replace(part, to));
        for (rank, who) in [&guest, &ants, &contest.jury, &admin].into_iter().enumerate() {
            // Only its head is read, as it may be a stream.
            let answer = who.request("GET", &path).send().unwrap();
            let (status, headers) = (answer.status().as_u16(), answer.headers());
            let expected = match (rank < kept_out(&route), rank) {
                (true, 0) => (303, Some(format!("/login?{}", encoded(&[("next", &path)])))),
                (true, _) => (403, None),
                _ if route == "/submissions/{id}" => (303, Some(contest.at(&path))),
                _ => (200, None),
            };
            let location = headers.get("location").map(|to| to.to_str().unwrap().to_owned());
            assert_eq!((status, location), expected, "{path}, for {rank}");
            let policy = headers["content-security-policy"].to_str().unwrap();
            assert!(policy.starts_with("default-src 'none'"), "{path}");
        }
    }
}

#[test]
fn the_jurys_forms_on_shared_pages_are_not_for_teams() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants\nBees");
    let ants = contest.team("Ants");
    contest.press("start").submit(&ants, "A", ADDS);
    let rule = [("do", "rule"), ("verdict", "WA"), ("reason", "Because")];
    for (path, fields, refusal) in [
        ("/submissions", &[("reason", "Because")][..], 403),
        ("/submissions/1", &rule, 403),
        ("/submissions/1", &[("do", "ignore")], 403),
        ("/clarifications", &[("to", "2"), ("text", "Give up")], 422),
        ("/manage", &[("do", "end")], 403),
    ] {
        ants.post(&contest.at(path), fields).is(refusal);
        contest.jury.post(&contest.at(path), fields).is(303);
    }
    ants.post("/problems", &[]).is(403);
    contest.jury.post("/problems", &[]).is(422);
}

#[test]
fn a_private_contest_is_like_none_to_outsiders() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (guest, ada) = (contest.site.guest(), contest.site.member("ada", "participant"));
    let knows = |who: &Session| (who.get(&contest.root).status, who.read("/").contains("/cup"));
    assert_eq!([knows(&guest), knows(&ada)], [(200, true); 2]);

    contest.set(&[("public", "")]).is(303);
    assert_eq!(knows(&guest), (guest.get("/contests/none").status, false));
    assert_eq!(knows(&ada), (ada.get("/contests/none").status, false));
    assert_eq!(knows(&contest.team("Ants")), (200, true));
}

#[test]
fn a_form_needs_its_sessions_token_and_has_to_come_from_here() {
    let mut site = Site::new();
    let ada = site.start(&[]).member("ada", "participant");
    let (own, others) = (ada.csrf(), site.log_in("ada", "its password").csrf());
    let send = |csrf: &str, header: Option<(&str, &str)>| {
        let form = ada.form("/account", &[("form", "token"), ("name", "x"), ("csrf", csrf)]);
        ada.send(header.into_iter().fold(form, |form, (name, value)| form.header(name, value)))
    };
    let tokens = || ada.read("/account").matches("Revoke").count();
    let before = tokens();
    for (csrf, header) in [
        ("", None),
        (&*others, None),
        (&own, Some(("Origin", "http://elsewhere.invalid"))),
        (&own, Some(("Origin", "null"))),
        (&own, Some(("Sec-Fetch-Site", "cross-site"))),
        (&own, Some(("Sec-Fetch-Site", "same-site"))),
    ] {
        send(csrf, header).is(403);
    }
    assert_eq!(tokens(), before);
    send(&own, Some(("Origin", &site.admin.url))).is(200);
    send(&own, Some(("Sec-Fetch-Site", "same-origin"))).is(200);
    assert_eq!(tokens(), before + 2);

    let guest = site.guest();
    guest.send(guest.form("/login", &LOGIN)).is(403);
    guest.post("/login", &LOGIN).is(303);
    // An API has no form token, so the cookie must not do for it.
    guest.get("me").is(401);
    guest.api().get("me").is(200);
}

#[test]
fn a_login_leads_only_to_this_site() {
    let mut site = Site::new();
    site.start(&[]).user("ada", "participant");
    let leads_to = |next| {
        site.guest().post(&format!("/login?{}", encoded(&[("next", next)])), &LOGIN).leads_to()
    };
    assert_eq!(leads_to("/problems?q=a"), "/problems?q=a");
    for next in ["//x.invalid", "/\\x.invalid", "/\t/x.invalid", "http://x.invalid", "/a\r\nB: c"] {
        assert_eq!(leads_to(next), "/");
    }
}

#[test]
fn a_login_ends_with_logging_out_and_with_a_new_password() {
    let mut site = Site::new();
    let here = site.start(&[]).member("ada", "participant");
    let (there, gone) = (site.log_in("ada", "its password"), site.log_in("ada", "its password"));
    let with_old_cookie = gone.request("GET", "/account");
    gone.post("/account", &[("form", "logout")]).is(303);
    gone.send(with_old_cookie).is(303);
    there.read("/account");

    let change = |old| {
        let fields = [("form", "password"), ("old_password", old), ("password", "another one")];
        here.post("/account", &fields).status
    };
    assert_eq!([change("a guess"), change("its password")], [422, 303]);
    assert_eq!([here.get("/account").status, there.get("/account").status], [200, 303]);
    site.log_in("ada", "another one");
}

#[test]
fn people_sign_up_and_enter_only_where_that_is_open() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (site, ada) = (contest.site, contest.site.guest());
    ada.post("/signup", &LOGIN).is(403);
    site.member("root", "admin").post("/accounts", &[("do", "open")]).is(303);
    ada.post("/signup", &[LOGIN[0], LOGIN[1], ("role", "admin")]).is(303);
    assert_eq!(ada.api().get("me").is(200)["role"], json!("participant"));
    site.guest().post("/signup", &[("name", "ADA"), LOGIN[1]]).is(422);

    let enter = |name| ada.post(&contest.root, &[("form", "enter"), ("name", name)]).status;
    assert_eq!(enter("Ada"), 409);
    contest.press("start").send(&ada, "A", ADDS).is(403);
    contest.set(&[("open", "true")]).is(303);
    assert_eq!([enter("ants"), enter("Ada"), enter("Again")], [422, 303, 409]);
    contest.submit(&ada, "A", ADDS);
    assert_eq!(contest.standings(&ada, &["team", "solved"]), ["Ada 1", "Ants 0"]);
}
