//! A rendered statement, in the form in which it is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::draft::Draft;
use crate::latex::Latex;
use crate::{Folder, Markup, Problem, Sample, Source, html, markdown};

const MOST_NOTES: usize = 200;
const LONGEST_MESSAGE: usize = 500;
const MOST_LANGUAGES: usize = 64;

/// All that contestants are told of a problem.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// One for each language, with English first.
    pub texts: Vec<Text>,
    /// What is shown after the text.
    pub samples: Vec<Sample>,
    /// Figures, PDFs and attachments, by keys that are safe as one step of a URL's path.
    pub files: BTreeMap<String, File>,
    /// The keys of the files that are offered for download.
    pub attachments: Vec<String>,
    /// What could not be rendered. These are for the organiser alone.
    pub notes: Vec<Note>,
}

/// The statement in one language.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    /// The language's code, such as `en` or `pt-BR`.
    pub language: String,
    /// The problem's name in this language as plain text, where the statement gives one.
    pub title: Option<String>,
    /// The key of its PDF.
    pub pdf: Option<String>,
    /// Sanitised, with [`html::FILES`] wherever the address of the files belongs.
    body: Option<String>,
}

/// A file that a statement shows or offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// Its media type, which is never HTML. An SVG is as its author wrote it, so it has to be
    /// served under a policy that forbids scripts.
    pub mime: String,
    /// Its bytes.
    #[serde(with = "serde_bytes")]
    pub contents: Vec<u8>,
}

/// Something that is not shown as its author meant it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// The file's path in the package.
    pub file: String,
    /// The line in that file, from 1.
    pub line: Option<usize>,
    /// What is wrong, and what to do.
    pub message: String,
}

impl Text {
    /// The text, whose figures lie at `files_url` followed by their keys. None if it is only a PDF.
    pub fn html(&self, files_url: &str) -> Option<String> {
        Some(self.body.as_ref()?.replace(html::FILES, &html::escape(files_url)))
    }
}

impl Statement {
    /// Renders `source` as the text in its language, unless there is one already.
    pub fn add_text(&mut self, source: &Source<'_>, problem: &Problem, folder: &dyn Folder) {
        if self.text_in(source.language).is_none_or(|text| text.body.is_some()) {
            return;
        }
        let mut draft = Draft::new(self, source, problem, folder);
        let text = draft.source.clone();
        let untrusted = match source.markup {
            Markup::Markdown => markdown::render(&text, &mut draft),
            Markup::Latex => Latex::default().document(&text, &mut draft),
            Markup::Html => text.to_string(),
            Markup::Plain => format!("<pre class=\"st-plain\">{}</pre>", html::escape(&text)),
        };
        let (body, title) = (html::finish(&untrusted, &mut draft), draft.title.take());
        if body.trim().is_empty() {
            self.note(source.path, None, "this statement has no text; write one");
            self.texts.retain(|text| text.body.is_some() || text.pdf.is_some());
        } else if let Some(text) = self.text_in(source.language) {
            (text.body, text.title) = (Some(body), title);
        }
    }

    /// Offers the file at `path` as the PDF in a language, unless there is one already.
    pub fn add_pdf(&mut self, path: &str, language: &str, contents: Vec<u8>) {
        if !crate::figure::is_pdf(&contents) {
            return self.note(path, None, "this is not a PDF, and is left out; export it again");
        }
        if self.texts.iter().any(|text| text.language == language && text.pdf.is_some()) {
            return;
        }
        let name = format!("problem.{language}.pdf");
        if let Some(key) = self.store(path, &name, "application/pdf", contents)
            && let Some(text) = self.text_in(language)
        {
            text.pdf = Some(key);
        }
    }

    /// Tells the organiser something, once.
    pub fn note(&mut self, file: &str, line: Option<usize>, message: &str) {
        let message = match self.notes.len() {
            ..MOST_NOTES => message.chars().take(LONGEST_MESSAGE).collect(),
            MOST_NOTES => "there are more notes than these; mend these to see them".to_owned(),
            _ => return,
        };
        if !self
            .notes
            .iter()
            .any(|note| (note.file.as_str(), note.line, &note.message) == (file, line, &message))
        {
            self.notes.push(Note { file: file.to_owned(), line, message });
        }
    }

    fn text_in(&mut self, language: &str) -> Option<&mut Text> {
        if !self.texts.iter().any(|text| text.language == language) {
            if self.texts.len() >= MOST_LANGUAGES {
                let message = format!("only {MOST_LANGUAGES} languages are shown; remove some");
                self.note(".", None, &message);
                return None;
            }
            self.texts.push(Text { language: language.to_owned(), ..Text::default() });
            self.texts.sort_by_key(|text| text.language.split('-').next() != Some("en"));
        }
        self.texts.iter_mut().find(|text| text.language == language)
    }
}
