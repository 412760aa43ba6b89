//! A problem's title, where only its statement has it.

use regex_lite::Regex;

use crate::tree::{Listing, Tree};

/// The English one, if there is a choice.
pub(super) fn title(tree: &mut Tree, listing: &Listing) -> Option<String> {
    let folder = tree.list_any(listing.any(&["statement", "problem_statement"])).ok()?;
    let is_statement = |name: &str| name.starts_with("problem.") && name.ends_with(".tex");
    let file = folder.any(&["problem.en.tex", "problem.tex"]);
    let file = file.or(folder.entries().iter().find(|entry| is_statement(&entry.name)))?;
    let pattern =
        Regex::new(r"(?m)^\s*%%\s*plainproblemname:(.+)|^[^%\n]*\\problemname\{([^{}\\$]+)\}")
            .ok()?;
    let text = file.text().ok()?;
    let found = pattern.captures(&text)?;
    Some(found.get(1).or(found.get(2))?.as_str().trim().to_owned())
        .filter(|title| !title.is_empty())
}
