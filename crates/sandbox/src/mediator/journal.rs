//! Writing down what a watched run tries.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::path::Path;

use rustix::io::Errno;

use super::operands::Use;
use super::view::{Place, View};
use crate::channel::Call;
use crate::seccomp;
use crate::{Access, Attempt, FileAccess};

const MOST_ATTEMPTS: usize = 100_000;
/// Refusals that every C library and runtime expects, and gets over.
const ROUTINE: &str = "clone3 openat2 ioctl prctl fcntl setsockopt fallocate open openat chown fchown lchown fchownat";

pub(super) struct Journal {
    is_kept: bool,
    attempts: Vec<Attempt>,
    seen: HashSet<Attempt>,
}

impl Journal {
    pub fn new(is_kept: bool) -> Self {
        Self { is_kept, attempts: Vec::new(), seen: HashSet::new() }
    }

    pub fn into_attempts(self) -> Vec<Attempt> {
        self.attempts
    }

    fn note(&mut self, access: Access, allowed: bool) {
        let attempt = Attempt { access, allowed };
        if self.is_kept && self.attempts.len() < MOST_ATTEMPTS && self.seen.insert(attempt.clone())
        {
            self.attempts.push(attempt);
        }
    }

    pub fn new_program(&mut self) {
        self.note(Access::Program, true);
    }

    pub fn server(&mut self) {
        self.note(Access::Serve, true);
    }

    pub fn connection(&mut self, address: SocketAddr, allowed: bool) {
        self.note(Access::Connect(address), allowed);
    }

    pub fn refused_call(&mut self, call: &Call) {
        let name = match (call.name(), call.int(0)) {
            ("socket", libc::AF_UNIX) => "socket (Unix)",
            ("socket", libc::AF_INET | libc::AF_INET6) => "socket (not TCP)",
            (name, _) if name.is_empty() || seccomp::calls::lists(ROUTINE, name) => return,
            (name, _) => name,
        };
        self.note(Access::SystemCall(name.to_owned()), false);
    }

    pub fn loaded(&mut self, view: &View, file: &Path, allowed: bool) {
        if !is_the_runs_own(view, file) {
            self.note(Access::File(FileAccess::Read, file.to_owned()), allowed);
        }
    }

    pub fn path(
        &mut self,
        view: &View,
        spelled: &Path,
        place: Option<&Place>,
        usage: Use,
        verdict: Result<(), Errno>,
    ) {
        if !self.is_kept {
            return;
        } else if usage == Use::Execute {
            self.new_program();
        }
        let kind = place.and_then(|place| place.kind);
        let access = match usage {
            Use::Look | Use::Hold => FileAccess::Look,
            Use::Make if kind.is_some() => FileAccess::Look,
            Use::Read if kind.is_some_and(|kind| kind.is_dir()) => FileAccess::List,
            Use::Read | Use::Execute => FileAccess::Read,
            Use::WriteOrMake if kind.is_none() => FileAccess::MakeOrRemove,
            Use::Write | Use::WriteOrMake | Use::Change => FileAccess::Write,
            Use::Make | Use::Remove => FileAccess::MakeOrRemove,
        };
        let allowed = matches!(verdict, Ok(()) | Err(Errno::EXIST));
        let path = match place {
            Some(place) if allowed && is_the_runs_own(view, &place.real) => return,
            Some(place) if !place.is_behind_link => place.real.clone(),
            // A grant has to include the links on the way.
            _ => spelled.components().collect(),
        };
        self.note(Access::File(access, path), allowed);
    }
}

/// What every run has, whatever its policy.
fn is_the_runs_own(view: &View, real: &Path) -> bool {
    let in_scratch = view.root_of(real).is_some_and(|(root, _)| root == view.scratch);
    in_scratch || ["/proc", "/dev"].iter().any(|own| real.starts_with(own))
}
