//! What users write stays text: in pages, in headers and in CSV.

use crate::contest::{MULTIPLIES, PROBLEMS, problems_with};
use crate::site::Site;

/// It would leave an attribute, a title or a text area, and make an element.
const MARKUP: &str = r#"'"></title></textarea><xss>"#;

#[test]
fn markup_is_shown_as_text_on_every_page() {
    let mut site = Site::new();
    let quoted = serde_json::to_string(MARKUP).unwrap();
    let about = format!("name: {quoted}\nlimits: {{time_limit: 10}}");
    let about = format!("problem_format_version: 2025-09\n{about}");
    let files = problems_with(&[
        ("add/problem.yaml", &about),
        ("add/statement/problem.en.md", MARKUP),
        ("add/data/sample/1.in", MARKUP),
    ]);
    let contest = site.start(&[]).contest("cup", &files, "Ants");
    let (jury, ants) = (&contest.jury, contest.team("Ants"));
    let details = ["name", "organization", "groups", "seat"].map(|field| (field, MARKUP));
    contest.jury.edit(&contest.team_page("Ants"), &details).is(303);
    contest.set(&[("name", MARKUP)]).is(303);
    let echo = format!("print({quoted}); raise Exception({quoted})");
    let id = contest.press("start").submit(&ants, "A", &echo);
    contest.submit(&ants, "A", &format!("{MARKUP} does not compile"));
    contest.rule(id, &[("verdict", "AC"), ("reason", MARKUP)]).is(303);
    contest.ask(&ants, MARKUP);
    jury.post(&contest.at("/clarifications/1"), &[("do", "all"), ("text", MARKUP)]).is(303);
    jury.post(&contest.at("/submissions"), &[("reason", MARKUP)]).is(303);

    let paths = "/problems/A /scoreboard /results.html /clarifications /clarifications/1 /submissions \
        /submissions/1 /submissions/2 /manage /manage/settings /manage/problems /manage/teams /manage/teams/1 \
        /manage/rejudgings /manage/rejudgings/1 /manage/balloons /manage/reveal /manage/audit";
    let others = ["/", &contest.root, "/problems", "/problems/add/manage", "/audit"];
    let paths = paths.split(' ').map(|path| contest.at(path)).chain(others.map(str::to_owned));
    let mut pages = Vec::from_iter(paths.map(|path| jury.read(&path)));
    let (problem, samples) = (contest.at("/problems/A"), [("form", "editor"), ("do", "samples")]);
    let typed = [samples[0], samples[1], ("language", "python3"), ("code", &echo)];
    pages.extend([
        ants.upload(&problem, &typed, &[]).shows(200),
        ants.read(&format!("/submissions?{}", crate::session::encoded(&[("problem", MARKUP)]))),
        contest.site.guest().post("/login", &[("form", "login"), ("name", MARKUP)]).shows(422),
        jury.post(&contest.at("/manage/teams"), &[("form", "passwords")]).shows(200),
    ]);
    for page in pages {
        assert!(page.contains("xss") && !page.contains("<xss"), "{page}");
    }
}

#[test]
fn names_break_no_header_and_no_spreadsheet() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (jury, ants) = (&contest.jury, contest.team("Ants"));
    contest.set(&[("name", "Cup; Domain=x, é")]).is(303);
    assert!(jury.read(&contest.root).contains("Changed the name to Cup; Domain=x, é."));
    contest.set(&[("name", "Cup\r\nSet-Cookie: a=b")]).is(422);

    let file = ("files", "é; a=b.py", MULTIPLIES.as_bytes());
    ants.upload(&contest.press("start").at("/problems/A"), &[("do", "submit")], &[file]).is(303);
    let saved = ants.get("/submissions/1/files/0");
    assert_eq!(saved.headers["content-disposition"], r#"attachment; filename="___a_b.py""#);
    assert_eq!(saved.headers["content-type"], "application/octet-stream");

    let details = [("name", "=1+1"), ("organization", r#"A, "B""#), ("groups", "@sum")];
    contest.jury.edit(&contest.team_page("Ants"), &details).is(303);
    let csv = ants.read(&contest.at("/results.csv"));
    assert!(csv.contains(r#",'=1+1,ants,"A, ""B""",'@sum,"#), "{csv}");
}
