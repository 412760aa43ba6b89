//! Whether all of a value is still there.
//!
//! Serde passes over a field that it does not know, and takes a missing `Option` for `None`. So a field that is renamed
//! could lose what users have stored with no error, and no page need show it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use assize_contest::{Contest, Team};
use assize_course::{Extension, Identity, Mark, Rules};
use assize_model::{
    Diagnostic, Judgement, RunReport, RunRequest, Upload, Verification, Visibility,
};
use assize_protocol::{Capabilities, Prepared, decode, encode};
use assize_statement::Statement;
use assize_store::Opinion;
use ciborium::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zip::ZipArchive;

type Check = fn(&[u8]) -> Option<String>;

/// The columns that hold CBOR, or name a blob that does.
const COLUMNS: &[(&str, &str, Check)] = &[
    ("assignments", "rules", unread::<Rules>),
    ("contests", "settings", unread::<Contest>),
    ("dossiers", "extension", unread::<Extension>),
    ("dossiers", "mark", unread::<Mark>),
    ("enrolments", "identity", unread::<Identity>),
    ("jobs", "opinion", unread::<Opinion>),
    ("judgements", "details", unread::<Judgement>),
    ("judgements", "subtasks", unread::<Vec<(String, f64)>>),
    ("runs", "report", unread::<Result<RunReport, String>>),
    ("runs", "request", unread::<RunRequest>),
    ("sources", "upload", unread::<Upload>),
    ("teams", "details", unread::<Team>),
    ("versions", "prepared", unread::<Prepared>),
    ("versions", "secrecy", unread::<Visibility>),
    ("versions", "statement", unread::<Statement>),
    ("versions", "verification", unread::<Verification>),
    ("versions", "warnings", unread::<Vec<Diagnostic>>),
    ("workers", "capabilities", unread::<Capabilities>),
];

/// The way to the first part of `old` that `new` lacks, or has otherwise.
pub fn loss(old: &impl Serialize, new: &impl Serialize) -> Option<String> {
    first_loss(&Value::serialized(old).unwrap(), &Value::serialized(new).unwrap())
}

fn first_loss(old: &Value, new: &Value) -> Option<String> {
    match (old, new) {
        (Value::Map(old), Value::Map(new)) => old.iter().find_map(|(key, old)| {
            let rest = match new.iter().find(|(other, _)| other == key) {
                Some((_, new)) => first_loss(old, new)?,
                None => " is missing".to_owned(),
            };
            Some(format!(".{}{rest}", key.as_text().map_or(format!("{key:?}"), str::to_owned)))
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => (old.iter().zip(new))
            .enumerate()
            .find_map(|(place, (old, new))| Some(format!("[{place}]{}", first_loss(old, new)?))),
        _ => (old != new).then(|| format!(" was {old:?}, and is {new:?}")),
    }
}

/// What is lost when these bytes are read as a `T`.
fn unread<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<String> {
    match decode::<T>(bytes) {
        Ok(read) => first_loss(&decode(bytes).unwrap(), &decode(&encode(&read)[..]).unwrap()),
        Err(error) => Some(format!(": {error}")),
    }
}

pub fn check_backup(path: &str) {
    let mut zip = ZipArchive::new(File::open(path).unwrap()).unwrap();
    for (table, column, check) in COLUMNS {
        for cell in cells(&mut zip, table, column) {
            let bytes = cell.into_bytes().unwrap_or_else(|hash| {
                let (name, mut bytes) = (format!("blobs/{}", hash.as_text().unwrap()), Vec::new());
                zip.by_name(&name).unwrap().read_to_end(&mut bytes).unwrap();
                bytes
            });
            assert_eq!(check(&bytes), None, "in {table}.{column}");
        }
    }
}

/// The tables of a backup that have no row, and those of [`COLUMNS`] that have no value.
pub fn gaps(path: &str) -> Vec<String> {
    let mut zip = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let mut gaps = Vec::from_iter(zip.file_names().map(|name| name.unwrap().into_owned()));
    gaps.retain(|name| name.starts_with("tables/") && zip.by_name(name).unwrap().size() == 0);
    let empty =
        COLUMNS.iter().filter(|(table, column, _)| cells(&mut zip, table, column).is_empty());
    gaps.extend(empty.map(|(table, column, _)| format!("{table}.{column}")));
    gaps
}

/// Those of a column that are not null.
fn cells(zip: &mut ZipArchive<File>, table: &str, column: &str) -> Vec<Value> {
    let mut rows = BufReader::new(zip.by_name(&format!("tables/{table}")).unwrap());
    let mut cells = Vec::new();
    while !rows.fill_buf().unwrap().is_empty() {
        // Each cell is a map from its type to its value.
        let mut row: BTreeMap<String, BTreeMap<String, Value>> = decode(&mut rows).unwrap();
        cells.extend(row.remove(column).into_iter().flat_map(BTreeMap::into_values));
    }
    cells
}
