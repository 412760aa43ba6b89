//! A plain folder of `.in` files, each with an `.ans` or `.out` file.

use std::sync::Arc;

use assize_model::{Definition, Group, Jury, Node, Package, Setup, Test, Timing, Visibility};

use crate::tree::{Entry, Listing, Tree, full_name, natural_order};
use crate::{Result, icpc};

/// A test with one of these in its path is hidden.
const SECRET: &[&str] = &["secret", "hidden", "private"];

pub(crate) fn read(tree: &mut Tree, root: &Entry, listing: &Listing) -> Result<Package> {
    if let Some(folder) = listing.any(&["output_validator", "output_validators"]) {
        let remedy =
            "make this an ICPC package: add problem.yaml, and move the tests to data/secret";
        return Err(folder.fault("a plain folder of tests cannot have a validator", remedy));
    }
    let tests = group(tree, String::new(), root, listing, &Arc::default())?;
    if tests.children.is_empty() {
        return Err(root.fault(
            "there are no tests here",
            "name a problem package, or a folder of .in files with .ans or .out files",
        ));
    }
    let beside = icpc::Beside::read(tree, root, false)?;
    let submissions = icpc::plain_submissions(tree, listing, &tests)?;
    let name = beside.name.unwrap_or(root.name.to_string());
    Ok(Package {
        definition: Definition { name, root: tests, ..Definition::default() },
        timing: Timing { stated: beside.time_limit, ..Timing::LEGACY },
        jury: Jury { submissions, ..Jury::default() },
        ..Package::default()
    })
}

fn group(
    tree: &mut Tree,
    name: String,
    folder: &Entry,
    listing: &Listing,
    setup: &Arc<Setup>,
) -> Result<Group> {
    if let Some(file) = listing.any(&["problem.yaml", "problem.xml", "init.yml"]) {
        return Err(file.fault(
            "this problem lies inside the folder that was named",
            "name its own folder, after unpacking any zip",
        ));
    }
    let mut entries: Vec<_> = listing.entries().iter().collect();
    entries.sort_by_cached_key(|entry| natural_order(&entry.name));
    let mut children = Vec::new();
    for entry in entries {
        let (stem, extension) = entry.stem_and_extension();
        if entry.is_folder() && name.is_empty() && stem == "submissions" {
            continue;
        } else if entry.is_folder() {
            let listing = tree.list(entry)?;
            let inner = group(tree, full_name(&name, &entry.name), entry, &listing, setup)?;
            children.extend((!inner.children.is_empty()).then(|| inner.into()));
        } else if extension == "in" {
            tree.count_test(entry)?;
            listing.check_unique(entry)?;
            let answer = listing.find(stem, "ans").or(listing.find(stem, "out"));
            let input = tree.id(entry)?;
            let answer = tree.answer(answer, || icpc::unanswered(folder, entry))?;
            let test = Test::new(full_name(&name, stem), input, Some(answer), Arc::clone(setup));
            let path = test.name.to_ascii_lowercase();
            let is_secret = SECRET.iter().any(|word| path.contains(word));
            let visibility = if is_secret { Visibility::Hidden } else { Visibility::Visible };
            children.push(Node::Test(Test { visibility, ..test }));
        } else {
            tree.warn(listing.stray(entry, &["ans", "out"]));
        }
    }
    Ok(Group::new(name, children))
}
