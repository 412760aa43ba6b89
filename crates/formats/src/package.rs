//! Opening a problem, whichever way it is packed and laid out.

use std::path::Path;

use assize_model::{Diagnostic, Package};

use crate::tree::{Entry, Listing, OuterLinks, Tree};
use crate::{DiskFiles, Result, archive, icpc, plain};

/// The files that mark formats which cannot be read.
const OTHER_FORMATS: &[(&str, &str)] = &[
    ("assize.toml", "assize.toml"),
    ("problem.xml", "Polygon packages"),
    ("init.yml", "DMOJ problems"),
];

/// A package that has been read.
#[derive(Debug)]
pub struct Loaded {
    /// What it says.
    pub package: Package,
    /// What its file ids mean.
    pub files: DiskFiles,
    /// What is odd about it, but does not stop it from being judged.
    pub warnings: Vec<Diagnostic>,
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

    let is_icpc = icpc::recognises(&mut tree, &listing)?;
    for &(marker, format) in if is_icpc { &OTHER_FORMATS[..1] } else { OTHER_FORMATS } {
        if let Some(file) = listing.get(marker) {
            return Err(file.unsupported(format));
        }
    }
    let read = if is_icpc { icpc::read } else { plain::read };
    let package = read(&mut tree, &root, &listing)?;
    Ok(Loaded { package, files: tree.files, warnings: tree.warnings })
}

/// Zipping a folder often puts that folder itself into the zip.
fn wrapped_folder(listing: &Listing) -> Option<&Entry> {
    listing
        .values()
        .next()
        .filter(|only| listing.len() == 1 && only.is_folder && only.name != "data")
}
