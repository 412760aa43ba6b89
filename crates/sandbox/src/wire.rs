//! The messages between a caller and its launcher: length-prefixed records on a Unix socket, with
//! descriptors attached.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::accounting::Source;
use crate::backend::Outsider;
use crate::gift::Gift;
use crate::policy::{Connections, Files, Limits};
use crate::{Attempt, Backend, Lap, Status};

/// The first message. The launcher answers with a `Result<()>`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub backend: Backend,
    pub accounting: Source,
    /// Whether its runs may have a network.
    pub host_network: bool,
    /// Where a backend without mounts makes scratch folders.
    #[serde(with = "path")]
    pub scratch_parent: PathBuf,
    /// Who such a backend's runs are, if we are root.
    pub outsider: Option<Outsider>,
}

impl Setup {
    /// Whether no cgroup meters the runs' memory.
    pub fn is_sampled(&self) -> bool {
        matches!(self.accounting, Source::Sampling(_))
    }
}

/// Every later message. A request about a run that has ended is ignored.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Comes with the three standard streams and the bundle of its gifts, if it has any. It is
    /// answered with a `Result<Outcome>`.
    Run(Box<Job>),
    Kill,
    KillWhenStarved,
    Lap {
        cpu_time: Duration,
        wall_time: Duration,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub files: Files,
    pub network: Connections,
    pub extra_calls: BTreeSet<String>,
    pub limits: Limits,
    /// The program's path, and then its arguments.
    pub argv: Vec<CString>,
    pub env: Vec<CString>,
    pub current_dir: Option<CString>,
    /// The name under which standard input is also put in the scratch folder.
    pub input_file: Option<String>,
    /// Other files to put there.
    pub gifts: Vec<Gift>,
    /// The room that all these and the hosts file take.
    pub gift_bytes: u64,
    pub keep_scratch: bool,
    pub watched: bool,
}

/// Comes with the scratch folder, where the job asked for it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub status: Status,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub cpu_time: Duration,
    pub wall_time: Duration,
    pub queued_time: Duration,
    pub memory: u64,
    pub laps: Vec<Lap>,
    /// On the monotonic clock, which both processes share.
    pub ended_at: Duration,
    pub attempts: Vec<Attempt>,
    #[serde(with = "path")]
    pub scratch: PathBuf,
}

const MOST_FDS: usize = 4;

pub(crate) fn send(
    socket: &UnixStream,
    message: &impl Serialize,
    fds: &[BorrowedFd<'_>],
) -> io::Result<()> {
    const HEADER: usize = size_of::<usize>();
    let mut record = postcard::to_extend(message, vec![0; HEADER]).map_err(io::Error::other)?;
    let length = record.len() - HEADER;
    record[..HEADER].copy_from_slice(&length.to_ne_bytes());

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FDS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !fds.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(fds));
    }
    let mut rest = &record[..];
    while !rest.is_empty() {
        let data = [IoSlice::new(rest)];
        let sent = retry_on_intr(|| sendmsg(socket, &data, &mut control, SendFlags::NOSIGNAL))?;
        rest = &rest[sent..];
        control.clear();
    }
    Ok(())
}

/// Fails with `UnexpectedEof` when the other side has gone.
pub(crate) fn receive<T: DeserializeOwned>(
    mut socket: &UnixStream,
) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut header = [0; size_of::<usize>()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FDS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut header)], &mut control, RecvFlags::CMSG_CLOEXEC)
    })?;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    socket.read_exact(&mut header[received.bytes..])?;
    let mut body = vec![0; usize::from_ne_bytes(header)];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
}

/// Paths as bytes, because serde's own form refuses those that are not UTF-8.
pub(crate) mod path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(deserializer).map(PathBuf::from)
    }
}
