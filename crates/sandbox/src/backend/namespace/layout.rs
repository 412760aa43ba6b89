//! Which folders, links and mounts make a list of grants appear under their own names.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use crate::Error;
use crate::error::{Result, Step};
use crate::policy::Grant;

const DEVICES: &[&str] = &["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];
const STREAM_LINKS: &[(&str, &str)] = &[
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];
const MOST_LINKS: u32 = 40;

#[derive(Debug, Clone)]
pub(super) enum Entry {
    Folder,
    Link(PathBuf),
    Mount(Bind),
}

#[derive(Debug, Clone)]
pub(super) struct Bind {
    pub source: PathBuf,
    pub access: Access,
    pub file: Metadata,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    Device,
}

impl Bind {
    /// Whether the path's mode gives everybody the access that is granted.
    pub fn is_open_to_all(&self) -> bool {
        let write = if self.access == Access::Write { 0o2 } else { 0 };
        let execute = (self.file.mode() & 0o100) >> 6;
        let needed = 0o4 | write | execute;
        self.file.mode() & needed == needed
    }
}

#[derive(Debug)]
pub(super) struct Layout {
    /// By their paths, which pass through no link. A folder thus comes before its contents.
    pub entries: BTreeMap<PathBuf, Entry>,
    pub scratch: &'static Path,
}

impl Layout {
    /// `sampled` says that no cgroup meters the runs' memory.
    pub fn new(grants: &[Grant], sampled: bool) -> Result<Self> {
        let mut layout = Self { entries: BTreeMap::new(), scratch: Path::new("/tmp") };
        for Grant { path, writable } in grants {
            layout.grant(path, if *writable { Access::Write } else { Access::Read })?;
        }
        layout.drop_what_mounts_cover();

        for folder in ["/dev", "/proc", "/tmp"] {
            layout.entries.entry(folder.into()).or_insert(Entry::Folder);
        }
        for &device in DEVICES {
            // Mapping /dev/zero makes shared memory that sampling cannot see. /dev/full reads as
            // zeros too, and cannot be mapped.
            let source = if sampled && device == "/dev/zero" { "/dev/full" } else { device };
            let file = fs::metadata(source).step(format_args!("find {source}"))?;
            let bind = Bind { source: source.into(), access: Access::Device, file };
            layout.entries.insert(device.into(), Entry::Mount(bind));
        }
        for (link, target) in STREAM_LINKS {
            layout.entries.insert(link.into(), Entry::Link(target.into()));
        }
        layout.place_scratch()?;
        Ok(layout)
    }

    fn grant(&mut self, path: &Path, access: Access) -> Result<()> {
        let what = format!("grant {}", path.display());
        if !path.is_absolute() {
            return Err(Error::setup(format!("cannot {what}: the path is not absolute")));
        }
        let source = self.follow(path, &mut 0).step(&what)?;
        if source == Path::new("/") {
            // The run has its own /proc and /dev, so the root is granted piece by piece.
            for entry in fs::read_dir("/").step(&what)? {
                let path = entry.step(&what)?.path();
                if path.exists() && !path.canonicalize().is_ok_and(|real| is_the_runs_own(&real)) {
                    self.grant(&path, access)?;
                }
            }
        } else if !is_the_runs_own(&source) {
            let file = fs::metadata(&source).step(&what)?;
            let writable =
                |entry: &Entry| matches!(entry, Entry::Mount(bind) if bind.access == Access::Write);
            if !self.entries.get(&source).is_some_and(writable) {
                self.entries.insert(source.clone(), Entry::Mount(Bind { source, access, file }));
            }
        } else if !DEVICES.iter().any(|device| source == Path::new(device)) {
            return Err(Error::setup(format!("cannot {what}: a run has its own /proc and /dev")));
        }
        Ok(())
    }

    /// Resolves an absolute path as the kernel would, and records the folders and links on the way.
    fn follow(&mut self, path: &Path, links: &mut u32) -> io::Result<PathBuf> {
        let mut current = PathBuf::from("/");
        for component in path.components() {
            let Component::Normal(name) = component else {
                if component == Component::ParentDir {
                    current.pop();
                }
                continue;
            };
            let next = current.join(name);
            if !fs::symlink_metadata(&next)?.is_symlink() {
                self.entries.entry(next.clone()).or_insert(Entry::Folder);
                current = next;
                continue;
            }
            *links += 1;
            if *links > MOST_LINKS {
                return Err(rustix::io::Errno::LOOP.into());
            }
            let target = fs::read_link(&next)?;
            current = self.follow(&current.join(&target), links)?;
            self.entries.insert(next, Entry::Link(target));
        }
        Ok(current)
    }

    fn drop_what_mounts_cover(&mut self) {
        for (path, entry) in std::mem::take(&mut self.entries) {
            let needed = match (self.mount_above(&path), &entry) {
                (None, _) => true,
                (Some(outer), Entry::Mount(bind)) => {
                    bind.access != outer.access || !bind.is_open_to_all()
                }
                (Some(_), _) => false,
            };
            if needed {
                self.entries.insert(path, entry);
            }
        }
    }

    /// The nearest mount that `path` lies inside.
    pub fn mount_above(&self, path: &Path) -> Option<&Bind> {
        path.ancestors().skip(1).find_map(|folder| match self.entries.get(folder) {
            Some(Entry::Mount(bind)) => Some(bind),
            _ => None,
        })
    }

    /// The scratch folder is both `/tmp` and `/dev/shm`, unless the policy grants the host's.
    fn place_scratch(&mut self) -> Result<()> {
        let shm = Path::new("/dev/shm");
        if let Some(Entry::Folder) = self.entries.get(self.scratch) {
            self.entries.entry(shm.into()).or_insert_with(|| Entry::Link("/tmp".into()));
        } else if let Entry::Folder = self.entries.entry(shm.into()).or_insert(Entry::Folder) {
            self.scratch = shm;
        } else {
            return Err(Error::setup("cannot grant both /tmp and /dev/shm").with_remedy(
                "one of them has to be the scratch folder: grant a folder inside it",
            ));
        }
        Ok(())
    }
}

fn is_the_runs_own(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev") && !path.starts_with("/dev/shm")
}
