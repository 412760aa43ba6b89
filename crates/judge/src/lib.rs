//! The engine: it builds programs, runs them on tests in the sandbox, and checks what they print.
//!
//! A [`Package`](assize_model::Package) goes through [`Engine::prepare`] once, and the
//! [`Problem`](assize_model::Problem) that comes out serves every call of [`Engine::judge`].
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod answers;
mod bench;
mod build;
mod cancel;
mod ceiling;
mod check;
mod engine;
mod entrant;
mod error;
mod event;
mod executable;
mod execute;
mod failure;
mod fingerprint;
mod function;
mod language;
mod libraries;
mod permit;
mod prepare;
mod request;
mod run;
mod schedule;
mod self_test;
mod session;
mod submission;
mod suite;
mod trial;
mod upload;
mod verify;
mod workspace;

pub use answers::Answers;
pub use build::Sources;
pub use cancel::{Cancel, Hook};
pub use ceiling::lies_in;
pub use engine::{Engine, Job, Settings};
pub use error::Error;
pub use event::Event;
pub use failure::describe_ending;
pub use function::{Starter, starter};
pub use language::{Language, Languages, Toolchain};
pub use permit::Permit;
pub use run::wall_limit;
pub use schedule::Slot;
pub use submission::Submission;
pub use workspace::Workspace;
