//! A policy as people write it: what a run may do beyond the base that every run has.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Bytes, Endpoint};

/// What an operator gives a command, what a problem asks for, or the most that a problem may ask for.
///
/// Its paths are absolute names on whichever host runs the code. A limit that is `None` is left to
/// whoever uses this.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permissions {
    /// Files and folders to read and execute.
    pub read: Vec<PathBuf>,
    /// Files and folders to change too.
    pub write: Vec<PathBuf>,
    /// Folders whose names may be read.
    pub list: Vec<PathBuf>,
    /// What is taken out of the folders above it.
    pub hide: Vec<PathBuf>,
    /// Where TCP connections may go.
    pub connect: Vec<Endpoint>,
    /// Environment variables.
    pub env: BTreeMap<String, String>,
    /// Additions to the allow-list.
    pub system_calls: BTreeSet<String>,
    /// Processes and threads at once. With 1, threads are allowed and other programs are not.
    pub processes: Option<NonZeroU32>,
    /// CPU time.
    pub time: Option<Duration>,
    /// Wall time.
    pub wall: Option<Duration>,
    /// Memory in use.
    pub memory: Option<Bytes>,
    /// The main thread's stack.
    pub stack: Option<Bytes>,
    /// Standard output and standard error together.
    pub output_limit: Option<Bytes>,
    /// The scratch folder, and each file that is written elsewhere.
    pub scratch: Option<Bytes>,
}

impl Permissions {
    /// All that either allows. Where both set a limit or a variable, `other` decides.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            read: [self.read, other.read].concat(),
            write: [self.write, other.write].concat(),
            list: [self.list, other.list].concat(),
            hide: [self.hide, other.hide].concat(),
            connect: [self.connect, other.connect].concat(),
            env: self.env.into_iter().chain(other.env).collect(),
            system_calls: self.system_calls.into_iter().chain(other.system_calls).collect(),
            processes: other.processes.or(self.processes),
            time: other.time.or(self.time),
            wall: other.wall.or(self.wall),
            memory: other.memory.or(self.memory),
            stack: other.stack.or(self.stack),
            output_limit: other.output_limit.or(self.output_limit),
            scratch: other.scratch.or(self.scratch),
        }
    }

    /// Every path that is opened up in some way.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.read.iter().chain(&self.write).chain(&self.list)
    }

    /// The limit on processes and threads, if other programs may be started.
    pub fn child_programs(&self) -> Option<u32> {
        self.processes.map(NonZeroU32::get).filter(|&count| count > 1)
    }
}
