//! Uploading problems, and solving them in the editor.

use std::{env, fs};

use crate::contest::{ADDS, MULTIPLIES, PROBLEMS};
use crate::session::{Fields, find};
use crate::site::{Site, eventually, zip};

/// It lies at the top of its zip.
const ALONE: Fields<'_> = &[
    ("problem.yaml", "problem_format_version: 2025-09\nname: Alone\nlimits: {time_limit: 10}"),
    ("data/secret/1.in", "3 4\n"),
    ("data/secret/1.ans", "7\n"),
    ("submissions/accepted/adds.py", ADDS),
    ("submissions/accepted/multiplies.py", MULTIPLIES),
];

#[test]
fn a_zip_of_one_problem_is_named_after_its_file_and_verified() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (jury, ants, list) = (&contest.jury, contest.team("Ants"), contest.at("/manage/problems"));
    let upload = |path: &str, name, zip: &[u8]| {
        jury.upload(path, &[("form", "upload"), ("open", "true")], &[("package", name, zip)])
    };
    upload(&list, "torn.zip", &zip(ALONE)[..200]).is(422);
    upload(&list, "empty.zip", &zip(&[("README", "Nothing")])).is(422);
    upload(&list, "My problem (1).zip", &zip(ALONE)).is(303);
    eventually(|| jury.read(&list).contains("Fails its checks"));
    contest.press("start").submit(&ants, "C", ADDS);
    assert_eq!(contest.standings(&ants, &["solved", "C tries"]), ["1 1"]);

    // A namesake of a contest's problem does not take its place.
    let page = upload("/problems", "add.zip", &zip(ALONE)).leads_to();
    assert_eq!(page, "/problems/add-2/manage");
    eventually(|| jury.read(&page).contains("multiplies.py"));
    assert_eq!(["/problems/add", "/problems/add-2"].map(|path| ants.get(path).status), [404, 200]);
    let delete = |page| jury.post(page, &[("form", "delete")]).status;
    assert_eq!([delete("/problems/plus/manage"), delete(&page)], [409, 303]);
}

#[test]
fn labels_and_limits_change_while_a_contest_runs() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (jury, ants, list) = (&contest.jury, contest.team("Ants"), contest.at("/manage/problems"));
    contest.press("start").submit(&ants, "A", ADDS);
    for (label, status) in [("b", 422), ("../x", 422), ("Z", 303)] {
        contest
            .jury
            .edit(&list, &[("label-1", label), ("rgb-1", "#102030"), ("rgb-2", "#405060")])
            .is(status);
    }
    let limits = [("form", "settings"), ("time", "7.5"), ("memory", "300")];
    jury.post("/problems/add/manage", &limits).is(303);
    let page = ants.read(&contest.at("/problems/Z"));
    assert!(page.contains("7.5") && page.contains("300 MiB"), "{page}");
    jury.upload(&list, &[("form", "upload")], &[("package", "add (1).zip", &zip(ALONE))]).is(303);
    eventually(|| ants.read(&contest.at("/problems/Z")).contains("Alone"));
    assert!(ants.read(&contest.at("/problems/Z")).contains("7.5"));

    for (change, solved) in
        [(&[("remove", "1")][..], "0"), (&[("form", "add"), ("problem", "add")], "1")]
    {
        jury.post(&list, change).is(303);
        assert_eq!(contest.standings(&ants, &["solved"]), [solved]);
    }
}

on_both!(a_past_contest_does_not_show_the_next_ones_version);

fn a_past_contest_does_not_show_the_next_ones_version(mut site: Site) {
    let past = site.start(&[]).contest("past", PROBLEMS, "");
    let next = past.site.contest("next", PROBLEMS, "");
    let list = next.at("/manage/problems");
    past.press("start").press("end");
    next.jury.post(&list, &[("form", "add"), ("problem", "add")]).is(303);
    let package = ("package", "add.zip", &*zip(ALONE));
    next.jury.upload(&list, &[("form", "upload")], &[package]).is(303);
    eventually(|| next.jury.read(&list).contains("Alone"));
    past.jury
        .edit(&past.at("/manage/problems"), &[("rgb-1", "#102030"), ("rgb-2", "#405060")])
        .is(303);
    assert!(past.site.guest().read(&past.at("/problems/A")).contains("<title>A: Add"));
}

#[test]
fn outputs_may_come_in_a_zipped_folder() {
    let mut site = Site::new();
    let files = [
        ("sums/problem.yaml", "problem_format_version: 2025-09\ntype: submit-answer"),
        ("sums/data/secret/1.in", "3 4\n"),
        ("sums/data/secret/1.ans", "7\n"),
        ("sums/data/secret/2.in", "4 4\n"),
        ("sums/data/secret/2.ans", "8\n"),
    ];
    let contest = site.start(&[]).contest("cup", &files, "Ants");
    let (ants, problem) = (contest.press("start").team("Ants"), contest.at("/problems/A"));
    let outputs = ("files", "mine.zip", &*zip(&[("mine/1.out", "7"), ("mine/2.out", "8")]));
    ants.upload(&problem, &[("form", "editor"), ("do", "submit")], &[outputs]).is(303);
    assert_eq!(ants.api().judged(1)["verdict"], "AC");
    // Where DOMjudge's client says to look.
    ants.get(&ants.get("/team/submission/1").leads_to()).is(303);
}

#[test]
fn the_editor_takes_any_java_class_and_a_form_that_is_sent_twice_counts_once() {
    let mut site = Site::new();
    let java = env::split_paths(&env::var_os("PATH").unwrap())
        .find_map(|folder| fs::canonicalize(folder.join("java")).ok());
    std::os::unix::fs::symlink(java.unwrap(), site.path("bin/java")).unwrap();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (ants, problem) = (contest.press("start").team("Ants"), contest.at("/problems/A"));
    let send = |button, code| {
        let fields = [("form", "editor"), ("nonce", "1"), ("language", "java"), ("code", code)];
        ants.upload(&problem, &[&fields[..], &[("do", button)]].concat(), &[("files", "", b"")])
    };
    let code = "public class Adder {\r\n public static void main(String[] args) {
        var in = new java.util.Scanner(System.in);
        System.out.println(in.nextInt() + in.nextInt()); } }";
    assert!(send("submit", " ").shows(422).contains("Type your solution here"));
    assert!(send("samples", code).shows(200).contains("Passed"));
    let page = send("submit", code).leads_to();
    assert_eq!(send("submit", code).leads_to(), page);
    let id = find(&page, r"(\d+)$").parse().unwrap();
    assert_eq!(ants.api().judged(id)["verdict"], "AC");

    // What was typed is not lost to a contest that has just ended.
    contest.press("end");
    assert!(send("submit", "class Late {}").shows(403).contains("class Late {}"));
}
