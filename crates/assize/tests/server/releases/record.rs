//! Writing the folder of the release that is about to be made.

use std::fs;
use std::path::Path;

use assize_model::Bytes;
use assize_protocol::VERSION;
use serde_json::Value;

use super::{
    BACKUP, DUMP, Exchange, Expected, POSTGRES, People, SQLITE, TRANSCRIPT, fields, fixtures,
    in_repository, migrations, story,
};
use crate::site::Site;

#[test]
#[ignore = "it writes into the repository, once for each release"]
fn this_release() {
    let folder = fixtures().join(VERSION);
    assert!(!folder.exists(), "{VERSION} has its folder: delete that only if it is not released");
    let mut site = Site::new();
    let mut transcript = story::play(&mut site);
    transcript.migrations = migrations();
    let people = People::at(&site, &transcript.logins);
    people.check(&transcript.stored);
    transcript.stored.extend(interview(&people));
    site.stop();

    let (sqlite, backup) = (data_folder(&site), site.path(BACKUP));
    site.assize(&["admin", "backup", &backup], 0);
    assert_eq!(fields::gaps(&backup), [""; 0], "the story has to fill these too");
    let other = Site::on_postgres();
    other.assize(&["admin", "restore", &backup], 0);
    other.write(&format!("data/{DUMP}"), other.postgres.as_ref().unwrap().dump());

    let text =
        serde_json::to_string(&transcript).unwrap().replace(r#"{"who""#, "\n{\"who\"") + "\n";
    let zips =
        [(SQLITE, sqlite), (POSTGRES, data_folder(&other)), (BACKUP, fs::read(backup).unwrap())];
    check_is_of_no_machine(TRANSCRIPT, text.as_bytes());
    for (_, zip) in &zips {
        let members = assize_formats::unzip_in_memory(zip, Bytes::mib(16)).unwrap();
        members.iter().for_each(|(name, contents)| check_is_of_no_machine(name, contents));
    }
    fs::create_dir(&folder).unwrap();
    for (name, contents) in zips.into_iter().chain([(TRANSCRIPT, text.into_bytes())]) {
        fs::write(folder.join(name), contents).unwrap();
    }
}

/// All that the APIs and the exports say of the store, and that does not depend on the clock.
fn interview(people: &People) -> Vec<Exchange> {
    let items = |path: &str| people.ask("root", path, None).json["items"].take();
    let each = |list: Value| list.as_array().unwrap().clone();
    let mut paths = Vec::from(
        ["accounts", "tokens", "problems", "submissions", "changes?limit=200", "languages"]
            .map(str::to_owned),
    );
    for problem in each(items("problems")) {
        let (id, latest) = (problem["id"].as_str().unwrap(), problem["latest_version"].as_i64());
        paths
            .extend((1..=latest.unwrap()).map(|number| format!("problems/{id}/versions/{number}")));
    }
    for id in each(items("submissions")).iter().map(|submission| &submission["id"]) {
        paths.extend(["", "/files", "/judgements"].map(|part| format!("submissions/{id}{part}")));
    }
    for contest in story::CONTESTS {
        let kinds = "problems teams groups organizations submissions judgements clarifications";
        paths.extend(kinds.split(' ').map(|kind| format!("/api/contests/{contest}/{kind}")));
        paths.extend([
            format!("/api/contests/{contest}"),
            format!("/contests/{contest}/results.csv"),
        ]);
    }
    let exports = ["grades", "canvas", "moodle"];
    paths.extend(exports.map(|name| format!("/courses/{}/gradebook/{name}.csv", story::COURSE)));
    let own = people.0.keys().flat_map(|who| ["me", "submissions"].map(|path| (&**who, path)));
    let exchange = |(who, path): (&str, &str)| {
        let answer = people.ask(who, path, None);
        let expected = match answer.json {
            Value::Null => Expected::Phrases(answer.text.lines().map(str::to_owned).collect()),
            json => Expected::Json(json),
        };
        Exchange { who: who.to_owned(), path: path.to_owned(), body: None, expected }
    };
    let by_root = paths.iter().map(|path| ("root", &**path));
    by_root.chain(own.filter(|&(who, _)| who != "root")).map(exchange).collect()
}

/// Its regular files, as a zip.
fn data_folder(site: &Site) -> Vec<u8> {
    let (data, mut files) = (site.path("data"), Vec::new());
    for folder in ["", "blobs/"] {
        for entry in fs::read_dir(Path::new(&data).join(folder)).unwrap().map(Result::unwrap) {
            if entry.file_type().unwrap().is_file() {
                let name = format!("{folder}{}", entry.file_name().display());
                files.push((name, fs::read(entry.path()).unwrap()));
            }
        }
    }
    assize_formats::zip_in_memory(files.iter().map(|(name, bytes)| (&**name, &bytes[..]))).unwrap()
}

fn check_is_of_no_machine(name: &str, contents: &[u8]) {
    let (text, checkout) = (String::from_utf8_lossy(contents), in_repository("").canonicalize());
    for path in ["/var/tmp/", "/home/", "/root/", checkout.unwrap().to_str().unwrap()] {
        assert!(!text.contains(path), "{name} has a path under {path}");
    }
}
