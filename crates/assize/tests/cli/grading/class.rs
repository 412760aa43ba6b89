//! `assize grade`.

use std::fs;

use super::function;
use crate::lab::Lab;

const RIGHT: &str = "def f(n): return 2 * n";
const HALF_RIGHT: &str = "def f(n): return n * n";

fn problem() -> Lab {
    let hidden = "[[function.calls]]\narguments = [31337]\nreturns = 62674\npoints = 3\nvisibility = 'hidden'";
    function(
        "f(n: int) -> int",
        &format!("[[function.calls]]\narguments = [2]\nreturns = 4\n{hidden}"),
    )
}

/// Its lines, without the heading.
fn gradebook(lab: &Lab, class: &str) -> Vec<String> {
    let ran = lab.assize(&["grade", "problem", class]);
    assert!(ran.status < 2, "{ran:#?}");
    lab.read("grades/gradebook.csv").lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn one_bad_submission_loses_nothing_and_names_stay_text() {
    let lab = problem();
    lab.write("class/Zoë Ångström.py", RIGHT);
    lab.write("class/=1+1.py", HALF_RIGHT);
    lab.write("class/007/src/main.js", "function f(n) { return 2 * n }");
    lab.write("class/essay.pdf", "%PDF");
    lab.write("class/typo.py", "def f(:");
    lab.write("class/torn.zip", "PK");
    lab.write("class/.DS_Store", "");
    fs::create_dir(lab.path("class/thief")).unwrap();
    std::os::unix::fs::symlink(lab.path("class/Zoë Ångström.py"), lab.path("class/thief/a.py"))
        .unwrap();

    let rows = gradebook(&lab, "class");
    let start = |row: &String| row.split(',').take(7).collect::<Vec<_>>().join(",");
    let expected = [
        "'007,,,,AC,4,4",
        "'=1+1,,,,WA,1,4",
        "essay,,,,,,4",
        "thief,,,,,,4",
        "torn,,,,,,4",
        "typo,,,,CE,0,4",
        "Zoë Ångström,,,,AC,4,4",
    ];
    assert_eq!(Vec::from_iter(rows.iter().map(start)), expected);
    assert_eq!(fs::read_dir(lab.path("grades/feedback")).unwrap().count(), 7);
    assert!(lab.read("grades/feedback/essay.txt").contains("not graded: no known language"));
    let feedback = lab.read("grades/feedback/1_1.txt");
    assert!(
        feedback.contains("f 1: Passed (1 of 1)")
            && !feedback.contains("31337")
            && !feedback.contains("Score"),
        "{feedback}"
    );

    assert_eq!(lab.assize(&["grade", "problem", "class", "--view", "staff"]).status, 1);
    assert!(
        lab.read("grades/feedback/1_1.txt").contains("f(31337) returned 982007569, expected 62674")
    );
}

#[test]
fn a_rerun_judges_only_what_has_changed() {
    let lab = problem();
    let (ada, _) = (lab.write("class/ada.py", HALF_RIGHT), lab.write("class/bo.py", RIGHT));
    let summary = |flags: &[&str]| {
        let ran = lab.assize(&[&["grade", "problem", "class"], flags].concat());
        ran.stdout.lines().find(|line| line.starts_with("Graded")).unwrap().to_owned()
    };
    assert_eq!(summary(&[]), "Graded 2 of 2 students.");
    assert!(summary(&[]).contains("2 of them unchanged"));
    fs::write(ada, "def f(n): return n + n").unwrap();
    assert!(summary(&[]).contains("1 of them unchanged"));
    assert!(lab.read("grades/gradebook.csv").contains("ada,,,,AC,4"));
    assert_eq!(summary(&["--fresh"]), "Graded 2 of 2 students.");
    lab.write("problem/assize.toml", lab.read("problem/assize.toml").replace("62674", "0"));
    assert_eq!(summary(&[]), "Graded 2 of 2 students.");
    assert!(lab.read("grades/gradebook.csv").contains("ada,,,,WA,1"));
}

#[test]
fn the_exports_of_canvas_moodle_and_gradescope_are_read() {
    let lab = problem();
    let helped = "from helper import TWO\ndef f(n): return TWO * n";
    lab.zip(
        "canvas.zip",
        &[
            ("doejane_LATE_12_90001_work-1.py", helped),
            ("doejane_LATE_12_90002_helper.py", "TWO = 2"),
            ("libo_34_90003_a.py", HALF_RIGHT),
        ],
    );
    assert_eq!(
        gradebook(&lab, "canvas.zip"),
        ["doejane,12,,yes,AC,4,4,,1,3", "libo,34,,,WA,1,4,,1,0"]
    );

    lab.zip("own.zip", &[("hw/f.py", RIGHT), ("__MACOSX/hw/._f.py", "\0")]);
    lab.write(
        "moodle/Jane Doe_12_assignsubmission_file_/own.zip",
        fs::read(lab.path("own.zip")).unwrap(),
    );
    lab.write("moodle/Jane Doe_13_assignsubmission_file_f.py", HALF_RIGHT);
    assert_eq!(
        gradebook(&lab, "moodle"),
        ["Jane Doe,12,,,AC,4,4,,1,3", "Jane Doe,13,,,WA,1,4,,1,0"]
    );

    let metadata = "---\nsubmission_5:\n  :submitters:\n  - :name: Jane Doe\n    :sid: '0012'\n    :email: jane@example.org\n  :score: 0.0\n";
    lab.zip(
        "export.zip",
        &[
            ("assignment_1_export/submission_metadata.yml", metadata),
            ("assignment_1_export/submission_5/f.py", RIGHT),
        ],
    );
    assert_eq!(gradebook(&lab, "export.zip"), ["Jane Doe,'0012,jane@example.org,,AC,4,4,,1,3"]);
}

#[test]
fn another_problems_grades_are_not_written_over() {
    let lab = problem();
    lab.zip("class.zip", &[("double/ada@example.org/mine.py", RIGHT)]);
    let rows = gradebook(&lab, "class.zip");
    assert!(rows[0].starts_with("ada@example.org,"), "{rows:?}");
    lab.assize(&["new", "function", "next"]);
    lab.assize(&["grade", "next", "class.zip"]).is_refused(&["holds the grades for", "--output"]);
    assert_eq!(gradebook(&lab, "class.zip"), rows);
}

#[test]
fn somebody_elses_files_are_not_written_over() {
    let lab = problem();
    lab.write("class/ada.py", RIGHT);
    lab.write("grades/gradebook.csv", "last year's");
    lab.assize(&["grade", "problem", "class"]).is_refused(&["--output"]);
    assert_eq!(lab.read("grades/gradebook.csv"), "last year's");
}

#[test]
fn a_bad_entry_of_a_zip_fails_one_student_and_no_two_are_merged() {
    let (lab, deep) = (problem(), format!("deep/{}f.py", "a/".repeat(40)));
    let alike = [("hw_3_20250101_ada.py", RIGHT), ("hw_3_20250101_bo.py", HALF_RIGHT)];
    lab.zip(
        "class.zip",
        &[alike[0], alike[1], (&deep, RIGHT), ("clash/a", ""), ("clash/a/f.py", RIGHT)],
    );
    let verdicts = gradebook(&lab, "class.zip")
        .into_iter()
        .map(|row| row.split(',').nth(4).unwrap().to_owned());
    assert_eq!(Vec::from_iter(verdicts), ["", "", "AC", "WA"]);

    lab.write("later/cy.py", RIGHT);
    gradebook(&lab, "later");
    assert_eq!(fs::read_dir(lab.path("grades/feedback")).unwrap().count(), 1);
}
