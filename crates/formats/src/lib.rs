//! Outside files, to and from the model: problem packages, policies, submissions and results.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod archive;
mod disk;
mod extras;
mod icpc;
mod package;
mod pairs;
mod plain;
mod policy;
mod results;
mod submission;
mod tree;
mod yaml;

pub use disk::DiskFiles;
pub use package::{Loaded, read_package};
pub use policy::{PolicyFile, policy_toml, read_policy};
pub use results::judgement_json;
pub use submission::read_submission;

type Result<T> = std::result::Result<T, assize_model::Diagnostic>;
