//! Suites that share a sandbox with the submission.

use serde_json::json;

use crate::lab::{Lab, assert_says};

const SUM: &str = "public class Sum { static int of(int a, int b) { BODY return a + b; } }";

fn problem(keys: &str, files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    lab.add(&[("assize.toml", &format!("reference = 'reference'\n[suite]\n{keys}"))]).add(files);
    lab
}

fn check_junit(tests: &str, hidden: &str) {
    let keys = format!(
        "framework = 'junit'\nfiles = ['SumTest.java']\n[[tests]]\nname = '{hidden}'\nvisibility = 'hidden'"
    );
    let lab = problem(
        &keys,
        &[("SumTest.java", tests), ("reference/Sum.java", &SUM.replace("BODY", ""))],
    );
    let body = "if (a == 1) System.exit(0); if (a == 2) { System.out.print(\"hm\"); return 0; }";
    let ran = lab.judge("Sum.java", SUM.replace("BODY", body), &[]);
    let test = |name: &str| {
        ran.json["tests"]
            .as_array()
            .unwrap()
            .iter()
            .find(|test| test["name"].as_str().unwrap().contains(name))
            .unwrap()
    };
    assert_eq!(
        ["one", "two", "three"].map(|name| &test(name)["verdict"]),
        ["RTE", "WA", "AC"],
        "{}",
        ran.stdout
    );
    assert_says(&test("two")["message"], "<4> but was");
    assert_eq!([&test("two")["stderr"], &test("three")["visibility"]], ["hm", "hidden"]);
    assert!(
        ran.stderr.contains("protects the host and not the grade")
            && ran.json["grade_protected"] == false
    );

    let ran = lab.judge("Sum.java", "public class Sum {}", &["--view", "student"]);
    assert_says(&ran.json["compile_output"], "of(int,int)");
    assert!(
        !ran.stdout.contains("31337") && !ran.stdout.contains("SumTest.java"),
        "{}",
        ran.stdout
    );
}

#[test]
fn junit_4() {
    let tests = "import org.junit.*;
public class SumTest {
    @Test public void one() { Assert.assertEquals(2, Sum.of(1, 1)); }
    @Test public void two() { Assert.assertEquals(4, Sum.of(2, 2)); }
    @Test public void three() { Assert.assertEquals(31337, Sum.of(31337, 0)); }
    @Ignore @Test public void four() { Assert.fail(); }
}";
    check_junit(tests, "SumTest::three");
}

#[test]
fn junit_5() {
    let tests = "import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
class SumTest {
    @Test void one() { Assertions.assertEquals(2, Sum.of(1, 1)); }
    @Nested class Inner { @Test void two() { Assertions.assertEquals(4, Sum.of(2, 2)); } }
    @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {3, 4})
    void three(int n) { Assertions.assertEquals(31337 + n, Sum.of(31337, n)); }
}";
    check_junit(tests, "*three*");
}

#[test]
fn a_command_is_judged_by_the_junit_xml_that_it_writes() {
    let script = r#"
mkdir out
for n in 1 2; do
    [ "$(./twice $n)" = $((2 * n)) ] && fault= || fault="<failure message='not $((2 * n))'/>"
    echo "<testsuite><testcase classname='twice' name='$n'>$fault</testcase></testsuite>" > out/$n.xml
done"#;
    let twice = |body| {
        format!(
            "#include <stdio.h>\nint main(int c, char **v) {{ int n = *v[1] - '0'; printf(\"%d\", {body}); }}"
        )
    };
    let keys = "framework = 'command'\nfiles = ['test.sh']\ncommand = 'cc twice.c -o twice && sh test.sh'\nresults = 'out/*.xml'";
    let lab = problem(keys, &[("test.sh", script), ("reference/twice.c", &twice("2 * n"))]);
    assert_eq!(lab.judge("mine.c", twice("n * n"), &[]).has_verdicts("WA AC").message(0), "not 2");
    let ran = lab.judge("mine.c", "nonsense", &[]);
    assert_says(ran.has_verdicts("RTE RTE").message(0), "left no out/*.xml");
    assert_says(&ran.json["tests"][0]["stderr"], "error");
}

#[test]
fn a_run_autograder_runs_unchanged_from_its_zip_and_cannot_reach_the_host() {
    let lab = problem(
        "framework = 'gradescope'\nfiles = ['autograder.zip']",
        &[("reference/work.py", "N = 1")],
    );
    let runner = "
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
with open('/autograder/results/results.json', 'w') as f:
    JSONTestRunner(stream=f).run(unittest.defaultTestLoader.discover('.'))";
    let tests = "
import unittest, work
from gradescope_utils.autograder_utils.decorators import weight, visibility
class T(unittest.TestCase):
    @weight(3)
    def test_a(self): self.assertGreater(work.N, 0)
    @weight(2)
    @visibility('hidden')
    def test_b(self): self.assertEqual(work.N, 1)";
    let start = "#!/usr/bin/env bash\r\ncp /autograder/submission/work.py /autograder/source\r\ncd /autograder/source\r\npython3 run.py\r\n";
    lab.zip(
        "problem/autograder.zip",
        &[("run_autograder", start), ("run.py", runner), ("test_it.py", tests)],
    );
    let ran = lab.judge_python("N = 2");
    assert_eq!(
        ran.scores("WA", 3.0, 5.0).column("tests", "visibility"),
        json!(["visible", "hidden"])
    );

    let canary = lab.write("canary", "1");
    lab.judge_python(&format!("N = int(open({canary:?}).read())")).scores("WA", 0.0, 5.0);
}
