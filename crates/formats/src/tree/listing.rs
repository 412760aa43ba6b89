//! The contents of one folder, where the case of a name is forgiven.

use assize_model::Diagnostic;

use super::Entry;

/// A folder's entries, in the order of their names.
#[derive(Debug, Default)]
pub(crate) struct Listing(Vec<Entry>);

impl Listing {
    pub(super) fn new(mut entries: Vec<Entry>) -> Self {
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Self(entries)
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        let exact = self.0.binary_search_by(|entry| (*entry.name).cmp(name)).ok();
        exact
            .map(|place| &self.0[place])
            .or_else(|| self.0.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)))
    }

    /// The first of these names that it has.
    pub fn any(&self, names: &[&str]) -> Option<&Entry> {
        names.iter().find_map(|name| self.get(name))
    }

    /// The entry with exactly this stem, and this extension in either case.
    pub fn find(&self, stem: &str, extension: &str) -> Option<&Entry> {
        let prefix = format!("{stem}.");
        let from = self.0.partition_point(|entry| *entry.name < *prefix);
        let rests = self.0[from..]
            .iter()
            .map_while(|entry| Some((entry, entry.name.strip_prefix(&prefix)?)));
        rests
            .filter(|(_, rest)| rest.eq_ignore_ascii_case(extension))
            .map(|(entry, _)| entry)
            .last()
    }

    /// A fault for each entry that was probably meant to have one of these names, and does not.
    pub fn misnamed(&self, names: &[&str]) -> Vec<Diagnostic> {
        let meant: Vec<_> = names.iter().map(|name| (gist(name), name)).collect();
        let fault = |entry: &Entry| {
            let own = gist(&entry.name);
            let (_, name) = meant.iter().find(|(other, _)| *other == own)?;
            let is_wrong = !names.iter().any(|name| entry.name.eq_ignore_ascii_case(name))
                && self.get(name).is_none();
            is_wrong.then(|| {
                entry.fault(format!("this has to be named {name}, or it is not used"), "rename it")
            })
        };
        self.0.iter().filter_map(fault).collect()
    }

    /// A warning about a file that looks like part of a test, and will not be used.
    pub fn stray(&self, file: &Entry, answers: &[&str]) -> Option<Diagnostic> {
        let (stem, extension) = file.stem_and_extension();
        if extension == "txt" && stem.ends_with(".in") {
            return Some(file.fault("this test is left out", format!("rename it to {stem}")));
        }
        let is_answer = answers.contains(&extension.as_str()) && &*file.name != "a.out";
        (is_answer && self.find(stem, "in").is_none()).then(|| {
            file.fault(
                "this answer has no input, and is left out",
                format!("add {stem}.in, or remove it"),
            )
        })
    }

    /// Refuses an input whose name differs from another's only in the case of its extension.
    pub fn check_unique(&self, input: &Entry) -> Result<(), Diagnostic> {
        match self.find(input.stem_and_extension().0, "in").filter(|other| other.name != input.name)
        {
            Some(other) => {
                Err(input.fault(format!("this and {} are the same test", other.name), "rename one"))
            }
            None => Ok(()),
        }
    }
}

/// What is left of a name without the details that people get wrong.
pub(crate) fn gist(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    name.trim_end_matches(".txt")
        .replace(".yml", ".yaml")
        .replace("s.", ".")
        .trim_end_matches('s')
        .to_owned()
}

/// Puts `2.in` before `10.in`: a longer run of digits is a larger number.
pub(crate) fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec()))
        .collect()
}

/// The name of a test or group within `group`.
pub(crate) fn full_name(group: &str, name: &str) -> String {
    if group.is_empty() { name.to_owned() } else { [group, name].join("/") }
}
