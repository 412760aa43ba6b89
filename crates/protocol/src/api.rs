//! The native API's documents that the server shares with its own clients. Their field names are a promise.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What is wrong with a request.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Fault {
    /// In words.
    pub error: String,
    /// The field or parameter that is at fault, if one is.
    pub field: Option<String>,
}

/// A language that some worker has.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Language {
    /// As in CLICS.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// Its toolchain's version.
    pub version: Option<String>,
    /// The extensions of its source files.
    pub extensions: Vec<String>,
    /// How a submission is compiled, if it is. Words in braces differ from one to the next.
    pub build: Option<String>,
    /// How it is run.
    pub run: Option<String>,
}

/// A source file, with either `text` or `base64`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// Its relative path.
    #[schema(example = "main.py")]
    pub name: String,
    /// Its contents, if they are UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(example = "print(42)")]
    pub text: Option<String>,
    /// Its contents, whatever they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
}

impl File {
    /// As text, if it can be.
    pub fn new(name: String, contents: Vec<u8>) -> Self {
        match String::from_utf8(contents) {
            Ok(text) => Self { name, text: Some(text), base64: None },
            Err(error) => {
                Self { name, text: None, base64: Some(BASE64_STANDARD.encode(error.as_bytes())) }
            }
        }
    }
}

/// A submission, as it is handed in.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSubmission {
    /// The problem's id, or in a contest its label.
    #[schema(example = "sum")]
    pub problem: String,
    /// The id of the contest that it is for. Without this it is practice.
    pub contest: Option<String>,
    /// Its files.
    pub files: Vec<File>,
    /// Its language's id. By default that follows from the extensions.
    pub language: Option<String>,
    /// The file or class to start in, where there are several.
    pub entry: Option<String>,
}

/// How far a job has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It waits for a worker.
    Queued,
    /// A worker is at it.
    Running,
    /// It has its result.
    Done,
}

/// A submission, and its current judgement. During a rejudge, that is still the old one.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Submission {
    /// Its id. Later ones have greater ids.
    pub id: i64,
    /// The name of its account.
    pub account: String,
    /// Its problem's id.
    pub problem: String,
    /// Its contest's id, unless it is practice.
    pub contest: Option<String>,
    /// Its language's id, unless it is no program.
    pub language: Option<String>,
    /// When it was received.
    #[schema(format = DateTime)]
    pub created_at: String,
    /// How far its latest judging has come.
    pub status: Status,
    /// The version of the problem that the judgement used.
    pub problem_version: Option<i64>,
    /// A CLICS id such as `AC`. It is null until there is one that the caller may know.
    pub verdict: Option<String>,
    /// Likewise.
    pub score: Option<f64>,
    /// As `assize judge --json` prints it, less what the caller may not see. Lists leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub judgement: Option<serde_json::Value>,
}
