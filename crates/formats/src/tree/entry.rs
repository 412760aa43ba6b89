//! One file or folder that somebody else made.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use assize_model::{Bytes, Diagnostic, decode_text};

use crate::Result;

const LARGEST_SETTINGS_FILE: Bytes = Bytes::mib(8);

/// What to do about a link that leaves the folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OuterLinks {
    Warn,
    Refuse,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    File,
    Folder,
    /// A link that leads nowhere. That is a fault only if it is used.
    Broken,
}

/// A regular file or a folder, with links resolved.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: Box<str>,
    kind: Kind,
    /// A plain file has only its folder's place, as there may be very many.
    place: Rc<Place>,
    is_at_place: bool,
}

#[derive(Debug)]
struct Place {
    label: PathBuf,
    real: PathBuf,
    depth: usize,
    fence: Rc<(PathBuf, OuterLinks)>,
}

impl Entry {
    /// A path that the user named, and so may be a link to anywhere. The links within it are held to it.
    pub fn named(path: &Path, label: &Path, outer_links: OuterLinks) -> Result<Self> {
        let real = path.canonicalize().map_err(|e| Diagnostic::unreadable(label.display(), &e))?;
        let name =
            label.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy().into();
        let kind = if real.is_dir() { Kind::Folder } else { Kind::File };
        let place = Place {
            label: label.into(),
            depth: 0,
            fence: Rc::new((real.clone(), outer_links)),
            real,
        };
        let entry = Self { name, kind, place: Rc::new(place), is_at_place: true };
        if !entry.is_folder() && !entry.real().is_file() {
            return Err(entry.fault("this is not a regular file", "name a file or a folder"));
        }
        Ok(entry)
    }

    /// One entry of this folder, if it exists.
    pub(super) fn child(&self, name: &OsStr) -> Result<Option<Self>> {
        let (label, mut real) = (self.label().join(name), self.real().join(name));
        let fault = |message, remedy| Diagnostic::new(label.display(), message, remedy);
        let found = match fs::symlink_metadata(&real) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| Diagnostic::unreadable(label.display(), &error))?,
        };
        let is_link = found.is_symlink();
        if is_link {
            real = real.canonicalize().ok().or_else(|| missing_target(&real)).unwrap_or(real);
        }
        let kind = match if is_link { fs::metadata(&real).ok() } else { Some(found) } {
            None => Kind::Broken,
            Some(found) if found.is_dir() => Kind::Folder,
            Some(found) if found.is_file() => Kind::File,
            Some(_) => {
                return Err(fault("this is neither a regular file nor a folder", "remove it"));
            }
        };
        let is_at_place = is_link || kind == Kind::Folder || name.to_str().is_none();
        let place = match is_at_place {
            true => Rc::new(Place {
                label,
                real,
                depth: self.depth() + 1,
                fence: Rc::clone(&self.place.fence),
            }),
            false => Rc::clone(&self.place),
        };
        Ok(Some(Self { name: name.to_string_lossy().into(), kind, place, is_at_place }))
    }

    pub fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }

    pub fn is_broken(&self) -> bool {
        self.kind == Kind::Broken
    }

    /// Its path as the user knows it, for messages.
    pub fn label(&self) -> PathBuf {
        self.beneath(&self.place.label)
    }

    /// Its path without links.
    pub fn real(&self) -> PathBuf {
        self.beneath(&self.place.real)
    }

    fn beneath(&self, place: &Path) -> PathBuf {
        if self.is_at_place { place.to_owned() } else { place.join(&*self.name) }
    }

    pub(super) fn depth(&self) -> usize {
        self.place.depth
    }

    /// What is to be done, if links have led it out of the folder that was named.
    pub(super) fn strays(&self) -> Option<OuterLinks> {
        let (root, outer_links) = &*self.place.fence;
        (!self.place.real.starts_with(root)).then_some(*outer_links)
    }

    pub fn fault(&self, message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.label().display(), message, remedy)
    }

    /// A fault on the first line that has `word`, outside a comment.
    pub fn fault_at(
        &self,
        word: &str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Diagnostic {
        let text = self.text().unwrap_or_default();
        let has_word = |line: &str| line.split('#').next().is_some_and(|code| code.contains(word));
        self.fault(message, remedy)
            .at_line(text.lines().position(has_word).map(|line| line as u64 + 1))
    }

    pub fn unreadable(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::unreadable(self.label().display(), error)
    }

    /// For what would change a verdict if it were passed over. `word` is where the file asks for it.
    pub fn unsupported(&self, word: &str, feature: &str) -> Diagnostic {
        self.fault_at(
            word,
            format!("this version of Assize does not support {feature}"),
            "check its spelling; docs/problems.md and docs/other-formats.md list what can be judged",
        )
    }

    /// Fails for a link that leads nowhere.
    pub fn check_exists(&self) -> Result<()> {
        match self.kind {
            Kind::Broken => Err(self.fault("this link leads nowhere", super::COPY_INSTEAD)),
            _ => Ok(()),
        }
    }

    /// The name without its extension, and the extension in lower case.
    pub fn stem_and_extension(&self) -> (&str, String) {
        let (stem, extension) = self.name.rsplit_once('.').unwrap_or((&self.name, ""));
        (stem, extension.to_ascii_lowercase())
    }

    pub fn open(&self) -> Result<File> {
        self.check_exists()?;
        File::open(self.real()).map_err(|error| self.unreadable(&error))
    }

    /// Up to `most` bytes of its start.
    pub fn start(&self, most: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open()?.take(most).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| self.unreadable(&error))
    }

    /// The contents of a small text file.
    pub fn text(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&decode_text(&self.small_contents()?)).into_owned())
    }

    /// The same, as it was saved.
    pub fn small_contents(&self) -> Result<Vec<u8>> {
        let bytes = self.start(LARGEST_SETTINGS_FILE.0 + 1)?;
        if bytes.len() as u64 > LARGEST_SETTINGS_FILE.0 {
            return Err(self.fault(
                format!("this is larger than {LARGEST_SETTINGS_FILE}"),
                "keep only settings in it",
            ));
        }
        Ok(bytes)
    }
}

/// Where a link would lead, if only its last step is missing.
fn missing_target(link: &Path) -> Option<PathBuf> {
    let target = link.parent()?.join(fs::read_link(link).ok()?);
    Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
}
