//! A file of settings or a roster, as text.

use assize_model::{Diagnostic, decode_text};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::tree::Entry;
use crate::{Result, yaml};

#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    /// Its lines end in a plain newline.
    pub text: String,
    /// Whether it was not Unicode, and has been taken for what Excel writes in Western Europe and
    /// the Americas.
    is_guessed: bool,
}

impl Source {
    pub fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        let bytes = decode_text(bytes);
        if bytes.contains(&0) {
            let remedy = "in a spreadsheet, choose Save As and then CSV UTF-8";
            return Err(Diagnostic::new(name, "this is not a text file", remedy));
        }
        let (text, is_guessed) = match str::from_utf8(&bytes) {
            Ok(text) => (text.into(), false),
            Err(_) => (encoding_rs::WINDOWS_1252.decode(&bytes).0, true),
        };
        Ok(Self {
            name: name.into(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            is_guessed,
        })
    }

    pub fn read(file: &Entry) -> Result<Self> {
        Self::new(&file.label().to_string_lossy(), &file.small_contents()?)
    }

    /// A warning, if its encoding had to be guessed.
    pub fn guess(&self) -> Option<Diagnostic> {
        let remedy = "if names look wrong, save it as CSV UTF-8 and import it again";
        self.is_guessed
            .then(|| self.fault("this is not UTF-8, and was read as Windows-1252", remedy))
    }

    /// Its name without folders, in lower case.
    pub fn file_name(&self) -> String {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
    }

    /// Reads YAML or JSON. In either, a number or a truth value may stand where `T` has a string.
    pub fn parse<T: DeserializeOwned + Default>(&self) -> Result<T> {
        let as_yaml = || yaml::parse_named(&self.name, &self.text);
        if !self.file_name().ends_with(".json") {
            return as_yaml();
        }
        let mut value = serde_json::from_str(&self.text).map_err(|error| {
            let message = error.to_string();
            self.fault(
                message.split(" at line ").next().unwrap_or_default(),
                "correct the JSON there",
            )
            .at_line(Some(error.line() as u64))
        })?;
        quote_scalars(&mut value);
        // A value has no lines, but the reader of YAML can find the one with the fault.
        serde_json::from_value(value).map_err(|error| {
            self.fault(error.to_string(), "write it as the ICPC's Contest API would")
                .at_line(as_yaml().err().and_then(|fault: Diagnostic| fault.line))
        })
    }

    pub fn fault(&self, message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
        Diagnostic::new(&self.name, message, remedy)
    }

    /// The lines that have `value` whole, and with `key` if any do.
    fn lines_with(&self, key: &str, value: &str) -> Vec<u64> {
        let has_value = |line: &str| {
            line.match_indices(value).any(|(start, _)| {
                !line[..start].ends_with(char::is_alphanumeric)
                    && !line[start + value.len()..].starts_with(char::is_alphanumeric)
            })
        };
        let found = (1..).zip(self.text.lines()).filter(|(_, line)| has_value(line));
        let (with, without): (Vec<_>, Vec<_>) = found.partition(|(_, line)| line.contains(key));
        (if with.is_empty() { without } else { with }).into_iter().map(|(line, _)| line).collect()
    }

    /// A fault on the last of those, which is where a repeated value goes wrong.
    pub fn fault_at(
        &self,
        (key, value): (&str, &str),
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Diagnostic {
        self.fault(message, remedy).at_line(self.lines_with(key, value).pop())
    }
}

fn quote_scalars(value: &mut Value) {
    match value {
        Value::Bool(_) | Value::Number(_) => *value = value.to_string().into(),
        Value::Array(items) => items.iter_mut().for_each(quote_scalars),
        Value::Object(fields) => fields.values_mut().for_each(quote_scalars),
        Value::Null | Value::String(_) => {}
    }
}
