//! Interactive problems: the verdict goes to whoever failed first in the conversation.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::lab::{Lab, assert_says, c};

/// Says hello, and accepts 42. It rejects anything else, the end of its input included.
const INTERACTOR: &str =
    r#"int n = 0; dprintf(1, "hello\n"); scanf("%d", &n); return n == 42 ? 42 : 43;"#;

fn lab(time_limit: f64, interactor: &str) -> Lab {
    let lab = Lab::with_problem(&format!(
        "validation: custom interactive\nlimits: {{time_limit: {time_limit}}}"
    ));
    lab.write("problem/output_validators/talk/talk.c", c(interactor));
    lab
}

#[test]
fn each_ordering_gets_the_same_verdict_200_times_under_load() {
    let lab = lab(10.0, INTERACTOR);
    (2..=200).for_each(|test| lab.test(&format!("secret/{test}"), "", ""));
    let cases = [
        (r#"dprintf(1, "42\n");"#, "AC"),
        (r#"dprintf(1, "7\n"); abort();"#, "WA"),
        (r#"dprintf(1, "7\n"); while (getchar() != EOF) {} abort();"#, "WA"),
        (r#"dprintf(1, "7\n"); while (a_while()) {}"#, "WA"),
        ("", "WA"),
        ("abort();", "RTE"),
        (r#"close(1); usleep(1000); abort();"#, "RTE"),
        (r#"dprintf(1, "42\n"); abort();"#, "RTE"),
    ];
    let (done, began) = (AtomicBool::new(false), Instant::now());
    let results = thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) && began.elapsed() < Duration::from_secs(300) {
                    std::hint::spin_loop()
                }
            });
        }
        let results = cases.map(|(code, _)| lab.judge("a.c", c(code), &["--all", "--jobs", "4"]));
        done.store(true, Ordering::Relaxed);
        results
    });
    for ((code, verdict), ran) in cases.iter().zip(results) {
        ran.gets(verdict);
        let tests = ran.json["tests"].as_array().unwrap();
        assert_eq!(tests.iter().filter(|test| test["verdict"] == *verdict).count(), 200, "{code}");
    }
}

#[test]
fn a_slow_interactor_still_gets_to_reject_first() {
    let lab =
        lab(10.0, r#"int n = 0; usleep(300000); scanf("%d", &n); usleep(300000); return 43;"#);
    lab.judge_c(r#"dprintf(1, "7\n"); abort();"#).gets("WA");
    lab.judge_c("abort();").gets("RTE");
}

#[test]
fn interactors_with_threads_of_their_own_are_seen_to_wait() {
    let java = "class Talk { public static void main(String[] a) {
        System.exit(new java.util.Scanner(System.in).nextInt() == 42 ? 42 : 43); } }";
    let node = "process.stdin.on('data', n => process.exit(+n === 42 ? 42 : 43)).on('end', () => process.exit(43))";
    for (file, source) in [("Talk.java", java), ("talk.js", node)] {
        let lab = Lab::with_problem(
            "problem_format_version: 2025-09\ntype: interactive\nlimits: {time_limit: 10}",
        );
        lab.write(&format!("problem/output_validator/{file}"), source);
        lab.judge_c("abort();").gets("RTE");
        lab.judge_c(r#"dprintf(1, "7\n"); abort();"#).gets("WA");
        lab.judge_c(r#"dprintf(1, "42\n");"#).gets("AC");
    }
}

#[test]
fn writing_queries_for_ever_without_reading_ends_at_the_wall_limit() {
    let lab = lab(
        0.3,
        r#"while (getchar() != EOF) dprintf(1, "a reply that is never read\n"); return 43;"#,
    );
    let ran = lab.judge_c(r#"while (a_while()) puts("?");"#);
    assert_says(&ran.gets("TLE")["message"], "wall time limit");
}

#[test]
fn after_acceptance_the_submission_must_still_end_well() {
    let lab = lab(0.5, INTERACTOR);
    lab.judge_c(r#"dprintf(1, "42\n"); while (getchar() != EOF) {} puts("bye");"#).gets("AC");
    lab.judge_c(r#"dprintf(1, "42\n"); while (a_while()) {}"#).gets("TLE");
    let flood =
        r#"static char b[1 << 16]; dprintf(1, "42\n"); while (a_while()) write(1, b, sizeof b);"#;
    lab.judge_c(flood).gets("OLE");
}

#[test]
fn an_interactor_that_fails_is_a_judging_error_unless_the_submission_failed_first() {
    let lab = lab(10.0, "getchar(); abort();");
    assert_says(
        &lab.judge_c(r#"dprintf(1, "?"); getchar(); abort();"#).gets("JE")["message"],
        "SIGABRT",
    );
    lab.judge_c("return 1;").gets("RTE");
}

#[test]
fn the_interactors_time_is_not_the_submissions() {
    let lab = lab(0.1, &format!("while (clock() < 1.5 * CLOCKS_PER_SEC) {{}} {INTERACTOR}"));
    lab.judge_c(r#"getchar(); puts("42");"#).gets("AC");
}

#[test]
fn only_the_interactor_sees_the_input() {
    let lab = lab(
        10.0,
        r#"int a, b, n; fscanf(fopen(argv[1], "r"), "%d %d", &a, &b); close(1); scanf("%d", &n); return n == a + b ? 42 : 43;"#,
    );
    lab.judge_c(r#"puts(getchar() == EOF ? "42" : "0");"#).gets("AC");
}

#[test]
fn an_interactor_that_is_queued_behind_others_causes_no_tle() {
    let lab = lab(0.1, &format!("while (clock() < CLOCKS_PER_SEC / 4) {{}} {INTERACTOR}"));
    (2..=16).for_each(|test| lab.test(&format!("secret/{test}"), "", ""));
    lab.judge("a.c", c(r#"getchar(); puts("42");"#), &["--jobs", "16", "--memory", "16M"])
        .gets("AC");
}

#[test]
fn flooding_a_slow_interactor_is_tle_and_no_judging_error() {
    let lab = lab(
        0.5,
        "while (getchar() == '\\n') for (volatile int i = 0; i < 2000; i++) {} return 43;",
    );
    let ran = lab.judge_c(
        "static char b[4096]; memset(b, '\\n', sizeof b); while (a_while()) write(1, b, sizeof b);",
    );
    assert_says(&ran.gets("TLE")["message"], "wall time limit");
}

#[test]
fn a_submission_that_makes_its_input_non_blocking_does_not_stall_the_interactor() {
    let lab = lab(
        10.0,
        r#"while (getchar() != EOF) {} usleep(100000); printf("%1000000d", 1); return 42;"#,
    );
    lab.judge_c("fcntl(0, F_SETFL, O_NONBLOCK);").gets("AC");
}
