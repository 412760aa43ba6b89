//! Texts are rendered through the public API, with files in memory.

#![allow(clippy::unwrap_used, reason = "this is a test")]

mod bounds;
mod figures;
mod latex;
mod markdown;
mod random;

use std::collections::BTreeMap;

use assize_statement::{Markup, Problem, Source, Statement};

const LAMP: (&str, &[u8]) = ("lamp.svg", include_bytes!("fixtures/lamp.svg"));
const LIGHTHOUSE: &str = include_str!("fixtures/lighthouse.tex");

struct Rendered {
    statement: Statement,
    html: String,
}

/// The names of `files` are relative to the statement.
fn render(markup: Markup, text: &str, files: &[(&str, &[u8])]) -> Rendered {
    let folder: BTreeMap<_, _> =
        files.iter().map(|(name, bytes)| (format!("statement/{name}"), bytes.to_vec())).collect();
    let constants = [("most".to_owned(), "99".to_owned())].into();
    let problem = Problem { name: "A & B".to_owned(), time_limit: None, constants };
    let source =
        Source { path: "statement/problem", language: "en", markup, contents: text.as_bytes() };
    let mut statement = Statement::default();
    statement.add_text(&source, &problem, &folder);
    let html = statement.texts.first().and_then(|text| text.html("/files/")).unwrap_or_default();
    Rendered { statement, html }
}

fn latex(text: &str) -> Rendered {
    render(Markup::Latex, text, &[LAMP])
}

impl Rendered {
    /// What a reader sees, on one line.
    fn words(&self) -> String {
        let texts =
            self.html.split('<').map(|piece| piece.split_once('>').map_or(piece, |it| it.1));
        let text = texts.collect::<String>().replace("&nbsp;", " ");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn has(&self, html: &str) -> &Self {
        assert!(self.html.contains(html), "{html} is not in {:.6000}", self.html);
        self
    }

    #[track_caller]
    fn lacks(&self, html: &str) -> &Self {
        assert!(!self.html.contains(html), "{html} is in {:.6000}", self.html);
        self
    }

    #[track_caller]
    fn is_whole(&self) -> &Self {
        assert_eq!(self.statement.notes, []);
        self.lacks("st-missing")
    }

    /// The reader has a mark, and the organiser a note with these words.
    #[track_caller]
    fn reports(&self, words: &str) -> &Self {
        let notes = &self.statement.notes;
        assert!(notes.iter().any(|note| note.message.contains(words)), "{words}: {notes:?}");
        self.has("st-missing")
    }
}
