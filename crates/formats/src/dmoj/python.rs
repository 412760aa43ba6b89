//! DMOJ's Python checkers. They are modules for its own judge, so they get a main program of ours.

use assize_model::Argument::{Answer, Feedback, Input, Word};
use assize_model::{Call, Check, Program, Protocol, Validator};
use serde_json::Value;

use super::Reader;
use crate::Result;

const MAIN: &str = include_str!("python_checker.py");
/// The modules that it has stand-ins for.
const PROVIDED: &[&str] =
    &["dmoj.checkers", "dmoj.checkers.standard", "dmoj.result", "dmoj.utils.unicode"];
/// What only DMOJ's judge can tell a checker, or do for it.
const WITHHELD: &[&str] = &[
    "submission_source",
    "submission_language",
    "execution_time",
    "run_on_error",
    "import Result",
    "['result']",
    "[\"result\"]",
    "['case']",
    "[\"case\"]",
];

impl Reader<'_> {
    /// `keywords` are the arguments of its function `check`, beyond the three texts.
    pub(super) fn python_checker(&mut self, path: &str, keywords: &Value) -> Result<Check> {
        let file = self.require(path)?;
        let (name, module) = (file.label().display().to_string(), self.tree.id(&file)?);
        let is_it =
            |validator: &Validator| validator.program.files.get("checker.py") == Some(&module);
        let place = match self.validators.iter().position(is_it) {
            Some(place) => place,
            None => {
                let text = file.text()?;
                let words = text.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_');
                let mut imports =
                    words.filter(|word| word.starts_with("dmoj.") && !PROVIDED.contains(word));
                if let Some(word) =
                    imports.next().or(WITHHELD.iter().copied().find(|word| text.contains(word)))
                {
                    return Err(file.unsupported(word, &format!("DMOJ checkers that use {word}")));
                }
                let files = [
                    ("checker.py".to_owned(), module),
                    ("main.py".to_owned(), self.tree.write(MAIN.as_bytes(), &file)?),
                ];
                let program = Program {
                    name,
                    files: files.into(),
                    language: Some("python3".to_owned()),
                    ..Program::default()
                };
                self.validators.push(Validator {
                    program,
                    protocol: Protocol::Icpc,
                    unbuffered: false,
                });
                self.validators.len() - 1
            }
        };
        Ok(Check::Validators(vec![Call {
            validator: place,
            args: vec![Input, Answer, Feedback, Word(keywords.to_string())],
        }]))
    }
}
