//! DMOJ's problems.

use serde_json::json;

use super::ECHO;
use crate::lab::{Lab, assert_says, c};

/// With the files `right`, `wrong`, and the answer that `right` matches.
fn problem(init: &str) -> Lab {
    let lab = Lab::new();
    lab.add(&[("init.yml", &format!("time_limit: 10\n{init}")), ("right", "a"), ("wrong", "b")]);
    lab
}

#[test]
fn batches_score_as_a_whole_and_a_failed_pretest_ends_it_all() {
    let lab = problem(
        "out: right\npoints: 5\ntest_cases:
- {in: right}
- batched: [{in: wrong}, {in: right}]
- {batched: [{in: right}, {in: right}], points: 20}
- {batched: [{in: right}], dependencies: [2, 1]}
- {in: wrong, points: 0}
- {in: right}",
    );
    let ran = lab.judge_python(ECHO);
    let verdicts = json!(["AC", "WA", null, "AC", "AC", null, "WA", null]);
    assert_eq!(ran.scores("WA", 25.0, 40.0).column("tests", "verdict"), verdicts);
}

#[test]
fn each_standard_checker_accepts_its_own_likenesses() {
    let cases = [
        ("standard", "a b\nc", "\n a  b \n\nc", "a\nb c"),
        ("identical", "a b\rc", "a b\r\nc\r\n", "a  b"),
        ("{name: floats, args: {precision: 2}}", "x 50 0", "x 50.4 0.009", "x 50.6 0"),
        ("floatsabs", "1000", "1000.0000009", "1000.00001"),
        ("floatsrel", "0.001", "0.0010000009", "0.0010001"),
        ("sorted", "a b\nc", "c\n\na  b", "b a\nc"),
        ("unordered", "a b\nb", "b b a", "a a b"),
        ("easy", "Ab c", "cba", "abcc"),
        ("linecount", "a\nb", " a\n\nb ", "a\nc"),
    ];
    let (lab, mut init) = (Lab::new(), "time_limit: 10\ntest_cases:\n".to_owned());
    for (number, (checker, answer, right, wrong)) in cases.into_iter().enumerate() {
        for (name, text) in [("out", answer), ("right", right), ("wrong", wrong)] {
            lab.add(&[(&format!("{number}.{name}"), text)]);
        }
        for input in ["right", "wrong"] {
            init += &format!("- {{in: {number}.{input}, out: {number}.out, checker: {checker}}}\n");
        }
    }
    let ran = lab.add(&[("init.yml", &init)]).judge_python(ECHO);
    assert_eq!(
        ran.scores("WA", 9.5, 18.0).column("tests", "verdict"),
        json!(["AC", "WA"].repeat(9))
    );
}

#[test]
fn bridged_checkers_speak_each_protocol() {
    let obey = "import sys; code, _, words = open(sys.argv[2]).read().partition(' '); print(words); print(words, file=sys.stderr); sys.exit(int(code))";
    for (kind, output, verdict, score) in [
        ("default", "0", "AC", 10.0),
        ("default", "2", "JE", 0.0),
        ("testlib", "7 points 4", "AC", 4.0),
        ("testlib", "7 points 11", "JE", 0.0),
        ("coci", "7 partial 1/4", "AC", 2.5),
        ("coci", "7 partial 1/0", "JE", 0.0),
        ("peg", "1 3\n10", "AC", 3.0),
        ("peg", "1", "WA", 0.0),
    ] {
        let lab = problem(&format!(
            "checker: {{name: bridged, args: {{files: c.py, lang: PY3, type: {kind}}}}}\ntest_cases: [{{points: 10}}]"
        ));
        lab.add(&[("c.py", obey)])
            .judge_python(&format!("print({output:?})"))
            .scores(verdict, score, 10.0);
    }
}

#[test]
fn points_in_percent_are_refused_only_where_they_are_asked_for() {
    let judge = |is_asked_for: bool| {
        let args = format!("files: c.py, treat_checker_points_as_percentage: {is_asked_for}");
        problem(&format!("checker: {{name: bridged, args: {{{args}}}}}\ntest_cases: [{{}}]"))
            .add(&[("c.py", "pass")])
            .judge_python("pass")
    };
    judge(false).gets("AC");
    judge(true).is_refused(&["percent"]);
}

#[test]
fn a_python_checker_is_called_as_dmoj_calls_it() {
    let lab = problem(
        "checker: {name: check.py, args: {share: 0.25}}\ntest_cases: [{in: right, out: wrong, points: 8}]",
    );
    let checker = "from dmoj.result import CheckerResult
from dmoj.checkers import standard
def check(output, answer, judge_input, point_value, share, **rest):
    return standard.check(output, answer, **rest) or CheckerResult(output == judge_input, point_value * share, 'an echo')";
    lab.add(&[("check.py", checker)]).judge_python("print('b')").scores("AC", 8.0, 8.0);
    assert_eq!(lab.judge_python(ECHO).scores("AC", 2.0, 8.0).gets("AC")["message"], "an echo");
    lab.add(&[("check.py", "\ndef check(a, b, submission_source, **rest): pass")]);
    lab.judge_python(ECHO).is_refused(&["check.py:2", "submission_source"]);
}

#[test]
fn neither_side_of_an_unbuffered_conversation_has_to_flush() {
    let lab = problem(
        "unbuffered: yes\ninteractive: {files: talk.c, flags: [-DWORD=7]}\ntest_cases: [{in: right}]",
    );
    lab.add(&[(
        "talk.c",
        &c(r#"int n; puts("1"); scanf("%d", &n); puts("2"); return n != WORD;"#),
    )]);
    lab.judge_c(r#"int n; scanf("%d", &n); puts("7"); scanf("%d", &n);"#).gets("AC");
    lab.judge_c(r#"puts("8");"#).gets("WA");
}

#[test]
fn cases_are_found_in_an_archive_by_their_names_or_are_generated() {
    let lab = problem("archive: data.zip\ntest_cases: {case_points: [1, 2, 4]}");
    let names =
        ["t.10", "t.2.1", "t.2.2", "t.1"].map(|stem| [format!("{stem}.in"), format!("{stem}.out")]);
    let entries: Vec<_> = names
        .iter()
        .flatten()
        .map(|name| (name.as_str(), if name == "t.2.2.in" { "b" } else { "a" }))
        .collect();
    lab.zip("problem/data.zip", &entries);
    assert_eq!(
        lab.judge_python(ECHO).scores("WA", 5.0, 7.0).column("tests", "name"),
        json!(["1", "batch1/1", "batch1/2", "3"])
    );

    let lab = problem(
        "generator: make.py\ntest_cases: [{generator_args: [1, true]}, {generator_in: wrong}]",
    );
    lab.add(&[(
        "make.py",
        "import sys; print(*sys.argv[1:], sys.stdin.read()); print('1 True', file=sys.stderr)",
    )]);
    assert_says(
        &lab.judge_python(ECHO).scores("WA", 1.0, 2.0).gets("WA")["message"],
        "expected 1, got b",
    );
    lab.add(&[("make.py", "exit(5)")]).judge_python(ECHO).is_refused(&["make.py", "code 5"]);
}

#[test]
fn what_cannot_be_judged_is_refused_by_name() {
    for (init, words) in [
        ("custom_judge: grader.py", "custom judges"),
        ("test_cases+: '[]'", "dynamic keys"),
        ("test_cases: [{in: right, checker: rstripped}]", "rstripped"),
        ("test_cases: [{in: ../a.py}]", "../a.py is not a file"),
        ("test_cases: [{batched: [{in: right}], dependencies: [1]}]", "not an earlier batch"),
    ] {
        problem(init).judge_python(ECHO).is_refused(&["init.yml:2", words]);
    }
}

#[test]
fn a_signature_grader_calls_the_submission_in_place_of_its_own_main() {
    let lab = problem("signature_grader: {entry: g.c, header: g.h}\ntest_cases: [{out: right}]");
    lab.add(&[("g.h", "#define FIRST 'a'\nint letter(void);"), ("g.c", &c("putchar(letter());"))]);
    let source = "int letter() { return FIRST; } int main() { return 1; }";
    lab.judge("main.c", source, &[]).gets("AC");
    lab.judge("main.cpp", source, &[]).gets("AC");
    lab.judge_python("print('a')").is_refused(&["does not allow Python"]);
}
