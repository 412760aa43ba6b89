//! Why there is no judgement. What a submission does is never among the reasons.

use std::io;

use assize_model::Diagnostic;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the engine could not finish.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Somebody's files or settings have to be corrected.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// The sandbox failed.
    #[error(transparent)]
    Sandbox(#[from] assize_sandbox::Error),
    /// Our own files failed.
    #[error("cannot {what}: {cause}")]
    Io {
        /// What was being done.
        what: &'static str,
        /// What the system said.
        cause: io::Error,
    },
    /// The job was cancelled.
    #[error("cancelled")]
    Cancelled,
}

/// Says what a failed operation was for.
pub(crate) trait Doing<T> {
    /// `what` completes the sentence "cannot …".
    fn doing(self, what: &'static str) -> Result<T>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, what: &'static str) -> Result<T> {
        self.map_err(|cause| Error::Io { what, cause })
    }
}
