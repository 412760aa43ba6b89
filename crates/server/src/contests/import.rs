//! Taking in a zip of a contest, or of some of its problems.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use assize_contest::{key_of, label_of};
use assize_formats::{ContestPackage, ContestProblem};
use assize_store::{Placed, Placement};
use tempfile::NamedTempFile;

use crate::Server;
use crate::fault::{Fault, Result};
use crate::problems::{Draft, UNPACKING, check_id, is_zip};

/// The colours of balloons, for problems that have none.
const COLOURS: [(&str, &str); 13] = [
    ("red", "#e6194b"),
    ("orange", "#f58231"),
    ("yellow", "#ffe119"),
    ("green", "#3cb44b"),
    ("light blue", "#42d4f4"),
    ("blue", "#4363d8"),
    ("purple", "#911eb4"),
    ("pink", "#fabed4"),
    ("brown", "#9a6324"),
    ("white", "#ffffff"),
    ("black", "#000000"),
    ("lime", "#bfef45"),
    ("silver", "#a9a9a9"),
];

/// Problems that have been read, and are not stored yet.
pub(crate) type Drafts = Vec<(ContestProblem, Draft)>;

/// The first label and the first colour that are free.
pub(crate) fn placement(problem: i64, others: &[Placement]) -> Placement {
    let is_free =
        |label: &String| others.iter().all(|other| !other.label.eq_ignore_ascii_case(label));
    let colour = COLOURS
        .iter()
        .find(|(_, rgb)| others.iter().all(|other| other.rgb.as_deref() != Some(rgb)));
    Placement {
        problem,
        label: (0..).map(label_of).find(is_free).unwrap_or_default(),
        rgb: colour.map(|(_, rgb)| (*rgb).to_owned()),
        color: colour.map(|(name, _)| (*name).to_owned()),
    }
}

/// `key`, and then `key-2`, `key-3`…
pub(crate) fn namesakes(key: &str) -> impl Iterator<Item = String> {
    (1..).map(move |count| if count == 1 { key.to_owned() } else { format!("{key:.30}-{count}") })
}

/// A file's name without its extension, or the number that a browser adds to a second download.
fn stem(name: &str) -> &str {
    let stem = Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or("contest");
    let copy = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let copy =
        copy.filter(|(first, count)| !first.trim().is_empty() && count.parse::<u8>().is_ok());
    copy.map_or(stem, |(first, _)| first.trim_end())
}

impl Server {
    /// Reads a zip and every problem in it, so that a fault in the last leaves none behind.
    pub(crate) async fn read_contest(
        &self,
        name: &str,
        zip: &Path,
    ) -> Result<(ContestPackage, Drafts)> {
        if !is_zip(&File::open(zip)?) {
            return Err(Fault::invalid("package", format_args!("{name:.100} is not a zip")));
        }
        let (scratch, turn) = (self.store.blobs.scratch()?, UNPACKING.acquire().await);
        // A zip that does not say what it is called is named after its file.
        let stem = stem(name);
        let (named, folder) =
            (scratch.path().join(format!("{stem:.50}.zip")), scratch.path().join("unpacked"));
        fs::rename(zip, &named).and_then(|()| fs::create_dir(&folder))?;
        let package = tokio::task::block_in_place(|| assize_formats::read_contest(&named, &folder));
        let (mut package, mut drafts) =
            (package.map_err(|fault| Fault::of_files("package", &fault))?, Vec::new());
        drop(turn);
        for problem in std::mem::take(&mut package.problems) {
            let zip = NamedTempFile::from_parts(
                File::open(&problem.zip)?,
                tempfile::TempPath::try_from_path(&problem.zip)?,
            );
            let mut draft = Draft::read(&self.store, &self.languages, zip).await.map_err(
                |fault| match fault.field {
                    Some(_) => Fault::invalid(
                        "package",
                        format_args!(
                            "the problem {}: {}",
                            problem.key,
                            fault.reason().replace("problem.zip", &problem.key)
                        ),
                    ),
                    None => fault,
                },
            )?;
            draft.keeps_limits = true;
            draft.name.get_or_insert_with(|| problem.key.clone());
            (draft.time_limit, draft.memory_limit) = (problem.time_limit, problem.memory_limit);
            drafts.push((problem, draft));
        }
        Ok((package, drafts))
    }

    /// Stores problems, and returns a contest's with them. One that it has under the same id gets a new version. No
    /// other problem is replaced, as another contest may have it.
    pub(crate) async fn place(
        self: &Arc<Self>,
        old: &[Placed],
        drafts: Drafts,
    ) -> Result<Vec<Placement>> {
        let mut all: Vec<_> = old.iter().map(|placed| placed.placement.clone()).collect();
        let mut replaceable: HashSet<_> = old.iter().map(|placed| &*placed.slug).collect();
        let is_alone = drafts.len() == 1;
        for (ContestProblem { key, label, rgb, color, .. }, draft) in drafts {
            let key = if check_id(&key).is_ok() { key } else { format!("p{key:.30}") };
            let mut slug = key.clone();
            for other in namesakes(&key) {
                slug = other;
                if replaceable.remove(&*slug) || self.store.problem(&slug).await?.is_none() {
                    break;
                }
            }
            let version = draft.add(&self.store, &slug, None).await?;
            let problem = version.problem_id;
            if is_alone {
                self.verify_once_ready(version.id);
            }
            if all.iter().all(|placed| placed.problem != problem) {
                let mut next = placement(problem, &all);
                if all.iter().all(|other| !other.label.eq_ignore_ascii_case(&label)) {
                    next.label = label;
                }
                if rgb.is_some() || color.is_some() {
                    (next.rgb, next.color) = (rgb, color);
                }
                all.push(next);
            }
        }
        Ok(all)
    }

    /// A key that recalls `name`, and that no contest has.
    pub(crate) async fn free_contest_key(&self, name: &str) -> Result<String> {
        let wanted = if assize_contest::is_key(name) { name.to_lowercase() } else { key_of(name) };
        // `/contests/new` is a page of its own.
        for key in namesakes(&wanted).filter(|key| key != "new") {
            if self.store.contest_id(&key).await?.is_none() {
                return Ok(key);
            }
        }
        Err(Fault::conflict("every id is taken"))
    }
}
