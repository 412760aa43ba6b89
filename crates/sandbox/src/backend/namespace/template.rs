//! Mount namespaces that hold only what a policy grants. Making one is slow and copying it is
//! quick, so a launcher keeps its latest few. No run ever enters a template itself.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustix::fs::{CWD, FileType, Mode, mkdirat, mknodat, symlinkat};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags,
};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space};

use super::home::Home;
use super::identity::{self, Identity};
use crate::backend::layout::{Access, Entry, Layout, Tree};
use crate::error::{Result, Step};
use crate::policy::Files;
use crate::scratch::MOST_FILES;
use crate::{Error, Scratch, sys};

pub(super) struct Template {
    pub layout: Rc<Layout>,
    scratch: &'static Path,
    namespace: OwnedFd,
}

impl Template {
    /// The launcher must be at home, and is in the template afterwards. `sampled` says that no cgroup
    /// meters the runs' memory.
    pub fn build(files: &Files, sampled: bool, home: &Home) -> Result<Self> {
        let mut layout = Layout::new(files)?;
        let scratch = place_scratch(&mut layout)?;
        sys::process::unshare(UnshareFlags::NEWNS).step("make a mount namespace")?;
        let mut trees = Vec::new();
        for (path, entry) in &layout.entries {
            if let Entry::Tree(tree) = entry {
                // Mapping /dev/zero makes shared memory that sampling cannot see. /dev/full reads as
                // zeros too, and cannot be mapped.
                let is_zero = sampled && path == Path::new("/dev/zero");
                let source = if is_zero { Path::new("/dev/full") } else { path };
                trees
                    .push((path, detached_bind(source, tree, home.identity, layout.unrestricted)?));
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
        drop(trees);
        Ok(Self { layout: Rc::new(layout), scratch, namespace: home.current_mounts()? })
    }

    /// Moves the launcher into a new copy, and returns the scratch folder there.
    pub fn enter_copy(&self, scratch_bytes: u64, identity: Identity) -> Result<Scratch> {
        move_into_link_name_space(self.namespace.as_fd(), Some(LinkNameSpaceType::Mount))
            .and_then(|()| sys::process::unshare(UnshareFlags::NEWNS))
            .step("copy the mount namespace")?;

        // The scratch folder is about to cover the grants that lie beneath it, so carry them over.
        let at = self.scratch;
        let mut carried = Vec::new();
        for (path, entry) in &self.layout.entries {
            let outermost = || self.layout.tree_above(path).is_none();
            if matches!(entry, Entry::Tree(_)) && path.starts_with(at) && outermost() {
                carried.push((path, clone_tree(path)?));
            }
        }

        // To tmpfs, a size of 0 means no limit.
        let (size, id) = (scratch_bytes.max(1).to_string(), identity.id().to_string());
        let files = MOST_FILES.to_string();
        let options =
            [("size", &*size), ("nr_inodes", &files), ("uid", &id), ("gid", &id), ("mode", "700")];
        let scratch = new_filesystem("tmpfs", &options)?;
        attach(&scratch, CWD, at)?;
        furnish(&scratch, at, &self.layout, &carried)?;
        Ok(Scratch::mounted(scratch, at))
    }
}

/// The scratch folder is both `/tmp` and `/dev/shm`, unless the policy grants the host's.
fn place_scratch(layout: &mut Layout) -> Result<&'static Path> {
    let (tmp, shm) = (Path::new("/tmp"), Path::new("/dev/shm"));
    if let Some(Entry::Folder | Entry::Listed) = layout.entries.get(tmp) {
        layout.entries.entry(shm.into()).or_insert_with(|| Entry::Link(tmp.into()));
        Ok(tmp)
    } else if let Entry::Folder | Entry::Listed =
        layout.entries.entry(shm.into()).or_insert(Entry::Folder)
    {
        Ok(shm)
    } else {
        Err(Error::setup("cannot grant both /tmp and /dev/shm")
            .with_remedy("one of them has to be the scratch folder: grant a folder inside it"))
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
        let Some(name) = relative(path).filter(|_| layout.tree_above(path).is_none()) else {
            continue;
        };
        match entry {
            Entry::Link(target) => symlinkat(target, root, name),
            Entry::Name => mknodat(root, name, FileType::RegularFile, Mode::empty(), 0),
            Entry::Tree(tree) if !tree.file.is_dir() => {
                mknodat(root, name, FileType::RegularFile, mode, 0)
            }
            Entry::Tree(_) | Entry::Folder | Entry::Listed => mkdirat(root, name, mode),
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

/// With `best_effort`, what the run's uid cannot be given access to is bound all the same.
fn detached_bind(
    source: &Path,
    bind: &Tree,
    identity: Identity,
    best_effort: bool,
) -> Result<OwnedFd> {
    let (path, tree) = (source.display(), clone_tree(source)?);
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
        if let (Err(error), false) = (lent, best_effort || bind.is_open_to_all()) {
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
