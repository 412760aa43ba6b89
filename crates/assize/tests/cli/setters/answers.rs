//! `assize answers` and `assize new`.

use std::fs;
use std::path::Path;

use super::SUM;
use crate::lab::{Lab, ROOMY};

#[test]
fn answers_are_written_through_links_and_go_stale_with_their_inputs() {
    let lab = Lab::with_problem(ROOMY);
    lab.add(&[
        ("submissions/accepted/sum.py", SUM),
        ("data/secret/2.in", "1 2"),
        ("data/sample/2.in", "->../secret/2.in"),
        ("data/sample/2.ans", "->../secret/2.ans"),
    ]);
    lab.judge_python(SUM).is_refused(&["2.in", "assize answers"]);
    let ran = lab.assize(&["answers", "problem"]);
    assert!(
        ran.stdout.contains("data/secret/2.ans") && ran.stdout.contains("1 already right"),
        "{ran:#?}"
    );
    assert!(
        lab.read("problem/data/sample/2.ans") == "3\n"
            && Path::new(&lab.path("problem/data/sample/2.ans")).is_symlink()
    );
    assert_eq!(lab.verify(&[]).status, 0);

    lab.add(&[("data/secret/1.in", "5 5")]).verify(&[]).finds(
        1,
        "error",
        &["stale", "secret/1", "assize answers"],
    );
    assert_eq!(lab.assize(&["answers", "problem", "--missing"]).status, 0);
    assert_eq!(lab.read("problem/data/secret/1.ans"), "42\n");
    assert!(lab.assize(&["answers", "problem"]).stdout.contains("changed"));
    assert_eq!((lab.verify(&[]).status, lab.read("problem/data/secret/1.ans")), (0, "10\n".into()));
}

#[test]
fn a_named_reference_stands_in_for_answers_that_are_not_written_down() {
    let lab = Lab::new();
    lab.add(&[
        ("assize.toml", "reference = 'jury/sum.py'\n[policy]\ntime = '10s'"),
        ("jury/sum.py", SUM),
        ("1.in", "20 22"),
    ]);
    lab.judge_python("print(42)").gets("AC");
    lab.add(&[("2.in", "1 1"), ("2.out", "3"), ("3.in", "2 2"), ("3.out", "5")]);
    lab.verify(&[]).finds(1, "error", &["stale", "match 2, 3"]);
    assert_eq!(lab.assize(&["answers", "problem"]).status, 0);
    assert_eq!(
        ["1.ans", "2.out"].map(|name| lab.read(&format!("problem/{name}"))),
        ["42\n", "2\n"]
    );
}

#[test]
fn a_reference_that_fails_or_does_not_repeat_itself_changes_nothing() {
    let lab = Lab::with_problem(ROOMY);
    lab.test("secret/2", "0 0", "old");
    lab.assize(&["answers", "problem"]).is_refused(&["no reference solution"]);
    for (source, words) in [
        ("print(1 // int(input()[0]))", ["on secret/2", "ZeroDivisionError"]),
        ("import os; print(os.urandom(16))", ["on secret/1", "different output"]),
        ("import time; print(int(time.time()))", ["on secret/1", "different output"]),
        ("pass", ["prints nothing", "where it starts"]),
        ("print(", ["does not build", "SyntaxError"]),
    ] {
        lab.write("mine.py", source);
        lab.assize(&["answers", "problem", "--reference", "mine.py"]).is_refused(&words);
    }
    assert_eq!(
        [lab.read("problem/data/secret/1.ans"), lab.read("problem/data/secret/2.ans")],
        ["42\n", "old"]
    );
    assert_eq!(fs::read_dir(lab.path("problem/data/secret")).unwrap().count(), 4);
}

#[test]
fn answers_are_never_written_outside_the_package_or_over_each_other() {
    let lab = Lab::with_problem(ROOMY);
    let canary = lab.write("canary", "chirp");
    lab.add(&[
        ("submissions/accepted/sum.py", SUM),
        ("data/secret/2.in", "1 1"),
        ("data/secret/2.ans", &format!("->{canary}")),
    ]);
    lab.assize(&["answers", "problem"]).is_refused(&["not files in its own folder"]);
    assert_eq!(lab.read("canary"), "chirp");
    lab.add(&[("data/secret/2.ans", "->1.ans")])
        .assize(&["answers", "problem"])
        .is_refused(&["share one answer file"]);
}

#[test]
fn each_kind_of_new_problem_passes_its_checks_and_nothing_is_overwritten() {
    let lab = Lab::new();
    let kinds = [
        "pass-fail",
        "validator",
        "scoring",
        "interactive",
        "multi-pass",
        "submit-answer",
        "files",
        "plain",
    ];
    for kind in kinds {
        assert_eq!(lab.assize(&["new", kind, &format!("contest/my: {kind}")]).status, 0);
    }
    let ran = lab.assize(&["verify", "--json", "contest"]);
    let problems = ran.json["problems"].as_array().unwrap();
    assert_eq!((ran.status, problems.len()), (0, kinds.len()), "{}", ran.stderr);
    assert!(problems.iter().all(|problem| problem["name"].as_str().unwrap().starts_with("my: ")));
    assert_eq!(lab.assize(&["new", "function", "homework"]).status, 0);
    assert_eq!(lab.read("homework/assize.toml").matches("homework").count(), 1);
    lab.assize(&["new", "scoring", "contest/my: plain"]).is_refused(&["not empty"]);
}
