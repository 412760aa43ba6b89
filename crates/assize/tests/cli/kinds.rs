//! The kinds of problem that put more than an input into a sandbox, or take more than output out.

use serde_json::json;

use crate::lab::{Lab, ROOMY, assert_says, c};

const CURRENT: &str = "problem_format_version: 2025-09\nlimits: {time_limit: 10}\n";

#[test]
fn a_test_brings_its_own_files_and_arguments_and_the_next_finds_none_of_them() {
    let lab = Lab::with_problem(CURRENT);
    lab.test("secret/2", "", "absent");
    lab.add(&[("data/secret/1.files/maps/a b.txt", "4"), ("data/secret/1.yaml", "args: ['2']")]);
    let code = r#"FILE *map = fopen("maps/a b.txt", "r"); if (map) printf("%c%s", fgetc(map), argv[1]); else puts("absent");"#;
    lab.judge_c(code).gets("AC");
    let script = "try { console.log(require('fs').readFileSync('maps/a b.txt') + process.argv[2]) } catch { console.log('absent') }";
    lab.judge("a.js", script, &[]).gets("AC");
}

#[test]
fn the_current_format_lets_a_submission_write_files_only_if_it_says_so() {
    let code = r#"puts(fopen("notes", "w") ? "42" : "refused");"#;
    assert_says(&Lab::with_problem(CURRENT).judge_c(code).gets("WA")["message"], "refused");
    Lab::with_problem(&format!("{CURRENT}allow_file_writing: yes")).judge_c(code).gets("AC");
}

#[test]
fn included_files_join_the_submission_and_replace_its_own() {
    let lab = Lab::with_problem(
        "limits: {time_limit: 10, code: 1}\nconstants: {two: 2, word: {value: 1, text: ' and '}}",
    );
    let padding = format!("// {}\n", "x".repeat(2000));
    lab.add(&[
        ("include/c/main.c", &(padding + &c(r#"int half(void); printf("%d", half() * {{two}});"#))),
        ("include/python3/main.py", "from half import half\nassert '{{word.text}}{{other}}' == ' and {' + '{other}}'\nprint(half() * {{two.value}})"),
        ("include/default/answer.txt", "42"),
    ]);
    lab.judge("half.c", "int half(void) { return 21; }", &[]).gets("AC");
    lab.write("both/main.py", "print(42)");
    lab.write("both/half.py", "def half(): return 1");
    assert_says(
        &lab.assize(&["judge", "--json", "problem", "both"]).gets("WA")["message"],
        "got 2",
    );
    lab.judge("a.sh", "cat answer.txt", &[]).gets("AC");
    lab.add(&[("include/js/grader.js", "console.log(require('./half.js') * 2)")]);
    lab.judge("half.js", "module.exports = 21", &[]).gets("AC");
    lab.judge("half.py", "def half(): return int(open('answer.txt').read())", &[]).gets("RTE");
}

#[test]
fn a_validator_may_have_build_and_run_scripts() {
    let lab = Lab::with_problem(ROOMY);
    lab.add(&[
        ("output_validator/build", "#!/bin/sh\r\ncc -o jury parts/jury.c\r\n"),
        (
            "output_validator/run",
            "echo seen > \"$3judgemessage.txt\"\nexec \"$(dirname \"$0\")/jury\"",
        ),
        ("output_validator/parts/jury.c", &c("return getchar() == '7' ? 42 : 43;")),
    ]);
    assert_eq!(lab.judge_python("print(7)").gets("AC")["message"], "seen");
    lab.judge_python("print(42)").gets("WA");

    lab.add(&[("output_validator/build", "rm run")]);
    lab.judge_python("print(7)").is_refused(&["output_validator", "no file named run"]);
    lab.write("mine/run", "echo 42");
    lab.assize(&["judge", "problem", "mine"]).is_refused(&["mine", "no known language"]);
}

/// Asks for as many passes as the first input says, and logs each in the feedback that it keeps.
const COUNTDOWN: &str = r#"
import sys
left, feedback = int(open(sys.argv[1]).read()), sys.argv[3]
if sys.argv[4:]: print(left, flush=True)
said = input()
open(feedback + "judgemessage.txt", "a").write(said + ";")
if left > 1 and said != "bad": open(feedback + "nextpass.in", "x").write(str(left - 1))
sys.exit(42 if said == str(left) else 43)
"#;

#[test]
fn each_pass_is_a_fresh_run_and_only_the_validator_remembers() {
    for (kind, flags) in [("multi-pass", ""), ("[multi-pass, interactive]", "talk")] {
        let lab = Lab::with_problem(&format!(
            "type: {kind}\nvalidator_flags: {flags}\nlimits: {{time_limit: 10, validation_passes: 3}}"
        ));
        lab.add(&[("output_validator/v.py", COUNTDOWN), ("data/secret/1.in", "3")]);
        let forgetful = "import os\nassert not {'memo', 'judgemessage.txt'} & set(os.listdir())\nopen('memo', 'w')\nprint(input())";
        assert_eq!(lab.judge_python(forgetful).gets("AC")["message"], "3;2;1;");
        assert_eq!(
            lab.judge_python("print(input().replace('2', 'bad'))").gets("WA")["message"],
            "pass 2: 3;bad;"
        );
        assert_says(
            &lab.judge_python("n = input(); assert n != '1'; print(n)").gets("RTE")["message"],
            "pass 3",
        );
        assert_says(&lab.judge_python("print(0)").gets("JE")["message"], "yet wrote nextpass.in");
        lab.add(&[("data/secret/1.in", "4")]);
        assert_says(
            &lab.judge_python("print(input())").gets("JE")["message"],
            "more than 3 passes",
        );
        lab.add(&[("problem.yaml", ROOMY)]);
        assert_says(&lab.judge_python("print(input())").gets("JE")["message"], "not multi-pass");
    }
}

#[test]
fn the_input_for_a_next_pass_is_never_followed_as_a_link() {
    let lab = Lab::with_problem(&format!("type: multi-pass\n{ROOMY}"));
    let canary = lab.write("canary", "chirp");
    lab.add(&[(
        "output_validator/v.py",
        &format!("import os; os.symlink({canary:?}, 'nextpass.in'); exit(42)"),
    )]);
    let ran = lab.judge_python("raise SystemExit(open(0).read() == 'chirp')");
    assert_says(&ran.gets("JE")["message"], "cannot be read");
}

#[test]
fn outputs_are_handed_in_under_their_tests_names() {
    let lab = Lab::with_problem("problem_format_version: 2025-09\ntype: [scoring, submit-answer]");
    lab.test("sample/1", "", "0");
    lab.add(&[("data/secret/2.in", "->1.in"), ("data/secret/2.ans", "->1.ans")]);
    lab.write("mine/1.OUT", "\u{feff}42\r\n");
    lab.write("mine/notes.md", "");
    let judge = || lab.assize(&["judge", "--json", "problem", "mine"]);
    assert_says(
        &judge().scores("WA", 50.0, 100.0).gets("WA")["message"],
        "no output was handed in",
    );
    lab.write("mine/secret/2.txt", "42");
    assert_eq!(judge().scores("AC", 100.0, 100.0).json["language"], json!(null));
    lab.write("mine/2.ans", "41");
    judge().is_refused(&["several outputs for secret/2"]);
    lab.judge_python("print(42)").is_refused(&["a.py", "outputs themselves", "secret/1.out"]);
}
