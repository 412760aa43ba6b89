//! Problems whose submissions may use files in place of the standard streams.

use crate::lab::{Lab, ROOMY, assert_says, c};

fn lab(yaml: &str) -> Lab {
    let lab = Lab::with_problem(yaml);
    lab.write("problem/assize.toml", "[files]\ninput = 'cows.in'\noutput = 'cows.out'");
    lab
}

const SUM: &str = r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#;

#[test]
fn each_language_can_use_the_files() {
    let lab = lab(ROOMY);
    let java = r#"class A { public static void main(String[] x) throws Exception { var in = new java.util.Scanner(new java.io.File("cows.in"));
        try (var out = new java.io.PrintWriter("cows.out")) { out.println(in.nextInt() + in.nextInt()); } } }"#;
    let node = "const fs = require('fs'), [a, b] = fs.readFileSync('cows.in', 'utf8').split(' '); fs.writeFileSync('cows.out', `${+a + +b}`)";
    let python = "print('debugging'); print(sum(map(int, open('cows.in').read().split())), file=open('cows.out', 'w'))";
    for (file, source) in [("A.java", java), ("a.js", node), ("a.py", python)] {
        lab.judge(file, source, &[]).gets("AC");
    }
}

#[test]
fn files_and_streams_can_be_mixed_and_the_file_counts_if_it_is_written() {
    for validation in ["default", "custom"] {
        let lab = lab(&format!("{ROOMY}validation: {validation}"));
        lab.write(
            "problem/output_validators/v.c",
            c(r#"int a = 0; scanf("%d", &a); return a == 42 ? 42 : 43;"#),
        );
        let (input, output) =
            (r#"freopen("cows.in", "r", stdin);"#, r#"freopen("cows.out", "w", stdout);"#);
        for start in ["", input, output, &format!("{input}{output}"), r#"fopen("cows.out", "w");"#]
        {
            lab.judge_c(&format!("{start}{SUM}")).gets("AC");
        }
        lab.judge_c(&format!(r#"fputs("41", fopen("cows.out", "w")); {SUM}"#)).gets("WA");
    }
    let misnamed = lab(ROOMY).judge_c(&format!(r#"freopen("Cows.out", "w", stdout); {SUM}"#));
    assert_says(&misnamed.gets("WA")["message"], "nothing was written to cows.out");
}

#[test]
fn the_output_file_has_the_output_limit_and_the_input_file_costs_nothing() {
    let lab = lab("limits: {time_limit: 10, memory: 32, output: 1}");
    lab.test("secret/1", &" ".repeat(70 << 20), "42");
    let write = |bytes: u32| format!("open('cows.out', 'w').write('42'.ljust({bytes}))");
    lab.judge("a.py", write(1 << 20), &[]).gets("AC");
    lab.judge("a.py", write(2 << 20), &[]).gets("OLE");
    lab.judge_c(r#"freopen("cows.out", "w", stdout); for (int i = 0; i < 3 << 20; i++) puts("");"#)
        .gets("OLE");
}

#[test]
fn a_link_or_fifo_left_as_the_output_is_not_followed() {
    let lab = lab(ROOMY);
    let answer = lab.path("problem/data/secret/1.ans");
    for leave in [
        &*format!(r#"symlink("{answer}", "cows.out");"#),
        r#"mkfifo("cows.out", 0666);"#,
        r#"mkdir("cows.out", 0777);"#,
    ] {
        assert_says(&lab.judge_c(leave).gets("WA")["message"], "cows.out is not a regular");
    }
}

#[test]
fn faults_in_assize_toml_are_named() {
    let lab = lab(ROOMY);
    for (text, word) in [
        ("files.input = '../cows.in'", "../cows.in"),
        ("files = {input = 'a', output = 'a'}", "same name"),
        ("\n[file]", "assize.toml:2"),
    ] {
        lab.write("problem/assize.toml", text);
        lab.judge_c("").is_refused(&["assize.toml", word]);
    }
}
