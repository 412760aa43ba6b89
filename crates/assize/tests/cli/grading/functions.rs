//! How a function's results are judged.

use super::function;
use crate::lab::{Lab, assert_says};

fn add_reference(lab: &Lab, source: &str) {
    lab.write("problem/reference.py", source);
    lab.write(
        "problem/assize.toml",
        format!("reference = 'reference.py'\n{}", lab.read("problem/assize.toml")),
    );
}

#[test]
fn types_are_strict() {
    let calls: String =
        (0..6).map(|n| format!("[[function.calls]]\narguments = [{n}]\nreturns = 1\n")).collect();
    let ran = function("one(n: int) -> int", &calls)
        .judge_python("def one(n): return [1, True, '1', 1.0, [1], None][n]");
    ran.has_verdicts("AC WA WA WA WA WA");
    assert_eq!(ran.message(2), "one(2) returned \"1\", expected 1");
}

#[test]
fn tolerance_and_order_are_loose_only_where_the_problem_says() {
    let call = "[[function.calls]]\nreturns = [[0.3, 1.0], [2.0]]";
    let judge = |options: &str, result: &str| {
        let lab = function("f() -> list[list[float]]", &format!("{options}\n{call}"));
        lab.judge_python(&format!("def f(): return {result}")).verdicts()
    };
    let (close, outer, inner) =
        ("[[0.1 + 0.2, 1], [2.0]]", "[[2.0], [0.3, 1.0]]", "[[2.0], [1.0, 0.3]]");
    assert_eq!([judge("", close), judge("tolerance = 1e-9", close)], ["WA", "AC"]);
    assert_eq!([judge("", outer), judge("unordered = true", outer)], ["WA", "AC"]);
    assert_eq!(
        [judge("unordered = true", inner), judge("unordered = 'deep'", inner)],
        ["WA", "AC"]
    );
    assert_eq!(judge("tolerance = 1e-9", "[[float('nan'), 1.0], [2.0]]"), "WA");
}

#[test]
fn a_crash_or_a_limit_fails_that_call_alone() {
    let calls: String =
        (0..9).map(|n| format!("[[function.calls]]\narguments = [{n}]\nreturns = {n}\n")).collect();
    let lab = function(
        "f(n: int) -> int",
        &format!("{calls}[policy]\ntime = '500ms'\nmemory = '128M'\noutput_limit = '1M'"),
    );
    let ran = lab.judge_python(
        "import os, time
def f(n):
    if n == 1:
        while time.process_time() < 20: pass
    if n == 3: os.abort()
    if n == 5: b'x' * (300 << 20)
    if n == 6: print('x' * (3 << 20))
    return 1 // (n - 7) * 0 + n",
    );
    ran.has_verdicts("AC TLE AC RTE AC MLE OLE RTE AC");
    assert_says(ran.message(7), "f(7) raised ZeroDivisionError");
    assert_says(&ran.json["tests"][7]["stderr"], "File \"a.py\", line 8");
}

#[test]
fn expected_values_come_from_the_reference_and_follow_it() {
    let lab = function("solve(a: int, b: int) -> int", "[[function.calls]]\narguments = [2, 3]");
    lab.judge_python("solve = max").is_refused(&["assize.toml:3", "nothing says what should come"]);
    add_reference(&lab, "def solve(a, b): return a + b");
    assert_eq!(
        lab.judge_python("def solve(a, b): return a * b").message(0),
        "solve(2, 3) returned 6, expected 5"
    );
    lab.write("problem/reference.py", "def solve(a, b): return a * b");
    lab.judge("a.js", "const solve = (a, b) => a * b", &[]).gets("AC");

    lab.write("problem/reference.py", "def solve(a, b): return a // 0");
    lab.judge_python("solve = max")
        .is_refused(&["reference.py", "solve(2, 3) raised ZeroDivisionError"]);
    lab.write(
        "problem/reference.py",
        "import random\ndef solve(a, b): return random.getrandbits(60)",
    );
    assert!(lab.assize(&["verify", "problem"]).stderr.contains("the same on every run"));
}

#[test]
fn a_checker_decides_and_may_give_part_of_the_points() {
    let lab = function(
        "factor(n: int) -> int",
        "checker = 'check.py'\n[[function.calls]]\narguments = [12]\npoints = 10",
    );
    lab.write(
        "problem/check.py",
        "import json, sys
(n,), result = json.load(open(sys.argv[1])), json.load(sys.stdin)
open(sys.argv[3] + 'judgemessage.txt', 'w').write('no factor' if n % result else '')
if result == 1: open(sys.argv[3] + 'score_multiplier.txt', 'w').write('0.5')
sys.exit(43 if n % result else 42)",
    );
    let judge = |result| lab.judge_python(&format!("def factor(n): return {result}"));
    judge("4").scores("AC", 10.0, 10.0);
    judge("1").scores("AC", 5.0, 10.0);
    assert_eq!(judge("5").scores("WA", 0.0, 10.0).message(0), "factor(12) returned 5: no factor");
    assert_says(judge("'4'").message(0), "not of type int");
}

#[test]
fn a_function_is_found_among_several_files_or_said_to_be_missing() {
    let lab = function("solve() -> int", "[[function.calls]]\nreturns = 5");
    lab.write("work/main.py", "print('hello')");
    lab.write("work/numbers_of_mine.py", "FIVE = 5");
    lab.write("work/answer.py", "from numbers_of_mine import FIVE\ndef solve(): return FIVE");
    lab.assize(&["judge", "--json", "problem", "work"]).gets("AC");
    assert_says(lab.judge_python("def Solve(): return 5").message(0), "a.py does not define solve");
    lab.judge("a.rb", "def solve() 5 end", &[]).is_refused(&["does not allow Ruby"]);
}

#[test]
fn an_environment_is_the_operators_to_give() {
    let lab =
        function("f() -> int", "[[function.calls]]\nreturns = 5\n[policy]\nenvironment = 'tools'");
    lab.write("shelf/lib/python3/site-packages/five.py", "VALUE = 5");
    let source = "import five\ndef f(): return five.VALUE";
    lab.judge_python(source).is_refused(&["\"tools\"", "--environment tools=FOLDER"]);
    lab.judge("a.py", source, &["--environment", "tools=shelf"]).gets("AC");
    lab.judge("a.py", source, &["--environment", "tools=."])
        .is_refused(&["submissions could read this"]);
    lab.write("config/assize/config.toml", "[environments]\ntools = '../../shelf'");
    lab.judge_python(source).gets("AC");
}

#[test]
fn mistakes_in_a_problem_are_named_with_their_line() {
    for (signature, call, words) in [
        ("f(a: integer)", "arguments = [1]", ["assize.toml:2", "linked_list[T]"]),
        ("f(a: list[int])", "arguments = [1, 2]", ["assize.toml:3", "brackets of its own"]),
        (
            "f(a: int) -> bool",
            "arguments = [1]\nreturns = 1",
            ["assize.toml:3", "1 is not of type bool"],
        ),
        ("f()", "visibility = 'hiden'", ["assize.toml:4", "after_published"]),
        ("f()", "", ["assize.toml:2", "every submission would pass"]),
        (
            "f()",
            "raises = true\n[[tests]]\nname = 'g*'\nvisibility = 'hidden'",
            ["assize.toml:5", "no test's name matches"],
        ),
    ] {
        function(signature, &format!("[[function.calls]]\n{call}"))
            .judge_python("f = 1")
            .is_refused(&words);
    }
}
