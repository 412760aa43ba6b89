//! Polygon's packages. Their programs here keep to testlib's protocol without its header.

use serde_json::json;

use super::ECHO;
use crate::lab::{Lab, assert_says};

/// An output of `CODE WORDS` makes it say the words and exit with the code. Others are compared.
const CHECKER: &str = r#"
import sys
_, output, answer = (open(path).read().strip() for path in sys.argv[1:])
code, space, words = output.partition(" ")
print(words, file=sys.stderr)
sys.exit(int(code) if space else output != answer)
"#;

fn package(judging: &str, tests: &str, rest: &str, assets: &str) -> Lab {
    let xml = format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
        <problem><names><name language="russian" value="Эхо"/><name language="english" value="Echo"/></names>
        <judging {judging}><testset name="tests">
            <time-limit>9500</time-limit><memory-limit>268435456</memory-limit>
            <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests>{tests}</tests>{rest}
        </testset></judging>
        <files><resources><file path="files/lib.h"/></resources>
            <executables><executable><source path="files/gen.c" type="c.gcc"/></executable></executables></files>
        <assets><checker type="testlib"><source path="check.py" type="python.3"/></checker>{assets}</assets></problem>"#
    );
    let lab = Lab::new();
    lab.add(&[("problem.xml", &xml), ("check.py", CHECKER)]);
    lab
}

fn with_tests(lab: Lab, inputs: &[&str]) -> Lab {
    for (input, number) in inputs.iter().zip(1..) {
        lab.add(&[
            (&format!("tests/{number:02}"), input),
            (&format!("tests/{number:02}.a"), "right"),
        ]);
    }
    lab
}

#[test]
fn a_checkers_exit_code_is_the_verdict() {
    let lab = with_tests(
        package(r#"input-file="in.txt" output-file="stdout""#, "<test/>", "", ""),
        &["right"],
    );
    let ran = lab.judge_python("print(open('in.txt').read())");
    assert_eq!(ran.scores("AC", 1.0, 1.0).json["time_limit_seconds"], 9.5);
    for (output, verdict, words) in [
        ("1 differs", "WA", "differs"),
        ("2 wrong output format", "WA", "format"),
        ("3 FAIL", "JE", "code 3"),
        ("7 points 1", "JE", "only pass or fail"),
        ("0 partially correct (0)", "JE", "_pc"),
    ] {
        assert_says(
            &lab.judge_python(&format!("print({output:?})")).gets(verdict)["message"],
            words,
        );
    }
}

#[test]
fn groups_have_points_policies_and_dependencies_in_any_order() {
    let tests = [
        ("late", 40),
        ("each", 5),
        ("each", 5),
        ("each", 10),
        ("whole", 10),
        ("whole", 10),
        ("base", 20),
    ];
    let tests = tests
        .map(|(group, points)| format!(r#"<test group="{group}" points="{points}"/>"#))
        .concat();
    let groups = r#"<groups>
        <group name="late" points-policy="complete-group"><dependencies><dependency group="whole"/></dependencies></group>
        <group name="each" points-policy="each-test"><dependencies><dependency group="base"/></dependencies></group>
        <group name="whole" points-policy="complete-group"/></groups>"#;
    let inputs = ["right", "wrong", "right", "7 points 2.5 close", "right", "wrong", "right"];
    let ran = with_tests(package("", &tests, groups, ""), &inputs).judge_python(ECHO);
    assert_eq!(
        ran.scores("WA", 27.5, 100.0).column("groups", "name"),
        json!(["whole", "late", "base", "each"])
    );
    assert_eq!(ran.column("groups", "verdict"), json!(["WA", null, "AC", "WA"]));
}

#[test]
fn the_checker_judges_what_the_interactor_wrote() {
    let interactor = r#"<interactor><source path="talk.py" type="python.3"/></interactor>"#;
    let lab = with_tests(package("", "<test/>", "", interactor), &["thgir"]);
    lab.add(&[("talk.py", "import sys\nprint(open(sys.argv[1]).read(), flush=True)\nsaid = input()\nopen(sys.argv[2], 'w').write(said)\nsys.exit(said == 'rude')")]);
    lab.judge_python("print(input()[::-1])").gets("AC");
    lab.judge_python("print(input())").gets("WA");
    lab.judge_python("print('rude')").gets("WA");
}

#[test]
fn a_standard_package_has_its_tests_and_answers_made_and_its_solutions_verified() {
    let assets = r#"<validators><validator><source path="valid.py" type="python.3"/></validator></validators><solutions>
        <solution tag="wrong-answer"><source path="solutions/same.py" type="python.3"/></solution>
        <solution tag="do-not-run"><source path="solutions/gone.py" type="python.3"/></solution>
        <solution tag="main"><source path="solutions/twice.py" type="python.3"/></solution></solutions>"#;
    let lab = package(
        "",
        r#"<test method="manual"/><test cmd="gen -n 21" method="generated" group="big"/>"#,
        "",
        assets,
    );
    lab.add(&[
        ("tests/01", "0\r\n"),
        ("files/lib.h", "#include <stdio.h>"),
        ("files/gen.c", "#include \"lib.h\"\nint main(int argc, char **argv) { puts(argv[2]); }"),
        ("valid.py", "import sys; assert (sys.stdin.read(), sys.argv[4:]) in [('0\\n', []), ('21\\n', ['big'])]"),
        ("solutions/same.py", "print(input())"),
        ("solutions/twice.py", "print(int(input()) * 2)"),
    ]);
    assert_eq!(lab.judge_python("print(0)").gets("WA")["name"], "tests/02");
    let ran = lab.assize(&["verify", "--json", "problem"]);
    let submissions = ran.json["problems"][0]["submissions"].as_array().unwrap();
    assert_eq!((ran.status, submissions.len()), (0, 2), "{}", ran.stderr);
    assert_eq!(std::fs::read_dir(lab.path("problem/tests")).unwrap().count(), 1);
}

#[test]
fn what_cannot_be_judged_is_refused_by_name() {
    let circle = r#"<groups><group name="a"><dependencies><dependency group="a"/></dependencies></group></groups>"#;
    for (judging, tests, rest, words) in [
        (r#"run-count="2""#, "<test/>", "", ["problem.xml:3", "twice"]),
        ("", r#"<test group="a" points="1"/>"#, circle, ["problem.xml:6", "circle"]),
        (
            "",
            r#"<test group="a" points="1"/>"#,
            &circle.replace("group=\"a", "group=\"b"),
            ["problem.xml:6", "no group b"],
        ),
        ("", "<test/><test/>", "", ["problem.xml", "tests/02"]),
        ("", r#"<test points="many"/>"#, "", ["problem.xml:6", "many"]),
        ("", "<test>", "", ["problem.xml:6", "XML"]),
    ] {
        with_tests(package(judging, tests, rest, ""), &["right"])
            .judge_python(ECHO)
            .is_refused(&words);
    }
}
