//! Compilers are confined and limited too.

use crate::lab::{Lab, ROOMY, Ran, assert_says, c};

const TIGHT: &str = "limits: {time_limit: 10, compilation_time: 3, compilation_memory: 256}";

#[track_caller]
fn compile_error(ran: &Ran) -> &str {
    assert!(ran.gets("CE")["verdict"].is_null());
    ran.json["compile_output"].as_str().unwrap()
}

#[track_caller]
fn assert_names_a_limit(ran: &Ran) {
    let output = compile_error(ran);
    assert!(output.trim_end().lines().last().unwrap().contains(" limit "), "{output}");
}

#[test]
fn a_syntax_error_shows_the_compilers_words_under_the_files_own_name() {
    let lab = Lab::with_problem(ROOMY);
    for file in ["bad.c", "bad.cpp", "bad.java", "bad.js", "bad.py", "bad.rs"] {
        let ran = lab.judge(file, "class ) (\n", &[]);
        let output = compile_error(&ran);
        assert!(output.contains(file) && !output.contains("assize-work"), "{output}");
    }
}

#[test]
fn including_a_device_ends_within_the_limits() {
    let lab = Lab::with_problem(TIGHT);
    for device in ["random", "zero"] {
        assert_names_a_limit(&lab.judge("a.c", format!("#include \"/dev/{device}\"\n"), &[]));
    }
}

#[test]
fn explosions_end_at_a_limit_that_is_named() {
    let lab = Lab::with_problem(TIGHT);
    let macros: String =
        (1..=9).map(|n| format!("#define M{n} {}\n", format!("M{} ", n - 1).repeat(8))).collect();
    for source in [
        "#include <bitset>\n#include <climits>\nstd::bitset<UINT_MAX> b(1); int main() { return b[0]; }",
        "char a[600000000] = {1}; int main(int n, char **) { return a[n]; }",
        "template <int N, class T> struct A { A<N - 1, T *> a; A<N - 1, T[1]> b; };
            template <class T> struct A<0, T> {}; int main() { return sizeof(A<24, int>); }",
        &format!("#define M0 n++;\n{macros}int main(int n, char **) {{ M9 return n; }}"),
    ] {
        assert_names_a_limit(&lab.judge("a.cpp", source, &[]));
    }
}

#[test]
fn a_huge_program_meets_the_file_size_limit() {
    let source = "char a[400000000] = {1}; int main(int n, char **v) { return a[n]; }";
    assert!(
        compile_error(&Lab::with_problem(ROOMY).judge("a.c", source, &[]))
            .contains("file size limit")
    );
}

#[test]
fn a_build_can_include_its_own_files_but_not_the_answer() {
    let lab = Lab::with_problem(ROOMY);
    let answer = lab.write("problem/data/secret/1.ans", "31415926\n");
    lab.write("work/mine.txt", "31415926\n");
    let incbin = r#"asm(".data\nkey: .incbin \"FILE\"\n.byte 0\n.text"); extern char key[]; int main() { puts(key); }"#;
    for (file, source) in [
        ("work/a.c", c("printf(\"%d\",\n#include FILE\n);").replace("FILE", "\"FILE\"")),
        ("work/a.rs", r#"fn main() { print!("{}", include_str!("FILE")); }"#.to_owned()),
        ("work/a.c", c(incbin)),
    ] {
        for path in [&answer, "../../../../../problem/data/secret/1.ans"] {
            let ran = lab.judge(file, source.replace("FILE", path), &["work/mine.txt"]);
            assert!(!compile_error(&ran).contains("31415926"));
        }
        // The assembler looks for files where it runs, and not beside the source.
        let own =
            source.replace(r#"\"FILE\""#, r#"\"" __FILE__ "\""#).replace("FILE\"", "mine.txt\"");
        lab.judge(file, own.clone(), &["work/mine.txt"]).gets(if own.contains("incbin") {
            "WA"
        } else {
            "AC"
        });
    }
}

/// A language whose compiler is the submission itself, as a shell script.
const SCRIPTED: &str = r#"
name = "Scripted"
extensions = ["build"]
toolchain = { program = "sh", package = "dash", reads = ["{executable}"] }
build = { command = ["{executable}", "{sources}"], outputs = ["program"] }
run = { command = ["{executable}", "{output_folder}/program"] }
self_test = { file = "a.build", source = "echo 'echo 42' > program" }
"#;

#[test]
fn a_compiler_that_hangs_or_crashes_is_a_compile_error() {
    let lab = Lab::with_problem("limits: {time_limit: 10, compilation_time: 0.3}");
    lab.write("config/assize/languages/scripted.toml", SCRIPTED);
    for (script, reason) in
        [("sleep 60", "wall time limit"), ("kill -SEGV $$", "SIGSEGV"), ("true", "no program")]
    {
        assert!(compile_error(&lab.judge("a.build", script, &[])).contains(reason), "{script}");
    }
    // This one runs first, in the same slot, for the sake of the time limit.
    lab.write("problem/problem.yaml", "limits: {compilation_time: 0.3}");
    lab.write("problem/submissions/accepted/hangs.build", "sleep 60");
    let ran = lab.judge("a.build", "echo 'echo 42' > program", &["--jobs", "1"]);
    ran.gets("AC");
    assert!(ran.stderr.contains("hangs.build: this gets CE"), "{}", ran.stderr);
}

#[test]
fn a_link_or_fifo_left_as_the_program_is_not_taken() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("config/assize/languages/scripted.toml", SCRIPTED);
    let canary = lab.write("canary", "echo 42");
    for script in [&*format!("ln -s {canary} program"), "mkfifo program", "mkdir program"] {
        assert!(compile_error(&lab.judge("a.build", script, &[])).contains("no program"));
    }
    lab.judge("a.build", "echo 'echo 42' > program", &[]).gets("AC");
}

#[test]
fn megabytes_of_errors_are_cut() {
    let source = format!("#error {}\n", "x".repeat(200)).repeat(10_000);
    let ran = Lab::with_problem(ROOMY).judge("a.c", source, &[]);
    assert!(compile_error(&ran).len() < 33 << 10);
    assert_says(&ran.json["compile_output"], "cut to the first and last 16 KiB");
}

#[test]
fn a_source_past_the_problems_code_limit_is_a_compile_error() {
    let lab = Lab::with_problem("limits: {time_limit: 10, code: 1}");
    assert!(
        compile_error(&lab.judge("a.py", "print(42)".to_owned() + &"#".repeat(1024), &[]))
            .contains("1 KiB")
    );
    lab.judge("a.py", "print(42)", &[]).gets("AC");
}

#[test]
fn a_submission_may_be_several_files_or_a_folder() {
    let lab = Lab::with_problem(ROOMY);
    lab.write("c/sum.h", "int sum(void);");
    lab.write("c/sum.c", "int sum(void) { return 42; }");
    lab.judge(
        "c/a.c",
        c("#include \"sum.h\"\nint main() { printf(\"%d\", sum()); }"),
        &["c/sum.h", "c/sum.c"],
    )
    .gets("AC");

    lab.write("py/lib/sums.py", "answer = 42");
    lab.write("py/start.py", "from lib.sums import answer; print(answer)");
    lab.assize(&["judge", "--json", "problem", "py"]).gets("AC");
    lab.write("py/other.py", "print(0)");
    lab.assize(&["judge", "problem", "py"]).is_refused(&["py", "--entry", "start.py"]);
    lab.assize(&["judge", "--json", "problem", "py", "--entry", "start.py"]).gets("AC");
    lab.write("py/main.py", "import start");
    lab.assize(&["judge", "--json", "problem", "py"]).gets("AC");
}

#[test]
fn sources_are_taken_as_editors_save_them() {
    let lab = Lab::with_problem(ROOMY);
    let java = "\u{feff}class A {\r\n public static void main(String[] a) { System.out.println(42); } }\r\n";
    lab.judge("A.JAVA", java, &[]).gets("AC");
    let utf16: Vec<_> = "\u{feff}print(42)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    lab.judge("my answer é.PY", utf16, &[]).gets("AC");
    lab.judge("answer.txt", "fn main() { print!(\"42\") }", &["--language", "rust"]).gets("AC");
    let ran = lab.judge("a.C", "#include <cstdio>\nint main() { std::puts(\"42\"); }", &[]);
    assert_eq!((&ran.json["language"], &ran.gets("AC")["verdict"]), (&"cpp".into(), &"AC".into()));
}

#[test]
fn a_build_whose_files_have_endless_names_is_a_compile_error() {
    let package = vec!["p".repeat(250); 16].join(".");
    let source =
        format!("package {package}; class A {{ public static void main(String[] a) {{}} }}");
    compile_error(&Lab::with_problem(ROOMY).judge("A.java", source, &[]));
}

#[test]
fn python_that_is_not_utf8_is_a_compile_error_unless_it_says_so() {
    let lab = Lab::with_problem(ROOMY);
    assert!(
        compile_error(&lab.judge("a.py", b"#\n#\n# caf\xe9\nprint(42)", &[])).contains("utf-8")
    );
    lab.judge("a.py", b"# coding: latin-1\n# caf\xe9\nprint(42)", &[]).gets("AC");
}
