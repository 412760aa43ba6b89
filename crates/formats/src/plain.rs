//! A plain folder of `.in` files, each with an `.ans` or `.out` file.

use assize_model::{Check, Definition, Execution, Group, Limits, Node, Package, Test, TokenRules};

use crate::Result;
use crate::icpc;
use crate::pairs::{Pairs, full_name};
use crate::tree::{Entry, Listing, Tree};

pub(crate) fn read(tree: &mut Tree, root: &Entry, listing: &Listing) -> Result<Package> {
    if let Some(folder) = listing.get("output_validator").or(listing.get("output_validators")) {
        let remedy =
            "make this an ICPC package: add problem.yaml, and move the tests to data/secret";
        return Err(folder.fault("a plain folder of tests cannot have a validator", remedy));
    }
    let tests = group(tree, String::new(), listing)?;
    if tests.children.is_empty() {
        return Err(root.fault(
            "there are no tests here",
            "name an ICPC problem package, or a folder of .in files with .ans or .out files",
        ));
    }
    let definition = Definition {
        name: root.name.clone(),
        limits: Limits::default(),
        languages: None,
        execution: Execution::Batch,
        validators: Vec::new(),
        files: Default::default(),
        request: Default::default(),
        root: tests,
    };
    let time_limit = icpc::time_limit_beside(tree, root)?.unwrap_or(icpc::LEGACY_INFERENCE);
    Ok(Package { definition, time_limit, accepted: Vec::new() })
}

fn group(tree: &mut Tree, name: String, listing: &Listing) -> Result<Group> {
    if let Some(file) = listing.get("problem.yaml") {
        return Err(
            file.fault("this problem lies inside the folder that was named", "name its own folder")
        );
    }
    let pairs = Pairs::new(listing);
    let mut entries: Vec<_> = listing.values().collect();
    entries.sort_by_cached_key(|entry| natural_order(&entry.name));
    let mut children = Vec::new();
    for entry in entries {
        let (stem, extension) = entry.stem_and_extension();
        if entry.is_folder {
            let listing = tree.list(entry)?;
            let inner = group(tree, full_name(&name, &entry.name), &listing)?;
            children.extend((!inner.children.is_empty()).then_some(Node::Group(inner)));
        } else if extension == "in" {
            let answer = pairs.find(stem, "ans").or(pairs.find(stem, "out")).ok_or_else(|| {
                entry.fault("this test has no answer", format!("add {stem}.ans or {stem}.out"))
            })?;
            children.push(Node::Test(Test {
                name: full_name(&name, stem),
                input: tree.id(entry),
                answer: Some(tree.id(answer)),
                args: Vec::new(),
                check: Check::Tokens(TokenRules::default()),
            }));
        } else {
            tree.warnings.extend(pairs.stray(entry, &["ans", "out"]));
        }
    }
    Ok(Group { name, children })
}

/// Puts `2.in` before `10.in`: a longer run of digits is a larger number.
fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec()))
        .collect()
}
