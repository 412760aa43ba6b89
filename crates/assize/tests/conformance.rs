//! Checks against public data that is not part of this repository.
//!
//! `ASSIZE_VALIDATOR_CASES` names a folder of problemtools' cases for the default validator: each is a
//! folder with `judge.ans`, `user.out`, `expected_exit_code.txt` and perhaps `args.txt`.
//! `ASSIZE_PACKAGES` names a folder of real packages, whose programs may have been removed.

use std::fs;
use std::process::Command;

#[test]
fn the_default_validator_agrees_with_problemtools() {
    let cases =
        std::env::var_os("ASSIZE_VALIDATOR_CASES").expect("ASSIZE_VALIDATOR_CASES is not set");
    let folders = fs::read_dir(cases).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert!(!cases.is_empty());
    for case in &cases {
        let problem = tempfile::tempdir().unwrap();
        let path = |name| problem.path().join(name);
        let flags = fs::read_to_string(case.join("args.txt")).unwrap_or_default();
        fs::create_dir_all(path("data/secret")).unwrap();
        fs::write(path("problem.yaml"), format!("validator_flags: {flags:?}")).unwrap();
        fs::copy(case.join("user.out"), path("data/secret/1.in")).unwrap();
        fs::copy(case.join("judge.ans"), path("data/secret/1.ans")).unwrap();
        fs::write(path("copy.py"), "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())")
            .unwrap();

        let mut judge = Command::new(env!("CARGO_BIN_EXE_assize"));
        judge.args(["judge", "--json", "--time", "10", ".", "copy.py"]).current_dir(&problem);
        let output = judge.env("XDG_CACHE_HOME", path("cache")).output().unwrap();
        let judgement: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let accepts =
            fs::read_to_string(case.join("expected_exit_code.txt")).unwrap().trim() == "42";
        assert_eq!(judgement["verdict"], if accepts { "AC" } else { "WA" }, "{}", case.display());
    }
    println!("{} cases agree", cases.len());
}

#[test]
fn each_real_package_opens_or_lacks_what_it_is_refused_for() {
    let packages = std::env::var_os("ASSIZE_PACKAGES").expect("ASSIZE_PACKAGES is not set");
    let cache = tempfile::tempdir().unwrap();
    let mut verify = Command::new(env!("CARGO_BIN_EXE_assize"));
    let output = verify
        .args(["verify", "--json"])
        .arg(&packages)
        .env("XDG_CACHE_HOME", cache.path())
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let problems = report["problems"].as_array().unwrap();
    assert_eq!(problems.len(), fs::read_dir(packages).unwrap().count());
    for problem in problems.iter().filter(|problem| problem["tests"][0].is_null()) {
        let (path, reason) = (
            problem["path"].as_str().unwrap(),
            problem["diagnostics"][0]["message"].as_str().unwrap(),
        );
        let lacks = |name| fs::metadata(format!("{path}/{name}")).is_err();
        let is_true = reason.contains("no tests") && lacks("data")
            || reason.contains("validator, and has none")
                && lacks("output_validator")
                && lacks("output_validators");
        assert!(is_true, "{path}: {reason}");
        println!("{path} is refused: {reason}");
    }
}
