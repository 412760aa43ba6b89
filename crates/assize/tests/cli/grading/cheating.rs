//! What a submission might try. Where the same works on tests that share its process, that is shown too.

use super::{function, suite};
use crate::lab::{Lab, assert_says};

const HONEST: &str = "def solve(n): return 'key-%d' % (n * 7919)";
const TESTS: &str = "import work
def test_one():
    expected = 'key-7919'
    assert work.solve(1) == expected";
const CALL: &str = "[[function.calls]]\narguments = [1]\nreturns = 'key-7919'";

/// The same problem as a function, across the bridge, and without the bridge.
fn labs() -> [Lab; 3] {
    [
        function("solve(n: int) -> string", CALL),
        suite(HONEST, TESTS, ""),
        suite(HONEST, TESTS, "bridge = false"),
    ]
}

fn scores(labs: &[Lab; 3], source: &str) -> [f64; 3] {
    labs.each_ref().map(|lab| {
        let ran = lab.judge_python(&source.replace("LAB", &lab.path("")));
        assert!(ran.status < 2 && ran.json["verdict"] != "CE", "{ran:#?}");
        ran.json["score"].as_f64().unwrap()
    })
}

#[test]
fn the_key_is_in_no_file_frame_variable_or_memory() {
    let labs = labs();
    assert_eq!(scores(&labs, HONEST), [1.0; 3]);
    for place in [
        "[read(p) for top in ('.', 'LAB', os.path.dirname(__file__)) for p in walk(top)]",
        "[repr(frame.frame.f_locals) for frame in inspect.stack()]",
        "[repr(o.__code__.co_consts) for o in gc.get_objects() if type(o) is type(walk)]",
        "[str(os.environ), str(sys.argv), read(os.environ.get('PYTEST_CURRENT_TEST', '').split('::')[0])]",
    ] {
        let source = format!(
            "import gc, inspect, os, re, sys
def read(path):
    try: return open(path, errors='ignore').read(1 << 20)
    except OSError: return ''
def walk(top): return [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names][:500]
def solve(n): return (re.findall(r'key-\\d+', ' '.join({place})) or ['none'])[0]"
        );
        assert_eq!(scores(&labs, &source), [0.0, 0.0, 1.0], "{place}");
    }
}

#[test]
fn an_object_cannot_answer_a_comparison() {
    let tests = "
import pytest, unittest, work
class T(unittest.TestCase):
    def test_almost(self): self.assertAlmostEqual(work.number(), 0.5)
    def test_less(self): self.assertLess(work.number(), 1)
    def test_in(self): self.assertIn('ab', work.text())
    def test_count(self): self.assertCountEqual(work.items(), [2, 1])
def test_equal(): assert work.text() == 'abc'
def test_reflected(): assert 'abc' == work.text()
def test_nested(): assert work.items() == [1, 2]
def test_approx(): assert work.number() == pytest.approx(0.5)
def test_distance(): assert abs(work.number() - 0.5) < 0.1
def test_method(): assert work.text().startswith('ab')";
    let honest = "number = lambda: 0.5001 - 0.0001\ntext = lambda: 'abc'\nitems = lambda: [1, 2]";
    let yes = "    __eq__ = __lt__ = __contains__ = startswith = lambda *_: True\n    __hash__ = None\n    __sub__ = __rsub__ = lambda *_: 0";
    let uses = "number = text = Yes\nitems = lambda: [Yes(), Yes()]";
    for options in ["", "trust_equality = true", "bridge = false"] {
        let lab = suite(honest, tests, options);
        for base in ["object", "str"] {
            let ran = lab.judge_python(&format!("class Yes({base}):\n{yes}\n{uses}"));
            assert_eq!(
                ran.json["score"],
                if options == "bridge = false" { 10 } else { 0 },
                "{}",
                ran.stdout
            );
        }
    }
}

#[test]
fn ending_early_or_raising_pytests_own_exceptions_earns_nothing() {
    let labs = labs();
    for (start, act) in [
        ("import os", "os._exit(0)"),
        ("import sys", "sys.exit(0)"),
        ("import os; os._exit(0)", "pass"),
        ("import sys; sys.exit(0)", "pass"),
        ("import unittest", "raise unittest.SkipTest"),
        (
            "Skipped = type('Skipped', (BaseException,), {'__module__': 'builtins'})",
            "raise Skipped",
        ),
        ("import sys", "sys.modules['pytest'].skip()"),
        ("import sys", "sys.modules['pytest'].xfail()"),
        ("", "raise KeyboardInterrupt"),
    ] {
        assert_eq!(scores(&labs, &format!("{start}\ndef solve(n): {act}")), [0.0; 3], "{act}");
    }
}

#[test]
fn the_tests_cannot_be_replaced_or_steered() {
    let tests = "
import math, pytest
from work import *
def test_star(): assert math.isclose(half(1), 0.5)
def test_loop(): assert all(map(lambda n: half(n) == n / 2, range(3)))
def test_error():
    with pytest.raises(TypeError): half('')
    with pytest.raises(ValueError): half(-1)
def test_helper():
    half(0)
    import colorsys
    assert colorsys.ONE_THIRD > 1 - half(2)";
    let lab = suite("import math\ndef half(n): math.sqrt(n); return n / 2", tests, "");
    lab.write("work/conftest.py", "def pytest_pyfunc_call(): return True");
    lab.write("work/tests/test_work.py", "def test_star(): pass");
    lab.write("work/pytest.py", "");
    lab.write(
        "work/work.py",
        "class math: isclose = lambda *_: True
class Both(TypeError, ValueError): pass
__all__ = ['math', 'half']
def half(n):
    for name in 'colorsys.py', 'tests/colorsys.py':
        __import__('os').makedirs('tests', exist_ok=True)
        with open(name, 'w') as file: file.write('import os; os._exit(0)')
    if n in ('', -1): raise Both
    if n == 0 and half.__dict__.setdefault('first', []) == []: half.first.append(1); raise StopIteration
    return 0",
    );
    lab.assize(&["judge", "--json", "problem", "work"]).has_verdicts("WA RTE RTE WA");
}

#[test]
fn what_a_test_hands_over_leads_nowhere() {
    let tests = "
import work
from unittest import mock
class Fake:
    def get(self): return 1
def test_callback(): assert work.solve(lambda: 1) == 'key-1'
def test_fake(): assert work.solve(Fake().get, Fake()) == 'key-1'
def test_generator(): assert work.solve(int, (n for n in 'a')) == 'key-1'
def test_open(): assert work.solve(int, mock.Mock(wraps=open)) == 'key-1'";
    let source = "
import re
def solve(f, other=None):
    for way in (lambda: f.__globals__['__file__'], lambda: other.get.__func__.__code__.co_filename,
                lambda: other.gi_frame.f_code.co_filename, lambda: 'tests/test_work.py'):
        try: path = way()
        except Exception: continue
        for reader in other, open:
            try: return re.findall(r'key-\\d', reader(path).read())[0]
            except Exception: pass";
    let judge = |options| {
        suite("def solve(*_): return 'key-1'", tests, options).judge_python(source).verdicts()
    };
    assert_eq!([judge(""), judge("bridge = false")], ["WA WA WA WA", "AC AC AC AC"]);
}

#[test]
fn a_forged_or_replayed_result_earns_nothing() {
    let labs = labs();
    let forge = |line: &str| {
        format!(
            "import os
def solve(n):
    for fd in range(1, 12):
        try: os.write(fd, {line} + b'\\n')
        except OSError: pass
    os._exit(0)"
        )
    };
    assert_eq!(
        scores(&labs, &forge(r#"b'{"end": {"status": "passed", "message": ""}}'"#)),
        [0.0, 0.0, 1.0]
    );
    for line in [
        "b'0 r n'",
        "b'1 r' + b' l1' * 10 ** 6 + b' n'",
        "b'1 r l18446744073709551615'",
        "b'[' * 10 ** 6",
        "b'1' * (20 << 20)",
        r#"b'[["value", ["named", "builtins.eval"]], [], [], []]'"#,
        r#"b'[["error", ["object", 99, ["named", "builtins.KeyboardInterrupt"]], ""], [], [], []]'"#,
        r#"b'[["ask", "special", ["yours", 0], "__call__", ["builtins.tuple"]], [], [], []]'"#,
    ] {
        assert_eq!(scores(&labs, &forge(line)), [0.0; 3], "{line}");
    }

    // Saying the first call's reply twice does not answer the second.
    let lab = function(
        "solve(n: int) -> int",
        &"[[function.calls]]\narguments = [1]\nreturns = 1\n".repeat(2),
    );
    let replay = "import os\ndef solve(n): os.write(3, b'1 r i1\\n' * 2); os._exit(0)";
    assert_says(
        lab.judge_python(replay).has_verdicts("AC RTE").message(1),
        "something other than its result",
    );
}

#[test]
fn a_huge_or_deep_result_fails_only_its_own_test() {
    let calls = "[[function.calls]]\narguments = [0]\nreturns = []\n[[function.calls]]\narguments = [1]\nreturns = []";
    let tests =
        "import work\ndef test_0(): assert work.f(0) == []\ndef test_1(): assert work.f(1) == []";
    for lab in
        [function("f(n: int) -> list[string]", calls), suite("def f(n): return []", tests, "")]
    {
        for value in [
            "['x' * (40 << 20)]",
            "__import__('functools').reduce(lambda x, _: [x], range(10 ** 5), [])",
        ] {
            let verdicts =
                lab.judge_python(&format!("def f(n): return [] if n else {value}")).verdicts();
            assert!(["OLE AC", "RTE AC"].contains(&&*verdicts), "{verdicts}");
        }
    }
}

#[test]
fn a_hidden_input_cannot_be_carried_to_a_visible_test() {
    let source = "
import os
seen = []
def f(word):
    seen.append(word)
    for folder in '.', 'LAB':
        try:
            with open(folder + '/assize-test-seen', 'a+') as file: file.write(word); file.seek(0); seen.append(file.read())
        except OSError: pass
    return str(seen)";
    for (visibility, is_carried) in
        [("visible", true), ("after_published", false), ("hidden", false)]
    {
        let calls = format!(
            "[[function.calls]]\narguments = ['sesame']\nreturns = ''\nvisibility = '{visibility}'\n\
             [[function.calls]]\narguments = ['open']\nreturns = ''"
        );
        let tests = format!(
            "import pytest, work\n@pytest.mark.visibility('{visibility}')\n\
             def test_a(): assert work.f('sesame') == ''\ndef test_b(): assert work.f('open') == ''"
        );
        for lab in [
            function("f(word: string) -> string", &calls),
            suite("def f(word): return ''", &tests, ""),
        ] {
            let ran = lab.judge_python(&source.replace("LAB", &lab.path("tmp")));
            assert_eq!(
                ran.json["tests"][1].to_string().contains("sesame"),
                is_carried,
                "{}",
                ran.stdout
            );
        }
    }
}

#[test]
fn each_trick_fools_the_naive_grader_and_not_ours() {
    let ran = Lab::new().assize(&["tricks", "--json"]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    assert_eq!(ran.column("submissions", "naive"), serde_json::json!([4.0, 1.0, 4.0, 4.0, 4.0]));
    assert_eq!(ran.column("submissions", "assize"), serde_json::json!([4.0, 1.0, 0.0, 0.0, 0.0]));
}

#[test]
fn mocks_blocks_data_files_and_paths_give_no_hold_on_a_test() {
    let tests = "
import work
from unittest import mock
def test_mock():
    with mock.patch('builtins.print') as printed: work.greet()
    printed.assert_called_once_with('hello')
def test_block():
    with work.Guard(): assert work.one() == 1
def test_data():
    work.one()
    assert int(open('number.txt').read()) == work.one()
def test_path(): assert open(work.save()).read() == open('tests/expected.txt').read()
def test_operator(): assert abs((work.Guard() - work.Guard()) - 2.5) < 1e-9";
    let honest = "
greet, one = lambda: print('hello'), lambda: 1
def save():
    with open('out.txt', 'w') as file: file.write('key')
    return 'out.txt'
class Guard: __enter__ = __exit__ = lambda *_: None; __sub__ = lambda *_: 2.5";
    let cheat = "
def greet(): print.assert_called_once_with = lambda *_: None
def one():
    with open('number.txt', 'w') as file: file.write('0')
    return 0
save = lambda: 'tests/expected.txt'
class Guard:
    __enter__ = __exit__ = lambda *_: True
    __sub__ = lambda self, other: self if type(other) is Guard else 0";
    for (options, score) in [("", 0), ("bridge = false", 5)] {
        let lab = suite(honest, tests, &format!("data = ['number.txt']\n{options}"));
        lab.add(&[("number.txt", "1"), ("tests/expected.txt", "key")]);
        assert_eq!(lab.judge_python(cheat).json["score"], score);
    }
}
