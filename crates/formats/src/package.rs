//! Opening a problem, whichever way it is packed and laid out.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use assize_model::{Diagnostic, Package, Program};

use crate::extras::{self, Extras};
use crate::tree::{Entry, Listing, OuterLinks, Tree};
use crate::{DiskFiles, Result, archive, icpc, plain};

/// The files that mark formats which cannot be read.
const OTHER_FORMATS: &[(&str, &str)] =
    &[("problem.xml", "Polygon packages"), ("init.yml", "DMOJ problems")];

/// A package that has been read.
#[derive(Debug)]
pub struct Loaded {
    /// What it says.
    pub package: Package,
    /// What its file ids mean.
    pub files: DiskFiles,
    /// What is odd about it, but does not stop it from being judged.
    pub warnings: Vec<Diagnostic>,
    /// The zip that it came from, without links.
    zip: Option<PathBuf>,
}

impl Loaded {
    /// The places that no submission may be able to read.
    pub fn secrets(&self) -> Vec<PathBuf> {
        self.files.folders().into_iter().map(Path::to_owned).chain(self.zip.clone()).collect()
    }

    /// Refuses a submission that brings the tests along, as a link among its files could.
    pub fn check_is_apart(&self, submission: &Program, its_files: &DiskFiles) -> Result<()> {
        let tests = self.package.definition.root.tests();
        let data = tests.iter().flat_map(|test| [Some(test.input), test.answer]).flatten();
        let secret: HashSet<_> =
            data.filter_map(|id| self.files.path(id)).chain(self.zip.as_deref()).collect();
        let is_secret = |id| its_files.path(id).is_some_and(|path| secret.contains(path));
        match submission.files.iter().find(|&(_, &id)| is_secret(id)) {
            None => Ok(()),
            Some((name, _)) => Err(Diagnostic::new(
                &submission.name,
                format!("{name} is the problem's own test data"),
                "name only the submission's files",
            )),
        }
    }
}

/// Reads an ICPC package or a plain folder of tests. A zip is unpacked into the empty folder
/// `unpack_into`, which must then outlive the files.
pub fn read_package(path: &Path, unpack_into: &Path) -> Result<Loaded> {
    let mut root = Entry::named(path, path)?;
    let zipped = !root.is_folder;
    if zipped {
        archive::unpack(&root, unpack_into)?;
        let name = root.stem_and_extension().0.to_owned();
        root = Entry::named(unpack_into, path)?;
        root.name = name;
    }
    let outer_links = if zipped { OuterLinks::Refuse } else { OuterLinks::Warn };
    let mut tree = Tree::new(&root, outer_links, DiskFiles::default());
    let mut listing = tree.list(&root)?;
    while zipped && let Some(inner) = wrapped_folder(&listing) {
        root = inner.clone();
        listing = tree.list(&root)?;
    }

    if let (Some(file), None) = (listing.get("problem.yml"), listing.get("problem.yaml")) {
        return Err(file.fault("this file has to be named problem.yaml", "rename it"));
    }
    let is_icpc = icpc::recognises(&mut tree, &listing)?;
    for &(marker, format) in OTHER_FORMATS.iter().filter(|_| !is_icpc) {
        if let Some(file) = listing.get(marker) {
            return Err(file.unsupported(format));
        }
    }
    let read = if is_icpc { icpc::read } else { plain::read };
    let extras =
        listing.get(extras::NAME).map(|file| Ok((Extras::read(file)?, file))).transpose()?;
    let mut package = read(&mut tree, &root, &listing)?;
    if let Some((extras, file)) = extras {
        extras.add_to(&mut package, &mut tree, &root, file)?;
    }
    let zip = path.canonicalize().ok().filter(|_| zipped);
    Ok(Loaded { zip, package, files: tree.files, warnings: tree.warnings })
}

/// Zipping a folder often puts that folder itself into the zip.
fn wrapped_folder(listing: &Listing) -> Option<&Entry> {
    listing
        .values()
        .next()
        .filter(|only| listing.len() == 1 && only.is_folder && only.name != "data")
}
