//! Why a command could not do its job, and the exit status that says so.

use assize_model::Diagnostic;
use assize_protocol::SourceError;

pub const ALL_IS_WELL: u8 = 0;
/// What the command checked is not well.
pub const NOT_WELL: u8 = 1;
pub const BAD_INPUT: u8 = 2;
/// A fault of our own, or no sandbox.
pub const OUR_FAULT: u8 = 3;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, Clone)]
pub struct Failure {
    pub status: u8,
    pub message: String,
    pub remedy: Option<String>,
}

impl Failure {
    /// `what` completes the sentence "cannot …".
    pub fn io(what: impl std::fmt::Display, cause: &std::io::Error) -> Self {
        Self { status: OUR_FAULT, message: format!("cannot {what}: {cause}"), remedy: None }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { status: BAD_INPUT, message: diagnostic.to_string(), remedy: Some(diagnostic.remedy) }
    }
}

impl From<assize_sandbox::Error> for Failure {
    fn from(error: assize_sandbox::Error) -> Self {
        Self {
            status: OUR_FAULT,
            message: error.to_string(),
            remedy: error.remedy().map(Into::into),
        }
    }
}

impl From<assize_judge::Error> for Failure {
    fn from(error: assize_judge::Error) -> Self {
        match error {
            assize_judge::Error::Input(diagnostic) => diagnostic.into(),
            assize_judge::Error::Sandbox(error) => error.into(),
            other => Self { status: OUR_FAULT, message: other.to_string(), remedy: None },
        }
    }
}

impl From<assize_store::Error> for Failure {
    fn from(error: assize_store::Error) -> Self {
        let status =
            if matches!(error, assize_store::Error::Conflict(_)) { BAD_INPUT } else { OUR_FAULT };
        Self { status, message: error.to_string(), remedy: None }
    }
}

impl From<assize_server::Fault> for Failure {
    fn from(fault: assize_server::Fault) -> Self {
        Self {
            status: if fault.status.is_client_error() { BAD_INPUT } else { OUR_FAULT },
            message: fault.message,
            remedy: None,
        }
    }
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Self {
        let (status, remedy) = match error {
            SourceError::Refused(_) => (
                BAD_INPUT,
                "check --server, the token and your settings with whoever runs the server",
            ),
            SourceError::Unavailable(_) => (OUR_FAULT, "check that the server is running"),
        };
        Self {
            status,
            message: format!("the server does not take this worker: {error}"),
            remedy: Some(remedy.to_owned()),
        }
    }
}
