//! Programs whose verdicts are easy to get wrong.

use serde_json::Value;

use crate::host::has_cgroup;
use crate::lab::{Lab, MIB, ROOMY, assert_says, c};

fn java(body: &str) -> String {
    format!(
        "public class Main {{
            static int depth(int n) {{ return n == 0 ? 0 : 1 + depth(n - 1); }}
            public static void main(String[] args) throws Exception {{ {body} System.out.println(42); }}
        }}"
    )
}

fn mebibytes(test: &Value) -> u64 {
    test["memory_bytes"].as_u64().unwrap() / MIB
}

#[test]
fn exit_code_137_is_a_run_time_error() {
    let ran = Lab::with_problem(ROOMY).judge_c("puts(\"42\"); return 137;");
    let test = ran.gets("RTE");
    assert_eq!((&test["exit_code"], &test["signal"]), (&137.into(), &Value::Null));
}

#[test]
fn a_crash_names_its_signal() {
    let lab = Lab::with_problem(ROOMY);
    for (code, signal, name) in [
        ("*(volatile int *)8 = 1;", 11, "SIGSEGV"),
        ("abort();", 6, "SIGABRT"),
        ("raise(9);", 9, "SIGKILL"),
    ] {
        let ran = lab.judge_c(code);
        assert_eq!(ran.gets("RTE")["signal"], signal);
        assert_says(&ran.gets("RTE")["message"], name);
    }
}

#[test]
fn a_global_array_past_the_limit_is_mle_near_the_limit() {
    let source = "#include <cstdio>\n#include <algorithm>\nchar a[800000000];
        int main(int n, char **) { std::fill(a, a + sizeof a, n); printf(\"%d\", 41 + a[n]); }";
    let lab = Lab::with_problem(ROOMY);
    let ran = lab.judge("a.cpp", source, &["--memory", "512M"]);
    assert!((500..700).contains(&mebibytes(ran.gets("MLE"))), "{}", ran.stdout);
    lab.judge("a.cpp", source, &["--memory", "1G"]).gets("AC");
}

#[test]
fn address_space_is_not_memory() {
    let code =
        "char *p = mmap(0, 64L << 30, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        touch(p, 1); puts(\"42\");";
    Lab::with_problem(ROOMY).judge_c(code).gets("AC");
}

#[test]
fn the_stack_may_use_the_memory_limit() {
    let lab = Lab::with_problem(ROOMY);
    let code = "int depth(int n) { volatile char pad[90]; pad[0] = 1; return n ? depth(n - 1) + pad[0] : 0; }
        int main() { printf(\"%d\", depth(1000000) - 999958); }";
    assert!(mebibytes(lab.judge_c(code).gets("AC")) > 85);
    lab.judge("Main.java", java("depth(1000000);"), &[]).gets("AC");
    let js = "const depth = n => n ? 1 + depth(n - 1) : 0; console.log(depth(1e6) - 999958)";
    lab.judge("a.js", js, &[]).gets("AC");
}

#[test]
fn managed_runtimes_fit_in_64_mib() {
    let lab = Lab::with_problem(ROOMY);
    for (file, source) in
        [("Main.java", &*java("")), ("a.js", "console.log(42)"), ("a.py", "print(42)")]
    {
        lab.judge(file, source, &["--memory", "64M"]).gets("AC");
    }
}

#[test]
fn java_may_fill_most_of_its_heap() {
    let lab = Lab::with_problem(ROOMY);
    let churn = "byte[][] live = new byte[170 * 64][];
        for (int i = 0; i < 10 * live.length; i++) live[i % live.length] = new byte[16384];";
    lab.judge("Main.java", java(churn), &[]).gets("AC");
    let array = "byte[] all = new byte[180 << 20]; java.util.Arrays.fill(all, (byte) 1);";
    lab.judge("Main.java", java(array), &[]).gets("AC");
}

#[test]
fn running_out_of_heap_is_mle() {
    let lab = Lab::with_problem(ROOMY);
    let grow = "var all = new java.util.ArrayList<long[]>(); while (all.size() < 999) all.add(new long[1 << 17]);";
    for (file, source) in [
        ("Main.java", &*java(grow)),
        ("Main.java", &java("long[] one = new long[1 << 26];")),
        ("a.js", "const all = []; while (all.length < 999) all.push(new Array(1 << 17).fill(0.5))"),
        ("a.js", "const all = []; while (all.length < 999) all.push(Buffer.alloc(1 << 20, 1))"),
        ("a.py", "all = [b'x' * (i + (1 << 20)) for i in range(999)]"),
        ("a.py", "bytearray(1 << 50)"),
    ] {
        assert_says(
            &lab.judge(file, source, &["--memory", "128M"]).gets("MLE")["message"],
            "128 MiB",
        );
    }
}

#[test]
fn streams_can_be_reopened_and_input_mapped() {
    let lab = Lab::with_problem(ROOMY);
    let reopen = r#"int a, b; fscanf(fopen("/dev/stdin", "r"), "%d %d", &a, &b);
        fputs("note", fopen("/dev/stderr", "w")); fprintf(fopen("/dev/stdout", "w"), "%d", a + b);"#;
    let map = r#"struct stat s; fstat(0, &s); char *p = mmap(0, s.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
        char *q = mmap(0, s.st_size, PROT_READ, MAP_SHARED, 0, 0); printf("%d", atoi(p) + atoi(q + 3));"#;
    lab.test("secret/2-large", &("20 22\n".to_owned() + &"\n".repeat(20 << 20)), "42");
    lab.judge_c(reopen).gets("AC");
    assert!(mebibytes(lab.judge_c(map).gets("AC")) < 10);
    let js =
        "const fs = require('fs'); const [a, b] = fs.readFileSync('/dev/stdin', 'utf8').split(' ');
        fs.writeFileSync('/dev/stdout', `${+a + +b}`)";
    lab.judge("a.js", js, &[]).gets("AC");
}

#[test]
fn the_java_entry_point_is_found() {
    let lab = Lab::with_problem(ROOMY);
    let main =
        "public static void main(String[] a) { System.out.println(42 + 0L * Long.MAX_VALUE); }";
    for (file, source) in [
        ("Adder.java", format!("class A {{}} public class Adder {{ {main} }}")),
        ("my solution.java", format!("// public class Decoy\npublic class Ação {{ {main} }}")),
        ("Main.java", format!("package a.b; class Other {{ {main} }}")),
    ] {
        lab.judge(file, source, &[]).gets("AC");
    }
    let ran = lab.judge("Main.java", "public class Main {}", &[]);
    ran.gets("CE");
    assert_says(&ran.json["compile_output"], "public static void main");
}

#[test]
fn white_space_around_the_answer_is_accepted() {
    let lab = Lab::with_problem(ROOMY);
    for output in ["42   \\n", "42\\r\\n", "42"] {
        lab.judge_c(&format!("printf(\"{output}\");")).gets("AC");
    }
}

#[test]
fn any_bytes_in_the_output_can_be_shown() {
    let lab = Lab::with_problem(ROOMY);
    let ran = lab.judge_c(r#"putchar(0xFF); putchar(0); fputs("\033[2J", stderr);"#);
    assert_eq!(ran.gets("WA")["message"], r"line 1, token 1: expected 42, got \xff\x00");
    assert_eq!(ran.gets("WA")["stderr"], r"\x1b[2J");
    let java = "class A { public static void main(String[] a) { System.out.println(\"あ\"); } }";
    for (file, source) in [("a.py", "print('あ')"), ("A.java", java)] {
        assert_says(&lab.judge(file, source, &[]).gets("WA")["message"], "got あ");
    }
}

#[test]
fn endless_output_is_ole_and_the_next_test_is_as_usual() {
    let lab = Lab::with_problem(ROOMY);
    lab.test("secret/2", "ok", "42");
    for stream in ["stdout", "stderr"] {
        let code = format!(
            "if (getchar() != 'o') while (a_while()) fputs(\"\\n\\n\\n\\n\\n\\n\\n\\n\", {stream}); puts(\"42\");"
        );
        let ran = lab.judge("a.c", c(&code), &["--all", "--jobs", "1"]);
        assert_eq!(ran.gets("OLE")["verdict"], "AC");
        assert_says(&ran.json["tests"][0]["message"], "output limit of 8 MiB");
    }
}

#[test]
fn sleeping_and_blocking_are_tle_at_the_wall_limit() {
    let lab = Lab::with_problem("limits: {time_limit: 0.2}");
    for code in ["sleep(60);", "int p[2]; pipe(p); alarm(60); read(p[0], p, 1);"] {
        assert_says(&lab.judge_c(code).gets("TLE")["message"], "wall time limit");
    }
    assert_says(
        &lab.judge_c("while (a_while()) {}").gets("TLE")["message"],
        "CPU time limit of 0.2 s",
    );
}

#[test]
fn the_clock_stops_at_exit_however_slow_the_clean_up() {
    let code = r#"char name[16], page[8192] = {1};
        for (int i = 0; i < 7000; i++) { sprintf(name, "%d", i); int f = creat(name, 0600); write(f, page, sizeof page); close(f); }
        struct timespec t; do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); while (t.tv_sec + t.tv_nsec / 1e9 < 1.95);
        puts("42");"#;
    let ran = Lab::with_problem("limits: {time_limit: 2}").judge_c(code);
    assert!(ran.gets("AC")["wall_seconds"].as_f64().unwrap() > 1.9);
}

#[test]
fn a_small_run_after_a_large_one_reports_little_memory() {
    // Inferring the time limit runs Java first, in the same slot.
    let lab = Lab::with_problem("");
    lab.write("problem/submissions/accepted/Main.java", java("byte[] some = new byte[100 << 20];"));
    let small = |lab: &Lab| lab.judge("a.c", c("puts(\"42\");"), &["--jobs", "1"]);
    let ran = small(&lab);
    // A resident peak begins at the size of the launcher, which is larger in a debug build.
    let alone = || mebibytes(small(&Lab::with_problem(ROOMY)).gets("AC"));
    let most = if has_cgroup() { 2 } else { alone() + 1 };
    assert!(mebibytes(ran.gets("AC")) <= most, "{}", ran.stdout);
    assert!(ran.stderr.contains("The time limit is"), "{}", ran.stderr);
}

#[test]
fn a_submission_may_start_threads_but_no_program() {
    let lab = Lab::with_problem(ROOMY);
    let threads = "import threading; threading.Thread(target=print, args=[42]).start()";
    lab.judge("a.py", threads, &[]).gets("AC");
    for code in ["system(\"true\");", "fork();", "execl(argv[0], argv[0], \"again\", NULL);"] {
        let ran = lab.judge_c(&format!("if (argc == 1) {{ {code} }} puts(\"42\");"));
        assert_says(&ran.gets("SV")["message"], "starting another");
    }
}

#[test]
fn node_is_also_under_its_own_permission_model() {
    let ran = Lab::with_problem(ROOMY).judge("a.js", "require('fs').readdirSync('/usr/lib')", &[]);
    assert_says(&ran.gets("RTE")["stderr"], "ERR_ACCESS_DENIED");
}

#[test]
fn verdicts_do_not_depend_on_the_number_of_jobs() {
    let lab = Lab::with_problem("limits: {time_limit: 0.5, memory: 16}");
    for test in 10..40 {
        lab.test(&format!("secret/t{test}"), &test.to_string(), "42");
    }
    // With every test running at once, each spends far longer queued than the wall limit.
    let code = r#"int n; scanf("%d", &n); if (n > 37) abort();
        while (clock() < CLOCKS_PER_SEC / 5) {} puts(n == 37 ? "0" : "42");"#;
    let verdicts = |jobs| {
        let ran = lab.judge("a.c", c(code), &["--jobs", jobs]);
        assert_eq!(ran.gets("WA")["name"], "secret/t37");
        ran.json["tests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|test| test["verdict"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(verdicts("2"), verdicts("31"));
}

#[test]
fn node_loses_no_output_when_it_exits_at_once() {
    let lab = Lab::with_problem(ROOMY);
    let numbers: String = (0..200_000).map(|number| format!("{number}\n")).collect();
    lab.test("secret/1", &numbers, &numbers);
    let copy = "console.log(require('fs').readFileSync(0, 'utf8')); process.exit(0)";
    lab.judge("a.js", copy, &[]).gets("AC");
}

#[test]
fn a_program_may_lift_its_stack_limit_and_is_still_held_by_memory() {
    let lab = Lab::with_problem(ROOMY);
    let lift = "struct rlimit l; getrlimit(RLIMIT_STACK, &l); l.rlim_cur = 1 << 30; if (setrlimit(RLIMIT_STACK, &l)) return 1;";
    lab.judge_c(&format!("{lift} puts(\"42\");")).gets("AC");
    lab.judge_c(&format!("{lift} touch(alloca(400 << 20), 400);")).gets("MLE");
}

#[test]
fn a_java_thread_that_runs_out_of_heap_is_mle() {
    let body = "new Thread(() -> System.out.println(new long[1 << 26].length)).start(); if (args != null) return;";
    Lab::with_problem(ROOMY).judge("Main.java", java(body), &[]).gets("MLE");
}

#[test]
fn a_program_that_the_kernel_will_not_start_is_a_run_time_error() {
    let source =
        r#"const char loader[] __attribute__((section(".interp"))) = "/nowhere"; int main() {}"#;
    assert_says(
        &Lab::with_problem(ROOMY).judge("a.c", source, &[]).gets("RTE")["message"],
        "cannot run program",
    );
}
