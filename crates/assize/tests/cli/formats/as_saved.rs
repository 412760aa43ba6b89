//! Packages as people really save and keep them.

use std::fs;

use crate::lab::{Lab, ROOMY, assert_says};

/// Each of its files matters to the result.
const CLEAN: &[(&str, &str)] = &[
    (
        "problem.yaml",
        "type: scoring\nvalidator_flags: space_change_sensitive\nlimits:\n  time_limit: 10\n",
    ),
    ("data/secret/testdata.yaml", "accept_score: 7\n"),
    ("data/secret/é 1.in", "a b\nc\n"),
    ("data/secret/é 1.ans", "3\n1\n"),
    ("input_validators/check.sh", "[ \"$(wc -c)\" = 6 ] || exit 43\nexit 42\n"),
    (
        "submissions/accepted/mes côtés.py",
        "import sys\nfor line in sys.stdin.buffer:\n    print(len(line) - 1)\n",
    ),
    ("submissions/submissions.yaml", "accepted:\n  score: 7\n"),
];

fn is_verified(lab: &Lab, problem: &str) {
    let ran = lab.assize(&["verify", "--json", problem]);
    let submission = &ran.json["problems"][0]["submissions"][0];
    assert!(ran.status == 0 && submission["score"] == 7 && submission["ok"] == true, "{ran:#?}");
}

#[test]
fn the_way_a_package_was_saved_changes_nothing() {
    let upper = |name: &str| {
        name.rsplit_once('.')
            .map(|(stem, extension)| format!("{stem}.{}", extension.to_uppercase()))
            .unwrap()
    };
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    for saved in ["clean", "windows", "powershell"] {
        let lab = Lab::new();
        for &(name, text) in CLEAN {
            let crlf = text.replace('\n', "\r\n");
            match saved {
                "windows" => {
                    lab.write(&format!("problem/{}", upper(name)), format!("\u{feff}{crlf}"))
                }
                "powershell" => lab.write(&format!("problem/{name}"), utf16(&crlf)),
                _ => lab.write(&format!("problem/{name}"), text),
            };
        }
        is_verified(&lab, "problem");
    }
}

#[test]
fn a_zip_may_have_a_wrapping_folder_and_clutter() {
    let lab = Lab::new();
    let names: Vec<_> = CLEAN.iter().map(|(name, _)| format!("Mon problème/{name}")).collect();
    let files = names.iter().zip(CLEAN).map(|(name, (_, text))| (name.as_str(), *text));
    lab.zip(
        "a b.ZIP",
        &Vec::from_iter(
            files.chain([("__MACOSX/._x.in", ""), ("Mon problème/data/secret/._y.in", "")]),
        ),
    );
    is_verified(&lab, "a b.ZIP");
}

#[test]
fn null_values_and_the_truths_of_old_yaml_are_understood() {
    let lab = Lab::new();
    let more = "name:\nsource:\nvalidation:\nconstants:\nallow_file_writing: On\ngrading:\n  show_test_data_groups: yes\n  objective: ~\n";
    lab.add(CLEAN).add(&[
        ("problem.yaml", &format!("{}  memory:\n{more}", CLEAN[0].1)),
        ("data/testdata.yaml", "on_reject:\ninput_validator_flags:\nrange: null\n"),
        ("problem_statement/problem.sv.tex", "% \\problemname{Old}\n\\problemname{Åtta}"),
    ]);
    is_verified(&lab, "problem");
    assert!(lab.assize(&["verify", "problem"]).stdout.starts_with("Åtta "));
}

#[test]
fn domjudges_settings_give_a_name_and_a_time_limit() {
    let lab = Lab::new();
    lab.test("sample/1", "", "42");
    lab.add(&[(
        "domjudge-problem.ini",
        "name = 'A; B'\r\ntimelimit=2.5 ; seconds\r\nspecial_run=''\r\n",
    )]);
    assert_eq!(lab.judge_python("print(42)").json["time_limit_seconds"], 2.5);
    assert!(lab.assize(&["judge", "problem", "a.py"]).stdout.starts_with("A; B "));
}

#[test]
fn without_its_declared_validator_only_the_answer_itself_can_be_judged() {
    let lab = Lab::with_problem(&format!("{ROOMY}validation: custom"));
    let ran = lab.judge_python("print(42)");
    assert!(ran.gets("AC").is_object() && ran.stderr.contains("problem.yaml:2"), "{}", ran.stderr);
    assert_says(&lab.judge_python("print(42.0)").gets("JE")["message"], "validator is missing");
}

#[test]
fn a_link_that_leads_nowhere_matters_only_where_it_is_used() {
    let lab = Lab::with_problem(ROOMY);
    lab.add(&[("data/generate.py", "->../../tools/generate.py")])
        .judge_python("print(42)")
        .gets("AC");
    for name in ["data/secret/2.in", "data/secret/group", "output_validator"] {
        lab.add(&[(name, "->missing"), ("data/secret/2.ans", "")])
            .judge_python("print(42)")
            .is_refused(&[name, "leads nowhere"]);
        fs::remove_file(lab.path(&format!("problem/{name}"))).unwrap();
    }
}

#[test]
fn too_many_tests_are_refused() {
    let lab = Lab::new();
    let xml = format!(
        r#"<problem><judging><testset name="tests"><tests>{}</tests></testset></judging></problem>"#,
        "<test/>".repeat(100_001)
    );
    lab.add(&[("problem.xml", &xml)])
        .judge_python("print(42)")
        .is_refused(&["problem.xml", "100000 tests"]);
}

#[test]
fn what_is_misnamed_or_has_no_effect_is_warned_about() {
    for (name, text, words) in [
        ("data/secret/test-data.yml", "", "named testdata.yaml"),
        ("input_validator/v.py", "", "named input_validators"),
        ("testdata.yaml", "", "move it into data/"),
        ("data/testdata.yaml", "accept_score: 5", "type: scoring"),
        ("data/secret/empty/testdata.yaml", "", "no tests"),
        ("graders/g.py", "print()", "grading: custom"),
        ("domjudge-problem.ini", "time_limit = 3", "ini:1"),
        ("domjudge-problem.ini", "; no limit\n\nname = Speed limit\nlimit = 3", "ini:4"),
        ("submissions/loose.py", "", "not judged"),
        ("submissions/acepted/a.py", "", "nothing about a verdict"),
        ("submissions/submissions.yaml", "a.py: {score: 1}", "matches no submission"),
    ] {
        let ran = Lab::with_problem(ROOMY).add(&[(name, text)]).judge_python("print(42)");
        assert!(
            ran.status == 0
                && ran.stderr.matches("warning:").count() == 1
                && ran.stderr.contains(words),
            "{name}: {}",
            ran.stderr
        );
    }
    let lab = Lab::new();
    lab.add(&[("init.yaml", "")]).judge_python("").is_refused(&["named init.yml"]);
}

#[test]
fn constants_keep_their_spelling() {
    let constants = "name: é\nconstants:\n  a: 007\n  b: 1e9 # big\n  c: NO\n  d: {value: 1.50, tex: 0x1}\n  e: 100000000000000000000\n  f: 'q r'";
    let lab = Lab::with_problem(&format!("{ROOMY}{constants}"));
    lab.add(&[
        ("submissions/accepted/a.sh", "echo '{{a}} {{b}} {{c}} {{d}} {{d.tex}} {{e}} {{f}}'"),
        ("data/secret/1.ans", "007 1e9 NO 1.50 0x1 100000000000000000000 q r"),
    ]);
    lab.assize(&["judge", "--json", "problem", "problem/submissions/accepted/a.sh"]).gets("AC");
}
