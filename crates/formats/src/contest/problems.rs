//! A contest's problems: those that `problems.yaml` lists, or else all that lie in its folder.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use assize_contest::label_of;
use assize_model::{Bytes, Diagnostic, Seconds};
use serde::Deserialize;

use super::find::{DEEPEST, is_problem};
use super::{ContestProblem, as_key, unique_key};
use crate::source::Source;
use crate::tree::{Entry, Tree, natural_order};
use crate::yaml::Number;
use crate::{Result, archive};

const MOST_PROBLEMS: usize = 500;
/// The other folders of the ICPC's contest packages, which may hold zips too.
const OTHER_FOLDERS: &[&str] =
    &["api", "contest", "organizations", "persons", "submissions", "teams"];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Listed {
    id: Option<String>,
    #[serde(alias = "short-name")]
    short_name: Option<String>,
    label: Option<String>,
    letter: Option<String>,
    ordinal: Option<Number>,
    rgb: Option<String>,
    #[serde(alias = "colour")]
    color: Option<String>,
    #[serde(alias = "time-limit", alias = "timelimit")]
    time_limit: Option<String>,
    #[serde(alias = "memory-limit")]
    memory_limit: Option<String>,
}

#[derive(Debug)]
pub(super) struct List {
    pub source: Source,
    pub problems: Vec<Listed>,
}

impl List {
    /// The file is a list, or has one under `problems`.
    pub fn read(file: &Entry) -> Result<Self> {
        #[derive(Default, Deserialize)]
        struct Wrapped {
            #[serde(alias = "problemset")]
            problems: Vec<Listed>,
        }
        let source = Source::read(file)?;
        let is_wrapped = source.text.trim_start().starts_with('{')
            || source.text.lines().any(|line| line.trim_start().starts_with("problems"));
        let problems =
            if is_wrapped { source.parse::<Wrapped>()?.problems } else { source.parse()? };
        Ok(Self { source, problems })
    }
}

/// A problem's folder or zip, and the name that it goes by.
type Found = (String, Entry);

/// Writes a zip of each problem into `scratch`.
pub(super) fn pack(
    tree: &mut Tree,
    root: &Entry,
    list: Option<List>,
    scratch: &Path,
) -> Result<Vec<ContestProblem>> {
    let found = match is_problem(&root.real()) {
        true => vec![(root.name.to_string(), root.clone())],
        false => search(tree, root, DEEPEST)?,
    };
    if !(1..=MOST_PROBLEMS).contains(&found.len()) {
        let message = match found.len() {
            0 => "there is no problem in this".to_owned(),
            _ => format!("there are more than {MOST_PROBLEMS} problems in this"),
        };
        return Err(
            root.fault(message, "put each problem of one contest in a folder or a zip of its own")
        );
    }
    let chosen = match list.filter(|list| !list.problems.is_empty()) {
        Some(list) => choose(tree, list, &found)?,
        None => {
            let place =
                |(index, (name, entry)): (usize, &Found)| (plain(name, index), entry.clone());
            found.iter().enumerate().map(place).collect()
        }
    };
    let (mut problems, mut keys, mut room) = (Vec::new(), HashSet::new(), archive::LARGEST);
    for (problem, entry) in chosen {
        let key = unique_key(&problem.key, &mut keys);
        let zip = scratch.join(format!("{key}.zip"));
        let mut file = File::create_new(&zip)
            .map_err(|error| Diagnostic::unreadable(scratch.display(), &error))?;
        archive::pack_entry(tree, &entry, &mut file, &mut room)?;
        problems.push(ContestProblem { key, zip, ..problem });
    }
    Ok(problems)
}

fn plain(name: &str, index: usize) -> ContestProblem {
    ContestProblem {
        key: as_key(name),
        label: label_of(index),
        rgb: None,
        color: None,
        time_limit: None,
        memory_limit: None,
        zip: PathBuf::new(),
    }
}

fn search(tree: &mut Tree, folder: &Entry, levels: usize) -> Result<Vec<Found>> {
    let mut entries = tree.list(folder)?.entries().to_vec();
    entries.sort_by_cached_key(|entry| natural_order(&entry.name.to_lowercase()));
    let folders = entries.iter().filter(|entry| entry.is_folder());
    let (folders, mut found) =
        (HashSet::<&str>::from_iter(folders.map(|one| &*one.name)), Vec::new());
    for entry in &entries {
        let (stem, extension) = entry.stem_and_extension();
        if !entry.is_folder() {
            let name = if stem == "package" { &*folder.name } else { stem };
            // A zip beside its own folder is that folder's export.
            let is_copy = folders.contains(stem);
            found
                .extend((extension == "zip" && !is_copy).then(|| (name.to_owned(), entry.clone())));
        } else if is_problem(&entry.real()) || has_tests(tree, entry)? {
            found.push((entry.name.to_string(), entry.clone()));
        } else if levels > 0 && !OTHER_FOLDERS.contains(&&*entry.name) {
            found.extend(search(tree, entry, levels - 1)?);
        }
    }
    Ok(found)
}

/// Within a contest, a folder of nothing but tests is a problem too.
fn has_tests(tree: &mut Tree, folder: &Entry) -> Result<bool> {
    let is_sign = |entry: &Entry| match entry.is_folder() {
        true => ["data", "tests"].contains(&&*entry.name),
        false => entry.stem_and_extension().1 == "in",
    };
    Ok(tree.list(folder)?.entries().iter().any(is_sign))
}

fn choose(tree: &mut Tree, list: List, found: &[Found]) -> Result<Vec<(ContestProblem, Entry)>> {
    let List { source, mut problems } = list;
    if problems.iter().all(|problem| problem.ordinal.is_some()) {
        problems.sort_by_key(|problem| problem.ordinal.map(|ordinal| ordinal.0 as i64));
    }
    let (mut chosen, mut labels, mut used) = (Vec::new(), HashSet::new(), HashSet::new());
    for (index, listed) in problems.iter().enumerate() {
        let names = [&listed.id, &listed.short_name, &listed.label, &listed.letter];
        let names = Vec::from_iter(names.into_iter().flatten().map(|name| name.trim()));
        let Some(&name) = names.first() else {
            let message = format!("problem number {} has no id", index + 1);
            return Err(
                source.fault(message, "give it the name of its folder, as in `- id: hello`")
            );
        };
        let place = names
            .iter()
            .find_map(|name| found.iter().position(|(other, _)| other.eq_ignore_ascii_case(name)));
        let place = place.ok_or_else(|| {
            let remedy = format!("add the folder {name} or {name}.zip, or take it off this list");
            source.fault_at(("id", name), format!("there is no problem {name:?}"), remedy)
        })?;
        let problem = listed.describe(&source, plain(name, index))?;
        let is_new_label = labels.insert(problem.label.to_uppercase());
        for (is_new, key, word) in
            [(used.insert(place), "id", name), (is_new_label, "label", &problem.label)]
        {
            if !is_new {
                let message = format!("{word:?} stands for two problems");
                return Err(source.fault_at(
                    (key, word),
                    message,
                    "give each its own id and label",
                ));
            }
        }
        chosen.push((problem, found[place].1.clone()));
    }
    let unlisted = found.iter().enumerate().filter(|(place, _)| !used.contains(place));
    tree.warn(unlisted.map(|(_, (_, entry))| {
        entry.fault(
            "this is not listed as a problem, and is left out",
            format!("add it to {}", source.file_name()),
        )
    }));
    Ok(chosen)
}

impl Listed {
    fn describe(&self, source: &Source, plain: ContestProblem) -> Result<ContestProblem> {
        let given = |text: &Option<String>| {
            text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let wrong = |key: &str, text: &str, what: &str, like: &str| {
            source.fault_at(
                (key, text),
                format!("{text:?} is not {what}"),
                format!("write it {like}"),
            )
        };
        let rgb = given(&self.rgb).map(|text| {
            hex_colour(&text).ok_or_else(|| wrong("rgb", &text, "a colour", "like '#ff8800'"))
        });
        let time_limit = given(&self.time_limit).map(|text| {
            let limit = text.parse().map(|Seconds(limit)| limit);
            limit.map_err(|_| wrong("time", &text, "a time limit", "in seconds, such as 2 or 1.5"))
        });
        let memory_limit = given(&self.memory_limit).map(|text| {
            let limit = text
                .parse()
                .map_or_else(|_| text.parse().ok(), |count| Bytes::scaled(count, Bytes::mib(1)));
            limit.ok_or_else(|| wrong("memory", &text, "a memory limit", "in MiB, such as 512"))
        });
        let color = given(&self.color);
        Ok(ContestProblem {
            label: given(&self.label).or(given(&self.letter)).unwrap_or(plain.label),
            // DOMjudge writes the figures in place of a name that it does not know.
            rgb: rgb.transpose()?.or(color.as_deref().and_then(hex_colour)),
            color: color.filter(|name| hex_colour(name).is_none()),
            time_limit: time_limit.transpose()?,
            memory_limit: memory_limit.transpose()?,
            ..plain
        })
    }
}

fn hex_colour(text: &str) -> Option<String> {
    let digits = text.strip_prefix('#').unwrap_or(text).to_ascii_lowercase();
    match digits.len() {
        _ if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => None,
        3 => Some(format!("#{}", String::from_iter(digits.chars().flat_map(|digit| [digit; 2])))),
        6 => Some(format!("#{digits}")),
        _ => None,
    }
}
