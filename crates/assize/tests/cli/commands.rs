//! `doctor`, `languages`, settings, and what `judge` shows to a person.

use crate::lab::{Lab, ROOMY, Ran, assert_says, c};

#[test]
fn doctor_reports_what_runs_really_get() {
    let lab = Lab::new();
    let (doctor, report) = (lab.assize(&["doctor", "--json"]), lab.run(&[], &["true"]).json);
    assert!(doctor.status == 0 && doctor.json["ok"] == true, "{doctor:?}");
    for field in ["backend", "accounting", "enforced"] {
        assert_eq!(doctor.json[field], report[field]);
    }
    let backends = doctor.json["backends"].as_array().unwrap();
    for backend in backends.iter().filter(|backend| backend["available"] == true) {
        let probes = backend["probes"].as_array().unwrap();
        assert!(probes.len() > 10 && probes.iter().all(|probe| probe["ok"] == true), "{backend}");
    }
    assert!(backends.len() == 3 && doctor.json["timing"]["spread"].is_number(), "{doctor:?}");
    assert!(lab.assize(&["doctor"]).stdout.contains("in use"));
    assert_eq!(lab.leftovers(), 0);
}

#[test]
fn without_a_sandbox_nothing_runs_and_doctor_says_why() {
    // No sandbox can be made inside a sandbox.
    let lab = Lab::new();
    let assize = crate::lab::binary().display().to_string();
    let inner = lab.run(&[], &[&assize, "run", "echo", "ran"]);
    assert!(inner.status == 125 && inner.stdout.is_empty(), "{inner:?}");
    let doctor = lab.run(&[], &[&assize, "doctor"]);
    assert!(doctor.status == 3 && doctor.stdout.contains("not available"), "{doctor:?}");
}

#[test]
fn a_missing_toolchain_is_listed_with_its_package() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("a.c", "int main;");
    let without_tools =
        |args: &[&str]| Ran::from(lab.command(args).env("PATH", "/nowhere").output().unwrap());
    let listed = without_tools(&["languages", "--json", "c"]);
    assert!(
        listed.status == 0
            && listed.json[0]["available"] == false
            && listed.json[0]["version"].is_null()
    );
    assert_says(&listed.json[0]["remedy"], "install gcc");
    without_tools(&["judge", "problem", "a.c"]).is_refused(&["a.c", "install gcc"]);
}

#[test]
fn an_operators_file_replaces_a_language_and_its_faults_are_named() {
    let lab = Lab::new();
    let toml = r#"name = "Not C"
        extensions = ["c"]
        toolchain = { program = "echo", package = "coreutils", reads = ["{executable}"] }
        run.command = ["{executable}", "41"]
        self_test = { file = "a.c", source = "x" }"#;
    lab.write("config/assize/languages/c.toml", toml);
    let ran = lab.assize(&["languages", "--test", "--json", "c"]);
    assert!(ran.status == 1 && ran.json[0]["name"] == "Not C", "{ran:?}");
    assert_says(&ran.json[0]["test"]["message"], "41");
    lab.write("config/assize/languages/c.toml", toml.replace("extensions", "extension"));
    lab.assize(&["languages"]).is_refused(&["c.toml:2", "extension"]);
}

#[test]
fn settings_come_from_flags_then_variables_then_the_file() {
    let lab = Lab::new();
    lab.write("config/assize/config.toml", "\u{feff}jobs = 5\r\n");
    let jobs = |flags: &[&str], variables: &[(&str, &str)]| {
        let mut doctor = lab.command(&[&["doctor", "--json"], flags].concat());
        Ran::from(doctor.envs(variables.iter().copied()).output().unwrap()).json["jobs"].clone()
    };
    assert_eq!(jobs(&[], &[]), 5);
    assert_eq!(jobs(&[], &[("ASSIZE_JOBS", "6")]), 6);
    assert_eq!(jobs(&["--jobs", "7"], &[("ASSIZE_JOBS", "6")]), 7);
    lab.write("config/assize/config.toml", "\njobs = 0");
    lab.assize(&["doctor"]).is_refused(&["config.toml:2"]);
}

#[test]
fn a_person_sees_each_test_and_the_reason_without_colour_in_a_pipe() {
    let lab = Lab::with_problem(&format!("name: Sum\n{ROOMY}"));
    lab.test("secret/2", "", "43");
    lab.test("secret/3", "", "42");
    lab.write("a.c", c(r#"puts("42"); fputs("a note", stderr);"#));
    let ran = lab.assize(&["judge", "problem", "a.c"]);
    let figures = regex_lite::Regex::new(r" +[\d.]+ m?s +[\d.]+ MiB|C [\d.]+").unwrap();
    let expected = "\
Sum  3 tests, 10 s, 256 MiB, …

  secret/1  AC…
  secret/2  WA…  line 1, token 1: expected 43, got 42
    │ a note

Wrong answer on secret/2: 1 of 3 tests passed, 1 skipped (--all runs them)
";
    assert_eq!((&*figures.replace_all(&ran.stdout, "…"), &*ran.stderr), (expected, ""));

    lab.write("a.c", "int main( {");
    let ran = lab.assize(&["judge", "problem", "a.c"]);
    assert!(
        ran.stdout.contains("a.c:1:") && ran.stdout.ends_with("Compile error\n"),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_private_umask_and_an_unusable_cache_do_no_harm() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("a.c", c(r#"puts("42");"#));
    let assize = crate::lab::binary();
    let script =
        format!("umask 077; XDG_CACHE_HOME=/dev/null/cache {} judge problem a.c", assize.display());
    assert!(lab.unconfined(&["sh", "-c", &script]).contains("Accepted"));
}

#[test]
fn output_that_cannot_be_written_is_our_fault_and_no_panic() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let ran = Ran::from(Lab::new().command(&["doctor"]).stdout(full).output().unwrap());
    assert!(ran.status == 3 && ran.stderr.contains("standard output"), "{ran:?}");
}

#[test]
fn a_supervisor_without_the_right_to_watch_its_runs_refuses_or_still_limits_them() {
    let lab = Lab::new();
    let (assize, hog) = (
        crate::lab::binary(),
        lab.compile("hog", "touch(malloc(99 << 20), 99); sleep(1); puts(\"kept\");"),
    );
    // An ordinary user has no capability to lose.
    let drop = if rustix::process::geteuid().is_root() {
        "setpriv --bounding-set -sys_ptrace"
    } else {
        ""
    };
    let script =
        format!("{drop} {} run --accounting sampling -m16M {hog}; echo $?", assize.display());
    let is_refused =
        !drop.is_empty() && std::env::var("ASSIZE_BACKEND").is_ok_and(|name| name == "namespace");
    assert_eq!(lab.unconfined(&["sh", "-c", &script]), if is_refused { "125\n" } else { "137\n" });
}
