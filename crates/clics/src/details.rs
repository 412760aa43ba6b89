//! What the Contest API tells and a record does not hold. It is the same for every caller: the view
//! decides how much of it each one gets.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use assize_model::{Bytes, Verdict};
use serde::Serialize;

/// A server's additions to a record.
#[derive(Debug, Clone, Default)]
pub struct Details {
    /// The server's languages, among them those that the contest does not allow.
    pub languages: Vec<Language>,
    /// The largest submission, for a problem that sets no limit of its own.
    pub code_limit: Option<Bytes>,
    /// Statements, by their problems' ids.
    pub statements: HashMap<i64, Vec<FileRef>>,
    /// Entry points, by their submissions' ids.
    pub entry_points: Arc<HashMap<i64, String>>,
    /// Nothing if runs are not offered. Only the jury gets them, as they tell of hidden tests.
    pub runs: Option<Arc<Runs>>,
}

/// The tests that were run, by their judgements' ids.
pub type Runs = HashMap<i64, Arc<[Run]>>;

/// Whoever is asking. It is the only account that they are told of.
#[derive(Debug, Clone, Copy)]
pub struct Account<'a> {
    /// Its id.
    pub id: i64,
    /// What it logs in with.
    pub name: &'a str,
    /// Whether it is more than a judge's.
    pub is_admin: bool,
}

/// A language.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Language {
    /// What submissions call it.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Without their dots.
    pub extensions: Vec<String>,
    /// What its entry point is called, such as "Main class", if a submission has to name one.
    pub entry_point_name: Option<String>,
    /// Its compiler and then the arguments, in which `{files}` stands for the sources. It may be empty.
    pub compiler: Vec<String>,
    /// The same for running a program.
    pub runner: Vec<String>,
    /// Its toolchain's version.
    pub version: Option<String>,
}

/// Where a client gets a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FileRef {
    /// Its URL, which may be relative to the API's.
    pub href: String,
    /// The name to save it under.
    pub filename: String,
    /// Its media type.
    pub mime: String,
}

/// One test of a judgement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    /// The test's place in its problem, from 1.
    pub ordinal: u32,
    /// Its verdict.
    pub verdict: Verdict,
    /// Its CPU time.
    pub time: Duration,
}
