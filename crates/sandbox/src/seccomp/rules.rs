//! What happens to each system call. One list serves every language and both architectures: a name
//! that this architecture lacks is passed over.
//!
//! Whatever is not named gets `ENOSYS`. That includes, on purpose, `io_uring` (Node probes for it),
//! `clone3` and `openat2` (their flags lie in memory, where a filter cannot see them), System V IPC,
//! message queues, `inotify`, `sendmsg`, and the calls that pin or move pages between pipes.

use std::collections::BTreeMap;

use libc::{EACCES, EINVAL, ENOSYS, ENOTTY, EOPNOTSUPP, EPERM};
use syscalls::Sysno;

use super::bpf::Action::{self, Allow, Fail, Notify};
use super::bpf::{Condition, Rule};

/// The namespaces confine what these can reach: paths, processes and signals.
pub(super) const ALLOWED: &str = "
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync ftruncate truncate fallocate
    fadvise64 readahead
    stat lstat fstat newfstatat fstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir link linkat symlink symlinkat unlink unlinkat rename renameat renameat2
    utime utimes utimensat futimesat chown fchown lchown fchownat
    getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    brk mmap munmap mremap mprotect madvise msync membarrier memfd_create
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime
    sendto recvfrom recvmsg shutdown getsockname getpeername getsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend
    rt_sigqueueinfo sigaltstack pause kill tkill tgkill restart_syscall
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority
    time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep alarm getitimer setitimer
    timer_create timer_settime timer_gettime timer_getoverrun timer_delete times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid getgroups getpgrp getpgid
    getsid setpgid setsid setuid setgid setreuid setregid setresuid setresgid capget
    uname sysinfo getrandom wait4 waitid exit exit_group";

/// No honest program makes these, so they end the run.
pub(super) const FORBIDDEN: &str = "
    ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd kcmp
    unshare setns chroot pivot_root mount umount2 mount_setattr move_mount open_tree fsopen fsconfig
    fsmount fspick open_by_handle_at fanotify_init quotactl swapon swapoff acct
    bpf perf_event_open userfaultfd add_key request_key keyctl
    init_module finit_module delete_module kexec_load kexec_file_load reboot syslog vhangup
    iopl ioperm modify_ldt sethostname setdomainname settimeofday clock_settime";

/// Runtimes try these and cope with an error.
pub(super) const REFUSED: &[(i32, &str)] = &[
    (EACCES, "socket connect bind listen accept accept4"),
    (EPERM, "setpriority sched_setaffinity sched_setparam sched_setscheduler sched_setattr"),
    (EPERM, "setsockopt setgroups mlock mlock2 mlockall"),
    (EOPNOTSUPP, "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"),
];

/// Calls that set a file's mode, with the place of that argument.
pub(super) const MODE_SETTERS: &[(u32, &str)] =
    &[(1, "chmod fchmod creat mknod"), (2, "fchmodat mknodat")];

pub(super) const NEW_NAMESPACES: u32 = (libc::CLONE_NEWNS
    | libc::CLONE_NEWCGROUP
    | libc::CLONE_NEWUTS
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWUSER
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET) as u32;

#[derive(Debug, Clone, Copy)]
pub(super) struct Variant {
    pub child_programs: bool,
    /// No cgroup meters the run's memory.
    pub sampled: bool,
    pub exec_token: u64,
}

pub(super) fn table(variant: Variant) -> BTreeMap<u32, Rule> {
    let mut table = BTreeMap::new();
    let mut set = |names: &str, rule: Rule| {
        for call in names.split_whitespace().filter_map(|name| name.parse::<Sysno>().ok()) {
            table.insert(call.id() as u32, rule.clone());
        }
    };
    set(ALLOWED, Rule::always(Allow));
    set(FORBIDDEN, Rule::always(Notify));
    for &(errno, names) in REFUSED {
        set(names, Rule::always(Fail(errno)));
    }
    for &(argument, names) in MODE_SETTERS {
        set(names, no_set_id_bits(argument));
    }
    set("open", open(1));
    set("openat", open(2));
    set("ioctl", ioctl(variant.child_programs));
    set("prctl", prctl());
    set("socketpair", socketpair());
    set("setrlimit", Rule::always(Allow).unless([is_core_limit(0)], Fail(EPERM)));
    set("prlimit64", prlimit());
    set("clone", clone(variant.child_programs));

    // A lock on a granted file would be felt by other runs. One process has nobody to exclude, so
    // there a lock only seems to be taken.
    let lock = if variant.child_programs { Allow } else { Fail(0) };
    set("flock", Rule::always(lock));
    set("fcntl", fcntl(lock));

    if variant.child_programs {
        set("fork vfork execve execveat", Rule::always(Allow));
    } else {
        set("fork vfork execveat", Rule::always(Notify));
        set(
            "execve",
            Rule::always(Notify).unless(Condition::exactly(3, variant.exec_token), Allow),
        );
    }
    if variant.sampled {
        // Both hold memory that need not show in any resident set.
        let shared = (libc::MAP_SHARED | libc::MAP_ANONYMOUS) as u32;
        set("mmap", Rule::always(Allow).unless([Condition::masked(3, shared, shared)], Notify));
        set("memfd_create", Rule::always(Fail(ENOSYS)));
    }
    table
}

fn one_of<T: TryInto<u32> + Copy>(argument: u32, values: &[T]) -> Condition {
    let values: Vec<_> = values.iter().filter_map(|&value| value.try_into().ok()).collect();
    Condition::one_of(argument, &values)
}

/// A set-id file in a writable grant would lend its owner's rights to whoever runs it.
fn no_set_id_bits(mode: u32) -> Rule {
    let plain = Condition::masked(mode, libc::S_ISUID | libc::S_ISGID, 0);
    Rule::always(Fail(EPERM)).unless([plain], Allow)
}

/// The mode follows the flags, and holds junk unless a file may be created.
fn open(flags: u32) -> Rule {
    let creating = (libc::O_CREAT | libc::O_TMPFILE & !libc::O_DIRECTORY) as u32;
    no_set_id_bits(flags + 1).unless([Condition::masked(flags, creating, 0)], Allow)
}

/// No run holds a terminal or a real device, so only the requests for any descriptor are left.
fn ioctl(child_programs: bool) -> Rule {
    let mut rule = Rule::always(Fail(ENOTTY));
    if !child_programs {
        // Output stays blocking, as a file would. Node otherwise queues what does not fit in the
        // pipe, and loses it when the program calls `process.exit`.
        rule = rule.unless([one_of(0, &[1, 2]), one_of(1, &[libc::FIONBIO])], Fail(0));
    }
    let requests = [libc::FIONREAD, libc::FIONBIO, libc::FIOCLEX, libc::FIONCLEX];
    rule.unless([one_of(1, &requests)], Allow)
}

fn prctl() -> Rule {
    let options = [libc::PR_SET_NAME, libc::PR_GET_NAME, libc::PR_SET_PDEATHSIG];
    Rule::always(Fail(EINVAL)).unless([one_of(0, &options)], Allow)
}

/// A datagram socket could also send to a named socket in a granted folder.
fn socketpair() -> Rule {
    const TYPE: u32 = 0xF;
    [libc::SOCK_STREAM, libc::SOCK_SEQPACKET].iter().fold(
        Rule::always(Fail(EACCES)),
        |rule, &kind| {
            rule.unless(
                [one_of(0, &[libc::AF_UNIX]), Condition::masked(1, TYPE, kind as u32)],
                Allow,
            )
        },
    )
}

/// Lowering it to 0 would switch the host's crash handler back on.
fn is_core_limit(argument: u32) -> Condition {
    one_of(argument, &[libc::RLIMIT_CORE])
}

/// A run may see and lower its own limits, and not touch its init's.
fn prlimit() -> Rule {
    let ourselves = one_of(0, &[0]);
    Rule::always(Fail(EPERM))
        .unless([&[ourselves.clone()][..], &Condition::exactly(2, 0)].concat(), Allow)
        .unless([is_core_limit(1)], Fail(EPERM))
        .unless([ourselves], Allow)
}

/// A thread has to share its descriptors, so that sampling finds them all.
fn clone(child_programs: bool) -> Rule {
    let thread = (libc::CLONE_THREAD | libc::CLONE_FILES) as u32;
    let rule =
        Rule::always(Notify).unless([Condition::masked(0, NEW_NAMESPACES | thread, thread)], Allow);
    if !child_programs {
        return rule;
    }
    // With CLONE_PARENT, the child would be the launcher's, which does not know to reap it.
    let unusual = NEW_NAMESPACES | (libc::CLONE_THREAD | libc::CLONE_PARENT) as u32;
    rule.unless([Condition::masked(0, unusual, 0)], Allow)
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
    Rule::always(Fail(EINVAL))
        .unless([one_of(1, &commands)], Allow)
        .unless([one_of(1, &[F_SETLK, libc::F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW])], lock)
}
