//! The system-call filter: [`rules`] says what happens to each call, and [`bpf`] compiles that.

mod bpf;
mod rules;

use libc::{seccomp_notif, sock_filter};
use rustix::rand::{GetRandomFlags, getrandom};
use syscalls::Sysno;

use self::rules::Variant;
use crate::Violation;
use crate::error::{Result, Step};

/// A launcher's compiled filters.
pub(crate) struct Filters {
    alone: Vec<sock_filter>,
    with_child_programs: Vec<sock_filter>,
    /// Where child programs are forbidden, `execve` works only with this number in a spare argument.
    /// The program never sees it, as executing clears the registers, and one wrong guess ends the run.
    exec_token: u64,
}

impl Filters {
    /// `sampled` says that no cgroup meters the runs' memory.
    pub fn new(sampled: bool) -> Result<Self> {
        let mut random = [0; 8];
        getrandom(&mut random, GetRandomFlags::empty()).step("get random bytes")?;
        let exec_token = u64::from_ne_bytes(random);
        let compile = |child_programs| {
            bpf::compile(&rules::table(Variant { child_programs, sampled, exec_token }))
        };
        Ok(Self { alone: compile(false), with_child_programs: compile(true), exec_token })
    }

    /// A filter, and the token for the first `execve` under it.
    pub fn get(&self, child_programs: bool) -> (&[sock_filter], u64) {
        if child_programs { (&self.with_child_programs, 0) } else { (&self.alone, self.exec_token) }
    }
}

/// Why the filter held a call up.
pub(crate) enum Notice {
    Forbidden(Violation),
    /// The run is about to map this much shared anonymous memory.
    SharedMapping(u64),
}

pub(crate) fn interpret(call: &seccomp_notif) -> Notice {
    let libc::seccomp_data { arch, nr, args, .. } = call.data;
    let forbidden = |system_call: String, purpose: Option<&str>| {
        Notice::Forbidden(Violation { system_call, purpose: purpose.map(str::to_owned) })
    };
    let native = usize::try_from(nr).ok().and_then(Sysno::new).filter(|_| arch == bpf::NATIVE_ARCH);
    let Some(name) = native.map(|call| call.name()) else {
        return forbidden(nr.to_string(), Some("through another architecture's entry"));
    };
    let purpose = match name {
        "mmap" => return Notice::SharedMapping(args[1]),
        "clone" if args[0] as u32 & rules::NEW_NAMESPACES != 0 => Some("making a namespace"),
        "clone" | "fork" | "vfork" => Some("starting another process"),
        "execve" | "execveat" => Some("starting another program"),
        _ => None,
    };
    forbidden(name.to_owned(), purpose)
}

#[cfg(test)]
mod tests;
