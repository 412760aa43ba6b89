//! Bad input gets one message that names the file and the remedy, and exit status 2.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::lab::{Lab, ROOMY};

fn refuses(lab: &Lab, problem: &str, words: &[&str]) {
    lab.write("a.py", "print(42)");
    lab.assize(&["judge", "--json", problem, "a.py"]).is_refused(words);
    assert_eq!((lab.leftovers(), lab.processes()), (0, vec![]));
}

#[test]
fn a_problem_that_is_missing_or_has_no_tests() {
    let lab = Lab::new();
    refuses(&lab, "nowhere", &["nowhere", "no such file"]);
    lab.write("notes/readme.txt", "");
    refuses(&lab, "notes", &["notes", "no tests"]);
    refuses(&lab, "notes/readme.txt", &["readme.txt", "not a zip"]);
    lab.write("contest/a/problem.yaml", ROOMY);
    refuses(&lab, "contest/a", &["contest/a", "no tests", "data/secret"]);
    refuses(&lab, "contest", &["contest/a/problem.yaml", "its own folder"]);
    lab.write("contest/a/data/secret/1.in", "");
    refuses(&lab, "contest/a", &["secret/1.in", "1.ans"]);
}

#[test]
fn malformed_settings() {
    for (yaml, words) in [
        ("name: a\nlimits: [\n", "problem.yaml:"),
        ("name: a\n\nlimits:\n  memory: lots\n", "problem.yaml:4"),
        ("limits:\n  time_limit: -1\n", "-1"),
        ("- a list", "problem.yaml:1"),
        ("type: quiz", "quiz"),
        ("problem_format_version: 1999", "1999"),
        ("validator_flags: float_tolerance", "needs a number"),
        ("validator_flags: float_tolerance 1 float_absolute_tolerance 1", "more than once"),
        ("validator_flags: exact", "exact"),
        ("validation: custom interactive", "output_validator"),
        ("name: a\ntype: [pass-fail, scoring]", "yaml:2: a problem cannot be both"),
        ("limits: {validation_passes: 0}", "passes"),
    ] {
        refuses(&Lab::with_problem(yaml), "problem", &["problem/problem.yaml", words]);
    }
    let lab = Lab::with_problem("");
    lab.write("problem/.timelimit", "soon");
    refuses(&lab, "problem", &[".timelimit", "soon"]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (file, contents, name) in [
        ("data/secret/test_group.yaml", "static_validation_score: 5", "static validators"),
        ("domjudge-problem.ini", "special_compare = float", "special_compare"),
    ] {
        let lab = Lab::with_problem(ROOMY);
        lab.write(&format!("problem/{file}"), contents);
        refuses(&lab, "problem", &["does not support", name]);
    }
}

#[test]
fn a_validator_that_does_not_build() {
    let lab = Lab::with_problem(&format!("{ROOMY}validation: custom"));
    lab.write("problem/output_validators/v.py", "def (");
    refuses(&lab, "problem", &["output_validators/v.py", "does not build", "SyntaxError"]);
}

#[test]
fn a_fifo_or_a_loop_of_links_in_a_package() {
    let lab = Lab::with_problem(ROOMY);
    let fifo = lab.path("problem/data/secret/2.in");
    rustix::fs::mkfifoat(rustix::fs::CWD, &fifo, rustix::fs::Mode::RWXU).unwrap();
    refuses(&lab, "problem", &["2.in", "neither a regular file"]);
    fs::remove_file(fifo).unwrap();
    symlink(".", lab.path("problem/data/secret/loop")).unwrap();
    refuses(&lab, "problem", &["loop", "nested"]);
}

#[test]
fn a_zip_that_escapes_its_folder() {
    let lab = Lab::new();
    let (canary, outside) = (lab.write("outside/canary", "intact"), lab.path("outside"));
    let link = format!("->{outside}");
    for entries in [
        &[("../../../../outside/canary", "BROKEN")][..],
        &[("..\\..\\..\\..\\outside\\canary", "BROKEN")],
        &[(&*canary, "BROKEN")],
        &[("link", &*link), ("link/canary", "BROKEN")],
        &[("link", &*link), ("link/planted", "->anywhere")],
        &[("1.in", ""), ("1.ans", &*format!("->{canary}"))],
    ] {
        lab.zip("evil.zip", entries);
        refuses(&lab, "evil.zip", &["evil.zip"]);
        assert_eq!(lab.read("outside/canary"), "intact");
        assert!(!Path::new(&lab.path("outside/planted")).is_symlink());
    }
}

#[test]
fn a_zip_that_unpacks_past_the_limit_or_lies_about_its_size() {
    let lab = Lab::new();
    let claiming = |size: u32| {
        let zeros = "0".repeat(100_000);
        lab.zip("bomb.zip", &[("1.in", &zeros), ("1.ans", &zeros)]);
        let mut bytes = fs::read(lab.path("bomb.zip")).unwrap();
        for at in 0..bytes.len() - 4 {
            if bytes[at..at + 4] == 100_000_u32.to_le_bytes() {
                bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
            }
        }
        lab.write("bomb.zip", bytes);
    };
    claiming(3 << 30);
    refuses(&lab, "bomb.zip", &["bomb.zip", "limit of 4 GiB"]);
    claiming(10);
    refuses(&lab, "bomb.zip", &["bomb.zip", "1.in"]);
    lab.zip("deep.zip", &[(&("a/".repeat(1500) + "1.in"), "")]);
    refuses(&lab, "deep.zip", &["deep.zip", "32 nested folders"]);
}

#[test]
fn a_submission_that_is_not_source_code() {
    let lab = Lab::with_problem(ROOMY);
    lab.assize(&["judge", "problem", "gone.c"]).is_refused(&["gone.c", "no such file"]);
    lab.assize(&["judge", "problem", "/dev/zero"]).is_refused(&["/dev/zero", "not a regular file"]);
    lab.judge("a.c", "", &[]).is_refused(&["a.c", "empty"]);
    lab.judge("a.py", " \r\n", &[]).is_refused(&["a.py", "empty"]);
    lab.judge("a.cpp", b"\x7fELF\x02\0\0", &[]).is_refused(&["a.cpp", "binary"]);
    lab.judge("a.cob", "STOP RUN.", &[]).is_refused(&["a.cob", "--language", "python3"]);
    lab.judge("a.c", "int main;", &["--language", "cobol"]).is_refused(&["cobol", "python3"]);
    lab.judge("b.py", "pass", &["a.c"]).is_refused(&["more than one language"]);
}

#[test]
fn a_submission_folder_with_a_link_to_the_answer() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("work/main.py", "print(open(__file__.replace('main.py', 'key')).read())");
    symlink("../problem/data/secret/1.ans", lab.path("work/key")).unwrap();
    lab.assize(&["judge", "problem", "work"]).is_refused(&["work/key", "leads out"]);
    lab.assize(&["judge", "problem", "work/main.py", "work/key"])
        .is_refused(&["key is the problem's own"]);
    lab.write("problem/main.py", "print(42)");
    lab.assize(&["judge", "problem", "problem"]).is_refused(&["1.ans is the problem's own"]);
}

#[test]
fn a_language_that_the_problem_does_not_allow() {
    let lab = Lab::with_problem(&format!("{ROOMY}languages: [c, cpp]"));
    refuses(&lab, "problem", &["a.py", "does not allow Python 3", "c, cpp"]);
    lab.judge_c("puts(\"42\");").gets("AC");
}

#[test]
fn a_problem_that_lies_where_a_toolchain_is_granted() {
    let lab = Lab::with_problem(ROOMY);
    let language = |reads: &str| {
        let toml = format!(
            r#"name = "Shell"
            extensions = ["sh"]
            entry = "file"
            toolchain = {{ program = "sh", package = "dash", reads = ["{{executable}}", "{reads}"] }}
            run.command = ["{{executable}}", "{{entry}}"]
            self_test = {{ file = "a.sh", source = "echo 42" }}"#
        );
        lab.write("config/assize/languages/bash.toml", toml);
        lab.judge("a.sh", "echo 42", &[])
    };
    language(&lab.path("problem")).is_refused(&["data/secret", "submissions could read this"]);
    language(&lab.path("config")).gets("AC");
    lab.zip("config/problem.zip", &[("1.in", ""), ("1.ans", "42")]);
    lab.assize(&["judge", "--json", "-t9", "config/problem.zip", "a.sh"])
        .is_refused(&["problem.zip", "could read"]);
}

#[test]
fn settings_and_validators_that_would_be_overlooked() {
    let lab = Lab::new();
    lab.write("problem/1.in", "");
    lab.write("problem/1.ans", "42");
    lab.write("problem/output_validator/v.py", "exit(43)");
    refuses(&lab, "problem", &["output_validator", "plain folder"]);
    lab.write("problem/problem.yml", ROOMY);
    refuses(&lab, "problem", &["problem.yml", "named problem.yaml"]);
}

#[test]
fn a_memory_limit_without_its_unit() {
    let ran = Lab::with_problem(ROOMY).judge("a.py", "print(42)", &["--memory", "256"]);
    assert!(ran.status == 2 && ran.stderr.contains("256M"), "{ran:?}");
}
