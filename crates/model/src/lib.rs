//! Assize's nouns, as plain data: packages, problems, programs and judgements. Nothing here does I/O.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod check;
mod diagnostic;
mod endpoint;
mod expectation;
mod files;
mod function;
mod group;
mod judgement;
mod jury;
mod limits;
mod package;
mod permissions;
mod problem;
mod scoring;
mod suite;
mod tally;
mod text;
mod toml_file;
mod units;
mod upload;
mod verdict;
mod verification;
mod visibility;

pub use check::{Argument, Call, Check, Piece, Protocol, TokenRules, Validator};
pub use diagnostic::Diagnostic;
pub use endpoint::{Endpoint, Hosts};
pub use expectation::{Demand, Expectation, Scope};
pub use files::{FileId, FileSet, Files, Program};
pub use function::{
    Comparison, Ending, Function, Order, Parameter, Reply, Signature, Step, Thrown, Type, Value,
};
pub use group::{Case, Group, InputArgs, Node, Setup, Test};
pub use judgement::{GroupResult, Judgement, LeaderboardEntry, Outcome, TestResult};
pub use jury::{InputValidator, Jury, JurySubmission, KnownOutput};
pub use limits::{Limits, Resources};
pub use package::{Generation, Package, Pending, TestRule, Timing};
pub use permissions::Permissions;
pub use problem::{DataKind, Definition, Execution, NamedFiles, Problem};
pub use scoring::{
    Aggregation, Award, Grade, Modes, Rule, ScoreMode, Stop, VerdictMode, Worth, tidy,
};
pub use suite::{Framework, Habits, Suite, UnitTest};
pub use tally::{Examiner, Extent};
pub use text::{decode_text, excerpt, printable};
pub use toml_file::parse_toml;
pub use units::{Bytes, Seconds};
pub use upload::{Ran, RunBuild, RunReport, RunRequest, Upload};
pub use verdict::Verdict;
pub use verification::{Row, Verification, VerifiedSubmission};
pub use visibility::{Shown, View, Viewer, Visibility};
