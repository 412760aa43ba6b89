//! Failures of the sandbox itself. What a run does is never an error: that is in its report.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command was not run, or could not be seen to its end.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    remedy: Option<String>,
}

/// The classes of [`Error`] that a caller may treat differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The sandbox could not be set up, or failed.
    Setup,
    /// The command does not exist inside the sandbox.
    NotFound,
    /// The command exists but cannot be executed.
    NotExecutable,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), remedy: None }
    }

    pub(crate) fn setup(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Setup, message)
    }

    pub(crate) fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    /// Says what the failed step was needed for. `what` completes the sentence "cannot …".
    pub(crate) fn during(self, what: &str) -> Self {
        Self { message: format!("cannot {what}: {}", self.message), ..self }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What an operator can do about it, where that is known.
    pub fn remedy(&self) -> Option<&str> {
        self.remedy.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the step that a failed system call belonged to.
pub(crate) trait Step<T> {
    /// `what` completes the sentence "cannot …".
    fn step(self, what: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Step<T> for Result<T, E> {
    fn step(self, what: impl fmt::Display) -> Result<T> {
        self.map_err(|cause| Error::setup(format!("cannot {what}: {}", cause.into())))
    }
}
