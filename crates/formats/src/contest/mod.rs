//! A whole contest: its settings, its problems and its teams, as the ICPC's contest packages and
//! DOMjudge lay them out.

mod find;
mod problems;
mod roster;
mod settings;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assize_contest::{Contest, Status, is_key, key_of};
use assize_model::{Bytes, Diagnostic};

pub use self::find::find_problems;
pub use self::roster::{AccountKind, Roster, RosterAccount, read_roster};
use self::settings::Settings;
use crate::package::wrapped_folder;
use crate::source::Source;
use crate::tree::{Entry, Listing, OuterLinks, Tree};
use crate::{Result, archive};

/// DOMjudge's examples have the template from which a script makes `contest.yaml`.
const TEMPLATE: &str = "contest.yaml.in";

/// A contest that has been read. Its problems' own packages have not been.
#[derive(Debug)]
pub struct ContestPackage {
    /// Its settings.
    pub contest: Contest,
    /// Its problems, in their order. No two have the same key or label.
    pub problems: Vec<ContestProblem>,
    /// Its teams and accounts, if it names any. Their warnings are among the package's.
    pub roster: Roster,
    /// What is odd about it, or was left out.
    pub warnings: Vec<Diagnostic>,
}

/// A problem's place in a contest's package.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ContestProblem {
    /// What the package calls it, as a key.
    pub key: String,
    /// Its letter.
    pub label: String,
    /// Its balloon's colour, as `#rrggbb`.
    pub rgb: Option<String>,
    /// That colour's name.
    pub color: Option<String>,
    /// The contest's time limit for it, which overrides its own.
    pub time_limit: Option<Duration>,
    /// The same for memory.
    pub memory_limit: Option<Bytes>,
    /// A zip of that problem alone.
    pub zip: PathBuf,
}

/// Reads a zip or a folder. What has to be unpacked or made goes into the empty folder `scratch`.
pub fn read_contest(zip: &Path, scratch: &Path) -> Result<ContestPackage> {
    let mut tree = Tree::default();
    tree.spares_lost_pdfs = true;
    let (root, top) = open(&mut tree, zip, scratch)?;
    let (root, top) = inner_contest(&mut tree, &top)?.unwrap_or((root, top));
    // The ICPC's older layout keeps the files in a folder of their own.
    let config = tree.list_any(top.get("config"))?;
    let file =
        |stems: &[&str]| stems.iter().find_map(|stem| named(&top, stem).or(named(&config, stem)));
    if !find::is_problem(&root.real()) {
        tree.warn(top.misnamed(&["contest.yaml", "contest.yml", "problems.yaml", "problems.yml"]));
    }

    let settings = file(&["contest"]).or(top.get(TEMPLATE));
    let mut settings = Settings::read(&mut tree, settings, &root.name)?;
    let list = file(&["problems", "problemset"]).map(problems::List::read).transpose()?;
    let problems = problems::pack(&mut tree, &root, list.or(settings.problems.take()), scratch)?;

    let rosters =
        [&["groups"][..], &["organizations"], &["teams", "teams2", "roster"], &["accounts"]];
    let sources = rosters.into_iter().filter_map(file).map(Source::read);
    let mut roster = roster::read(&sources.collect::<Result<Vec<_>>>()?)?;
    if let Some(main) = &settings.main_group {
        let official = roster.teams.iter_mut().filter(|team| team.status == Status::Official);
        for team in official.filter(|team| team.groups.iter().all(|group| group.key != *main)) {
            team.status = Status::Unofficial;
        }
    }
    tree.warn(roster.warnings.drain(..));
    Ok(ContestPackage { contest: settings.contest, problems, roster, warnings: tree.warnings })
}

fn open(tree: &mut Tree, path: &Path, scratch: &Path) -> Result<(Entry, Listing)> {
    if path.is_dir() {
        let root = Entry::named(path, path, OuterLinks::Warn)?;
        return tree.list(&root).map(|listing| (root, listing));
    }
    // An upload lies under a name that means nothing to its sender.
    let own = path
        .file_name()
        .filter(|_| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")));
    let zip =
        Entry::named(path, own.map_or("contest.zip".as_ref(), Path::new), OuterLinks::Refuse)?;
    if !zip.start(2)?.starts_with(b"PK") {
        return Err(zip.fault("this is not a zip", "zip the contest's folder"));
    }
    let folder = scratch.join("contest");
    fs::create_dir(&folder).map_err(|error| Diagnostic::unreadable(scratch.display(), &error))?;
    let mut root = archive::unpack(&zip, &folder, archive::LARGEST)?;
    root.name = zip.stem_and_extension().0.into();
    let mut listing = tree.list(&root)?;
    while let Some(inner) = wrapped_folder(&listing).filter(|inner| &*inner.name != "problems") {
        root = inner.clone();
        listing = tree.list(&root)?;
    }
    Ok((root, listing))
}

/// The one folder that has a contest's files, where that lies among other things such as a README.
fn inner_contest(tree: &mut Tree, top: &Listing) -> Result<Option<(Entry, Listing)>> {
    let is_contest = |listing: &Listing| {
        ["contest", "problems", "problemset"].iter().any(|stem| named(listing, stem).is_some())
            || listing.get(TEMPLATE).is_some()
    };
    if is_contest(top) || top.get("config").is_some() {
        return Ok(None);
    }
    let mut found = Vec::new();
    for folder in top.entries().iter().filter(|entry| entry.is_folder()) {
        let listing = tree.list(folder)?;
        if is_contest(&listing) && !find::is_problem(&folder.real()) {
            found.push((folder.clone(), listing));
        }
    }
    if let [(first, _), (second, _), ..] = &found[..] {
        let message = format!("this is a second contest, beside {}", first.name);
        return Err(second.fault(message, "import each contest's folder by itself"));
    }
    let Some((root, listing)) = found.pop() else { return Ok(None) };
    let others = top.entries().iter().filter(|entry| entry.name != root.name);
    tree.warn(others.map(|entry| {
        let remedy = format!("if it is part of the contest, move it into {}", root.name);
        entry.fault("this is outside the contest's folder, and is left out", remedy)
    }));
    Ok(Some((root, listing)))
}

/// Packages often hold the same in several formats, of which the newest says the most.
fn named<'a>(listing: &'a Listing, stem: &str) -> Option<&'a Entry> {
    let is_roster = !["contest", "problems", "problemset"].contains(&stem);
    let extensions =
        ["json", "yaml", "yml", "tsv", "csv"].into_iter().take(if is_roster { 5 } else { 3 });
    extensions
        .filter_map(|end| listing.get(&format!("{stem}.{end}")))
        .find(|file| !file.is_folder())
}

/// An id stays as it is if it can, as the ICPC's other tools know it.
fn as_key(id: &str) -> String {
    if is_key(id) { id.to_owned() } else { key_of(id) }
}

/// The first of `key`, `key-2`, `key-3`… that is not in `taken`, which it then joins.
fn unique_key(key: &str, taken: &mut HashSet<String>) -> String {
    let (mut unique, mut count) = (key.to_owned(), 1);
    while !taken.insert(unique.to_ascii_lowercase()) {
        // After a few, the count jumps, or a list of namesakes would take quadratic time.
        count = if count < 9 { count + 1 } else { taken.len().max(count + 1) };
        unique = format!("{key:.28}-{count}");
    }
    unique
}
