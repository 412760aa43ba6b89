//! Scores in ICPC packages.

use serde_json::json;

use super::ECHO;
use crate::lab::{Lab, ROOMY, assert_says};

/// Writes a line of the output such as `score.txt 3` as feedback, and accepts unless there is a `no`.
const AWARDS: &str = r#"
import sys
words = sys.stdin.read().split()
for name, value in zip(words, words[1:]):
    if name.endswith(".txt"): open(sys.argv[3] + name, "w").write(value)
sys.exit(43 if "no" in words else 42)
"#;

/// A test is accepted, wrong or crashes as its letter is `A`, `W` or `R`.
fn problem(yaml: &str, groups: &[(&str, &str, &str)]) -> Lab {
    let (lab, file) =
        (Lab::new(), if yaml.contains("2025") { "test_group.yaml" } else { "testdata.yaml" });
    lab.add(&[("problem.yaml", &format!("{ROOMY}type: scoring\n{yaml}"))]);
    for (group, settings, tests) in groups {
        lab.add(&[(&format!("data/{group}/{file}"), settings)]);
        for (number, letter) in tests.chars().enumerate() {
            let input = if letter == 'R' { "crash" } else { "a" };
            lab.test(&format!("{group}/{number}"), input, if letter == 'A' { "a" } else { "b" });
        }
    }
    lab
}

#[test]
fn legacy_subtasks_score_apart_whatever_the_jobs_and_with_all() {
    let lab = problem(
        "",
        &[
            (".", "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample", ""),
            ("sample", "range: 0 0\naccept_score: 0\ngrader_flags: first_error", "WA"),
            ("secret", "grader_flags: first_error accept_if_any_accepted", ""),
            ("secret/a", "on_reject: break\naccept_score: 30\ngrader_flags: min", "AA"),
            ("secret/b", "on_reject: break\naccept_score: '45.5'\ngrader_flags: min", "ARA"),
            ("secret/c", "on_reject: break\naccept_score: 24.5\ngrader_flags: min", "A"),
        ],
    );
    for flags in [&["--jobs", "1"][..], &["--jobs", "4"], &["--all"]] {
        let ran = lab.judge("a.py", ECHO, flags);
        assert_eq!(
            ran.scores("AC", 54.5, 100.0).column("groups", "score"),
            json!([0, 54.5, 30, 0, 24.5])
        );
        assert_eq!(ran.column("groups", "max_score"), json!([0, 100, 30, 45.5, 24.5]));
        assert_eq!(
            ran.json["tests"][6]["verdict"],
            if flags == ["--all"] { json!("AC") } else { json!(null) }
        );
    }
    let text = lab.assize(&["judge", "problem", "a.py"]).stdout;
    assert!(
        text.contains("RTE  0 of 45.5") && text.contains("Accepted: scores 54.5 of 100"),
        "{text}"
    );
}

#[test]
fn the_default_grader_has_each_mode() {
    for (flags, verdict, score, most) in [
        ("", "RTE", 0.0, 12.0),
        ("first_error", "WA", 0.0, 12.0),
        ("always_accept", "AC", 6.0, 12.0),
        ("accept_if_any_accepted sum avg", "AC", 1.5, 3.0),
        ("always_accept max", "AC", 3.0, 3.0),
        ("always_accept min", "AC", 0.0, 3.0),
    ] {
        let settings = format!("on_reject: continue\naccept_score: 3\ngrader_flags: {flags}");
        problem("", &[("secret", &settings, "AWRA")])
            .judge_python(ECHO)
            .scores(verdict, score, most);
    }
}

#[test]
fn a_custom_grader_gets_its_members_and_its_flags() {
    let lab = problem(
        "",
        &[("secret", "on_reject: continue\ngrading: custom\ngrader_flags: 10\nrange: 0 25", "AWA")],
    );
    lab.judge_python(ECHO).is_refused(&["testdata.yaml:2", "graders/"]);
    let grader = "import sys; assert sys.stdin.read() == 'AC 1\\nWA 0\\nAC 1\\n'; print('AC', 2 * float(sys.argv[1]))";
    lab.add(&[("graders/g.py", grader)]).judge_python(ECHO).scores("AC", 20.0, 25.0);
    for (broken, words) in [
        ("print('AC 26')", "beyond the bound of 25"),
        ("print('fine')", "\"fine\""),
        ("1 / 0", "ZeroDivision"),
    ] {
        let ran = lab.add(&[("graders/g.py", broken)]).judge_python(ECHO);
        assert_says(&ran.scores("JE", 0.0, 25.0).json["message"], words);
    }
}

#[test]
fn a_legacy_validator_scores_without_bound_and_may_be_interactive() {
    let lab = problem("validation: custom score", &[]);
    lab.test("secret/1", "score.txt 1e3", "");
    lab.test("secret/2", "plain", "");
    lab.add(&[("output_validators/v.py", AWARDS)]).judge_python(ECHO).scores("AC", 1001.0, None);
    lab.add(&[(
        "problem.yaml",
        &format!("{ROOMY}type: scoring\nvalidation: custom score interactive"),
    )]);
    lab.judge_python("print('score.txt 0.25')").scores("AC", 0.5, None);
}

#[test]
fn current_groups_share_their_maximum_and_wait_for_those_they_require() {
    let lab = problem(
        "problem_format_version: 2025-09",
        &[
            ("sample", "", "W"),
            ("secret/a", "max_score: 10", "AA"),
            ("secret/b", "max_score: 20\nscore_aggregation: sum\nrequire_pass: secret/a", "AWA"),
            ("secret/c", "max_score: 30", "WA"),
            ("secret/d", "max_score: 25\nrequire_pass: [secret/a, secret/c]", "A"),
            ("secret/e", "max_score: 15\nscore_aggregation: min\nrequire_pass: sample", "A"),
        ],
    );
    lab.test("secret/b/folder/x", "a", "a");
    let ran = lab.judge_python(ECHO);
    assert_eq!(
        ran.scores("WA", 25.0, 100.0).column("groups", "verdict"),
        json!(["WA", "WA", "AC", "WA", "WA", null, null])
    );
    lab.judge("a.py", ECHO, &["--all"]).scores("WA", 25.0, 100.0);
}

#[test]
fn a_current_validator_scores_within_the_rules() {
    let lab = problem("problem_format_version: 2025-09", &[("secret", "", "AAA")]);
    lab.add(&[("output_validator/v.py", AWARDS)]);
    let says = |words: &str| lab.judge_python(&format!("print({words:?})"));
    says("fine").scores("AC", 100.0, 100.0);
    says("score_multiplier.txt 0.5").scores("AC", 50.0, 100.0);
    says("score.txt 7").scores("AC", 21.0, 100.0);
    for (words, fault) in [
        ("score.txt 34", "not from 0 to 33.3"),
        ("score.txt nan", "not a number"),
        ("score_multiplier.txt 1.5", "not from 0 to 1"),
        ("score.txt 1 score_multiplier.txt 1", "both"),
        ("score.txt 1 no", "rejected"),
    ] {
        assert_says(&says(words).scores("JE", 0.0, 100.0).gets("JE")["message"], fault);
    }
    lab.add(&[("data/secret/test_group.yaml", "max_score: unbounded")]);
    says("score.txt 500").scores("AC", 1500.0, None);
    says("fine").gets("JE");
    lab.add(&[("data/secret/test_group.yaml", "score_aggregation: pass-fail")]);
    says("score.txt 1").gets("JE");
}

#[test]
fn scoring_that_could_mean_two_things_is_refused_at_its_line() {
    for (first, second, words) in [
        ("max_score: 50", "\naccept_score: 50", ["a/test_group.yaml:1", "legacy"]),
        ("max_score: 50", "score_aggregation: sum", ["b/test_group.yaml", "no maximum"]),
        (
            "max_score: 50\nrequire_pass: secret/b",
            "max_score: 50",
            ["a/test_group.yaml:2", "comes before"],
        ),
        ("max_score: 50", "# comment\nmax_score: -1", ["b/test_group.yaml:2", "-1"]),
        ("range: 5", "", ["a/test_group.yaml:1", "range"]),
        ("", "on_reject: break\ngrader_flags: median", ["b/test_group.yaml:2", "median"]),
    ] {
        let lab = problem(
            "problem_format_version: 2025-09",
            &[("secret/a", first, "A"), ("secret/b", second, "A")],
        );
        lab.judge_python(ECHO).is_refused(&words);
    }
}
