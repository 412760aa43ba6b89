//! Mount namespaces that hold only what a policy grants. Making one is slow and copying it is
//! quick, so a launcher keeps its latest few. No run ever enters a template itself.

use std::collections::VecDeque;
use std::fs;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, mkdirat, mknodat, symlinkat};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags,
};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space};

use super::home::Home;
use super::identity::{self, Identity};
use super::layout::{Access, Bind, Entry, Layout};
use crate::error::{Result, Step};
use crate::policy::Grant;
use crate::sys;

const KEPT: usize = 4;
const SCRATCH_FILES: u32 = 16_384;

pub(super) struct Templates {
    sampled: bool,
    latest_first: VecDeque<Template>,
}

impl Templates {
    pub fn new(sampled: bool) -> Self {
        Self { sampled, latest_first: VecDeque::new() }
    }

    /// The launcher must be at home, and may be anywhere afterwards.
    pub fn get(&mut self, grants: &[Grant], home: &Home) -> Result<&Template> {
        let key = Key::new(grants);
        let kept = self.latest_first.iter().position(|template| template.key == key);
        let template = match kept.and_then(|index| self.latest_first.remove(index)) {
            Some(template) => template,
            None => Template::build(key, Layout::new(grants, self.sampled)?, home)?,
        };
        self.latest_first.push_front(template);
        self.latest_first.truncate(KEPT);
        Ok(&self.latest_first[0])
    }
}

/// Grants, and the files that their paths lead to now. A mount holds on to its file, so a path that
/// has been replaced needs a new template.
#[derive(PartialEq)]
struct Key(Vec<(Grant, Option<(u64, u64)>)>);

impl Key {
    fn new(grants: &[Grant]) -> Self {
        let file = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
        Self(grants.iter().map(|grant| (grant.clone(), file(&grant.path))).collect())
    }
}

pub(super) struct Template {
    key: Key,
    layout: Layout,
    namespace: OwnedFd,
}

impl Template {
    fn build(key: Key, layout: Layout, home: &Home) -> Result<Self> {
        sys::process::unshare(UnshareFlags::NEWNS).step("make a mount namespace")?;
        let mut trees = Vec::new();
        for (path, entry) in &layout.entries {
            if let Entry::Mount(bind) = entry {
                trees.push((path, detached_bind(bind, home.identity)?));
            }
        }
        // A user namespace may mount /proc only where one is mounted already. Each run covers this.
        let proc = PathBuf::from("/proc");
        trees.push((&proc, new_filesystem("proc", &[])?));

        let root = new_filesystem("tmpfs", &[("mode", "755")])?;
        // Any folder would do to hang the new root on, and this one is sure to exist.
        attach(&root, CWD, &proc)?;
        furnish(&root, Path::new("/"), &layout, &trees)?;
        rustix::process::fchdir(&root)
            .and_then(|()| rustix::process::pivot_root(".", "."))
            .and_then(|()| rustix::mount::unmount(".", UnmountFlags::DETACH))
            .step("switch to the sandbox's root")?;
        sys::mount::restrict(root.as_fd(), MountAttrFlags::MOUNT_ATTR_RDONLY, false)
            .step("make the sandbox's root read-only")?;
        Ok(Self { key, layout, namespace: home.current_mounts()? })
    }

    /// Moves the launcher into a new copy, and into the scratch folder there, which it returns.
    pub fn enter_copy(&self, scratch_bytes: u64, identity: Identity) -> Result<OwnedFd> {
        move_into_link_name_space(self.namespace.as_fd(), Some(LinkNameSpaceType::Mount))
            .and_then(|()| sys::process::unshare(UnshareFlags::NEWNS))
            .step("copy the mount namespace")?;

        // The scratch folder is about to cover the grants that lie beneath it, so carry them over.
        let at = self.layout.scratch;
        let mut carried = Vec::new();
        for (path, entry) in &self.layout.entries {
            let outermost = || self.layout.mount_above(path).is_none();
            if matches!(entry, Entry::Mount(_)) && path.starts_with(at) && outermost() {
                carried.push((path, clone_tree(path)?));
            }
        }

        // To tmpfs, a size of 0 means no limit.
        let (size, id) = (scratch_bytes.max(1).to_string(), identity.id().to_string());
        let files = SCRATCH_FILES.to_string();
        let options =
            [("size", &*size), ("nr_inodes", &files), ("uid", &id), ("gid", &id), ("mode", "700")];
        let scratch = new_filesystem("tmpfs", &options)?;
        attach(&scratch, CWD, at)?;
        furnish(&scratch, at, &self.layout, &carried)?;
        rustix::process::fchdir(&scratch).step("enter the scratch folder")?;
        Ok(scratch)
    }
}

/// Fills the empty filesystem `root` with the part of the layout that lies beneath `prefix`.
fn furnish(
    root: &OwnedFd,
    prefix: &Path,
    layout: &Layout,
    trees: &[(&PathBuf, OwnedFd)],
) -> Result<()> {
    let relative = |path: &'_ Path| {
        path.strip_prefix(prefix).ok().filter(|_| path != prefix).map(Path::to_owned)
    };
    let mode = Mode::from_raw_mode(0o755);
    for (path, entry) in &layout.entries {
        let Some(name) = relative(path).filter(|_| layout.mount_above(path).is_none()) else {
            continue;
        };
        match entry {
            Entry::Link(target) => symlinkat(target, root, name),
            Entry::Mount(bind) if !bind.file.is_dir() => {
                mknodat(root, name, FileType::RegularFile, mode, 0)
            }
            Entry::Mount(_) | Entry::Folder => mkdirat(root, name, mode),
        }
        .step(format_args!("make {} in the sandbox", path.display()))?;
    }
    for (path, tree) in trees {
        if let Some(name) = relative(path) {
            attach(tree, root, &name)?;
        }
    }
    Ok(())
}

fn detached_bind(bind: &Bind, identity: Identity) -> Result<OwnedFd> {
    let path = bind.source.display();
    let tree = clone_tree(&bind.source)?;
    let mut flags = MountAttrFlags::MOUNT_ATTR_NOSUID;
    flags.set(MountAttrFlags::MOUNT_ATTR_RDONLY, bind.access != Access::Write);
    flags.set(MountAttrFlags::MOUNT_ATTR_NODEV, bind.access != Access::Device);
    sys::mount::restrict(tree.as_fd(), flags, true).step(format_args!("restrict {path}"))?;

    // A spare uid owns nothing, so it stands in for the owner where a grant would be of no use else.
    if let Identity::Spare(id) = identity
        && (bind.access == Access::Write || !bind.is_open_to_all())
    {
        let lent = identity::mapping((bind.file.uid(), bind.file.gid()), id).and_then(|mapping| {
            sys::mount::map_ids(tree.as_fd(), mapping.as_fd())
                .step(format_args!("give the run's uid access to {path}"))
        });
        if let (Err(error), false) = (lent, bind.is_open_to_all()) {
            return Err(error.with_remedy(
                "its filesystem has no id-mapped mounts: open the path to other users with chmod, \
                 or start Assize as an ordinary user",
            ));
        }
    }
    Ok(tree)
}

fn clone_tree(path: &Path) -> Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_RECURSIVE
        | OpenTreeFlags::AT_SYMLINK_NOFOLLOW;
    rustix::mount::open_tree(CWD, path, flags).step(format_args!("bind {}", path.display()))
}

fn new_filesystem(kind: &str, options: &[(&str, &str)]) -> Result<OwnedFd> {
    let make = || {
        let context = rustix::mount::fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
        for &(key, value) in options {
            rustix::mount::fsconfig_set_string(&context, key, value)?;
        }
        rustix::mount::fsconfig_create(&context)?;
        let flags = MountAttrFlags::MOUNT_ATTR_NOSUID | MountAttrFlags::MOUNT_ATTR_NODEV;
        rustix::mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, flags)
    };
    make().step(format_args!("make a {kind} filesystem"))
}

fn attach(tree: &OwnedFd, folder: impl AsFd, name: &Path) -> Result<()> {
    rustix::mount::move_mount(tree, "", folder, name, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
        .step(format_args!("mount {} in the sandbox", name.display()))
}
