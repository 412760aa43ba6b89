//! What ordinary tests can do across the bridge. `verify` holds each against plain pytest.

use serde_json::json;

use super::suite;
use crate::lab::{Lab, assert_says};

#[track_caller]
fn verifies(lab: &Lab, tests: usize) {
    let ran = lab.assize(&["verify", "--json", "problem"]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    assert_eq!(ran.json["problems"][0]["tests"].as_array().unwrap().len(), tests);
}

#[test]
fn data_keeps_its_types_its_aliases_and_its_changes() {
    let work = "
def same(x): return x
def sort(xs): xs.sort()
class Log:
    def __init__(self, lines): self.lines = lines
    def add(self, line): self.lines.append(line)
    def count(self): return len(self.lines)
def square(): row = [0]; return [row, row]
def view(): return {'a': 1}.keys()";
    let tests = r"
import collections as c, datetime as d, decimal, fractions, math, pathlib, pytest, work
@pytest.mark.parametrize('x', [
    None, True, 1, 1.0, -10 ** 500, 1j, 'å\ud800', b'\xff\r\n', (1, [2]), {1}, frozenset('a'), {(1, 2): {}},
    range(3), bytearray(b'a'), c.Counter('aab'), c.deque([1], 3), c.defaultdict(list), c.OrderedDict(a=1),
    d.datetime(2020, 1, 2, tzinfo=d.timezone.utc), d.timedelta(1), decimal.Decimal('0.10'),
    fractions.Fraction(1, 3), pathlib.Path('a/b'), int, ValueError], ids=lambda x: type(x).__name__)
def test_same(x): assert work.same(x) == x and type(work.same(x)) is type(x)
def test_nan(): assert math.isnan(work.same(math.nan)) and work.view() == {'a'}
def test_in_place():
    xs = [2, 1]
    work.sort(xs)
    assert xs == [1, 2] and work.same(xs) is xs
def test_kept():
    lines = []
    log = work.Log(lines)
    log.add('a')
    lines.append('b')
    assert lines == ['a', 'b'] and log.count() == 2
def test_aliases():
    square, cycle = work.square(), []
    cycle.append(cycle)
    assert square[0] is square[1] and work.same(cycle)[0] is cycle";
    verifies(&suite(work, tests, ""), 29);
}

#[test]
fn classes_errors_and_callbacks_work() {
    let work = "
import collections, enum
Point = collections.namedtuple('Point', 'x y')
class Colour(enum.Enum): RED = 1; BLUE = 2
class Broke(ValueError):
    def __init__(self, short): super().__init__(f'{short} short'); self.short = short
class Account:
    '''Holds money.'''
    RATE = 2
    def __init__(self, balance=0): self.balance = balance
    def take(self, n):
        if n > self.balance: raise Broke(n - self.balance)
    def __iter__(self): yield from range(self.balance)
    def __add__(self, n): return type(self)(self.balance + n)
    def __str__(self): return f'${self.balance}'
    def __enter__(self): return self
    def __exit__(self, kind, *_): return kind is KeyError
class Savings(Account): pass
class Row(list): pass
def apply(f, x): return f(x)
def notify(listener): listener.tell('done', loudly=True); return listener.name
def read(name): return open(name).read()";
    let tests = "
import pytest, unittest
from unittest import mock
from work import *
import work
class Accounts(unittest.TestCase):
    def test_classes(self):
        one = Savings(balance=2) + 1
        self.assertTrue(isinstance(one, Account) and type(one) is Savings and not callable(one))
        one.balance -= 1
        self.assertEqual((list(one), str(one), 1 in one, Account.RATE), ([0, 1], '$2', True, 2))
        self.assertEqual(Account.__doc__, 'Holds money.')
        with one: raise KeyError
    def test_errors(self):
        with self.assertRaisesRegex(ValueError, '3 short') as caught: Account().take(3)
        self.assertEqual((type(caught.exception), caught.exception.short), (Broke, 3))
        with self.assertRaises(FileNotFoundError) as caught: read('nothing')
        self.assertEqual((caught.exception.errno, caught.exception.filename), (2, 'nothing'))
def test_values():
    assert work.Point(1, 2) == (1, 2) and work.Point(1, 2).y == 2 and Row([1]) == [1]
    assert Colour(1) is Colour.RED != Colour['BLUE'] and len(list(Colour)) == 2
def test_callbacks():
    assert apply(lambda x: apply(abs, x), -2) == 2
    class Mine(Exception): pass
    def fail(x): raise Mine
    with pytest.raises(Mine): apply(fail, 0)
def test_fakes():
    class Fake:
        name = 'fake'
        def tell(self, word, loudly): self.heard = word
    fake, spy = Fake(), mock.Mock()
    assert notify(fake) == 'fake' and fake.heard == 'done' and notify(spy) is spy.name
    spy.tell.assert_called_once_with('done', loudly=True)";
    verifies(&suite(work, tests, ""), 5);
}

#[test]
fn printing_input_patches_files_and_scripts_work() {
    let work = "
import os, random, sys
def greet(): print('Hello,', input('Name? ')); print('!', file=sys.stderr)
def total(): return sum(map(int, sys.stdin))
def roll(): return random.randint(1, 10 ** 9)
def double(): return 2 * roll()
def home(): return os.environ['PLACE']
def shout(source, target):
    with open(target, 'w') as file: file.write(open(source).read().upper())
if __name__ == '__main__': greet()";
    let tests = r"
import io, os, random, runpy, subprocess, sys, work
from unittest.mock import mock_open, patch
def test_capture(capsys, monkeypatch):
    monkeypatch.setattr('sys.stdin', io.StringIO('Ada\n1\n2\n'))
    work.greet()
    assert capsys.readouterr() == ('Name? Hello, Ada\n', '!\n') and work.total() == 3
@patch('builtins.input', return_value='Bo')
@patch('builtins.print')
def test_builtins(printed, _):
    work.greet()
    printed.assert_any_call('Hello,', 'Bo')
def test_patches(monkeypatch):
    with patch('work.roll', return_value=4): assert work.double() == 8
    with patch('random.randint', return_value=3): assert work.double() == 6
    with patch('work.random.randint', return_value=5): assert work.double() == 10
    random.seed(1)
    assert work.roll() == random.Random(1).randint(1, 10 ** 9)
    monkeypatch.setenv('PLACE', 'here')
    assert work.home() == 'here'
def test_files(tmp_path, monkeypatch):
    (tmp_path / 'in').write_text('abc')
    work.shout(tmp_path / 'in', str(tmp_path / 'out'))
    assert (tmp_path / 'out').read_text() == 'ABC'
    work.shout('words.txt', 'loud.txt')
    assert open('loud.txt').read() == 'DATA'
    monkeypatch.chdir(tmp_path)
    work.shout('in', 'again')
    assert os.path.getsize('again') == 3
def test_mock_open():
    with patch('builtins.open', mock_open(read_data='x')) as opened: work.shout('a', 'b')
    opened().write.assert_called_once_with('X')
def test_script(capsys):
    ran = subprocess.run([sys.executable, 'work.py'], input='Cy', capture_output=True, text=True, timeout=9)
    assert (ran.returncode, ran.stdout) == (0, 'Name? Hello, Cy\n')
    with patch('builtins.input', return_value='Di'): runpy.run_path('work.py', run_name='__main__')
    assert capsys.readouterr().out == 'Hello, Di\n'";
    let lab = suite(work, tests, "data = ['words.txt']");
    verifies(lab.add(&[("words.txt", "data")]), 6);
}

#[test]
fn numpy_comes_from_an_environment_and_its_arrays_cross() {
    let work = "import numpy\ndef scale(a): a *= 2; return a.sum(), numpy.eye(2, dtype='int8')";
    let tests = "
import numpy, work
def test_arrays():
    a = numpy.arange(4.0).reshape(2, 2).T
    total, eye = work.scale(a)
    numpy.testing.assert_allclose(a, [[0, 4], [2, 6]])
    assert total == 12 and type(total) is numpy.float64 and eye.dtype == 'int8'";
    let lab = suite(work, tests, "[policy]\nenvironment = 'numpy'");
    let folder = std::env::var("ASSIZE_TEST_NUMPY")
        .expect("scripts/check installs NumPy, and names its folder here");
    let ran = lab.assize(&["verify", "problem", "--environment", &format!("numpy={folder}")]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
}

#[test]
fn what_cannot_cross_is_said_so_and_equality_is_an_opt_in() {
    let work = "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Point: x: int";
    let refusal = |test: &str, words: &str| {
        let lab = suite(work, &format!("from work import *\ndef test_it():\n    {test}"), "");
        lab.judge_python(work)
            .is_refused(&["passes under plain pytest, and across the bridge it fails", words]);
    };
    refusal("class Mine(Point): pass", "Mine extends a class from the other side");
    refusal("import doctest, work; doctest.testmod(work)", "doctest cannot");
    refusal("assert len({Point(1), Point(2)}) == 2", "trust_equality");
    refusal("assert Point(1) == Point(1)", "trust_equality");
    let tests = "from work import Point\ndef test_it(): assert Point(1) == Point(1) != Point(2)";
    let lab = suite(work, tests, "trust_equality = true");
    lab.judge_python(work).gets("AC");
    lab.judge_python("class Point:\n    def __init__(self, x): pass").gets("WA");
}

#[test]
fn a_crash_or_a_limit_fails_that_test_alone() {
    let tests = "import pytest, work\n@pytest.mark.parametrize('n', range(9))\ndef test_f(n): assert work.f(n) == n";
    let lab = suite(
        "def f(n): return n",
        tests,
        "[policy]\ntime = '1s'\nmemory = '128M'\noutput_limit = '1M'",
    );
    let ran = lab.judge_python(
        "import os, time
def f(n):
    if n == 1:
        while time.process_time() < 20: pass
    if n == 3: os.abort()
    if n == 4: b'x' * (300 << 20)
    if n == 5: print('x' * (3 << 20))
    if n == 6: print('thinking'); return 0
    return 1 // (n - 7) * 0 + n",
    );
    ran.has_verdicts("AC TLE AC RTE MLE OLE WA RTE AC");
    assert_says(ran.message(6), "assert 0 == 6");
    assert_eq!(ran.json["tests"][6]["stderr"], "thinking\n");
    assert_says(ran.message(7), "File \"work.py\", line 9, in f");
    assert_says(
        lab.judge_python("import nothing_there").message(8),
        "No module named 'nothing_there'",
    );
    lab.judge_python("def f(:").gets("CE");
}

#[test]
fn points_and_visibilities_come_from_decorators_marks_and_rules() {
    let tests = "
import pytest, unittest, work
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
class T(unittest.TestCase):
    @weight(2)
    @visibility('after_due_date')
    @number('1.1')
    def test_a(self):
        '''It is there'''
        self.assertEqual(check_submitted_files(['work.py', 'other.py']), ['other.py'])
    @partial_credit(10)
    def test_b(self, set_score=None): set_score(work.N)
    @leaderboard('n', 'asc')
    def test_c(self, set_leaderboard_value=None): set_leaderboard_value(work.N)
    @weight(1)
    @hide_errors('try again')
    def test_d(self): self.assertEqual(work.N, 10)
    @unittest.skip('not this year')
    def test_e(self): pass
@pytest.mark.points(3)
def test_f(): pass
def test_g(): pass";
    let lab =
        suite("N = 10", tests, "[[tests]]\nname = '*test_g'\npoints = 4\nvisibility = 'hidden'");
    let ran = lab.judge("a.py", "N = 6.5", &["--gradescope", "results.json"]);
    ran.scores("WA", 15.5, 20.0);
    assert_eq!(ran.column("tests", "max_score"), json!([2, 10, 0, 1, 3, 4]));
    assert_eq!(
        ran.column("tests", "visibility"),
        json!(["after_due_date", "visible", "visible", "visible", "visible", "hidden"])
    );
    assert_eq!(ran.message(3), "try again");
    let results: serde_json::Value = lab.read("results.json").parse().unwrap();
    assert_eq!(results["leaderboard"], json!([{ "name": "n", "value": 6.5, "order": "asc" }]));
    assert_eq!(
        [&results["tests"][0]["name"], &results["tests"][0]["number"]],
        ["It is there", "1.1"]
    );
    lab.judge_python("N = 1e9").scores("WA", 19.0, 20.0);
}

#[test]
fn a_right_solution_may_be_made_otherwise_than_the_reference() {
    let tests = "
from work import *
def test_identity():
    a, b = Book(), Book()
    assert b in shelf(a, b) and shelf(a, b)[1] is b
def test_loop():
    for key in stock(): assert stock()[key]";
    let lab = suite(
        "class Book: pass\ndef shelf(*books): return list(books)\ndef stock(): return {'a': 1}",
        tests,
        "",
    );
    lab.write(
        "work/parts.py",
        "import dataclasses\n@dataclasses.dataclass\nclass Book: pass\nclass Shelf(list): pass",
    );
    let work = "import collections\nfrom parts import *\nALL = collections.OrderedDict(a=1, b=2)";
    lab.write(
        "work/work.py",
        format!("{work}\ndef shelf(*books): return Shelf(books)\ndef stock(): return ALL"),
    );
    lab.assize(&["judge", "--json", "problem", "work"]).gets("AC");
}

#[test]
fn patches_logs_and_warnings_reach_a_test_that_forbids_them() {
    let tests = "
import pytest, warnings, work
from unittest.mock import patch
def test_builtin():
    with patch('builtins.sorted', side_effect=AssertionError): work.f()
def test_module(monkeypatch):
    monkeypatch.setattr('math.sqrt', lambda n: 1 / 0)
    work.f()
def test_log(caplog): work.f(); assert not caplog.records
def test_warning():
    warnings.simplefilter('error')
    work.f()";
    let lab = suite("def f(): pass", tests, "");
    lab.write("work/scratch.py", "not Python at all");
    lab.write("work/Work.py", "import logging, math, warnings\ndef f(): sorted([]), math.sqrt(1), logging.error('no'), warnings.warn('no')");
    lab.assize(&["judge", "--json", "problem", "work"]).has_verdicts("WA RTE WA RTE");
}
