//! Assize's nouns, as plain data: packages, problems, programs and judgements. Nothing here does I/O.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod diagnostic;
mod files;
mod judgement;
mod package;
mod problem;
mod text;
mod units;

pub use diagnostic::Diagnostic;
pub use files::{FileId, Files, Program};
pub use judgement::{GroupResult, Judgement, Outcome, Verdict};
pub use package::{Package, TimeLimit};
pub use problem::{
    Check, Definition, Execution, Group, Limits, Node, Problem, Resources, Test, TokenRules,
};
pub use text::{decode_text, printable};
pub use units::{Bytes, Seconds};
