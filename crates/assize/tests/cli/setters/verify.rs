//! `assize verify`.

use serde_json::{Value, json};

use super::SUM;
use crate::lab::{Lab, ROOMY, Ran, c};

const CURRENT: &str = "problem_format_version: 2025-09\n";
/// Wrong on the first test, and crashes on the second.
const WRONG_THEN_CRASH: &str = "assert input() == '20 22'";

fn two_tests(yaml: &str) -> Lab {
    let lab = Lab::with_problem(yaml);
    lab.test("secret/2", "1 1\n", "2\n");
    lab
}

/// Uses so much CPU time, however busy the host is, and is then right.
fn spinning(milliseconds: u32) -> String {
    c(&format!(
        r#"int a, b; while (clock() < {milliseconds}000); scanf("%d %d", &a, &b); printf("%d", a + b);"#
    ))
}

fn submission<'a>(ran: &'a Ran, path: &str) -> &'a Value {
    let all = ran.problem()["submissions"].as_array().unwrap();
    all.iter().find(|one| one["path"] == format!("submissions/{path}")).unwrap()
}

/// Checks each submission's `ok`.
#[track_caller]
fn labels(lab: &Lab, submissions: &[(&str, &str, Option<bool>)]) -> Ran {
    for (path, source, _) in submissions {
        lab.add(&[(&format!("submissions/{path}"), source)]);
    }
    let ran = lab.verify(&[]);
    for (path, _, ok) in submissions {
        assert_eq!(submission(&ran, path)["ok"], json!(ok), "{}", submission(&ran, path));
    }
    assert_eq!(
        ran.status,
        i32::from(submissions.iter().any(|one| one.2 == Some(false))),
        "{}",
        ran.stderr
    );
    ran
}

#[test]
fn legacy_folders_go_by_the_first_failure_and_current_ones_by_every_test() {
    for (version, is_legacy) in [("", true), (CURRENT, false)] {
        let lab = two_tests(&format!("{version}{ROOMY}"));
        lab.add(&[
            ("submissions/accepted/a.exe", "\0"),
            ("submissions/accepted/b.py.disabled", ""),
        ]);
        let ran = labels(
            &lab,
            &[
                ("accepted/right.py", SUM, Some(true)),
                ("accepted/wrong.py", "print(42)", Some(false)),
                ("accepted/broken.c", "}", Some(false)),
                ("accepted/other.swift", "print(42)", None),
                ("wrong_answer/right.py", SUM, Some(false)),
                ("wrong_answer/mixed.py", WRONG_THEN_CRASH, Some(is_legacy)),
                ("run_time_error/mixed.py", WRONG_THEN_CRASH, Some(is_legacy)),
                ("run_time_error/hog.py", "b'x' * (400 << 20)", Some(true)),
                ("rejected/mixed.py", WRONG_THEN_CRASH, Some(true)),
                ("unlabelled/mixed.py", WRONG_THEN_CRASH, Some(true)),
            ],
        );
        assert_eq!(ran.problem()["submissions"].as_array().unwrap().len(), 10);
        ran.finds(1, "error", &["accepted/wrong.py", "WA on secret/2", "expected 2, got 42"]);
    }
}

#[test]
fn a_tag_in_the_source_outranks_the_folder() {
    labels(
        &two_tests(ROOMY),
        &[
            (
                "accepted/either.py",
                "# @EXPECTED_RESULTS@: CORRECT, WRONG-ANSWER\r\nprint(42)",
                Some(true),
            ),
            ("other/broken.c", "/* @EXPECTED_RESULTS@: compiler_error */ }", Some(true)),
            ("wrong_answer/slow.py", "# @EXPECTED_RESULTS@: TIMELIMIT\nprint(42)", Some(false)),
            ("accepted/scored.py", &format!("# @EXPECTED_SCORE@: 2\n{SUM}"), Some(false)),
        ],
    );
}

#[test]
fn submissions_yaml_adds_demands_by_pattern() {
    let lab = two_tests(&format!("{CURRENT}{ROOMY}type: scoring\nconstants: {{answer: 42}}"));
    let rules = "
accepted: {permitted: [AC, WA]}
'*/{half,all}.py': {score: [40, 60], secret/1: {permitted: [AC]}, 'secret/*2': {required: [WA]}}
some/told*: {message: got 7}
some/odd.txt.c: {language: python3}
some/typo.py: {permited: [AC]}";
    lab.add(&[("submissions/submissions.yaml", rules)]);
    let ran = labels(
        &lab,
        &[
            ("accepted/half.py", "print({{answer}})", Some(true)),
            ("some/all.py", SUM, Some(false)),
            ("some/told.py", "print(7)", Some(true)),
            ("some/told-not.py", "print(8)", Some(false)),
            ("some/odd.txt.c", SUM, Some(true)),
        ],
    );
    ran.finds(1, "warning", &["submissions.yaml", "\"line\":6", "permited"]);
    lab.assize(&["judge", "--json", "problem", "problem/submissions/accepted/half.py"])
        .scores("WA", 50.0, 100.0);
}

#[test]
fn the_time_limit_is_inferred_and_each_margin_is_shown() {
    let lab = Lab::with_problem(
        "limits: {time_multiplier: 2, time_resolution: 0.4, time_safety_margin: 3}",
    );
    let ran = labels(
        &lab,
        &[
            ("accepted/a.c", &spinning(250), Some(true)),
            ("time_limit_exceeded/close.c", &spinning(1200), Some(true)),
            ("time_limit_exceeded/fast.c", &spinning(0), Some(false)),
        ],
    );
    assert_eq!(ran.problem()["time_limit_seconds"], 0.8);
    let close = submission(&ran, "time_limit_exceeded/close.c");
    assert!(
        close["verdict"] == "TLE" && close["share_of_limit"].as_f64().unwrap() > 1.4,
        "{close}"
    );
    ran.finds(1, "warning", &["close.c", "less than 3 times the limit"]);
    assert_eq!(lab.judge_python(SUM).json["time_limit_seconds"], 0.8);
}

#[test]
fn a_time_factor_stretches_one_languages_limit() {
    let lab = Lab::with_problem("limits: {time_limit: 0.2}");
    lab.judge("a.c", spinning(300), &["--time-factor", "java=9"]).gets("TLE");
    lab.write("config/assize/config.toml", "[time_factors]\nc = 10");
    assert_eq!(
        lab.judge("a.c", spinning(300), &[]).scores("AC", 1.0, 1.0).json["time_limit_seconds"],
        2.0
    );
    lab.judge("a.c", spinning(300), &["--time-factor", "c=1"]).gets("TLE");
    lab.judge("a.c", spinning(0), &["--time-factor", "see=1"]).is_refused(&["see", "unknown"]);
}

#[test]
fn input_validators_get_their_arguments_and_must_reject_what_is_invalid() {
    let lab = two_tests(&format!("{CURRENT}{ROOMY}"));
    lab.add(&[
        (
            "input_validators/most.py",
            "import sys; assert int(input().split()[0]) <= int(sys.argv[1]), 'too big'; exit(42)",
        ),
        ("input_validators/other.viva", ""),
        ("data/test_group.yaml", "input_validator_args: {most: ['20']}"),
        ("data/invalid_input/big.in", "21 0"),
    ]);
    lab.verify(&[]).finds(0, "warning", &["other.viva", "not run"]);
    lab.add(&[("data/secret/1.yaml", "input_validator_args: ['19']")]);
    lab.verify(&[]).finds(1, "error", &["most.py", "rejects secret/1;", "too big"]);
    std::fs::remove_file(lab.path("problem/input_validators/other.viva")).unwrap();
    lab.add(&[("data/invalid_input/big.in", "20 0")]).verify(&[]).finds(
        1,
        "error",
        &["no input validator rejects invalid_input/big"],
    );
}

#[test]
fn a_checktestdata_grammar_is_an_input_validator() {
    let lab = two_tests(ROOMY);
    lab.add(&[
        ("input_validators/v.ctd", "INT(2, 99) SPACE INT(0, 99) NEWLINE EOF"),
        ("data/testdata.yaml", "input_validator_flags: n=1"),
    ]);
    lab.verify(&[]).finds(1, "error", &["v.ctd", "rejects secret/2;"]);
}

#[test]
fn outputs_with_known_verdicts_try_the_validator() {
    let lab = Lab::with_problem(&format!("{CURRENT}{ROOMY}"));
    for (name, output) in
        [("valid_output/a", "42 "), ("invalid_output/b", "41"), ("invalid_output/c", "42")]
    {
        lab.test(name, "", "42");
        lab.add(&[(&format!("data/{name}.out"), output)]);
    }
    let ran = lab.verify(&[]);
    ran.finds(1, "error", &["invalid_output/c.out", "should get WA"]);
    assert_eq!(ran.stderr.matches("error:").count(), 1);
}

#[test]
fn linked_copies_of_a_test_are_run_once() {
    let lab = Lab::with_problem(ROOMY);
    lab.add(&[
        ("data/secret/2.in", "->1.in"),
        ("data/secret/2.ans", "->1.ans"),
        ("submissions/some/a.py", "import os; print(os.urandom(8).hex())"),
    ]);
    lab.test("secret/3", "20 22\n", "42\n");
    let ran = lab.assize(&["judge", "--json", "--all", "problem", "problem/submissions/some/a.py"]);
    let messages = ran.column("tests", "message");
    assert!(messages[0] == messages[1] && messages[0] != messages[2], "{messages}");
    let ran = lab.verify(&["--all"]);
    let cells = &submission(&ran, "some/a.py")["tests"];
    assert!(cells[0] == cells[1] && cells[2]["verdict"] == "WA", "{cells}");
}

#[test]
fn a_contest_is_verified_problem_by_problem_and_a_broken_one_stops_no_other() {
    let lab = two_tests(&format!("{ROOMY}name: <b>Sum</b>"));
    lab.add(&[
        ("submissions/accepted/a.py", SUM),
        ("submissions/wrong_answer/<i>.py", "print(42)"),
    ]);
    lab.write("another/problem.yaml", "type: quiz");
    let ran = lab.assize(&["verify", ".", "--html", "page.html"]);
    assert!(ran.status == 2 && ran.stderr.contains("another/problem.yaml:1"), "{ran:#?}");
    let row = ran.stdout.lines().find(|line| line.contains("<i>.py")).unwrap();
    assert!(row.starts_with("  ✓") && row.contains('%') && row.ends_with(" .W"), "{row}");
    assert!(ran.stdout.contains("1 of 2 problems are well, 2 of 2 submissions"), "{}", ran.stdout);
    let page = lab.read("page.html");
    assert!(
        page.contains("secret/2: WA")
            && page.contains("<circle")
            && !page.contains("<b>Sum")
            && !page.contains("<i>.py")
    );
    lab.assize(&["verify", "problem", "--html", "nowhere/page.html"])
        .is_refused(&["nowhere/page.html"]);
}
