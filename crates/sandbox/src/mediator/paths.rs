//! Calls that name files. Under `ptrace` they are checked here, and made with the resolved path.
//! Under the other backends the kernel decides, and they come here only to be written down.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use rustix::io::{Errno, Result};
use syscalls::Sysno;

use super::operands::{Operand, Use, operands};
use super::view::{self, Place, Sight};
use super::{HOSTS_FILE, Mediator};
use crate::channel::{Argument, Call, Reply};
use crate::policy::Network;
use crate::procfs::Task;

/// One operand of a call, as it was read once.
pub(super) struct Named {
    /// The path as the run spelled it, made absolute.
    pub spelled: PathBuf,
    pub place: Place,
}

impl Mediator<'_> {
    pub(super) fn check_path(&mut self, call: &Call) -> Result<Reply> {
        let (mut changes, mut roots) = (Vec::new(), Vec::new());
        for operand in operands(call) {
            let index = operand.path.ok_or(Errno::NOSYS)?;
            let Some(Named { spelled, place }) = self.permitted(call, operand)? else {
                changes.push((index, Argument::Bytes(Vec::new())));
                continue;
            };
            if place.is_nameless && matches!(operand.usage, Use::Write | Use::WriteOrMake) {
                return duplicate(call, &place.real);
            } else if place.is_nameless || place.kind.is_some_and(|kind| kind.is_fifo()) {
                self.turns.may_block(call.thread);
            }
            roots.push(self.view.root_of(&place.real).map(|(root, _)| root.to_owned()));
            // A script learns its own name from this path. What is executed is checked once more.
            let path = match ending(&spelled) {
                _ if operand.usage == Use::Execute => spelled,
                // The kernel might follow it, to where we have not looked.
                Some(_) if place.kind.is_some_and(|kind| kind.is_symlink()) => {
                    return Err(Errno::NOTDIR);
                }
                Some(ending) => place.real.join(ending),
                None => place.real,
            };
            let path = path.into_os_string().into_vec();
            if path.len() >= libc::PATH_MAX as usize {
                return Err(Errno::NAMETOOLONG);
            }
            changes.push((index, Argument::Bytes(path)));
        }
        match &roots[..] {
            _ if changes.is_empty() => Err(Errno::NOSYS),
            // As between mounts.
            [from, to] if from != to => Err(Errno::XDEV),
            _ => Ok(Reply::Substitute(None, changes)),
        }
    }

    pub(super) fn observe_path(&mut self, call: &Call) -> Reply {
        for operand in operands(call) {
            if self.job.watched {
                // The kernel will come to the same answer.
                let _ = self.permitted(call, operand);
            }
            if self.job.network.kind == Network::Listed
                && let Some(index) = operand.path
                && let Ok(path) = self.channel.read_path(call, index)
                && let Some(hosts) = self.own_hosts_file(&path)
            {
                let hosts = Argument::Bytes(hosts.into_os_string().into_vec());
                return Reply::Substitute(None, vec![(index, hosts)]);
            }
        }
        Reply::Proceed
    }

    /// A run with an allow-list cannot ask a name server, so it reads its hosts' addresses here.
    fn own_hosts_file(&self, path: &[u8]) -> Option<PathBuf> {
        let is_listed = self.job.network.kind == Network::Listed;
        (is_listed && path == b"/etc/hosts").then(|| self.view.scratch.join(HOSTS_FILE))
    }

    /// Reads and resolves an operand, if the run may use it so. `None` where it is a descriptor.
    pub(super) fn permitted(&mut self, call: &Call, operand: Operand) -> Result<Option<Named>> {
        let Some(index) = operand.path else { return Ok(None) };
        let path = self.channel.read_path(call, index)?;
        if path.is_empty() {
            return if operand.may_be_empty { Ok(None) } else { Err(Errno::NOENT) };
        }
        let mut spelled =
            self.own_hosts_file(&path).unwrap_or_else(|| OsStr::from_bytes(&path).into());
        if spelled.is_relative() {
            let descriptor = operand.folder.map_or(libc::AT_FDCWD, |index| call.int(index));
            spelled = view::folder_of(call.thread, descriptor)?.join(spelled);
        }
        let follows = match ending(&spelled) {
            Some("") => !matches!(operand.usage, Use::Make | Use::Remove),
            Some(_) => true,
            None => operand.follows,
        };
        let place = self.view.resolve(call.thread, &spelled, follows);
        let verdict = place
            .as_ref()
            .map_err(|&errno| errno)
            .and_then(|place| self.permits(place, operand.usage));
        self.journal.path(&self.view, &spelled, place.as_ref().ok(), operand.usage, verdict);
        verdict.and(place).map(|place| Some(Named { spelled, place }))
    }

    fn permits(&self, place: &Place, usage: Use) -> Result<()> {
        let sight = self.view.sight(&place.real);
        let needed = match (usage, place.kind) {
            (Use::Change, _) if place.is_nameless => return Err(Errno::ACCESS),
            // Whichever descriptor the path leads to by then, the run was allowed to read it.
            _ if place.is_nameless => return Ok(()),
            (Use::Make, Some(_)) => return Err(Errno::EXIST),
            (Use::Remove, _) if self.view.holds_a_grant(&place.real) => return Err(Errno::BUSY),
            (Use::Make | Use::Remove | Use::WriteOrMake, None) => Sight::Everything,
            (_, None) => return Err(Errno::NOENT),
            (Use::Look, _) => Sight::Outline,
            (Use::Hold, Some(kind)) if kind.is_symlink() || !self.checks_paths() => Sight::Outline,
            (Use::Read | Use::Hold, Some(kind)) if kind.is_dir() => Sight::Names,
            (Use::Read | Use::Hold | Use::Execute, _) => Sight::Contents,
            (Use::Write | Use::WriteOrMake, _) => Sight::Device,
            (Use::Change | Use::Remove, _) => Sight::Everything,
        };
        if sight >= needed { Ok(()) } else { Err(Errno::ACCESS) }
    }

    /// Whether a new program may consist of these files.
    pub(super) fn may_load(&mut self, files: &[PathBuf]) -> bool {
        let mut all = true;
        for file in files {
            let is_memfd = file.as_os_str().as_bytes().starts_with(b"/memfd:");
            let allowed = is_memfd || self.view.sight(file) >= Sight::Contents;
            self.journal.loaded(&self.view, file, allowed);
            all &= allowed;
        }
        all
    }
}

/// The kernel treats a path that ends in `/` or `/.` differently, and still has to.
fn ending(path: &Path) -> Option<&'static str> {
    let path = path.as_os_str().as_bytes();
    let last = path.rsplit(|&byte| byte == b'/').find(|name| !name.is_empty());
    if matches!(last, Some(b"." | b"..")) { Some(".") } else { path.ends_with(b"/").then_some("") }
}

/// Opening `/dev/stdout` for writing becomes a `dup`. By the time that the kernel followed the path,
/// another thread could have put a read-only file under that number.
fn duplicate(call: &Call, link: &Path) -> Result<Reply> {
    let number = |index| link.iter().nth(index)?.to_str()?.parse::<u32>().ok();
    let (Some(process), Some(descriptor)) = (number(2), number(4)) else {
        return Err(Errno::ACCESS);
    };
    if Task::caller(call.thread).process_id() != Some(process) {
        return Err(Errno::ACCESS);
    }
    let flags = match call.name() {
        "open" => call.int(1),
        "openat" => call.int(2),
        _ => 0,
    };
    let command = if flags & libc::O_CLOEXEC == 0 { libc::F_DUPFD } else { libc::F_DUPFD_CLOEXEC };
    let arguments = [descriptor.into(), command as u64, 0].map(Argument::Value);
    Ok(Reply::Substitute(Some(Sysno::fcntl), arguments.into_iter().enumerate().collect()))
}
