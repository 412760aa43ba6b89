//! Outside files, to and from the model: problem packages, contests, rosters, policies, submissions,
//! class exports and results.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod archive;
mod class;
mod contest;
mod course;
mod disk;
mod dmoj;
mod extras;
mod icpc;
mod named_files;
mod package;
mod plain;
mod policy;
mod polygon;
mod results;
mod source;
mod statement;
mod submission;
mod table;
mod tree;
mod yaml;

pub use archive::{ZipSink, pack, unzip_in_memory, zip_in_memory};
pub use class::{Student, read_class};
pub use contest::{
    AccountKind, ContestPackage, ContestProblem, Roster, RosterAccount, find_problems,
    read_contest, read_roster,
};
pub use course::{ClassList, Listed, check_identity, read_class_list};
pub use disk::DiskFiles;
pub use package::{Loaded, read_package, read_package_for_answers, read_uploaded_package};
pub use policy::{PolicyFile, policy_toml, read_policy};
pub use results::{
    GradebookRow, GradesFor, UNPROTECTED, feedback_text, figures, gradebook_csv, grades_csv,
    gradescope_json, gradescope_refusal, grid, judgement_json, passwords_csv, standings_csv,
    test_json, verification_json,
};
pub use submission::{read_submission, read_upload};

type Result<T> = std::result::Result<T, assize_model::Diagnostic>;
