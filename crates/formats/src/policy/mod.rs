//! Policy files: Assize's own, and those of Phobos and Ares.

mod ares;
mod native;
mod phobos;

use std::path::{Path, PathBuf};

use assize_model::{Diagnostic, Permissions};

pub(crate) use self::native::Table;
pub use self::native::policy_toml;
use crate::Result;
use crate::tree::{Entry, OuterLinks};

/// A policy that has been read.
#[derive(Debug, Default)]
pub struct PolicyFile {
    /// What it allows.
    pub permissions: Permissions,
    /// What in it is not enforced, or not as its own tool would.
    pub warnings: Vec<Diagnostic>,
    /// Writable paths that its format wants made, as empty files, if they do not exist.
    pub files_to_make: Vec<PathBuf>,
}

/// What a policy's relative paths start from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Origin<'a> {
    Folder(&'a Path),
    /// A problem's submission starts in its scratch folder, which needs no grant.
    Scratch,
}

/// Reads an operator's policy. Its extension tells its format.
pub fn read_policy(path: &Path) -> Result<PolicyFile> {
    let file = Entry::named(path, path, OuterLinks::Warn)?;
    if file.is_folder() {
        return Err(file.fault("this is a folder", "name a policy file"));
    }
    // Phobos and Ares run in the project's folder, wherever their policy lies.
    let origin =
        if file.stem_and_extension().1 == "toml" { path.with_file_name(".") } else { ".".into() };
    read(&file, Origin::Folder(&origin.canonicalize().map_err(|error| file.unreadable(&error))?))
}

pub(crate) fn read(file: &Entry, origin: Origin<'_>) -> Result<PolicyFile> {
    let mut reader = Reader { file, origin, policy: PolicyFile::default() };
    match file.stem_and_extension().1.as_str() {
        "toml" => reader.native(native::parse(file)?),
        "cfg" => reader.phobos(),
        "yaml" | "yml" => reader.ares(),
        _ => Err(file.fault(
            "this policy's format is not known",
            "end its name in .toml, in .cfg for Phobos, or in .yaml for Ares",
        )),
    }?;
    Ok(reader.policy)
}

/// The `[policy]` table of a problem's `assize.toml`, which is `file`.
pub(crate) fn of_problem(file: &Entry, table: Table) -> Result<PolicyFile> {
    let mut reader = Reader { file, origin: Origin::Scratch, policy: PolicyFile::default() };
    reader.native(table)?;
    Ok(reader.policy)
}

struct Reader<'a> {
    file: &'a Entry,
    origin: Origin<'a>,
    policy: PolicyFile,
}

impl Reader<'_> {
    fn warn(&mut self, line: Option<u64>, message: impl Into<String>, remedy: &str) {
        self.policy.warnings.push(self.file.fault(message, remedy).at_line(line));
    }

    /// `None`, with a warning, for a problem's relative path.
    fn absolute(&mut self, path: &Path, line: Option<u64>) -> Option<PathBuf> {
        match self.origin {
            _ if path.is_absolute() => Some(path.components().collect()),
            Origin::Folder(folder) => Some(folder.join(path).components().collect()),
            Origin::Scratch => {
                let message = format!(
                    "{} grants nothing: a submission starts in an empty folder of its own",
                    path.display()
                );
                self.warn(line, message, "name a path on the judging host, from /");
                None
            }
        }
    }

    /// A problem is not told what the host has, and may be judged on another.
    fn may_exist(&self, path: &Path) -> bool {
        matches!(self.origin, Origin::Scratch) || path.exists()
    }

    /// Like [`Reader::absolute`], for formats whose tools pass over what cannot be granted.
    fn foreign_path(&mut self, path: &Path, line: Option<u64>) -> Option<PathBuf> {
        let path = self.absolute(path, line)?;
        if path.starts_with("/proc") || path.starts_with("/dev") && !path.starts_with("/dev/shm") {
            let message =
                format!("{} is not granted: a run has its own /proc and /dev", path.display());
            self.warn(line, message, "docs/sandbox.md says what they hold");
            return None;
        }
        Some(path)
    }
}
