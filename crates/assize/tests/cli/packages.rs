//! Problems, in each shape that can be read.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::lab::{Lab, ROOMY, assert_says, c};

const SUM: &str = r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#;
const COPY: &str = "for (int byte; (byte = getchar()) != EOF;) putchar(byte);";

#[test]
fn a_judgement_mirrors_the_groups_and_skipped_tests_have_no_verdict() {
    let lab = Lab::with_problem(ROOMY);
    lab.test("sample/a", "1 1", "2");
    lab.test("secret/2-group/x", "1 1", "3");
    lab.test("secret/3-group/y", "1 1", "2");
    lab.write("problem/data/invalid_input/bad.in", "");
    let ran = lab.judge_c(SUM);
    assert_eq!(ran.gets("WA")["message"], "line 1, token 1: expected 3, got 2");
    assert_eq!(
        ran.column("tests", "name"),
        json!(["sample/a", "secret/1", "secret/2-group/x", "secret/3-group/y"])
    );
    assert_eq!(ran.column("tests", "verdict"), json!(["AC", "AC", "WA", null]));
    assert_eq!(
        ran.column("groups", "name"),
        json!(["sample", "secret", "secret/2-group", "secret/3-group"])
    );
    assert_eq!(ran.column("groups", "verdict"), json!(["AC", "WA", "WA", null]));
    assert_eq!([&ran.json["score"], &ran.json["max_score"]], [0, 1]);

    let all = lab.judge("a.c", c(SUM), &["--all"]);
    assert_eq!(all.gets("WA")["name"], "secret/3-group/y");
    assert_eq!(all.column("groups", "score"), json!([1, 0, 0, 1]));
}

#[test]
fn validator_flags_come_from_the_nearest_file() {
    let lab = Lab::with_problem(&format!("{ROOMY}validator_flags: float_tolerance 1e-3"));
    lab.write("problem/data/testdata.yaml", "output_validator_flags: case_sensitive");
    lab.test("secret/1", "1.0001", "1");
    lab.test("secret/2", "a", "A");
    lab.write(
        "problem/data/secret/3/test_group.yaml",
        "output_validator_args: [float_absolute_tolerance, 0.5]",
    );
    lab.test("secret/3/loose", "1.4 a", "1 A");
    lab.write(
        "problem/data/secret/3/strict.yaml",
        "output_validator_args: [space_change_sensitive]",
    );
    lab.test("secret/3/strict", "1 ", "1");
    let ran = lab.judge("a.c", c(COPY), &["--all"]);
    assert_eq!(ran.column("tests", "verdict"), json!(["AC", "WA", "AC", "WA"]));
}

#[test]
fn a_tests_arguments_reach_the_submission() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("problem/data/secret/1.yaml", "args: [042]");
    lab.judge_c(r#"puts(strcmp(argv[1], "042") ? "0" : "42");"#).gets("AC");
}

#[test]
fn a_validator_gets_the_files_the_arguments_and_the_output() {
    let lab = Lab::with_problem(&format!("{ROOMY}validation: custom\nvalidator_flags: first"));
    lab.write("problem/data/secret/testdata.yaml", "output_validator_flags: second");
    let validator = "import sys
input, answer, feedback, *args = sys.argv[1:]
open(feedback + 'judgemessage.txt', 'w').write(repr([open(input).read(), open(answer).read(), args, sys.stdin.read()]))
sys.exit(43)";
    lab.write("problem/output_validators/v.py", validator);
    assert_eq!(
        lab.judge_c(SUM).gets("WA")["message"],
        r"['20 22\n', '42\n', ['first', 'second'], '42\n']"
    );
}

#[test]
fn every_legacy_validator_must_accept_and_each_sees_all_the_output() {
    let lab = Lab::with_problem("validation: custom\nlimits: {time_limit: 10, output: 32}");
    let count = "long n = 0; while (getchar_unlocked() != EOF) n++;";
    lab.write("problem/output_validators/codes.h", "#define YES 42\n");
    lab.write("problem/output_validators/README.md", "Two validators.");
    lab.write(
        "problem/output_validators/a.c",
        c(&format!("\n#include \"codes.h\"\n{count} return n ? YES : 43;")),
    );
    lab.write(
        "problem/output_validators/b/b.c",
        c(&format!("{count} return n == 20000000 ? 42 : 43;")),
    );
    lab.judge_c(r#"printf("%20000000d", 1);"#).gets("AC");
    lab.judge_c(r#"printf("%5d", 1);"#).gets("WA");
}

#[test]
fn a_validator_that_misbehaves_is_a_judging_error_for_that_submission_only() {
    let lab =
        Lab::with_problem("validation: custom\nlimits: {time_limit: 10, validation_time: 0.3}");
    lab.write(
        "problem/output_validators/v.c",
        c(r#"int n; scanf("%d", &n); while (n < 0 && a_while()) {} return n;"#),
    );
    for (output, reason) in [("0", "code 0, not 42 or 43"), ("7", "code 7"), ("-1", "limit")] {
        assert_says(&lab.judge_c(&format!("puts(\"{output}\");")).gets("JE")["message"], reason);
    }
    lab.judge_c(SUM).gets("AC");
}

#[test]
fn a_plain_folder_is_judged_in_natural_order_with_a_default_limit() {
    let lab = Lab::new();
    for (name, contents) in [
        ("10.in", "5 5"),
        ("10.out", "10"),
        ("2.IN", "\u{feff}1 1\r\n"),
        ("2.ans", "\u{feff}2\r\n"),
    ] {
        lab.write(&format!("problem/{name}"), contents);
    }
    let ran = lab.judge_c(SUM);
    ran.gets("AC");
    assert_eq!(ran.column("tests", "name"), json!(["2", "10"]));
    assert!(
        ran.stderr.contains("warning") && ran.stderr.contains("default of 2 s"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        [&ran.json["time_limit_seconds"], &ran.json["memory_limit_bytes"]],
        [2.0, 2048.0 * 1048576.0]
    );
    assert_eq!(lab.judge("a.c", c(SUM), &["--time", "5"]).stderr, "");
}

#[test]
fn a_zip_is_judged_like_its_folder() {
    let lab = Lab::new();
    lab.write("a.c", c(SUM));
    let entries = [
        ("sum/problem.yaml", ROOMY),
        ("sum/data/sample/1.in", "1 2"),
        ("sum\\data\\sample\\1.ans", "3"),
        ("sum/data/secret/linked.in", "->../sample/1.in"),
        ("sum/data/secret/linked.ans", "3"),
        ("__MACOSX/sum/._problem.yaml", "junk"),
    ];
    lab.zip("wrapped.zip", &entries);
    lab.zip("bare.zip", &entries.map(|(name, contents)| (&name[4..], contents))[..5]);
    for zip in ["wrapped.zip", "bare.zip"] {
        let ran = lab.assize(&["judge", "--json", zip, "a.c"]);
        assert_eq!(ran.gets("AC")["name"], "secret/linked");
    }
    assert_eq!(lab.leftovers(), 0);
}

#[test]
fn a_link_out_of_a_local_folder_is_followed_with_a_warning() {
    let lab = Lab::with_problem(ROOMY);
    symlink(lab.write("elsewhere.in", "1 1"), lab.path("problem/data/secret/2.in")).unwrap();
    lab.write("problem/data/secret/2.ans", "2");
    let ran = lab.judge_c(SUM);
    assert_eq!(ran.gets("AC")["name"], "secret/2");
    assert!(ran.stderr.contains("2.in: this link leads out"), "{}", ran.stderr);
}

#[test]
fn the_time_limit_comes_from_the_flag_the_yaml_or_a_file_beside_it() {
    let lab = Lab::with_problem("\u{feff}name: Sum\r\nsource_url:\r\nlimits:\r\n");
    let limit = |flags: &[&str]| lab.judge("a.c", c(SUM), flags).json["time_limit_seconds"].clone();
    lab.write("problem/domjudge-problem.ini", "name = Sum\ntimelimit = '3'\n");
    assert_eq!(limit(&[]), 3.0);
    lab.write("problem/.timelimit", "1.5\r\n");
    assert_eq!(limit(&[]), 1.5);
    lab.write("problem/problem.yaml", ROOMY);
    assert_eq!(limit(&[]), 10.0);
    assert_eq!(limit(&["--time", "500ms"]), 0.5);
}

#[test]
fn a_missing_time_limit_is_inferred_once_for_each_version_of_the_package() {
    let lab = Lab::with_problem("limits: {time_multiplier: 10}");
    lab.write(
        "problem/submissions/accepted/slow.c",
        c(&format!("while (clock() < 0.22 * CLOCKS_PER_SEC) {{}} {SUM}")),
    );
    lab.write("problem/submissions/accepted/a.out", b"\x7fELF\0");
    // This one is named in a warning whenever the accepted submissions are run.
    lab.write("problem/submissions/accepted/wrong.c", c(""));
    let measured = || {
        let ran = lab.judge_c(SUM);
        assert_eq!(ran.json["time_limit_seconds"], 3.0, "{ran:?}");
        ran.stderr.contains("wrong.c: this gets WA")
    };
    assert!(measured());
    assert!(!measured());
    lab.test("secret/1", "21 21\n", "42\n");
    assert!(measured());
}

#[test]
fn a_misspelt_key_and_an_unused_validator_are_warned_of() {
    let lab = Lab::with_problem("limits: {time_limit: 9, memroy: 1}\nvalidaton: custom");
    lab.write("problem/output_validators/v.c", c("return 43;"));
    let ran = lab.judge_c(SUM);
    ran.gets("AC");
    for words in ["\"memroy\" is unknown", "\"validaton\" is unknown", "validator is not used"] {
        assert!(ran.stderr.contains(words), "{}", ran.stderr);
    }
}

#[test]
fn tests_and_settings_that_are_left_out_are_warned_of() {
    let lab = Lab::with_problem(ROOMY);
    lab.test("hidden/1", "", "");
    lab.test("invalid_output/1", "", "");
    lab.write("problem/data/generate.py", "");
    lab.write("problem/data/secret/2.ans", "");
    lab.write("problem/data/secret/3.in.txt", "");
    lab.write(
        "problem/data/secret/test_group.yaml",
        "output_validator_arg: [x]\nfull_feedback: yes",
    );
    let ran = lab.judge_c(SUM);
    let expected = [
        "data/hidden: the tests",
        "2.ans: this answer",
        "3.in.txt: this test",
        "\"output_validator_arg\"",
    ];
    assert!(expected.iter().all(|words| ran.stderr.contains(words)), "{}", ran.stderr);
    assert_eq!(ran.stderr.matches("warning:").count(), expected.len(), "{}", ran.stderr);
}

#[test]
fn test_data_and_limits_are_taken_as_people_write_them() {
    let lab = Lab::with_problem("limits: {time_limit: 2500ms, memory: '64', output: 1 MB}");
    for (file, text) in [("1.in", "\u{feff}20 22\r\n"), ("1.ans", "\u{feff}42\r\n")] {
        let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        lab.write(&format!("problem/data/secret/{file}"), utf16);
    }
    let ran = lab.judge_c(SUM);
    ran.gets("AC");
    assert_eq!(
        [&ran.json["time_limit_seconds"], &ran.json["memory_limit_bytes"]],
        [2.5, 64.0 * 1048576.0]
    );
}

#[test]
fn the_newer_validator_folder_is_used_whatever_the_version() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("problem/output_validator/v.c", c("return 43;"));
    lab.judge_c(SUM).gets("WA");
}
