//! Assize's nouns, as plain data: packages, problems, programs and judgements. Nothing here does I/O.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod diagnostic;
mod endpoint;
mod files;
mod judgement;
mod package;
mod permissions;
mod problem;
mod text;
mod toml_file;
mod units;

pub use diagnostic::Diagnostic;
pub use endpoint::{Endpoint, Hosts};
pub use files::{FileId, Files, Program};
pub use judgement::{GroupResult, Judgement, Outcome, Verdict};
pub use package::{Package, TimeLimit};
pub use permissions::Permissions;
pub use problem::{
    Check, Definition, Execution, Group, Limits, NamedFiles, Node, Problem, Resources, Test,
    TokenRules,
};
pub use text::{decode_text, printable};
pub use toml_file::parse_toml;
pub use units::{Bytes, Seconds};
