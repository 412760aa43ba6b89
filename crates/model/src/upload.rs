//! Code that comes with its contents, as over a network, and requests to run it on inputs of one's own.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Bytes, Outcome, Verdict};

const MOST_FILES: usize = 1000;
const LONGEST_PATH: usize = 512;
const LONGEST_NAME: usize = 200;

/// A program's files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    /// Their contents, by their relative paths.
    pub files: BTreeMap<String, ByteBuf>,
    /// The id of its language, where that is not left to its files' extensions.
    pub language: Option<String>,
    /// The file or class that it starts in, where that is not left to be found.
    pub entry: Option<String>,
}

impl Upload {
    /// Refuses paths that could not all be written into one folder.
    pub fn check_paths(&self) -> Result<(), String> {
        let is_name = |name: &str| {
            !["", ".", ".."].contains(&name)
                && name.len() <= LONGEST_NAME
                && !name.contains(|c: char| c.is_control() || c == '\\')
        };
        if self.files.is_empty() || self.files.len() > MOST_FILES {
            return Err(format!("there have to be from 1 to {MOST_FILES} files"));
        }
        for path in self.files.keys() {
            if path.len() > LONGEST_PATH || !path.split('/').all(is_name) {
                return Err(format!(
                    "{path:.80?} is not a plain relative path, such as src/main.c"
                ));
            } else if let Some((end, _)) =
                path.match_indices('/').find(|&(end, _)| self.files.contains_key(&path[..end]))
            {
                return Err(format!("{:?} is both a file and a folder", &path[..end]));
            }
        }
        Ok(())
    }
}

/// A program to build once, and to run on each of some inputs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunRequest {
    /// The program.
    pub upload: Upload,
    /// How it is built.
    pub build: RunBuild,
    /// What its compiler is told besides the usual.
    pub flags: Vec<String>,
    /// Its command-line arguments.
    pub args: Vec<String>,
    /// What it reads.
    pub inputs: Vec<ByteBuf>,
    /// How often it is run on each.
    pub repeats: usize,
    /// CPU time.
    pub time: Duration,
    /// Wall time, if not the usual multiple of that.
    pub wall: Option<Duration>,
    /// Memory in use.
    pub memory: Bytes,
    /// The stack, if less than that.
    pub stack: Option<Bytes>,
    /// Standard output and standard error together.
    pub output: Bytes,
    /// Each file that it writes, if less than its scratch folder.
    pub file_size: Option<Bytes>,
    /// Processes and threads at once. With 1, threads are allowed and other programs are not.
    pub processes: u32,
    /// Whether standard error goes to standard output.
    pub merges_streams: bool,
}

/// How the program of a [`RunRequest`] is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RunBuild {
    /// As a submission is.
    Usual,
    /// The same, but an interpreter finds syntax errors only as it runs.
    Unchecked,
    /// By its script `build`, if it has one. Its script `run` then starts it.
    Scripts,
}

/// What came of a [`RunRequest`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunReport {
    /// What the compiler said.
    pub compile_output: String,
    /// In the order of the inputs, unless it did not build.
    pub runs: Option<Vec<Ran>>,
}

/// One run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ran {
    /// The verdict and its reason, unless it exited with 0 within its limits.
    pub failure: Option<(Verdict, String)>,
    /// Its standard output, as far as the limit.
    pub stdout: ByteBuf,
    /// Its standard error, likewise.
    pub stderr: ByteBuf,
    /// Its CPU time.
    pub cpu_time: Duration,
    /// Its wall time.
    pub wall_time: Duration,
    /// Its peak memory.
    pub memory: Bytes,
    /// Its exit code, if it exited.
    pub exit_code: Option<i32>,
    /// The signal that ended it, if one did.
    pub signal: Option<i32>,
}

impl From<&Outcome> for Ran {
    fn from(outcome: &Outcome) -> Self {
        let Outcome { verdict, cpu_time, wall_time, memory, exit_code, signal, .. } = *outcome;
        Self {
            failure: (verdict != Verdict::AC).then(|| (verdict, outcome.message.clone())),
            stdout: ByteBuf::from(&*outcome.stdout),
            stderr: ByteBuf::from(&*outcome.stderr),
            cpu_time,
            wall_time,
            memory,
            exit_code,
            signal,
        }
    }
}
