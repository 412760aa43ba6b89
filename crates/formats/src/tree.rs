//! Walking a folder that somebody else made: within bounds, and minding where its links lead.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use assize_model::{Diagnostic, FileId, Program, decode_text};

use crate::{DiskFiles, Result};

pub(crate) const MOST_ENTRIES: usize = 500_000;
pub(crate) const DEEPEST: usize = 32;
const LARGEST_SETTINGS_FILE: u64 = 1 << 20;

/// What to do about a link that leaves the folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OuterLinks {
    Warn,
    Refuse,
}

/// A regular file or a folder, with links resolved.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    /// Its path as the user knows it, for messages.
    pub label: PathBuf,
    pub is_folder: bool,
    real: PathBuf,
    depth: usize,
}

/// A folder's entries, by name.
pub(crate) type Listing = BTreeMap<String, Entry>;

impl Entry {
    /// A path that the user named, and so may be a link to anywhere.
    pub fn named(path: &Path, label: &Path) -> Result<Self> {
        let real = path.canonicalize().map_err(|e| Diagnostic::unreadable(label.display(), &e))?;
        let name = label.file_name().or(real.file_name()).unwrap_or_default();
        let name = name.to_string_lossy().into_owned();
        let entry = Self { name, label: label.into(), is_folder: real.is_dir(), real, depth: 0 };
        if !entry.is_folder && !entry.real.is_file() {
            return Err(entry.fault("this is not a regular file", "name a file or a folder"));
        }
        Ok(entry)
    }

    pub fn fault(&self, message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.label.display(), message, remedy)
    }

    pub fn unreadable(&self, error: &std::io::Error) -> Diagnostic {
        Diagnostic::unreadable(self.label.display(), error)
    }

    /// For what would change a verdict if it were passed over.
    pub fn unsupported(&self, feature: &str) -> Diagnostic {
        self.fault(
            format!("this version of Assize does not support {feature}"),
            "docs/problems.md lists what it can judge",
        )
    }

    /// The name without its extension, and the extension in lower case.
    pub fn stem_and_extension(&self) -> (&str, String) {
        let (stem, extension) = self.name.rsplit_once('.').unwrap_or((&self.name, ""));
        (stem, extension.to_ascii_lowercase())
    }

    pub fn open(&self) -> Result<File> {
        File::open(&self.real).map_err(|error| self.unreadable(&error))
    }

    /// The contents of a small text file.
    pub fn text(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let read = self.open()?.take(LARGEST_SETTINGS_FILE + 1).read_to_end(&mut bytes);
        if read.map_err(|error| self.unreadable(&error))? as u64 > LARGEST_SETTINGS_FILE {
            return Err(self.fault("this is larger than 1 MiB", "keep only settings in it"));
        }
        Ok(String::from_utf8_lossy(&decode_text(&bytes)).into_owned())
    }
}

/// What systems and tools leave lying around.
pub(crate) fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"].contains(&name)
}

pub(crate) struct Tree {
    root: PathBuf,
    outer_links: OuterLinks,
    entries_seen: usize,
    seen_outer_link: bool,
    pub files: DiskFiles,
    pub warnings: Vec<Diagnostic>,
}

impl Tree {
    pub fn new(root: &Entry, outer_links: OuterLinks, files: DiskFiles) -> Self {
        let (root, warnings) = (root.real.clone(), Vec::new());
        Self { root, outer_links, entries_seen: 0, seen_outer_link: false, files, warnings }
    }

    pub fn id(&mut self, file: &Entry) -> FileId {
        self.files.add(&file.real)
    }

    /// Everything in a folder but clutter.
    pub fn list(&mut self, folder: &Entry) -> Result<Listing> {
        if folder.depth >= DEEPEST {
            let message = format!("folders are nested more than {DEEPEST} deep");
            return Err(folder.fault(message, "look for a link that leads back to its own folder"));
        }
        let mut listing = Listing::new();
        for item in fs::read_dir(&folder.real).map_err(|error| folder.unreadable(&error))? {
            let name = item.map_err(|error| folder.unreadable(&error))?.file_name();
            self.entries_seen += 1;
            if self.entries_seen > MOST_ENTRIES {
                let message = format!("there are more than {MOST_ENTRIES} files");
                return Err(folder.fault(message, "name the folder of one problem or submission"));
            }
            if !is_clutter(&name.to_string_lossy())
                && let Some(entry) = self.child(folder, &name)?
            {
                listing.insert(entry.name.clone(), entry);
            }
        }
        Ok(listing)
    }

    /// One entry of a folder, if it exists.
    pub fn child(&mut self, folder: &Entry, name: impl AsRef<Path>) -> Result<Option<Entry>> {
        let mut entry = Entry {
            name: name.as_ref().to_string_lossy().into_owned(),
            label: folder.label.join(&name),
            is_folder: false,
            real: folder.real.join(&name),
            depth: folder.depth + 1,
        };
        let mut kind = match fs::symlink_metadata(&entry.real) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| entry.unreadable(&error))?,
        };
        if kind.is_symlink() {
            entry.real = self.follow(&entry)?;
            kind = fs::metadata(&entry.real).map_err(|error| entry.unreadable(&error))?;
        }
        if !kind.is_dir() && !kind.is_file() {
            return Err(entry.fault("this is neither a regular file nor a folder", "remove it"));
        }
        Ok(Some(Entry { is_folder: kind.is_dir(), ..entry }))
    }

    fn follow(&mut self, link: &Entry) -> Result<PathBuf> {
        let remedy = "replace the link with a copy of its file";
        let real = link.real.canonicalize();
        let real = real.map_err(|_| link.fault("this link leads nowhere", remedy))?;
        if !real.starts_with(&self.root) {
            let fault = link.fault("this link leads out of the folder", remedy);
            match self.outer_links {
                OuterLinks::Refuse => return Err(fault),
                OuterLinks::Warn if !self.seen_outer_link => self.warnings.push(fault),
                OuterLinks::Warn => {}
            }
            self.seen_outer_link = true;
        }
        Ok(real)
    }

    /// A file, or all the files within a folder, as one program.
    pub fn program(&mut self, entry: &Entry) -> Result<Program> {
        let mut files = BTreeMap::new();
        let mut pending = vec![(String::new(), entry.clone())];
        while let Some((prefix, entry)) = pending.pop() {
            if !entry.is_folder {
                files.insert(prefix + &entry.name, self.id(&entry));
                continue;
            }
            for (name, child) in self.list(&entry)? {
                let inner =
                    if child.is_folder { format!("{prefix}{name}/") } else { prefix.clone() };
                pending.push((inner, child));
            }
        }
        Ok(Program { name: entry.label.display().to_string(), files, language: None, entry: None })
    }
}
