//! Checks real statements, which are not part of this repository.
//!
//! `ASSIZE_STATEMENTS` names folders of packages or of contests, with `:` between them. What a LaTeX
//! text should show is worked out by patterns that share nothing with the renderer. With
//! `ASSIZE_STATEMENT_PAGES` set to a folder, each text is also written there as a page to look at.

#![allow(clippy::unwrap_used, reason = "this is a test")]

use std::path::{Path, PathBuf};
use std::{env, fs};

use assize_formats::read_package;
use assize_statement::{STYLE, Statement, Text};
use regex_lite::Regex;

const COMMENT: &str = r"(?m)(^|[^\\])%.*";
const DRAWING: &str = r"(?s)\\begin\{tikzpicture\}.*?\\end\{tikzpicture\}";
const FIGURE: &str = r"\\(?:includegraphics(?:\[.*?\])?|illustration\{.*?\})\{(.*?)\}";
/// What is not shown letter for letter: formulas, names of files and labels, layout, and commands.
const NOT_PROSE: &[&str] = &[
    r"(?m)^\s*\\(newcommand|begin\{(problem|tabular|figure|wrapfigure)\}).*",
    r"(?s)\\begin\{align\*\}.*?\\end\{align\*\}|\\\(.*?\\\)|\$\$.*?\$\$|\$.*?\$",
    r"\\(illustration|exmpfile)\{.*?\}\{.*?\}",
    r"\\(begin|end|includegraphics|href|label|ref|constant|input)(\[.*?\])?\{.*?\}",
    r#"\w*\\["'`^][\w{}]*|\w+\\-\w+|\\[a-zA-Z]+"#,
];

#[derive(Debug, Default)]
struct Tally {
    packages: usize,
    texts: usize,
    from_latex: usize,
    pdfs: usize,
    words: usize,
    formulas: usize,
    figures: usize,
    drawings_reported: usize,
    absent_figures_reported: usize,
    faults: Vec<String>,
}

fn without(pattern: &str, text: &str) -> String {
    Regex::new(pattern).unwrap().replace_all(text, " ").into_owned()
}

fn count(pattern: &str, text: &str) -> usize {
    Regex::new(pattern).unwrap().find_iter(text).count()
}

fn packages_in(path: &Path) -> Vec<PathBuf> {
    if path.join("problem.yaml").exists() || path.extension().is_some_and(|it| it == "zip") {
        return vec![path.to_owned()];
    }
    let mut entries: Vec<_> = fs::read_dir(path).into_iter().flatten().flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().flat_map(|entry| packages_in(&entry.path())).collect()
}

/// The package, unpacked if it is a zip.
fn folder_of(package: &Path, scratch: &Path) -> PathBuf {
    if package.is_dir() {
        return package.to_owned();
    }
    let mut zip = zip::ZipArchive::new(fs::File::open(package).unwrap()).unwrap();
    zip.extract(scratch.join("unpacked")).unwrap();
    scratch.join("unpacked")
}

/// A package that cannot be judged still has a statement, which is tried in one that can.
fn statement_of(folder: &Path, scratch: &Path) -> Statement {
    let loaded = read_package(folder, scratch).unwrap_or_else(|refusal| {
        println!("{}: only its statement is read, as {}", folder.display(), refusal.message);
        let copy = scratch.join(folder.file_name().unwrap());
        fs::create_dir_all(copy.join("statement")).unwrap();
        fs::write(copy.join(".timelimit"), "1").unwrap();
        fs::write(copy.join("1.in"), "").unwrap();
        fs::write(copy.join("1.ans"), "").unwrap();
        let folders = ["statement", "problem_statement"].map(|name| folder.join(name));
        for file in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            fs::copy(file.path(), copy.join("statement").join(file.file_name())).unwrap();
        }
        read_package(&copy, tempfile::tempdir_in(scratch).unwrap().keep().as_path()).unwrap()
    });
    loaded.statement()
}

fn latex_of(folder: &Path, language: &str) -> Option<PathBuf> {
    let polygon = if language == "zh" { "chinese" } else { "english" };
    let mut paths = vec![format!("statements/{polygon}/problem.tex")];
    for parent in ["statement", "problem_statement"] {
        paths.push(format!("{parent}/problem.{language}.tex"));
        paths.extend((language == "en").then(|| format!("{parent}/problem.tex")));
    }
    paths.iter().map(|path| folder.join(path)).find(|path| path.exists())
}

/// How many of the figures in `latex` lie beside its file, and how many do not.
fn figures_of(latex: &str, file: &Path) -> (usize, usize) {
    let beside = fs::read_dir(file.parent().unwrap()).unwrap().flatten();
    let stems: Vec<_> = beside.map(|it| it.path().file_stem().unwrap().to_owned()).collect();
    let pattern = Regex::new(FIGURE).unwrap();
    let names = pattern.captures_iter(latex).map(|found| PathBuf::from(&found[1]));
    let (present, absent): (Vec<_>, Vec<_>) =
        names.partition(|name| stems.iter().any(|stem| name.file_stem() == Some(stem)));
    (present.len(), absent.len())
}

impl Tally {
    fn check(&mut self, name: &str, text: &Text, html: &str, file: Option<PathBuf>) {
        let mut fault = |what: String| self.faults.push(format!("{name}: {what}"));
        let prose = without("<.*?>", &without("(?s)<code>.*?</code>", html));
        if let Some(raw) = Regex::new(r"\\[a-zA-Z]+|\$.*\$").unwrap().find(&prose) {
            fault(format!("{} is shown raw", raw.as_str()));
        }
        self.texts += 1;
        self.formulas += count("<math", html);
        self.figures += count("<img", html);
        let Some(file) = file else { return };
        let latex = fs::read_to_string(&file).unwrap();
        let latex = Regex::new(COMMENT).unwrap().replace_all(&latex, "$1");
        let (marks, drawings) = (count("st-missing", html), count(DRAWING, &latex));
        let (present, absent) = figures_of(&latex, &file);
        if marks != drawings + absent {
            fault(format!(
                "it has {marks} marks for {drawings} drawings and {absent} absent files"
            ));
        }
        if count("<img", html) != present {
            fault("a figure is lost".to_owned());
        }
        let prose = NOT_PROSE.iter().fold(without(DRAWING, &latex), |text, it| without(it, &text));
        let shown = format!("{} {}", text.title.as_deref().unwrap_or(""), without("<.*?>", html));
        let words = |text: &str| -> Vec<String> {
            let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            words.map(str::to_owned).collect()
        };
        let mut shown = words(&shown);
        for word in words(&prose) {
            self.words += 1;
            match shown.iter().position(|other| *other == word) {
                Some(index) => drop(shown.remove(index)),
                None => fault(format!("the word {word} is lost")),
            }
        }
        self.from_latex += 1;
        self.absent_figures_reported += absent;
        self.drawings_reported += drawings;
    }
}

fn write_page(folder: &Path, text: &Text, html: &str, statement: &Statement) {
    fs::create_dir_all(folder).unwrap();
    for (key, file) in &statement.files {
        fs::write(folder.join(key), &file.contents).unwrap();
    }
    let page = format!(
        "<!doctype html><meta charset=utf-8><style>{STYLE} body {{ max-width: 46em; margin: auto; \
         font-family: sans-serif; --text: #111; --muted: #555; --line: #ccc; --surface: #f4f4f4; \
         --accent: #05c }}</style><h1>{}</h1><div class=statement>{html}</div>",
        text.title.as_deref().unwrap_or_default().replace('<', "&lt;")
    );
    fs::write(folder.join(format!("{}.html", text.language)), page).unwrap();
}

#[test]
fn each_real_statement_shows_all_its_words_and_figures_and_no_raw_latex() {
    let folders = env::var_os("ASSIZE_STATEMENTS").expect("ASSIZE_STATEMENTS is not set");
    let mut tally = Tally::default();
    for package in env::split_paths(&folders).flat_map(|folder| packages_in(&folder)) {
        let scratch = tempfile::tempdir().unwrap();
        let folder = folder_of(&package, scratch.path());
        let statement = statement_of(&folder, scratch.path());
        tally.packages += 1;
        for note in &statement.notes {
            let line = note.line.map(|line| format!(":{line}")).unwrap_or_default();
            println!("{}/{}{line}: {}", package.display(), note.file, note.message);
        }
        for text in &statement.texts {
            tally.pdfs += usize::from(text.pdf.is_some());
            let Some(html) = text.html("") else { continue };
            let name = format!("{} ({})", package.display(), text.language);
            tally.check(&name, text, &html, latex_of(&folder, &text.language));
            if html.contains("st-missing") && statement.notes.is_empty() {
                tally.faults.push(format!("{name}: it has a mark and no note"));
            }
            if let Some(pages) = env::var_os("ASSIZE_STATEMENT_PAGES") {
                let folder = Path::new(&pages).join(package.file_name().unwrap());
                write_page(&folder, text, &html, &statement);
            }
        }
    }
    println!("{tally:#?}");
    assert!(tally.texts > 0 && tally.faults.is_empty());
}
