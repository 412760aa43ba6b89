//! Opening a problem, whichever way it is packed and laid out.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use assize_model::{Diagnostic, Execution, FileId, JurySubmission, Package, Program};

use crate::extras::{self, Extras};
use crate::tree::{Entry, Listing, OuterLinks, Tree, Unanswered};
use crate::{DiskFiles, Result, archive, dmoj, icpc, plain, polygon};

/// A folder that has one of these is a problem. The first three tell its format.
pub(crate) const MARKERS: &[&str] =
    &[icpc::NAME, polygon::NAME, dmoj::NAME, extras::NAME, "domjudge-problem.ini"];

/// A package that has been read.
#[derive(Debug)]
pub struct Loaded {
    /// What it says.
    pub package: Package,
    /// What its file ids mean.
    pub files: DiskFiles,
    /// What is odd about it, but does not stop it from being judged.
    pub warnings: Vec<Diagnostic>,
    /// Its folder or zip, as the user named it and without links.
    label: PathBuf,
    pub(crate) real: PathBuf,
    /// Where its files lie, which for a zip is in scratch.
    pub(crate) folder: PathBuf,
    unanswered: BTreeMap<FileId, Unanswered>,
}

impl Loaded {
    /// The places that no submission may be able to read.
    pub fn secrets(&self) -> Vec<PathBuf> {
        self.files
            .folders()
            .cloned()
            .chain(self.real.is_file().then(|| self.real.clone()))
            .collect()
    }

    /// Refuses a submission that brings the tests along, as a link among its files could.
    pub fn check_is_apart(&self, submission: &Program, its_files: &DiskFiles) -> Result<()> {
        let tests = self.package.definition.root.tests();
        let mut data: HashSet<_> =
            tests.iter().flat_map(|test| [Some(test.input), test.answer]).flatten().collect();
        if let Execution::Suite(suite) = &self.package.definition.execution {
            data.extend(suite.files.values().filter(|_| suite.is_bridged()));
        }
        let is_secret = |path: PathBuf| {
            path == self.real || self.files.id(&path).is_some_and(|id| data.contains(&id))
        };
        match submission.files.iter().find(|&(_, &id)| its_files.path(id).is_some_and(is_secret)) {
            None => Ok(()),
            Some((name, _)) => Err(Diagnostic::new(
                &submission.name,
                format!("{name} is the problem's own test data"),
                "name only the submission's files",
            )),
        }
    }

    /// The jury's submission that lies at `path`, if one does.
    pub fn jury_submission(&self, path: &Path) -> Option<&JurySubmission> {
        let path = path.canonicalize().ok()?;
        let is_there = |one: &&JurySubmission| {
            self.real.join(&one.path).canonicalize().is_ok_and(|real| real == path)
        };
        self.package.jury.submissions.iter().find(is_there)
    }

    /// Where the file of an answer belongs. That is never outside the package's folder.
    pub fn answer_path(&self, answer: FileId) -> Result<PathBuf> {
        let path = self
            .unanswered
            .get(&answer)
            .map(|missing| missing.path.clone())
            .or(self.files.path(answer));
        let is_ours = |path: &PathBuf| path.starts_with(&self.real) && !path.is_symlink();
        path.filter(is_ours).ok_or_else(|| {
            Diagnostic::new(
                self.label.display(),
                "this problem's answers are not files in its own folder",
                "unpack any zip, and replace the links that lead out of it with copies",
            )
        })
    }
}

/// Reads a package in any format, or a plain folder of tests. What has to be unpacked or made goes
/// into the empty folder `scratch`, which must outlive the files.
pub fn read_package(path: &Path, scratch: &Path) -> Result<Loaded> {
    with_answers(read_package_for_answers(path, scratch)?)
}

/// The same for a zip whose own name means nothing, which messages then call `problem.zip`.
pub fn read_uploaded_package(zip: &Path, scratch: &Path) -> Result<Loaded> {
    with_answers(read_as(zip, "problem.zip".as_ref(), scratch)?)
}

fn with_answers(mut loaded: Loaded) -> Result<Loaded> {
    match loaded.unanswered.pop_first().filter(|_| loaded.package.jury.reference.is_none()) {
        Some((_, missing)) => Err(missing.fault),
        None => Ok(Loaded { unanswered: BTreeMap::new(), ..loaded }),
    }
}

/// The same, but answers may be missing even if it names no reference solution.
pub fn read_package_for_answers(path: &Path, scratch: &Path) -> Result<Loaded> {
    read_as(path, path, scratch)
}

fn read_as(path: &Path, label: &Path, scratch: &Path) -> Result<Loaded> {
    let mut root = Entry::named(path, label, OuterLinks::Warn)?;
    let (real, zipped) = (root.real(), !root.is_folder());
    let folder = |name: &str| {
        let made =
            fs::create_dir(scratch.join(name)).and_then(|()| scratch.join(name).canonicalize());
        made.map_err(|error| Diagnostic::unreadable(scratch.display(), &error))
    };
    let mut tree = Tree::new(&folder("made")?);
    if zipped {
        let name = root.stem_and_extension().0.into();
        root = archive::unpack(&root, &folder("package")?, archive::LARGEST)?;
        root.name = name;
    }
    let mut listing = tree.list(&root)?;
    while zipped && let Some(inner) = wrapped_folder(&listing) {
        root = inner.clone();
        listing = tree.list(&root)?;
    }

    let package = read_contents(&mut tree, &root, &listing, &folder("archive")?);
    // A misspelt key is often why another is missing.
    let mut package = package.map_err(|fault| {
        match tree.warnings.iter().find(|warning| warning.file == fault.file) {
            Some(warning) => Diagnostic {
                message: format!("{}; also, {}", fault.message, warning.message),
                ..fault
            },
            None => fault,
        }
    })?;
    let Tree { files, unanswered, warnings, .. } = tree;
    package.pending.answers = unanswered.keys().copied().collect();
    Ok(Loaded {
        package,
        files,
        warnings,
        label: label.into(),
        real,
        folder: root.real(),
        unanswered,
    })
}

/// `scratch` is an empty folder.
fn read_contents(
    tree: &mut Tree,
    root: &Entry,
    listing: &Listing,
    scratch: &Path,
) -> Result<Package> {
    let misnamed = listing.misnamed(MARKERS);
    match misnamed.first().filter(|_| listing.any(&MARKERS[..3]).is_none()) {
        Some(fault) => return Err(fault.clone()),
        None => tree.warn(misnamed),
    }
    let extras =
        listing.get(extras::NAME).map(|file| Ok((Extras::read(file)?, file))).transpose()?;
    let own = extras
        .as_ref()
        .map(|(extras, file)| extras.own_package(tree, root, listing, file, scratch));
    let mut package =
        match (own.transpose()?.flatten(), listing.get(polygon::NAME), listing.get(dmoj::NAME)) {
            (Some(own), ..) => own,
            _ if listing.get(icpc::NAME).is_some() => icpc::read(tree, root, listing)?,
            (_, Some(file), _) => polygon::read(tree, root, file)?,
            (.., Some(file)) => dmoj::read(tree, root, listing, file, scratch)?,
            _ if icpc::has_its_data(tree, listing)? => icpc::read(tree, root, listing)?,
            _ => plain::read(tree, root, listing)?,
        };
    if let Some((extras, file)) = extras {
        extras.add_to(&mut package, tree, root, file)?;
    }
    Ok(package)
}

/// Zipping a folder often puts that folder itself into the zip.
pub(crate) fn wrapped_folder(listing: &Listing) -> Option<&Entry> {
    match listing.entries() {
        [only] if only.is_folder() && !only.name.eq_ignore_ascii_case("data") => Some(only),
        _ => None,
    }
}
