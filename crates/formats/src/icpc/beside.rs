//! The settings that judges keep beside a package: `.timelimit` and `domjudge-problem.ini`.

use std::time::Duration;

use assize_model::Seconds;

use crate::Result;
use crate::tree::{Entry, Tree};

/// The keys that have no bearing on a verdict here.
const OTHER_KEYS: &str =
    "probid short-name shortname externalid color colour points allow_submit allow_judge
    special_run special_compare";

#[derive(Debug, Default)]
pub(crate) struct Beside {
    pub name: Option<String>,
    pub time_limit: Option<Duration>,
    /// For the output validator.
    pub flags: Vec<String>,
}

impl Beside {
    pub fn read(tree: &mut Tree, root: &Entry, has_validator: bool) -> Result<Self> {
        let mut beside = Self::default();
        if let Some(file) = tree.child(root, "domjudge-problem.ini")? {
            let text = file.text()?;
            let lines = (1..).zip(text.lines().map(str::trim));
            for (number, line) in lines.filter(|(_, line)| !line.starts_with([';', '#', '['])) {
                let (key, value) = line.split_once('=').unwrap_or((line, line));
                match (key.trim().to_ascii_lowercase().as_str(), unquoted(value)) {
                    (_, "") => {}
                    ("name", name) => beside.name = Some(name.to_owned()),
                    ("timelimit", time) => beside.time_limit = Some(time_limit(&file, time)?),
                    ("special_compare_args", flags) => {
                        beside.flags = flags.split_whitespace().map(str::to_owned).collect()
                    }
                    (key @ ("special_run" | "special_compare"), _) if !has_validator => {
                        let feature = format!("{key}, which names a program on a DOMjudge server");
                        return Err(file.unsupported(key, &feature));
                    }
                    (key, _) if OTHER_KEYS.split_whitespace().any(|other| other == key) => {}
                    _ => {
                        let message = format!(
                            "{:.40?} is not a known setting, and has no effect",
                            key.trim()
                        );
                        let fault = file.fault(message, "write it like timelimit = 2");
                        tree.warn([fault.at_line(Some(number))]);
                    }
                }
            }
        }
        if let Some(file) = tree.child(root, super::TIME_LIMIT_FILE)? {
            beside.time_limit = Some(time_limit(&file, file.text()?.trim())?);
        }
        Ok(beside)
    }
}

fn unquoted(value: &str) -> &str {
    let value = value.trim();
    let quoted = ['"', '\'']
        .iter()
        .find_map(|&quote| Some(value.strip_prefix(quote)?.rsplit_once(quote)?.0));
    quoted.unwrap_or_else(|| value.split(';').next().unwrap_or_default().trim())
}

fn time_limit(file: &Entry, text: &str) -> Result<Duration> {
    text.parse().map(|Seconds(limit)| limit).map_err(|_| {
        let start: String = text.chars().take(40).collect();
        file.fault_at(
            &start,
            format!("{start:?} is not a time limit"),
            "write it in seconds, such as 2 or 1.5",
        )
    })
}
