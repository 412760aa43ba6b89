//! What `Loaded::statement` finds in a package, and what it keeps from contestants.

#![allow(clippy::unwrap_used, reason = "this is a test")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use assize_formats::{find_problems, read_package};
use assize_statement::{Sample, Statement};
use tempfile::TempDir;

const ICPC: &[(&str, &str)] = &[
    ("problem.yaml", "name: Sum"),
    ("data/sample/1.in", "1 2\n"),
    ("data/sample/1.ans", "3\n"),
    ("data/secret/1.in", "5 5\n"),
    ("data/secret/1.ans", "10\n"),
];
/// It passes for a figure, and shows as text.
const TELLTALE: &str = "<svg>telltale</svg>";

fn package(parts: &[&[(&str, &str)]]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in parts.concat() {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

fn statement(folder: &Path) -> Statement {
    let scratch = tempfile::tempdir().unwrap();
    read_package(folder, scratch.path()).unwrap().statement()
}

/// Whether contestants get to see the file at `path`, by each way in which a text can ask for one.
fn is_shown(path: &str) -> Vec<bool> {
    let ways = [
        ("tex", r"\input{FILE}"),
        ("tex", r"\verbatiminput{FILE}"),
        ("tex", r"\includegraphics{FILE}"),
        ("tex", r"\exmpfile{FILE}{FILE}"),
        ("tex", r"\href{FILE}{a}"),
        ("tex", r"\input{link.tex}"),
        ("md", "![a](FILE)"),
        ("md", "[a](FILE)"),
    ];
    let by = |(extension, text): (&str, &str)| {
        let (name, target) = (format!("statement/problem.en.{extension}"), format!("../{path}"));
        let folder = package(&[ICPC, &[(path, TELLTALE), (&name, &text.replace("FILE", &target))]]);
        symlink(target, folder.path().join("statement/link.tex")).unwrap();
        let statement = statement(folder.path());
        let is_shown = statement.texts.iter().any(|it| it.html("").unwrap().contains("telltale"))
            || statement.files.values().any(|file| file.contents == TELLTALE.as_bytes());
        let is_reported = statement.notes.iter().any(|note| note.message.contains("withheld"));
        assert_ne!(is_shown, is_reported, "{path} by {text}: {:?}", statement.notes);
        is_shown
    };
    ways.map(by).to_vec()
}

#[test]
fn a_text_cannot_show_secret_files() {
    for path in [
        "data/secret/1.in",
        "data/secret/1.ans",
        "data/secret/1.svg",
        "submissions/accepted/a.py",
        "input_validators/check.py",
        "generators/make.py",
        "solution/solution.en.tex",
        "statement/solution.en.tex",
    ] {
        assert!(!is_shown(path).contains(&true), "{path}");
    }
}

#[test]
fn a_text_can_show_public_files() {
    for path in ["data/sample/1.in", "statement/part.tex", "attachments/tool.py"] {
        assert!(!is_shown(path).contains(&false), "{path}");
    }
}

#[test]
fn each_language_has_its_text_its_headings_and_its_pdf() {
    let folder = package(&[
        ICPC,
        &[
            ("problem_statement/problem.de.tex", r"\problemname{Summe}\begin{Input}a\end{Input}"),
            ("problem_statement/problem.de.pdf", "%PDF-1.4"),
            ("problem_statement/problem.tex", r"\problemname{\problemyamlname}Add."),
        ],
    ]);
    let statement = statement(folder.path());
    let [english, german] = statement.texts.as_slice() else { panic!("{statement:?}") };
    assert_eq!((english.title.as_deref(), &english.pdf), (Some("Sum"), &None));
    assert!(german.html("").unwrap().contains("<h2>Eingabe</h2>"));
    assert_eq!(statement.files[german.pdf.as_ref().unwrap()].mime, "application/pdf");
    assert_eq!(statement.samples, [Sample::Pair { input: "1 2\n".into(), output: "3\n".into() }]);
}

#[test]
fn a_link_out_of_a_folder_gives_its_pdf_and_nothing_else() {
    let outside = package(&[&[("sum.pdf", "%PDF-1.4"), ("sum.md", "Add.")]]);
    let folder = package(&[ICPC]);
    for extension in ["pdf", "md"] {
        let link = folder.path().join("problem").with_extension(extension);
        symlink(outside.path().join("sum").with_extension(extension), link).unwrap();
    }
    let text = &statement(folder.path()).texts[0];
    assert_eq!((text.pdf.as_deref(), text.html("")), (Some("problem.en.pdf"), None));
}

#[test]
fn a_polygon_text_is_put_together_from_its_sections() {
    let xml = r#"<problem><judging><testset name="tests"><time-limit>1000</time-limit>
        <memory-limit>268435456</memory-limit><input-path-pattern>tests/%02d</input-path-pattern>
        <answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test method="manual" sample="true"/></tests></testset></judging>
        <assets><checker><source path="check.py"/></checker></assets></problem>"#;
    let folder = package(&[&[
        ("problem.xml", xml),
        ("check.py", ""),
        ("tests/01", "1 2\n"),
        ("tests/01.a", "3\n"),
        ("statement-sections/russian/name.tex", "Сумма"),
        ("statement-sections/russian/legend.tex", "Сложите."),
        ("statement-sections/russian/input.tex", "Два числа."),
        ("statement-sections/russian/tutorial.tex", "Разбор."),
    ]]);
    let statement = statement(folder.path());
    let text = &statement.texts[0];
    assert_eq!((text.language.as_str(), text.title.as_deref()), ("ru", Some("Сумма")));
    let html = "<p>Сложите.</p>\n<h2>Входные данные</h2>\n<p>Два числа.</p>\n";
    assert_eq!((text.html("").unwrap().as_str(), statement.samples.len()), (html, 1));
}

#[test]
fn every_example_has_a_statement_with_nothing_to_report() {
    let examples = find_problems(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"));
    assert!(examples.len() > 1);
    for example in examples {
        let statement = statement(&example);
        assert_eq!((statement.texts.len(), statement.notes), (1, vec![]), "{example:?}");
    }
}
