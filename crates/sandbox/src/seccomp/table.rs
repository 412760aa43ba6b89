//! The rule for each system call, for one kind of run.

use std::collections::BTreeMap;

use libc::{EACCES, EINVAL, ENOSYS, ENOTTY, EOPNOTSUPP, EPERM};
use syscalls::Sysno;

use super::rule::Action::{self, Allow, Fail, Hold};
use super::rule::{Condition, Reason, Rule};
use super::{NEW_NAMESPACES, Variant, calls, network};

use crate::Backend;
use crate::channel::PAGES;

const FORBID: Action = Hold(Reason::Forbidden);

#[derive(Default)]
pub(super) struct Table(pub BTreeMap<u32, Rule>);

impl Table {
    /// Each step overrides those before it.
    pub fn new(variant: &Variant, exec_token: u64) -> Self {
        let mut table = Self::default();
        table.always(calls::ALLOWED, Allow);
        table.always(calls::FORBIDDEN, FORBID);
        for &(errno, names) in calls::REFUSED {
            table.always(names, Fail(errno));
        }
        table.files(variant);
        table.processes(variant, exec_token);
        table.memory(variant);
        table.extras(variant);
        network::add_rules(&mut table, variant);
        table
    }

    pub fn set(&mut self, names: &str, rule: Rule) {
        for call in names.split_whitespace().filter_map(|name| name.parse::<Sysno>().ok()) {
            self.0.insert(call.id() as u32, rule.clone());
        }
    }

    pub fn always(&mut self, names: &str, action: Action) {
        self.set(names, Rule::always(action));
    }

    fn files(&mut self, variant: &Variant) {
        let on_host = variant.backend.shares_host();
        let path = variant.path_action();
        // The run may be shown a hosts file of its own.
        let open = if variant.guards_pages() { Hold(Reason::Path) } else { path };
        let attributes = if on_host { Hold(Reason::Attributes) } else { path };
        self.always(calls::PATHS, path);
        self.always(calls::ATTRIBUTES, attributes);
        self.always(calls::XATTRS_BY_PATH, if on_host { Fail(EOPNOTSUPP) } else { Allow });
        self.set("chmod fchmod", no_set_id_bits(1, attributes));
        self.set("fchmodat", no_set_id_bits(2, attributes));
        self.set("creat mknod", no_set_id_bits(1, path));
        self.set("mknodat", no_set_id_bits(2, path));
        self.set("open", opening(1, open, on_host));
        self.set("openat", opening(2, open, on_host));
        if on_host {
            // It could fill a disk between two samples. The C library writes zeros instead.
            self.always("fallocate", Fail(EOPNOTSUPP));
        }
        if variant.backend == Backend::Landlock {
            // A file that kept moving could dodge the walk that measures the scratch folder.
            self.always("rename renameat renameat2 link linkat", Hold(Reason::Path));
        }
        if !variant.symbolic_links {
            self.always("symlink symlinkat", Fail(EPERM));
        }
        // Threads have to keep sharing their descriptors, so that sampling finds them all.
        let unsharing = libc::CLOSE_RANGE_UNSHARE as i32;
        self.set(
            "close_range",
            Rule::always(Fail(EINVAL)).unless([Condition::masked(2, unsharing, 0)], Allow),
        );
        self.set("ioctl", ioctl(variant.child_programs));

        // A lock on a granted file would be felt by other runs. One process has nobody to exclude, so
        // there a lock only seems to be taken.
        let lock = if variant.child_programs { Allow } else { Fail(0) };
        self.always("flock", lock);
        self.set("fcntl", fcntl(lock));
    }

    fn processes(&mut self, variant: &Variant, exec_token: u64) {
        let counted = variant.backend.shares_host() || variant.watched;
        let start = if counted { Hold(Reason::NewTask) } else { Allow };
        self.set("clone", clone(variant.child_programs, start));
        let (fork, exec) =
            if variant.child_programs { (start, variant.path_action()) } else { (FORBID, FORBID) };
        self.always("fork vfork", fork);
        self.always("execveat", exec);
        let first = Rule::always(exec).unless(Condition::exactly(3, exec_token), Allow);
        self.set("execve", if exec == Allow { Rule::always(Allow) } else { first });

        let signal = if variant.kernel_confines_signals { Allow } else { Hold(Reason::Signal) };
        self.always(calls::SIGNALS, signal);
        self.always(calls::NEW_GROUPS, if variant.is_one_group() { Fail(EPERM) } else { Allow });
        if variant.is_one_group() && variant.child_programs {
            self.always("setpgid", Hold(Reason::NewGroup));
            self.set(
                "kill",
                Rule::always(signal).unless([Condition::one_of(0, &[0])], Hold(Reason::Signal)),
            );
        }
        self.set("prctl", prctl());
        self.set("setrlimit", Rule::always(Allow).unless([is_core_limit(0)], Fail(EPERM)));
        self.set("prlimit64", prlimit());
    }

    fn memory(&mut self, variant: &Variant) {
        let mut mmap = Rule::always(Allow);
        if variant.sampled {
            // Both hold memory that need not show in any resident set.
            let shared = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
            mmap = mmap.unless([Condition::masked(3, shared, shared)], Hold(Reason::Mapping));
            self.always("memfd_create", Fail(ENOSYS));
        }
        if variant.guards_pages() {
            mmap = near_the_tracers_pages(
                mmap.unless([Condition::masked(3, libc::MAP_FIXED, 0)], Allow),
            );
            self.set("munmap mprotect madvise", near_the_tracers_pages(Rule::always(Allow)));
            let onto = Condition::masked(3, libc::MREMAP_FIXED, libc::MREMAP_FIXED);
            let mremap = Rule::always(Allow).unless([onto], Hold(Reason::Mapping));
            self.set("mremap", near_the_tracers_pages(mremap));
        }
        self.set("mmap", mmap);
    }

    fn extras(&mut self, variant: &Variant) {
        let ourselves = |arguments: &[u32]| {
            let zeros: Vec<_> = arguments.iter().map(|&at| Condition::one_of(at, &[0])).collect();
            Rule::always(Fail(EPERM)).unless(zeros, Allow)
        };
        let without = |argument, flag| {
            Rule::always(Fail(EINVAL)).unless([Condition::masked(argument, flag, 0)], Allow)
        };
        for name in &variant.extra_calls {
            let rule = match name.as_str() {
                "setpriority" => ourselves(&[0, 1]),
                _ if name.starts_with("sched_set") => ourselves(&[0]),
                "shmat" => without(2, libc::SHM_REMAP),
                "sendmsg" => without(2, libc::MSG_FASTOPEN),
                "sendmmsg" => without(3, libc::MSG_FASTOPEN),
                _ => Rule::always(Allow),
            };
            self.set(name, rule);
        }
    }
}

/// A set-id file in a writable grant would lend its owner's rights to whoever runs it.
fn no_set_id_bits(mode: u32, action: Action) -> Rule {
    let plain = Condition::masked(mode, (libc::S_ISUID | libc::S_ISGID) as i32, 0);
    Rule::always(Fail(EPERM)).unless([plain], action)
}

fn opening(flags: u32, action: Action, on_host: bool) -> Rule {
    const NAMELESS: i32 = libc::O_TMPFILE & !libc::O_DIRECTORY;
    let has = |mask, value| [Condition::masked(flags, mask, value)];
    // Neither Landlock nor a read-only mount checks a file that is opened neither to read nor to write.
    let mut rule =
        Rule::always(Fail(EPERM)).unless(has(libc::O_ACCMODE, libc::O_ACCMODE), Fail(EACCES));
    if on_host {
        // Before its third version, Landlock lets a file be emptied by opening it only to read.
        let truncating = libc::O_TRUNC | libc::O_ACCMODE;
        rule = rule
            .unless(has(truncating, libc::O_TRUNC), Fail(EACCES))
            // A scratch folder that has never had a name in it is known to be empty.
            .unless(has(NAMELESS, NAMELESS), Fail(EOPNOTSUPP));
    }
    // The mode follows the flags, and holds junk unless a file may be created.
    rule = rule.unless(has(libc::O_CREAT | NAMELESS, 0), action);
    rule.cases.extend(no_set_id_bits(flags + 1, action).cases);
    rule
}

/// Holds a call whose address and length may overlap the pages. The supervisor then looks closely.
fn near_the_tracers_pages(rule: Rule) -> Rule {
    // A processor may ignore the top byte of an address.
    let (upper, untagged) = ((PAGES.start >> 32) as u32, 0x00FF_FFFF);
    let near = Condition::upper(0, untagged, &[upper - 1, upper]);
    let short = Condition::upper(1, u32::MAX, &[0]);
    let rule = rule.unless([near], Hold(Reason::Mapping)).unless([short], Allow);
    Rule { otherwise: Hold(Reason::Mapping), ..rule }
}

/// No run holds a terminal or a real device, so only the requests for any descriptor are left.
fn ioctl(child_programs: bool) -> Rule {
    let mut rule = Rule::always(Fail(ENOTTY));
    if !child_programs {
        // Output stays blocking, as a file would. Node otherwise queues what does not fit in the
        // pipe, and loses it when the program calls `process.exit`.
        let output = Condition::one_of(0, &[1, 2]);
        rule = rule.unless([output, Condition::one_of(1, &[libc::FIONBIO])], Fail(0));
    }
    let requests = [libc::FIONREAD, libc::FIONBIO, libc::FIOCLEX, libc::FIONCLEX];
    rule.unless([Condition::one_of(1, &requests)], Allow)
}

fn prctl() -> Rule {
    let options = [libc::PR_SET_NAME, libc::PR_GET_NAME, libc::PR_SET_PDEATHSIG];
    Rule::always(Fail(EINVAL)).unless([Condition::one_of(0, &options)], Allow)
}

/// Lowering it to 0 would switch the host's crash handler back on.
fn is_core_limit(argument: u32) -> Condition {
    Condition::one_of(argument, &[libc::RLIMIT_CORE])
}

/// A run may see and lower its own limits, and not touch those of any other process.
fn prlimit() -> Rule {
    let ourselves = Condition::one_of(0, &[0]);
    Rule::always(Fail(EPERM))
        .unless([&[ourselves.clone()][..], &Condition::exactly(2, 0)].concat(), Allow)
        .unless([is_core_limit(1)], Fail(EPERM))
        .unless([ourselves], Allow)
}

fn clone(child_programs: bool, start: Action) -> Rule {
    let never = NEW_NAMESPACES | libc::CLONE_UNTRACED;
    // A thread has to share its descriptors, so that sampling finds them all.
    let thread = libc::CLONE_THREAD | libc::CLONE_FILES;
    let rule = Rule::always(FORBID).unless([Condition::masked(0, never | thread, thread)], start);
    if !child_programs {
        return rule;
    }
    // With CLONE_PARENT, the child would be the launcher's, which does not know to reap it.
    rule.unless([Condition::masked(0, never | libc::CLONE_THREAD | libc::CLONE_PARENT, 0)], start)
}

/// Leases, notifications, signal owners and larger pipes are left out.
fn fcntl(lock: Action) -> Rule {
    use libc::{F_ADD_SEALS, F_DUPFD, F_DUPFD_CLOEXEC, F_GET_SEALS, F_GETFD, F_GETFL, F_GETLK};
    use libc::{F_GETPIPE_SZ, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_SETFD, F_SETFL, F_SETLK};
    let descriptor = [F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC];
    let mut commands = [&descriptor[..], &[F_GETPIPE_SZ, F_GET_SEALS, F_ADD_SEALS]].concat();
    if lock == Allow {
        commands.extend([F_GETLK, F_OFD_GETLK]);
    }
    let locks = [F_SETLK, libc::F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW];
    Rule::always(Fail(EINVAL))
        .unless([Condition::one_of(1, &commands)], Allow)
        .unless([Condition::one_of(1, &locks)], lock)
}
