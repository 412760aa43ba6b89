//! The system calls, by name. One list serves every language and both architectures: a name that
//! this architecture lacks is passed over. [`table`](super::table) adds those that depend on their
//! arguments.
//!
//! Whatever is not named gets `ENOSYS`. That includes, on purpose, `io_uring` (Node probes for it),
//! and `clone3` and `openat2` (their flags lie in memory, where a filter cannot see them).

use libc::{EACCES, EOPNOTSUPP, EPERM};

/// These reach only the run's own memory and descriptors, or tell what is no secret.
pub(super) const ALLOWED: &str = "
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close
    dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync ftruncate fallocate
    fadvise64 readahead fstat fstatfs getdents getdents64 getcwd fchdir umask fgetxattr flistxattr
    brk mmap munmap mremap mprotect madvise msync membarrier memfd_create
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime
    sendto recvfrom recvmsg shutdown getsockname getpeername getsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend
    sigaltstack pause restart_syscall
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority
    time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep alarm getitimer setitimer
    timer_create timer_settime timer_gettime timer_getoverrun timer_delete times getrusage getrlimit
    getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid getgroups getpgrp getpgid
    getsid setuid setgid setreuid setregid setresuid setresgid capget
    uname sysinfo getrandom wait4 waitid exit exit_group";

/// These name files. The backend confines them, and `mediator/operands.rs` has to know each.
pub(crate) const PATHS: &str = "
    stat lstat newfstatat fstatat statx statfs access faccessat faccessat2 readlink readlinkat chdir
    mkdir mkdirat rmdir link linkat symlink symlinkat unlink unlinkat rename renameat renameat2";

/// These change files in ways that Landlock does not see, or not in every version.
pub(crate) const ATTRIBUTES: &str = "truncate utime utimes utimensat futimesat";

/// These read what Landlock does not hide.
pub(super) const XATTRS_BY_PATH: &str = "getxattr lgetxattr listxattr llistxattr";

pub(super) const SIGNALS: &str = "kill tkill tgkill rt_sigqueueinfo";

pub(super) const NEW_GROUPS: &str = "setpgid setsid";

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
    (EPERM, "setsockopt setgroups mlock mlock2 mlockall chown fchown lchown fchownat"),
    (EOPNOTSUPP, "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"),
];

/// A policy may add these anywhere. Those that name a process then work for the caller alone.
pub(super) const OPTIONAL: &str = "
    get_mempolicy set_mempolicy mbind mincore munlock munlockall personality sync_file_range
    futex_waitv sched_getattr sched_rr_get_interval ioprio_get
    setpriority sched_setaffinity sched_setparam sched_setscheduler sched_setattr";

/// These hold memory that only a cgroup can count, or reach what only namespaces keep apart.
pub(super) const OPTIONAL_IN_NAMESPACES: &str = "
    memfd_create splice tee vmsplice sendmsg sendmmsg recvmmsg
    inotify_init inotify_init1 inotify_add_watch inotify_rm_watch
    shmget shmat shmdt shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl";

pub(crate) fn lists(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|other| other == name)
}
