//! What a list of grants comes to: the folders, links and files that a run can see, under their own
//! names. Every backend enforces this in its own way.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use crate::Error;
use crate::error::{Result, Step};
use crate::policy::{Files, Grant, Right};

const DEVICES: &[&str] = &["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];
const STREAM_LINKS: &[(&str, &str)] = &[
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];
pub(crate) const MOST_LINKS: u32 = 40;

#[derive(Debug, Clone)]
pub(crate) enum Entry {
    /// A folder on the way to something else.
    Folder,
    /// A folder whose names may be read.
    Listed,
    /// A file in such a folder, of which only the name shows.
    Name,
    Link(PathBuf),
    /// A file, or a folder with all that is in it.
    Tree(Tree),
}

#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub source: PathBuf,
    pub access: Access,
    pub file: Metadata,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// It can be read and written, but not changed.
    Device,
}

impl Tree {
    /// Whether the path's mode gives everybody the access that is granted.
    pub fn is_open_to_all(&self) -> bool {
        let write = if self.access == Access::Write { 0o2 } else { 0 };
        let execute = (self.file.mode() & 0o100) >> 6;
        let needed = 0o4 | write | execute;
        self.file.mode() & needed == needed
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// By their paths, which pass through no link. A folder thus comes before its contents.
    pub entries: BTreeMap<PathBuf, Entry>,
    /// Whether everything is granted, so that what cannot be reached is no fault.
    pub unrestricted: bool,
    hidden: Vec<PathBuf>,
}

impl Layout {
    pub fn new(files: &Files) -> Result<Self> {
        let hidden = files.grants.iter().filter(|grant| grant.right == Right::Hide);
        let hidden = hidden.filter_map(|grant| grant.path.canonicalize().ok()).collect();
        let entries = BTreeMap::from([("/".into(), Entry::Folder)]);
        let mut layout = Self { entries, unrestricted: files.unrestricted, hidden };
        for grant in files.grants.iter().filter(|grant| grant.right != Right::Hide) {
            layout.grant(grant)?;
        }
        layout.drop_what_trees_cover();

        for folder in ["/dev", "/proc", "/tmp"] {
            layout.entries.entry(folder.into()).or_insert(Entry::Folder);
        }
        for &device in DEVICES {
            let file = fs::metadata(device).step(format_args!("find {device}"))?;
            let tree = Tree { source: device.into(), access: Access::Device, file };
            layout.entries.insert(device.into(), Entry::Tree(tree));
        }
        for (link, target) in STREAM_LINKS {
            layout.entries.insert(link.into(), Entry::Link(target.into()));
        }
        Ok(layout)
    }

    fn grant(&mut self, Grant { path, right }: &Grant) -> Result<()> {
        let what = format!("grant {}", path.display());
        if !path.is_absolute() {
            return Err(Error::setup(format!("cannot {what}: the path is not absolute")));
        }
        let source = self.follow(path, &mut 0).step(&what);
        let source =
            source.map_err(|error| error.with_remedy("check the path, or make it first"))?;
        if DEVICES.iter().any(|device| source == Path::new(device)) {
            return Ok(());
        } else if is_the_runs_own(&source) {
            return Err(Error::setup(format!("cannot {what}: a run has its own /proc and /dev")));
        }
        match right {
            Right::List => self.list(&source),
            Right::Write => self.open_up(source, Access::Write),
            _ => self.open_up(source, Access::Read),
        }
        .step(what)
    }

    /// A folder that holds something hidden, as the root does, is granted piece by piece.
    fn open_up(&mut self, source: PathBuf, access: Access) -> io::Result<()> {
        let holds_hidden = self.hidden.iter().any(|hidden| hidden.starts_with(&source));
        if self.hidden.contains(&source) || is_the_runs_own(&source) {
            return Ok(());
        } else if !holds_hidden && source != Path::new("/") {
            let writable =
                |entry: &Entry| matches!(entry, Entry::Tree(tree) if tree.access == Access::Write);
            if !self.entries.get(&source).is_some_and(writable) {
                let file = fs::metadata(&source)?;
                self.entries.insert(source.clone(), Entry::Tree(Tree { source, access, file }));
            }
            return Ok(());
        }

        for entry in fs::read_dir(&source)? {
            let path = entry?.path();
            match fs::read_link(&path) {
                Ok(target) => drop(self.entries.insert(path, Entry::Link(target))),
                // A run that could write to its cgroup could lift its own limits.
                Err(_) if path == Path::new("/sys") => self.open_up(path, Access::Read)?,
                Err(_) if path.exists() => self.open_up(path, access)?,
                Err(_) => {}
            }
        }
        self.entries.insert(source, Entry::Listed);
        Ok(())
    }

    fn list(&mut self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = if entry.file_type()?.is_dir() { Entry::Folder } else { Entry::Name };
            self.entries.entry(entry.path()).or_insert(name);
        }
        if let Some(entry @ Entry::Folder) = self.entries.get_mut(folder) {
            *entry = Entry::Listed;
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
            let file = fs::symlink_metadata(&next)?;
            if !file.is_symlink() {
                let way = if file.is_dir() { Entry::Folder } else { Entry::Name };
                self.entries.entry(next.clone()).or_insert(way);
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

    fn drop_what_trees_cover(&mut self) {
        for (path, entry) in std::mem::take(&mut self.entries) {
            let needed = match (self.tree_above(&path), &entry) {
                (None, _) => true,
                (Some(outer), Entry::Tree(tree)) => {
                    tree.access != outer.access || !tree.is_open_to_all()
                }
                (Some(_), _) => false,
            };
            if needed {
                self.entries.insert(path, entry);
            }
        }
    }

    pub fn hides_a_folder_in(&self, folder: &Path) -> bool {
        self.hidden.iter().any(|hidden| hidden.starts_with(folder) && hidden.is_dir())
    }

    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.entries.values().filter_map(|entry| match entry {
            Entry::Tree(tree) => Some(tree),
            _ => None,
        })
    }

    /// The nearest tree that `path` is, or lies inside.
    pub fn tree_at(&self, path: &Path) -> Option<&Tree> {
        path.ancestors().find_map(|folder| match self.entries.get(folder) {
            Some(Entry::Tree(tree)) => Some(tree),
            _ => None,
        })
    }

    /// The nearest tree that `path` lies inside.
    pub fn tree_above(&self, path: &Path) -> Option<&Tree> {
        self.tree_at(path.parent()?)
    }
}

fn is_the_runs_own(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev") && !path.starts_with("/dev/shm")
}
