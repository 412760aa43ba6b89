//! The launcher's own namespaces, where it sees the host's files and builds templates from them.

use std::fs;
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::{Mode, OFlags, StatVfsMountFlags, openat};
use rustix::mount::{MountFlags, MountPropagationFlags};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space};

use super::identity::Identity;
use crate::error::{Result, Step};
use crate::sys::process::Sleeper;
use crate::{Error, sys};

/// From this version on, the kernel counts a user's tasks for each user namespace.
const OLDEST_KERNEL: [u32; 2] = [5, 14];

pub(super) struct Home {
    pub identity: Identity,
    proc_self: OwnedFd,
    mounts: OwnedFd,
    pids: OwnedFd,
}

impl Home {
    /// Returns in a new process, which is PID 1 of a namespace that holds all its runs. However it
    /// dies, the kernel then kills them.
    pub fn enter(host_network: bool) -> Result<Self> {
        check_kernel()?;

        let identity = make_namespaces(host_network).map_err(|error| match error.remedy() {
            Some(_) => error,
            None => error.with_remedy(
                "allow user namespaces (the sysctls user.max_user_namespaces, \
                 kernel.unprivileged_userns_clone and \
                 kernel.apparmor_restrict_unprivileged_userns), or run as root outside a container",
            ),
        })?;
        sys::process::continue_in_child().step("enter the PID namespace")?;
        // The first one's id would mean nothing in the new namespace.
        rustix::process::setsid().step("start a session")?;
        rustix::system::sethostname(b"sandbox").step("set the host name")?;

        mount_proc().map_err(|error| {
            error.with_remedy(
                "a container that masks parts of /proc forbids this: unmask it \
                 (--security-opt unmask=/proc/* or procMount: Unmasked)",
            )
        })?;

        let proc_self = fs::File::open("/proc/self").step("open /proc/self")?.into();
        let mounts = namespace(&proc_self, "ns/mnt")?;
        let pids = namespace(&proc_self, "ns/pid")?;
        Ok(Self { identity, proc_self, mounts, pids })
    }

    /// Leaves the namespaces of a run or a template.
    pub fn come_back(&self) -> Result<()> {
        move_into_link_name_space(self.pids.as_fd(), Some(LinkNameSpaceType::ProcessID))
            .and_then(|()| {
                move_into_link_name_space(self.mounts.as_fd(), Some(LinkNameSpaceType::Mount))
            })
            .step("return to the launcher's namespaces")
    }

    /// Makes a PID namespace for the launcher's next child, and returns its init.
    pub fn start_init(&self) -> Result<Sleeper> {
        // The init shares our memory, so it must not be dumpable while a run lives. But in a user
        // namespace, even we could not join it then.
        set_dumpable_behavior(DumpableBehavior::Dumpable).step("reach the run's init")?;
        let init = Sleeper::start(UnshareFlags::NEWPID).step("make a PID namespace")?;
        move_into_link_name_space(init.pidfd.as_fd(), Some(LinkNameSpaceType::ProcessID))
            .step("enter the run's PID namespace")?;
        set_dumpable_behavior(DumpableBehavior::NotDumpable).step("protect the run's init")?;
        Ok(init)
    }

    /// The mount namespace that the launcher is in now.
    pub fn current_mounts(&self) -> Result<OwnedFd> {
        namespace(&self.proc_self, "ns/mnt")
    }
}

fn namespace(proc_self: &OwnedFd, name: &str) -> Result<OwnedFd> {
    openat(proc_self, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())
        .step(format_args!("open /proc/self/{name}"))
}

fn check_kernel() -> Result<()> {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let numbers =
        release.split(|c: char| !c.is_ascii_digit()).map_while(|part| part.parse::<u32>().ok());
    if numbers.take(2).ge(OLDEST_KERNEL) {
        return Ok(());
    }
    let [major, minor] = OLDEST_KERNEL;
    Err(Error::setup(format!("Linux {release} is too old for the namespace backend"))
        .with_remedy(format!("use Linux {major}.{minor} or later")))
}

fn make_namespaces(host_network: bool) -> Result<Identity> {
    let identity = Identity::establish()?;
    let mut kinds = UnshareFlags::NEWNS | UnshareFlags::NEWUTS | UnshareFlags::NEWPID;
    kinds.set(UnshareFlags::NEWNET, !host_network);
    sys::process::unshare(kinds).step("make namespaces")?;
    // The host's mounts keep reaching us, and ours never reach the host.
    let one_way = MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC;
    rustix::mount::mount_change("/", one_way).step("detach from the host's mounts")?;
    Ok(identity)
}

/// Covers the host's `/proc` with that of our PID namespace.
fn mount_proc() -> Result<()> {
    // A user namespace may mount it only with the host's rule for access times.
    let host = rustix::fs::statvfs("/proc").step("inspect /proc")?.f_flag;
    let mut flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    flags.set(MountFlags::NOATIME, host.contains(StatVfsMountFlags::NOATIME));
    flags.set(MountFlags::NODIRATIME, host.contains(StatVfsMountFlags::NODIRATIME));
    rustix::mount::mount("proc", "/proc", "proc", flags, None).step("mount /proc")
}
