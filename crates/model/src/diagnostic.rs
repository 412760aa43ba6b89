//! What is wrong with somebody's files, and what they can do about it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A fault in a package, a submission's files or a setting. It is neither a verdict nor our error.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The file or folder, as its owner would name it.
    pub file: String,
    /// The line in that file, from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub remedy: String,
}

impl Diagnostic {
    /// A diagnostic about a whole file.
    pub fn new(
        file: impl fmt::Display,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { file: file.to_string(), line: None, message: message.into(), remedy: remedy.into() }
    }

    /// A file that could not be read.
    pub fn unreadable(file: impl fmt::Display, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => {
                Self::new(file, "there is no such file or folder", "check the path")
            }
            _ => {
                Self::new(file, format!("cannot be read: {error}"), "check it and its permissions")
            }
        }
    }

    /// All of it on one line.
    pub fn with_remedy(&self) -> String {
        format!("{self}; {}", self.remedy)
    }

    /// Points at one line.
    #[must_use]
    pub fn at_line(self, line: Option<u64>) -> Self {
        Self { line, ..self }
    }
}

/// Shows the place and the message, without the remedy.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for Diagnostic {}
