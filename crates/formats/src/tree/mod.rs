//! Walking a folder that somebody else made: within bounds, and minding where its links lead.

mod entry;
mod listing;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use assize_model::{Diagnostic, FileId, FileSet, Files, Program};

pub(crate) use self::entry::{Entry, OuterLinks};
pub(crate) use self::listing::{Listing, full_name, gist, natural_order};
use crate::{DiskFiles, Result};

pub(crate) const MOST_ENTRIES: usize = 500_000;
pub(crate) const MOST_TESTS: usize = 100_000;
pub(crate) const DEEPEST: usize = 32;
const MOST_WARNINGS: usize = 100;
const COPY_INSTEAD: &str = "replace the link with a copy of its file";

/// What systems and tools leave lying around.
pub(crate) fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// An answer that a package lacks.
#[derive(Debug)]
pub(crate) struct Unanswered {
    /// What to say if nothing can supply it.
    pub fault: Diagnostic,
    /// Where its file belongs.
    pub path: PathBuf,
}

#[derive(Default)]
pub(crate) struct Tree {
    entries_seen: usize,
    tests_seen: usize,
    seen_outer_link: bool,
    unanswered_ids: BTreeMap<PathBuf, FileId>,
    /// Whether a link to a PDF that is out of reach is left out, with a warning. Contests' repositories
    /// link to statements that are built elsewhere, and no verdict depends on one.
    pub spares_lost_pdfs: bool,
    pub files: DiskFiles,
    pub unanswered: BTreeMap<FileId, Unanswered>,
    pub warnings: Vec<Diagnostic>,
}

impl Tree {
    /// Files that are made on the way go into `scratch`.
    pub fn new(scratch: &Path) -> Self {
        Self { files: DiskFiles::with_scratch(scratch), ..Self::default() }
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = Diagnostic>) {
        for warning in warnings.into_iter().take(MOST_WARNINGS - self.warnings.len()) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    pub fn id(&mut self, file: &Entry) -> Result<FileId> {
        file.check_exists()?;
        if file.is_folder() {
            return Err(file.fault("this is a folder, where a file is needed", "rename it"));
        }
        Ok(self.files.add(&file.real()))
    }

    /// Notes one more test, which `origin` declares.
    pub fn count_test(&mut self, origin: &Entry) -> Result<()> {
        self.tests_seen += 1;
        if self.tests_seen > MOST_TESTS {
            return Err(origin.fault(
                format!("there are more than {MOST_TESTS} tests"),
                "put several cases in one test",
            ));
        }
        Ok(())
    }

    /// The answer `file`, or else a file to come.
    pub fn answer(
        &mut self,
        file: Option<&Entry>,
        missing: impl FnOnce() -> Unanswered,
    ) -> Result<FileId> {
        let mut missing = match file {
            Some(file) if !file.is_broken() => return self.id(file),
            _ => missing(),
        };
        missing.path = file.map_or(missing.path, Entry::real);
        let id = *self
            .unanswered_ids
            .entry(missing.path.clone())
            .or_insert_with(|| self.files.reserve());
        self.unanswered.entry(id).or_insert(missing);
        Ok(id)
    }

    /// A file of our own making, on behalf of `origin`.
    pub fn write(&mut self, contents: &[u8], origin: &Entry) -> Result<FileId> {
        let id = self.files.reserve();
        let written = self.files.create(id).and_then(|mut file| file.write_all(contents));
        written.map(|()| id).map_err(|error| {
            origin
                .fault(format!("a working copy cannot be written: {error}"), "check the free space")
        })
    }

    /// Everything in a folder but clutter.
    pub fn list(&mut self, folder: &Entry) -> Result<Listing> {
        folder.check_exists()?;
        if folder.depth() >= DEEPEST {
            let message = format!("folders are nested more than {DEEPEST} deep");
            return Err(folder.fault(message, "look for a link that leads back to its own folder"));
        }
        let mut entries = Vec::new();
        for item in fs::read_dir(folder.real()).map_err(|error| folder.unreadable(&error))? {
            let name = item.map_err(|error| folder.unreadable(&error))?.file_name();
            self.entries_seen += 1;
            if self.entries_seen > MOST_ENTRIES {
                let message = format!("there are more than {MOST_ENTRIES} files");
                return Err(folder.fault(message, "name the folder of one problem or submission"));
            }
            if !is_clutter(&name.to_string_lossy()) {
                entries.extend(self.child(folder, name)?);
            }
        }
        Ok(Listing::new(entries))
    }

    /// As [`list`](Self::list), and empty where there is no folder.
    pub fn list_any(&mut self, folder: Option<&Entry>) -> Result<Listing> {
        let folder = folder.filter(|folder| folder.is_folder() || folder.is_broken());
        Ok(folder.map(|folder| self.list(folder)).transpose()?.unwrap_or_default())
    }

    /// One entry of a folder, if it exists.
    pub fn child(&mut self, folder: &Entry, name: impl AsRef<Path>) -> Result<Option<Entry>> {
        let entry = folder.child(name.as_ref().as_os_str())?;
        if let Some(entry) = entry.as_ref().filter(|_| self.spares_lost_pdfs)
            && entry.stem_and_extension().1 == "pdf"
            && (entry.is_broken() || entry.strays() == Some(OuterLinks::Refuse))
        {
            self.warn([
                entry.fault("this link leads to no file here, and is left out", COPY_INSTEAD)
            ]);
            return Ok(None);
        }
        if let Some((entry, outer_links)) =
            entry.as_ref().and_then(|entry| Some((entry, entry.strays()?)))
        {
            let fault = entry.fault("this link leads out of the folder", COPY_INSTEAD);
            match outer_links {
                OuterLinks::Refuse => return Err(fault),
                OuterLinks::Warn if !self.seen_outer_link => self.warn([fault]),
                OuterLinks::Warn => {}
            }
            self.seen_outer_link = true;
        }
        Ok(entry)
    }

    /// What lies at a path that a package's own settings give, which cannot climb out of `folder`.
    pub fn find(&mut self, folder: &Entry, path: &str) -> Result<Option<Entry>> {
        let mut entry = Some(folder.clone());
        for step in path.trim_end_matches('/').split(['/', '\\']).filter(|&step| step != ".") {
            let is_name = !["", ".."].contains(&step) && !step.contains('\0');
            let folder = entry.filter(|folder| folder.is_folder() && is_name);
            entry = folder.map(|folder| self.child(&folder, step)).transpose()?.flatten();
        }
        Ok(entry)
    }

    /// As [`find`](Self::find), for a path that the file `origin` gives and that has to exist.
    pub fn require(&mut self, folder: &Entry, path: &str, origin: &Entry) -> Result<Entry> {
        self.find(folder, path)?.ok_or_else(|| {
            origin.fault_at(
                path,
                format!("{path} is not a file in this problem"),
                "add it, or check its name",
            )
        })
    }

    /// A file, or all the files within a folder, by their relative paths.
    pub fn walk(&mut self, entry: &Entry) -> Result<Vec<(String, Entry)>> {
        if !entry.is_folder() {
            return Ok(vec![(entry.name.to_string(), entry.clone())]);
        }
        let (mut files, mut folders) = (Vec::new(), vec![(String::new(), entry.clone())]);
        while let Some((path, folder)) = folders.pop() {
            for child in self.list(&folder)?.entries() {
                let list = if child.is_folder() { &mut folders } else { &mut files };
                list.push((full_name(&path, &child.name), child.clone()));
            }
        }
        Ok(files)
    }

    /// The same, as ids.
    pub fn file_set(&mut self, entry: &Entry) -> Result<FileSet> {
        self.walk(entry)?.into_iter().map(|(path, file)| Ok((path, self.id(&file)?))).collect()
    }

    /// The same, as one program.
    pub fn program(&mut self, entry: &Entry) -> Result<Program> {
        Ok(Program {
            name: entry.label().display().to_string(),
            files: self.file_set(entry)?,
            ..Program::default()
        })
    }
}
