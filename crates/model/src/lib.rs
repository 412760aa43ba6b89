//! Assize's nouns, as plain data: packages, problems, programs and judgements. Nothing here does I/O.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod check;
mod diagnostic;
mod endpoint;
mod expectation;
mod files;
mod group;
mod judgement;
mod jury;
mod limits;
mod package;
mod permissions;
mod problem;
mod scoring;
mod tally;
mod text;
mod toml_file;
mod units;
mod verdict;
mod verification;

pub use check::{Argument, Call, Check, Piece, Protocol, TokenRules, Validator};
pub use diagnostic::Diagnostic;
pub use endpoint::{Endpoint, Hosts};
pub use expectation::{Demand, Expectation, Scope};
pub use files::{FileId, FileSet, Files, Program};
pub use group::{Group, InputArgs, Node, Setup, Test};
pub use judgement::{GroupResult, Judgement, Outcome, TestResult};
pub use jury::{InputValidator, Jury, JurySubmission, KnownOutput};
pub use limits::{Limits, Resources};
pub use package::{Generation, Package, Pending, Timing};
pub use permissions::Permissions;
pub use problem::{DataKind, Definition, Execution, NamedFiles, Problem};
pub use scoring::{
    Aggregation, Award, Grade, Modes, Rule, ScoreMode, Stop, VerdictMode, Worth, tidy,
};
pub use tally::{Examiner, Extent};
pub use text::{decode_text, printable};
pub use toml_file::parse_toml;
pub use units::{Bytes, Seconds};
pub use verdict::Verdict;
pub use verification::{Row, Verification, VerifiedSubmission};
