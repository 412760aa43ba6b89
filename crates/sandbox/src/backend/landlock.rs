//! Isolation by Landlock, for hosts and containers that allow no namespaces.
//!
//! Landlock decides which files can be opened, made and removed. It does not see changes of mode
//! and times, nor of length before its third version, so the supervisor makes those itself.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::rc::Rc;

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

use super::host::Host;
use super::layout::{Access, Entry, Layout};
use super::recent::Recent;
use super::{Isolation, Site, Walls};
use crate::error::{Result, Step};
use crate::wire::{Job, Setup};
use crate::{Error, sys};

/// The first version that lets files move between folders. It came with Linux 5.19.
const OLDEST: ABI = ABI::V2;
/// The first version that confines signals. Later ones add nothing that seccomp leaves open.
const NEWEST: ABI = ABI::V6;

pub(super) struct Landlock {
    host: Host,
    abi: ABI,
    sampled: bool,
    rules: Recent<Rules>,
}

struct Rules {
    layout: Rc<Layout>,
    files: Vec<(OwnedFd, BitFlags<AccessFs>)>,
}

impl Landlock {
    pub fn enter(setup: &Setup) -> Result<Self> {
        let host = Host::enter(setup)?;
        let remedy = "use Linux 5.19 or later, with landlock in its lsm= boot flag, and a container \
                      profile that allows Landlock's calls";
        let abi = sys::landlock::abi().step("use Landlock").map_err(|e| e.with_remedy(remedy))?;
        if ABI::from(abi) < OLDEST {
            let error = Error::setup(format!("version {abi} of Landlock is too old"));
            return Err(error.with_remedy(remedy));
        }
        sys::seccomp::check_allowed(true).step("listen to a seccomp filter")?;
        let sampled = setup.is_sampled();
        Ok(Self { host, abi: ABI::from(abi).min(NEWEST), sampled, rules: Recent::new() })
    }
}

impl Isolation for Landlock {
    fn prepare(&mut self, job: &Job, stdin: BorrowedFd<'_>) -> Result<Site> {
        let make = || Rules::new(self.host.layout(&job.files)?, self.abi, self.sampled);
        let rules = self.rules.get(&job.files, make)?;
        let scratch = self.host.scratch()?;

        let mut files: Vec<_> =
            rules.files.iter().map(|(fd, rights)| (fd.as_fd(), *rights)).collect();
        files.push((scratch.as_fd(), rights(Access::Write, true, self.abi)));
        // Pipes and memfds can always be reopened, but a large input is a file on disk.
        let input = rustix::fs::fstat(stdin).step("inspect standard input")?;
        if FileType::from_raw_mode(input.st_mode).is_file() && !is_sealed(stdin) {
            files.push((stdin, AccessFs::ReadFile.into()));
        }
        let ruleset = ruleset(self.abi, &files).map_err(io::Error::other);
        let ruleset = ruleset.and_then(|fd| fd.ok_or(io::ErrorKind::Unsupported.into()));
        let walls = Walls::Landlock {
            ruleset: ruleset.step("make the Landlock rules")?,
            confines_signals: self.abi == NEWEST,
        };
        Ok(Site { walls, layout: Rc::clone(&rules.layout), scratch, identity: self.host.identity })
    }
}

fn is_sealed(file: BorrowedFd<'_>) -> bool {
    rustix::fs::fcntl_get_seals(file)
        .is_ok_and(|seals| seals.contains(rustix::fs::SealFlags::WRITE))
}

impl Rules {
    /// `sampled` says that no cgroup meters the runs' memory.
    fn new(layout: Layout, abi: ABI, sampled: bool) -> Result<Self> {
        let mut files = Vec::new();
        for (path, entry) in &layout.entries {
            let rights = match entry {
                // The right would reach into that folder too.
                Entry::Listed if layout.hides_a_folder_in(path) => continue,
                Entry::Listed => AccessFs::ReadDir.into(),
                // Mapping it for writing makes shared memory that sampling cannot see.
                Entry::Tree(_) if sampled && path == Path::new("/dev/zero") => {
                    AccessFs::ReadFile.into()
                }
                Entry::Tree(tree) => {
                    check_adds_rights(&layout, path, tree.access)?;
                    rights(tree.access, tree.file.is_dir(), abi)
                }
                _ => continue,
            };
            let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            let file = rustix::fs::open(path, flags, Mode::empty());
            files.push((file.step(format_args!("grant {}", path.display()))?, rights));
        }
        Ok(Self { layout: Rc::new(layout), files })
    }
}

/// A rule cannot take away what a rule for a folder above it gives.
fn check_adds_rights(layout: &Layout, path: &Path, access: Access) -> Result<()> {
    match layout.tree_above(path) {
        Some(outer) if outer.access == Access::Write && access == Access::Read => {
            let (path, outer) = (path.display(), outer.source.display());
            let message =
                format!("Landlock cannot keep {path} read-only inside the writable {outer}");
            Err(Error::setup(message)
                .with_remedy("move it out, grant less for writing, or use the ptrace backend"))
        }
        _ => Ok(()),
    }
}

fn rights(access: Access, is_folder: bool, abi: ABI) -> BitFlags<AccessFs> {
    let devices = AccessFs::MakeBlock | AccessFs::MakeChar | AccessFs::IoctlDev;
    let rights = match access {
        Access::Read => AccessFs::from_read(abi),
        Access::Write => AccessFs::from_all(abi) & !devices,
        Access::Device => AccessFs::ReadFile | AccessFs::WriteFile,
    };
    if is_folder { rights } else { rights & AccessFs::from_file(abi) }
}

fn ruleset(
    abi: ABI,
    files: &[(BorrowedFd<'_>, BitFlags<AccessFs>)],
) -> Result<Option<OwnedFd>, RulesetError> {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let mut ruleset = strict.handle_access(AccessFs::from_all(abi))?;
    if abi == NEWEST {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    let rules = files.iter().map(|&(file, rights)| Ok(PathBeneath::new(file, rights)));
    Ok(ruleset.create()?.add_rules::<_, _, _, RulesetError>(rules)?.into())
}
