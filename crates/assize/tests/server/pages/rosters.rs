//! Bringing teams in, and their passwords.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::contest::{ADDS, PROBLEMS, problems_with};
use crate::session::{find, slips};
use crate::site::Site;

#[test]
fn a_spreadsheets_roster_is_imported_and_then_corrected() {
    let mut site = Site::new();
    let mut contest = site.start(&[]).contest("cup", PROBLEMS, "");
    let teams = contest.at("/manage/teams");
    let saved = b"Team;Site;Account;Password\r\nCaf\xe9;North;;\r\nBees;South;bee;a given one\r\n";
    let page = contest.jury.upload(&teams, &[("form", "roster")], &[("roster", "a.csv", saved)]);
    contest.slips = slips(&page.shows(200));
    let accounts = Vec::from_iter(contest.slips.iter().map(|slip| &*slip.account));
    assert_eq!((accounts, &*contest.slips[1].password), (vec!["team001", "bee"], "a given one"));
    let cafe = contest.team("Café");

    contest.set_status("Bees", "Disqualified").is(303);
    let added = slips(&contest.enrol("Team,Site\nCafé,East\nBees,East\nCats,West").shows(200));
    assert_eq!(Vec::from_iter(added.iter().map(|slip| &*slip.team)), ["Cats"]);
    assert_eq!(contest.standings(&cafe, &["team", "groups"]), ["Café East", "Cats West"]);
    let east = cafe.read(&contest.at("/scoreboard?group=east"));
    assert!(east.contains("Café") && !east.contains("Cats"));
    contest.press("start").submit(&cafe, "A", ADDS);
}

#[test]
fn a_roster_takes_over_nobodys_account() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "");
    let ada = contest.site.member("ada", "participant");
    let refusal = contest.enrol("Team,Account,Password\nAnts,,\nBees,ada,a given one").shows(422);
    assert!(refusal.contains("has the account ada already"));
    assert!(contest.standings(&ada, &["team"]).is_empty());

    contest.enrol("Team,Account,Password\nBees,ada,\nCats,admin,a given one").is(200);
    contest.press("start").submit(&ada, "A", ADDS);
    contest.jury.post(&contest.at("/manage/teams"), &[("form", "passwords")]).is(409);
    contest.site.log_in("ada", "its password");
    let login = [("name", "admin"), ("password", "a given one")];
    contest.site.guest().post("/login", &login).is(422);
}

#[test]
fn new_passwords_end_the_old_and_copied_teams_keep_theirs() {
    let mut site = Site::new();
    let mut practice = site.start(&[]).contest("practice", PROBLEMS, "Ants");
    let (site, ants, old) = (practice.site, practice.team("Ants"), practice.slips[0].clone());
    let page = practice.jury.post(&practice.team_page("Ants"), &[("form", "passwords")]).shows(200);
    practice.slips = slips(&page);
    let csv = BASE64_STANDARD.decode(find(&page, r#"base64,([^"]*)""#)).unwrap();
    let row = format!("Ants,team001,{}", practice.slips[0].password);
    assert!(String::from_utf8(csv).unwrap().contains(&row));
    ants.get("/account").is(303);
    site.guest().post("/login", &[("name", &old.account), ("password", &old.password)]).is(422);

    let cup = site.contest("cup", PROBLEMS, "");
    cup.jury.post(&cup.at("/manage/teams"), &[("form", "copy"), ("contest", "practice")]).is(303);
    cup.press("start").submit(&practice.team("Ants"), "A", ADDS);
    let solved = [&practice, &cup].map(|one| one.standings(&one.jury, &["team", "solved"]));
    assert_eq!(solved, [["Ants 0"], ["Ants 1"]]);
}

#[test]
fn a_contests_zip_brings_its_settings_labels_and_teams() {
    let mut site = Site::new();
    let settings = "name: Old\nstart_time: 2001-01-01T10:00:00Z\nduration: '2:30:00'";
    let accounts = "- {id: a, username: ant, password: a given one, type: team, team_id: t1}
- {id: j, username: judy, password: a given one, type: judge}";
    let files = problems_with(&[
        ("contest.yaml", settings),
        ("problems.yaml", "- {id: plus, label: X, rgb: '#123456'}\n- {id: add, label: Y}"),
        ("teams.json", r#"[{"id": "t1", "name": "Ants"}]"#),
        ("accounts.yaml", accounts),
    ]);
    let contest = site.start(&[]).contest("cup", &files, "");
    let (site, ants) = (contest.site, contest.site.log_in("ant", "a given one"));
    // The jury made the contest, and only an administrator makes judges.
    site.guest().post("/login", &[("name", "judy"), ("password", "a given one")]).is(422);
    assert!(contest.jury.read(&contest.at("/manage/settings")).contains(r#"value="2:30""#));
    ants.get(&contest.at("/problems/X")).is(404);
    let page = ants.read(&contest.press("start").at("/problems/X"));
    assert!(page.contains("<title>X: Plus") && page.contains("#123456"));
}

#[test]
fn a_later_list_changes_only_what_it_says() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Team,Site\nC++,North\nCats,South");
    contest.set_status("Cats", "Unofficial").is(303);
    // The two languages' names come to one key.
    let page = contest.enrol("C#\nCats\nC++").shows(200);
    assert!(page.contains("Added 1 team, and updated 2") && page.contains("Cats stays unofficial"));
    assert_eq!(slips(&page)[0].team, "C#");
    let mut rows = contest.standings(&contest.jury, &["team", "groups", "rank"]);
    rows.sort();
    assert_eq!(rows, ["C#  1", "C++ North 1", "Cats South "]);
}

#[test]
fn an_account_that_is_issued_again_loses_its_tokens() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let api = contest.team("Ants").api();
    let token = api.post("tokens", json!({ "name": "mine" })).is(201)["token"].take();
    let api = api.with(token.as_str().unwrap());
    api.get("me").is(200);
    contest.jury.post(&contest.team_page("Ants"), &[("form", "passwords")]).is(200);
    api.get("me").is(401);
}
