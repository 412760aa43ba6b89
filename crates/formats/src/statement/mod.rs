//! Gathering what contestants are told of a problem. Nothing here fails: trouble becomes a note.

mod polygon;
mod public;
mod samples;

use assize_statement::{Markup, Problem, Source, Statement, Unavailable};

use self::public::Public;
use crate::tree::full_name;
use crate::{Loaded, extras, icpc};

const FOLDERS: &[&str] = &["statement", "problem_statement"];
const ATTACHMENTS: &str = "attachments";
/// Where a language has several, the first is shown.
const MARKUPS: &[(&str, Markup)] = &[
    ("md", Markup::Markdown),
    ("tex", Markup::Latex),
    ("html", Markup::Html),
    ("txt", Markup::Plain),
];
/// That of a file whose name gives none.
const DEFAULT_LANGUAGE: &str = "en";

struct Gatherer<'a> {
    loaded: &'a Loaded,
    public: Public<'a>,
    problem: Problem,
    statement: Statement,
}

impl Loaded {
    /// The problem's texts, samples and attachments, with notes on what could not be rendered.
    /// Call it while the scratch folder that the package was read with still exists.
    pub fn statement(&self) -> Statement {
        let public = Public::new(self);
        let root = public.find("").ok().flatten();
        let problem = Problem {
            name: self.package.definition.name.clone(),
            time_limit: self.package.timing.stated,
            constants: root.and_then(|root| icpc::constants(&root).ok()).unwrap_or_default(),
        };
        let mut gatherer =
            Gatherer { loaded: self, public, problem, statement: Statement::default() };
        let has = |name| gatherer.public.name_in("", name).is_some();
        let (is_icpc, is_polygon) = (has(icpc::NAME), has(crate::polygon::NAME));
        // In other formats a README is for the jury, and may give the solution away.
        let takes_readme = has(extras::NAME) && !is_icpc && !is_polygon;

        let folders = FOLDERS.iter().filter_map(|name| gatherer.public.name_in("", name));
        for folder in folders.chain([String::new()]).collect::<Vec<_>>() {
            gatherer.texts_in(&folder);
        }
        if is_polygon && !is_icpc {
            gatherer.polygon();
        } else {
            gatherer.samples();
        }
        if takes_readme
            && gatherer.statement.texts.is_empty()
            && let Some(readme) = gatherer.public.name_in("", "README.md")
        {
            gatherer.text(&readme, DEFAULT_LANGUAGE, Markup::Markdown);
        }
        gatherer.attachments();
        if gatherer.statement.texts.is_empty() {
            let message = "this problem has no statement; write one in statement/problem.en.md";
            gatherer.statement.note(".", None, message);
        }
        gatherer.statement
    }
}

impl Gatherer<'_> {
    fn texts_in(&mut self, folder: &str) {
        let names = self.public.names_in(folder);
        let with = |wanted: &'static str| {
            names.iter().filter_map(move |name| {
                let (language, extension) = language_and_extension(name)?;
                extension.eq_ignore_ascii_case(wanted).then(|| (full_name(folder, name), language))
            })
        };
        for &(extension, markup) in MARKUPS {
            with(extension).for_each(|(path, language)| self.text(&path, language, markup));
        }
        for (path, language) in with("pdf") {
            // A PDF that names no language is that of the only text, if there is one.
            let language = match self.statement.texts.as_slice() {
                [only] if path.to_lowercase().ends_with("problem.pdf") => only.language.clone(),
                _ => language.to_owned(),
            };
            self.pdf(&path, &language);
        }
    }

    fn text(&mut self, path: &str, language: &str, markup: Markup) {
        if let Some(contents) = self.read(path) {
            let source = Source { path, language, markup, contents: &contents };
            self.statement.add_text(&source, &self.problem, &self.public);
        }
    }

    fn pdf(&mut self, path: &str, language: &str) {
        if let Some(contents) = self.read(path) {
            self.statement.add_pdf(path, language, contents);
        }
    }

    fn attachments(&mut self) {
        let Some(folder) = self.public.name_in("", ATTACHMENTS) else { return };
        match self.public.files_beneath(&folder) {
            Ok(paths) => {
                for path in paths {
                    if let Some(contents) = self.read(&path) {
                        self.statement.attach(&path, contents);
                    }
                }
            }
            Err(fault) => {
                self.statement.note(&folder, None, &format!("{}; {}", fault.message, fault.remedy));
            }
        }
    }

    /// A public file, if it exists. The organiser is told of one that is withheld.
    fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        let contents = assize_statement::Folder::read(&self.public, path);
        if let Err(Unavailable::Refused(reason)) = &contents {
            self.statement.note(path, None, &format!("this {reason}"));
        }
        contents.ok()
    }
}

/// The parts of a name such as `problem.pt-BR.md` or `problem.pdf`.
fn language_and_extension(name: &str) -> Option<(&str, &str)> {
    let (stem, rest) = name.split_once('.')?;
    let (language, extension) = rest.split_once('.').unwrap_or((DEFAULT_LANGUAGE, rest));
    let is_code = matches!(language.split('-').next()?.len(), 2 | 3)
        && language.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    (stem.eq_ignore_ascii_case("problem") && is_code).then_some((language, extension))
}
