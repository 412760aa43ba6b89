//! What students and Gradescope are told.

use serde_json::{Value, json};

use super::function;
use crate::lab::Lab;

const LEAKY: &str = "def f(word):\n    print(word)\n    return word";

/// One test of each visibility, named after its input.
fn four_tests() -> Lab {
    let visibilities = [
        ("plain", "visible"),
        ("due", "after_due_date"),
        ("later", "after_published"),
        ("never", "hidden"),
    ];
    let call = |(word, visibility)| {
        format!(
            "[[function.calls]]\nname = '{word}!'\narguments = ['{word}!']\nreturns = 'ok'\nvisibility = '{visibility}'\n"
        )
    };
    function("f(word: string) -> string", &visibilities.map(call).concat())
}

#[test]
fn each_reader_sees_the_tests_that_are_open_to_them_and_no_others() {
    let lab = four_tests();
    lab.write("a.py", LEAKY);
    for (reader, count) in
        [("student", 1), ("after_due_date", 2), ("after_published", 3), ("staff", 4)]
    {
        for format in ["--json", "--all"] {
            let ran = lab.assize(&["judge", "problem", "a.py", "--view", reader, format]);
            let seen = ["plain!", "due!", "later!", "never!"]
                .map(|word| format!("{ran:?}").contains(word));
            assert_eq!(seen, [0, 1, 2, 3].map(|place| place < count), "{ran:#?}");
        }
    }
}

#[test]
fn nothing_tells_a_student_whether_the_hidden_tests_passed() {
    let lab = four_tests();
    let told = |source: &str| {
        let mut ran = lab.judge("a.py", source, &["--view", "student"]);
        ["cpu_seconds", "wall_seconds", "memory_bytes"]
            .iter()
            .for_each(|key| _ = ran.json["tests"][0][key].take());
        let text = lab.assize(&["judge", "problem", "a.py", "--view", "student"]).stdout;
        (ran.status, ran.json, text.lines().last().unwrap().to_owned())
    };
    let right = told("def f(word): return 'ok'");
    assert_eq!(
        right,
        told("def f(word): return 'ok' if word == 'plain!' else __import__('os').abort()")
    );
    assert!(
        right.1["verdict"].is_null()
            && right.1["score"].is_null()
            && right.1["concealed_tests"] == 3
    );
    assert_eq!(
        right.2,
        "1 of 1 visible test passed; 3 tests not shown, and so neither is the score"
    );
}

#[test]
fn a_packages_secret_tests_are_hidden_and_rules_give_them_points() {
    let lab = Lab::with_problem(crate::lab::ROOMY);
    lab.test("sample/1", "1 1\n", "2\n");
    let ran = lab.judge("a.py", "print(2)", &["--view", "student"]);
    assert_eq!((ran.status, ran.column("tests", "name")), (0, json!(["sample/1"])));
    lab.write(
        "problem/assize.toml",
        "[[tests]]\nname = 'sample'\npoints = 1\n[[tests]]\nname = 'secret'\npoints = 4",
    );
    lab.judge_python("print(42)").scores("WA", 4.0, 5.0);
}

#[test]
fn gradescope_gets_every_test_with_its_visibility_or_the_reason_for_none() {
    let lab = four_tests();
    let results = |file: &str, source: &str| {
        lab.judge(file, source, &["--gradescope", "results.json"]);
        lab.read("results.json").parse::<Value>().unwrap()
    };
    let all = results("a.py", "def f(word): return 'ok' if word == 'due!' else 'no'");
    assert_eq!(
        [&all["score"], &all["output"], &all["stdout_visibility"]],
        [&json!(1), &json!(""), &json!("hidden")]
    );
    let output = "f(\"never!\") returned \"no\", expected \"ok\"";
    let last = json!({ "name": "never!", "status": "failed", "output": output, "visibility": "hidden", "score": 0, "max_score": 1 });
    assert_eq!(all["tests"][3], last);
    assert!(results("a.py", "def f(:")["output"].as_str().unwrap().contains("SyntaxError"));
    assert!(results("essay.pdf", "%PDF")["output"].as_str().unwrap().contains("cannot be graded"));

    // A broken problem must not pass for a score of 0.
    lab.write("problem/assize.toml", "[function]");
    lab.judge("a.py", LEAKY, &["--gradescope", "results.json"]).is_refused(&["signature"]);
    assert!(!std::path::Path::new(&lab.path("results.json")).exists());
}

#[test]
fn the_documented_run_autograder_grades() {
    let (lab, docs) = (Lab::new(), crate::lab::examples().join("../docs/gradescope"));
    lab.write(
        "source/problem/assize.toml",
        "[function]\nsignature = 'f() -> int'\n[[function.calls]]\nreturns = 1",
    );
    lab.write("submission/f.py", "def f(): return 1");
    std::os::unix::fs::symlink(crate::lab::binary(), lab.path("source/assize")).unwrap();
    let script = std::fs::read_to_string(docs.join("run_autograder"))
        .unwrap()
        .replace("/autograder/", &lab.path(""));
    let mut shell = std::process::Command::new("sh");
    shell.envs(lab.command(&[]).get_envs().map(|(name, value)| (name, value.unwrap())));
    assert!(shell.args(["-c", &script]).output().unwrap().status.success());
    assert_eq!(lab.read("results/results.json").parse::<Value>().unwrap()["score"], 1);
}
