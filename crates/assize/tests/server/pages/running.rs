//! A contest from its start to its results, and what the jury changes on the way.

use rustix::process::Signal;
use serde_json::json;

use crate::contest::{ADDS, Contest, MULTIPLIES, PROBLEMS, problems_with};
use crate::session::{find, find_all};
use crate::site::{Site, eventually, zip};

on_both!(
    a_contest_is_imported_played_and_ranked,
    a_rejudging_changes_nothing_until_it_is_applied,
    a_ruling_stands_and_a_struck_out_try_does_not_count,
    a_contest_is_restored_on_the_other_database_and_deleted_there,
);

fn a_contest_is_imported_played_and_ranked(mut site: Site) {
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants\nBees\nCats");
    let (ants, bees) = (contest.team("Ants"), contest.team("Bees"));
    contest.set(&[("penalty", "1000"), ("gold", "1")]).is(303);
    contest.set_status("Cats", "Hidden").is(303);
    contest.send(&ants, "A", ADDS).is(404);
    contest.press("start");
    let wrong = contest.submit(&ants, "A", MULTIPLIES);
    contest.submit(&ants, "A", ADDS);
    contest.submit(&bees, "B", ADDS);
    assert_eq!(ants.api().get(&format!("submissions/{wrong}")).is(200)["verdict"], "WA");
    contest.press("end").send(&ants, "B", ADDS).is(403);
    contest.press("finalise");
    assert_eq!(
        contest.standings(&contest.site.guest(), &["rank", "team", "medal", "solved", "A tries"]),
        ["1 Bees gold 1 0", "2 Ants  1 2"]
    );
}

fn a_rejudging_changes_nothing_until_it_is_applied(mut site: Site) {
    let faulty = problems_with(&[("plus/data/secret/1.ans", "12\n")]);
    let contest = site.start(&[]).contest("cup", &faulty, "Ants");
    let (jury, ants) = (&contest.jury, contest.team("Ants"));
    contest.set(&[("penalty", "1000")]).is(303);
    let first = contest.press("start").submit(&ants, "B", ADDS);
    contest.submit(&ants, "B", "print(0)");
    contest.submit(&ants, "B", MULTIPLIES);
    let package = ("package", "mended.zip", &*zip(PROBLEMS));
    jury.upload(&contest.at("/manage/problems"), &[("form", "upload")], &[package]).is(303);
    contest.site.admin.get("problems/plus/versions/2?wait=60").is(200);

    let api = ants.api();
    let state = || {
        let [row] = &contest.standings(&ants, &["B tries", "minutes"])[..] else { panic!() };
        let (tries, minutes) = row.split_once(' ').unwrap();
        let penalties = minutes.parse::<u32>().unwrap() / 1000;
        format!("{} {tries} {penalties}", api.judged(first)["verdict"].as_str().unwrap())
    };
    for (decision, outcome) in [("cancel", "WA 3 2"), ("apply", "AC 1 0")] {
        let preview = contest.rejudge("");
        assert!(jury.read(&preview).contains("3 of 3 judged, and 2 with another result"));
        assert_eq!(state(), "WA 3 2");
        jury.post(&preview, &[("do", decision)]).is(303);
        assert_eq!(state(), outcome);
        jury.post(&preview, &[("do", "apply")]).is(409);
    }
}

fn a_ruling_stands_and_a_struck_out_try_does_not_count(mut site: Site) {
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (jury, ants) = (&contest.jury, contest.team("Ants"));
    let id = contest.press("start").submit(&ants, "A", MULTIPLIES);
    let (page, solved) =
        (contest.at(&format!("/submissions/{id}")), || contest.standings(&ants, &["solved"]));
    contest.submit(&ants, "B", MULTIPLIES);
    let preview = contest.rejudge("");
    contest.rule(id, &[("verdict", "AC"), ("reason", "")]).is(422);
    contest.rule(id, &[("verdict", "AC"), ("reason", "A bribe")]).is(303);
    jury.post(&preview, &[("do", "apply")]).is(303);
    assert_eq!(solved(), ["1"]);
    assert!(jury.read(&contest.rejudge("")).contains("1 of 1 judged"));
    assert!(!ants.read(&page).contains("A bribe"));
    assert!(jury.read(&contest.at("/manage/audit")).contains("from WA to AC: A bribe"));

    for (button, count) in [("ignore", "0"), ("count", "1")] {
        jury.post(&page, &[("do", button)]).is(303);
        assert_eq!(solved(), [count]);
    }
}

fn a_contest_is_restored_on_the_other_database_and_deleted_there(mut site: Site) {
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Team,Site\nAnts,North\nBees,South");
    let ants = contest.team("Ants");
    contest.press("start").submit(&ants, "A", ADDS);
    contest.jury.post(&contest.at("/manage/balloons"), &[("delivered", "1")]).is(303);
    contest.press("freeze").submit(&ants, "B", ADDS);
    contest.ask(&ants, "Is it kept?");
    let (preview, backup) = (contest.rejudge(""), contest.site.path("backup.zip"));
    contest.site.assize(&["admin", "backup", &backup], 0);

    let mut other = if contest.site.postgres.is_some() { Site::new() } else { Site::on_postgres() };
    other.assize(&["admin", "restore", &backup], 0);
    let jury = other.start(&[]).log_in("jury-cup", "its password");
    let copy = Contest { site: &other, root: contest.root.clone(), jury, slips: contest.slips };
    let (jury, ants) = (&copy.jury, copy.team("Ants"));
    assert_eq!(copy.standings(&ants, &["groups", "solved"]), ["North 1", "South 0"]);
    assert_eq!(copy.standings(jury, &["solved"]), ["2", "0"]);
    assert!(ants.read(&copy.at("/clarifications")).contains("Is it kept?"));
    assert!(jury.read(&copy.at("/manage/balloons")).contains("Undo"));
    jury.post(&preview, &[("do", "apply")]).is(303);
    copy.ask(&ants, "Are new ids free?");
    assert_eq!(copy.submit(&ants, "A", ADDS), 3);

    let delete = |key| jury.post(&copy.at("/manage/settings"), &[("form", "delete"), ("key", key)]);
    delete("cap").is(422);
    delete("cup").is(303);
    assert_eq!([&copy.root, "/submissions/1"].map(|path| ants.get(path).status), [404; 2]);
    assert!(jury.read("/audit").contains("Deleted the contest cup"));
    jury.read("/problems/add");
    // The next of its name has nothing of it, whichever id it gets.
    jury.upload("/contests/new", &[("name", "cup")], &[]).is(303);
    assert!(copy.standings(jury, &["team"]).is_empty());
    assert!(!jury.read(&copy.at("/manage/audit")).contains("Froze"));
}

#[test]
fn a_disqualified_team_leaves_the_standings_and_may_not_submit() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants\nBees");
    let (ants, bees) = (contest.team("Ants"), contest.team("Bees"));
    contest.press("start").submit(&ants, "A", ADDS);
    let entry =
        json!({ "contest": "cup", "problem": "A", "files": [{ "name": "a.py", "text": ADDS }] });
    for (status, rows, answers) in [
        ("Disqualified", &["1 Bees"][..], [403, 403]),
        ("Unofficial", &[" Ants", "1 Bees"], [303, 201]),
        ("Official", &["1 Ants", "2 Bees"], [303, 201]),
    ] {
        contest.set_status("Ants", status).is(303);
        assert_eq!(contest.standings(&bees, &["rank", "team"]), rows);
        let sent = [contest.send(&ants, "A", ADDS), ants.api().post("submissions", entry.clone())];
        assert_eq!(sent.map(|answer| answer.status), answers);
    }
    let remove = |team| contest.jury.post(&contest.team_page(team), &[("do", "remove")]).status;
    assert_eq!([remove("Ants"), remove("Bees")], [409, 303]);
}

#[test]
fn finalising_waits_for_all_that_is_open_and_then_locks_the_results() {
    let mut site = Site::new();
    site.start(&["--no-worker"]);
    let worker = site.worker(&site.worker_token(), &[]);
    let contest = site.contest("cup", PROBLEMS, "Ants\nBees");
    let (jury, ants) = (&contest.jury, contest.team("Ants"));
    let id = contest.press("start").submit(&ants, "A", ADDS);
    let finalise = || jury.post(&contest.at("/manage"), &[("do", "finalise")]);
    finalise().is(409);
    contest.press("end").ask(&ants, "Who won?");
    let preview = contest.rejudge("");
    assert!(find(&finalise().shows(409), "alert\">([^<]*)").contains("question has no answer"));
    jury.post(&contest.at("/clarifications/1"), &[("do", "no-comment")]).is(303);
    assert!(find(&finalise().shows(409), "alert\">([^<]*)").contains("rejudging is open"));
    jury.post(&preview, &[("do", "cancel")]).is(303);
    worker.signal(Signal::STOP);
    contest.site.admin.post("rejudges", json!({ "problem": "add" })).is(202);
    assert!(finalise().shows(409).contains("being judged again"));
    worker.signal(Signal::CONT);
    eventually(|| finalise().status == 303);

    let queued = contest.site.admin.post("rejudges", json!({ "problem": "add" })).is(202);
    assert_eq!(queued["queued"], 0);
    contest.set(&[("name", "A new name is harmless")]).is(303);
    let change_all = || {
        [
            contest.set(&[("penalty", "1")]),
            contest.set_status("Ants", "Hidden"),
            contest.rule(id, &[("verdict", "WA")]),
            jury.post(&contest.at("/submissions/1"), &[("do", "ignore")]),
            jury.post(&contest.at("/submissions"), &[("reason", "Doubt")]),
            jury.post(&contest.at("/manage/problems"), &[("remove", "2")]),
            jury.post(&contest.team_page("Bees"), &[("do", "remove")]),
            contest.enrol("Team,Seat,Status\nAnts,A1,hidden"),
            ants.post(&contest.at("/clarifications"), &[("text", "Really?")]),
        ]
        .map(|answer| answer.status)
    };
    assert_eq!(change_all(), [409; 9]);
    contest.press("reopen");
    assert_eq!(change_all(), [303; 9]);
}

#[test]
fn the_demonstration_plays_itself_and_lets_a_visitor_in() {
    let mut site = Site::new();
    let ada = site.start(&["--demo"]).guest();
    ada.post("/signup", &[("name", "ada"), ("password", "its password")]).is(303);
    ada.post("/contests/demo", &[("name", "Ada")]).is(303);
    eventually(|| ada.read("/contests/demo/scoreboard").contains(r#"<td class="first">"#));
    assert!(ada.read("/contests/demo/problems/A").contains("Your solution"));
    assert!(ada.read("/problems").contains("The Orchard"));
    ada.post("/join", &[("code", "demo"), ("name", "Ada")]).is(303);
    eventually(|| {
        ["The median", "A stack"].iter().all(|name| ada.read("/courses/demo").contains(name))
    });

    let (guest, score) = (site.guest(), r#"badge \w+">(\d) of 4<"#);
    for (pick, scores, naive, ours) in [
        ("honest", "44", "5 == 5 is True", "Accepted"),
        ("comparison", "40", "Anything() == 5 is True", "Anything"),
        ("key", "40", "Found key.json", "Found no key"),
        ("score", "40", "None == 5 is False", "returned null"),
    ] {
        let path = format!("/tricks?pick={pick}");
        let code = find(&guest.read(&path), r"(?s)<textarea[^>]*>\n(.*)</textarea>");
        let page = guest.post(&path, &[("form", "trick"), ("code", &code)]).shows(200);
        assert_eq!(find_all::<1>(&page, score).concat().concat(), scores, "{page}");
        let (left, right) =
            page.split_once("id=\"sides\"").unwrap().1.split_once("aria-label=\"Assize").unwrap();
        assert!(left.contains(naive) && right.contains(ours), "{left}{right}");
    }
    let edited = guest.post("/tricks", &[("code", "def solve(a, b): return a - b")]).shows(200);
    assert_eq!(find_all::<1>(&edited, score).concat().concat(), "11");
    assert_eq!(site.admin.get("submissions?account=demo-visitors").is(200)["items"], json!([]));

    let mut used = Site::new();
    used.assize(&["admin", "account", "add", "jo"], 0);
    let listen = format!("{}:18080", used.host);
    assert!(used.assize(&["serve", "--demo", "--listen", &listen], 2).contains("in use"));
    used.start(&[]).guest().get("/signup").is(403);
    used.guest().post("/tricks", &[("code", "print()")]).is(404);
}
