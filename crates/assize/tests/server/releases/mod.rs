//! What each release has stored opens, whole, in this one.
//!
//! Each folder here has one release's store in three forms, and what that release answered about it. [`record`]
//! writes it. Once the release is out, only a phrase of its transcript may change, where a page has been reworded.

mod fields;
mod record;
mod story;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use assize_protocol::BlobId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::Answer;
use crate::session::Session;
use crate::site::Site;

/// The data folder of a server on SQLite.
const SQLITE: &str = "sqlite.zip";
/// That of a server on PostgreSQL, with [`DUMP`] in it.
const POSTGRES: &str = "postgres.zip";
const DUMP: &str = "dump.sql";
const BACKUP: &str = "backup.zip";
const TRANSCRIPT: &str = "transcript.json";

#[derive(Default, Serialize, Deserialize)]
struct Transcript {
    /// Each one's hash, by its file's name.
    migrations: BTreeMap<String, BlobId>,
    /// By the account's name.
    logins: BTreeMap<String, Login>,
    worker_token: String,
    /// What holds while no worker runs.
    stored: Vec<Exchange>,
    /// What holds once one does.
    resumed: Vec<Exchange>,
}

#[derive(Serialize, Deserialize)]
struct Login {
    password: String,
    token: String,
}

#[derive(Serialize, Deserialize)]
struct Exchange {
    who: String,
    path: String,
    /// With this, it is a `POST`.
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<Value>,
    expected: Expected,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expected {
    /// A later release may add fields.
    Json(Value),
    /// It may also change a page, so these are mostly users' own words and figures.
    Phrases(Vec<String>),
}

/// Those who have logged in with their passwords, and carry their tokens too.
struct People(BTreeMap<String, Session>);

impl People {
    fn at(site: &Site, logins: &BTreeMap<String, Login>) -> Self {
        let enter = |(name, login): (&String, &Login)| {
            let mut session = site.log_in(name, &login.password);
            session.client = session.client.with(&login.token);
            (name.clone(), session)
        };
        Self(logins.iter().map(enter).collect())
    }

    fn ask(&self, who: &str, path: &str, body: Option<&Value>) -> Answer {
        let session = &self.0[who];
        let answer = match body {
            Some(body) => session.send(session.request("POST", path).json(body)),
            None => session.get(path),
        };
        assert!((200..300).contains(&answer.status), "{path} for {who}: {}", answer.text);
        answer
    }

    fn check(&self, exchanges: &[Exchange]) {
        for Exchange { who, path, body, expected } in exchanges {
            let Answer { text, json, .. } = self.ask(who, path, body.as_ref());
            let loss = match expected {
                Expected::Json(old) => fields::loss(old, &json),
                Expected::Phrases(all) => all.iter().find(|one| !text.contains(*one)).cloned(),
            };
            assert_eq!(loss, None, "{path} for {who}: {text}");
        }
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn fixtures() -> PathBuf {
    in_repository("crates/assize/tests/server/releases")
}

fn releases() -> Vec<(PathBuf, Transcript)> {
    let read = |folder: PathBuf| {
        let transcript = serde_json::from_slice(&fs::read(folder.join(TRANSCRIPT)).unwrap());
        (folder, transcript.unwrap())
    };
    let paths = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let all = Vec::from_iter(paths.filter(|path| path.is_dir()).map(read));
    assert!(!all.is_empty());
    all
}

fn migrations() -> BTreeMap<String, BlobId> {
    let hashed = |entry: fs::DirEntry| {
        let hash = BlobId::of(File::open(entry.path()).unwrap()).unwrap();
        (entry.file_name().into_string().unwrap(), hash)
    };
    let folder = fs::read_dir(in_repository("crates/store/migrations")).unwrap();
    folder.map(Result::unwrap).map(hashed).collect()
}

fn unpack(zip: &Path, site: &Site) {
    zip::ZipArchive::new(File::open(zip).unwrap()).unwrap().extract(site.path("data")).unwrap();
}

fn goes_on(mut site: Site, transcript: &Transcript) {
    let people = People::at(site.start(&["--no-worker"]), &transcript.logins);
    people.check(&transcript.stored);
    let _worker = site.worker(&transcript.worker_token, &[]);
    people.check(&transcript.resumed);
}

#[test]
fn a_data_folder_on_sqlite_opens_whole() {
    for (folder, transcript) in releases() {
        let site = Site::new();
        unpack(&folder.join(SQLITE), &site);
        goes_on(site, &transcript);
    }
}

#[test]
fn a_database_on_postgres_opens_whole() {
    for (folder, transcript) in releases() {
        let site = Site::on_postgres();
        unpack(&folder.join(POSTGRES), &site);
        site.postgres.as_ref().unwrap().load(&site.path(&format!("data/{DUMP}")));
        goes_on(site, &transcript);
    }
}

#[test]
fn a_backup_is_restored_whole() {
    for (folder, transcript) in releases() {
        let site = Site::new();
        site.assize(&["admin", "restore", folder.join(BACKUP).to_str().unwrap()], 0);
        goes_on(site, &transcript);
    }
}

#[test]
fn no_stored_field_is_passed_over() {
    for (folder, _) in releases() {
        let site = Site::new();
        unpack(&folder.join(SQLITE), &site);
        site.assize(&["admin", "backup", BACKUP], 0);
        fields::check_backup(&site.path(BACKUP));
    }
}

#[test]
fn a_released_migration_is_never_edited() {
    let present = migrations();
    for (name, hash) in releases().iter().flat_map(|(_, transcript)| &transcript.migrations) {
        assert_eq!(present.get(name), Some(hash), "{name} is released: add a migration instead");
    }
}
