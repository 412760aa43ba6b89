//! What a run tried to do, after [`Command::watch`](crate::Command::watch).

use std::net::SocketAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Something that a run tried at least once.
///
/// This is for explaining and for writing policies. A hostile run can hide from it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attempt {
    /// What it tried.
    pub access: Access,
    /// Whether the policy let it. A file that does not exist looks like one that is not granted.
    pub allowed: bool,
}

/// The kinds of [`Attempt`].
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Access {
    /// Using the file at this absolute path.
    File(FileAccess, #[serde(with = "crate::wire::path")] PathBuf),
    /// Opening a TCP connection.
    Connect(SocketAddr),
    /// Taking a port to listen on, which only a run with an unrestricted network can.
    Serve,
    /// Starting another process or program.
    Program,
    /// A system call that gets an error instead of being made.
    SystemCall(String),
}

/// The ways to use a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FileAccess {
    /// Reading its metadata.
    Look,
    /// Reading a folder's names.
    List,
    /// Reading or executing it.
    Read,
    /// Changing its contents or its attributes.
    Write,
    /// Making, removing or renaming it, which changes its folder.
    MakeOrRemove,
}
