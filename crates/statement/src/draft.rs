//! One text while it is rendered: the files that it asks for, and the notes on it.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::figure::Figure;
use crate::{Folder, Problem, Source, Statement, Unavailable};

/// Of one file of text. The longest real statements have a twentieth of this.
const LARGEST_TEXT: usize = 512 << 10;
const PATIENCE: Duration = Duration::from_secs(30);
const MOST_READS: usize = 5000;
const MOST_BYTES_READ: usize = 256 << 20;

/// Where something is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: Rc<str>,
    pub line: Option<usize>,
}

pub(crate) struct Draft<'a> {
    pub statement: &'a mut Statement,
    pub problem: &'a Problem,
    pub path: Rc<str>,
    pub source: Rc<str>,
    pub language: &'a str,
    pub title: Option<String>,
    /// By the names that the text has for them. None stands for one that has been reported.
    pub figures: HashMap<String, Option<Figure>>,
    /// Where else figures are looked for, relative to the statement.
    pub figure_folders: Vec<String>,
    /// When the time for colouring code and converting figures is up.
    pub deadline: Instant,
    folder: &'a dyn Folder,
    reads: usize,
    bytes_read: usize,
    searches: usize,
}

impl<'a> Draft<'a> {
    pub fn new(
        statement: &'a mut Statement,
        source: &Source<'a>,
        problem: &'a Problem,
        folder: &'a dyn Folder,
    ) -> Self {
        let mut draft = Self {
            statement,
            problem,
            path: source.path.into(),
            source: "".into(),
            language: source.language,
            figure_folders: Vec::new(),
            deadline: Instant::now() + PATIENCE,
            title: None,
            figures: HashMap::new(),
            folder,
            reads: 0,
            bytes_read: 0,
            searches: 0,
        };
        draft.source = draft.decode(source.path, source.contents).into();
        draft
    }

    pub fn note(&mut self, place: &Place, message: &str) {
        self.statement.note(&place.file, place.line, message);
    }

    /// The first line of the main file that has `word`, for markup that has lost its lines.
    pub fn place_of(&mut self, word: &str) -> Place {
        self.searches += 1;
        let start = (self.searches < MOST_READS).then(|| self.source.find(word)).flatten();
        let line = start.map(|start| self.source[..start].matches('\n').count() + 1);
        Place { file: self.path.clone(), line }
    }

    /// The path and contents of the first file that exists among `names`, which are relative to the
    /// statement. The error is worded to follow the file's name.
    pub fn read(&mut self, names: &[String]) -> Result<(String, Vec<u8>), String> {
        for name in names {
            self.reads += 1;
            if self.reads > MOST_READS || self.bytes_read > MOST_BYTES_READ {
                return Err("is one file too many; use fewer".to_owned());
            }
            let path = resolve(&self.path, name)
                .ok_or("lies outside the package; copy it to the statement's folder")?;
            match self.folder.read(&path) {
                Ok(contents) => {
                    self.bytes_read += contents.len();
                    return Ok((path, contents));
                }
                Err(Unavailable::Refused(reason)) => return Err(reason),
                Err(Unavailable::Missing) => {}
            }
        }
        Err("is missing; put it in the statement's folder, or check its name".to_owned())
    }

    /// The text of the file at `path`, with plain newlines and none of our own markers.
    pub fn decode(&mut self, path: &str, contents: &[u8]) -> String {
        let mut text = String::from_utf8(contents.to_vec()).unwrap_or_else(|_| {
            let message = "this is not UTF-8, and is read as Latin-1; save it as UTF-8";
            self.statement.note(path, None, message);
            contents.iter().copied().map(char::from).collect()
        });
        if text.len() > LARGEST_TEXT {
            let message =
                format!("only the first {} KiB are shown; shorten it", LARGEST_TEXT >> 10);
            self.statement.note(path, None, &message);
            text.truncate(text.floor_char_boundary(LARGEST_TEXT));
        }
        text.replace("\r\n", "\n").replace('\r', "\n").replace(is_noise, "")
    }
}

/// Whether it says nothing, or is kept for our own markers.
pub(crate) fn is_noise(c: char) -> bool {
    matches!(c, '\0' | '\u{feff}' | '\u{fdd0}'..='\u{fdef}')
}

/// The path in the package of what the file at `origin` calls `name`.
fn resolve(origin: &str, name: &str) -> Option<String> {
    if name.starts_with(['/', '\\']) {
        return None;
    }
    let mut steps: Vec<_> = origin.split('/').collect();
    steps.pop();
    for step in name.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_climb_out_of_the_package() {
        let from_statement = |name| resolve("statement/problem.tex", name);
        assert_eq!(from_statement("./img//a.png").as_deref(), Some("statement/img/a.png"));
        assert_eq!(from_statement("../data/1.in").as_deref(), Some("data/1.in"));
        for name in ["../../other/a.png", "/a.png", "..\\..\\a.png", "a/../../../b"] {
            assert_eq!(from_statement(name), None, "{name}");
        }
    }
}
