//! Whole contests, as they are uploaded.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use assize_contest::Status;
use assize_formats::{ContestPackage, read_contest, read_uploaded_package};
use assize_model::{Bytes, Diagnostic, Package};
use tempfile::{TempDir, tempdir};
use zip::write::SimpleFileOptions;

/// Contents that start with `->` make a link.
fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut zip, options) =
        (zip::ZipWriter::new(std::io::Cursor::new(Vec::new())), SimpleFileOptions::default());
    for &(name, contents) in files {
        if let Some(target) = contents.strip_prefix(b"->") {
            zip.add_symlink(name, str::from_utf8(target).unwrap(), options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(contents).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Reads `files`, beside the problems `p10` and `p2`, from a zip of the folder `Spring Cup`.
fn upload(files: &[(&str, &[u8])]) -> (Result<ContestPackage, Diagnostic>, TempDir) {
    let problems: [(&str, &[u8]); 4] = [
        ("p10/data/secret/1.in", b"1"),
        ("p10/data/secret/1.ans", b"1"),
        ("p2/1.in", b"2"),
        ("p2/1.ans", b"2"),
    ];
    let files = Vec::from_iter(
        problems
            .iter()
            .chain(files)
            .map(|&(name, contents)| (format!("Spring Cup/{name}"), contents)),
    );
    let folder = tempdir().unwrap();
    let (path, scratch) = (folder.path().join("upload"), folder.path().join("scratch"));
    fs::write(folder.path().join("outside.pdf"), "secret").unwrap();
    fs::write(
        &path,
        zip(&Vec::from_iter(files.iter().map(|(name, contents)| (&**name, *contents)))),
    )
    .unwrap();
    fs::create_dir(&scratch).unwrap();
    (read_contest(&path, &scratch), folder)
}

fn labels(package: &ContestPackage) -> Vec<String> {
    package.problems.iter().map(|problem| format!("{} {}", problem.label, problem.key)).collect()
}

fn open(package: &ContestPackage, index: usize) -> Package {
    read_uploaded_package(&package.problems[index].zip, tempdir().unwrap().path()).unwrap().package
}

#[test]
fn bare_folders_and_zips_are_labelled_in_the_order_of_their_names() {
    let inner = zip(&[("1.in", b"3"), ("1.ans", b"3")]);
    let (package, _folder) = upload(&[("p3.zip", &inner), ("p10/.timelimit", b"7")]);
    let package = package.unwrap();
    assert_eq!((&*package.contest.key, &*package.contest.name), ("spring-cup", "Spring Cup"));
    assert_eq!(labels(&package), ["A p2", "B p3", "C p10"]);
    assert_eq!([0, 1].map(|index| open(&package, index).definition.root.tests().len()), [1, 1]);
    assert_eq!(open(&package, 2).timing.stated, Some(Duration::from_secs(7)));
}

#[test]
fn a_contest_package_gives_its_settings_labels_colours_limits_and_teams() {
    let (package, _folder) = upload(&[
        ("contest.json", br#"{"id": "Cup26", "name": "Cup", "start_time": "2026-03-01T10:00:00+01", "duration": "3:00:00.000",
            "scoreboard_freeze_duration": "0:30:00", "penalty_time": 10, "main_scoreboard_group_id": "main"}"#),
        ("problems.yaml", b"- {id: p2, label: Y, ordinal: 2, rgb: '#6F0', color: lime, time_limit: 1.5, memory_limit: 64}\n- {id: p10, label: X, ordinal: 1}"),
        ("teams.json", br#"[{"id": 1, "name": "a", "group_ids": ["main"]}, {"id": 2, "name": "b"}]"#),
        ("groups.json", br#"[{"id": "main", "name": "Main"}]"#),
    ]);
    let package = package.unwrap();
    let (contest, second) = (&package.contest, &package.problems[1]);
    assert_eq!((&*contest.key, contest.start), ("Cup26", "2026-03-01T09:00:00Z".parse().ok()));
    assert_eq!(
        [contest.duration, contest.freeze, contest.penalty],
        [180, 30, 10].map(Duration::from_mins)
    );
    assert_eq!(labels(&package), ["X p10", "Y p2"]);
    assert_eq!((second.rgb.as_deref(), second.color.as_deref()), (Some("#66ff00"), Some("lime")));
    assert_eq!(
        (second.time_limit, second.memory_limit),
        (Some(Duration::from_millis(1500)), Some(Bytes::mib(64)))
    );
    let statuses = package.roster.teams.iter().map(|team| team.status);
    assert_eq!(Vec::from_iter(statuses), [Status::Official, Status::Unofficial]);
    assert_eq!(package.warnings, []);
}

#[test]
fn the_older_keys_are_read_and_what_is_left_out_is_reported() {
    let (package, _folder) = upload(&[
        ("config/contest.yaml", b"short-name: Old Cup\nstart-time: 2026-03-01 10:00\nduration: 5:00:00\nscoreboard-freeze: 4:00:00\npenality: 5"),
        ("config/problemset.yaml", b"problems:\n- {letter: Q, short-name: p2, color: '#00f'}"),
    ]);
    let package = package.unwrap();
    assert_eq!(
        (&*package.contest.key, package.contest.freeze),
        ("old-cup", Duration::from_hours(1))
    );
    assert_eq!(
        (labels(&package), package.problems[0].rgb.as_deref()),
        (vec!["Q p2".into()], Some("#0000ff"))
    );
    let lines = package.warnings.iter().map(|warning| warning.line);
    assert_eq!(Vec::from_iter(lines), [Some(5), Some(2), None]);
    assert_eq!(package.warnings[2].file, "contest.zip/Spring Cup/p10");
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    for (file, contents, fault) in [
        ("contest.yaml", "name: x\nduration: 300", "2: \"300\" is not a contest's length"),
        (
            "contest.yaml",
            "duration: 1:00:00\nscoreboard_freeze_duration: 2:00:00",
            "2: \"2:00:00\" is not a length within",
        ),
        ("contest.json", "{\n\"name\": \"x\",\n}", "3: trailing comma"),
        ("problems.yaml", "- id: p2\n- id: p7", "2: there is no problem \"p7\""),
        ("problems.yaml", "- id: ../../outside", "1: there is no problem"),
        ("problems.yaml", "- id: p2\n  label: A\n- id: p10\n  label: A", "4: \"A\" stands for two"),
        ("problems.yaml", "- id: p2\n  rgb: 'red;x'", "2: \"red;x\" is not a colour"),
    ] {
        let found = upload(&[(file, contents.as_bytes())]).0.unwrap_err().to_string();
        assert!(found.starts_with(&format!("contest.zip/Spring Cup/{file}:{fault}")), "{found}");
    }
}

#[test]
fn links_may_lead_to_other_problems_but_never_out_of_the_upload() {
    let (package, _folder) = upload(&[
        ("p2/2.in", b"->../p10/data/secret/1.in"),
        ("p2/2.ans", b"->1.ans"),
        ("p2/problem.pdf", b"->../../../../outside.pdf"),
    ]);
    let package = package.unwrap();
    assert_eq!(open(&package, 0).definition.root.tests().len(), 2);
    let packed = zip::ZipArchive::new(File::open(&package.problems[0].zip).unwrap()).unwrap();
    assert_eq!((packed.len(), package.warnings.len()), (4, 1));
    for (name, target) in [
        ("p2/2.in", "->../../../../outside.pdf"),
        ("teams.csv", "->../../../outside.pdf"),
        ("p3", "->../../.."),
    ] {
        let fault = upload(&[(name, target.as_bytes())]).0.unwrap_err();
        assert_eq!(fault.message, "this link leads out of the folder");
    }
}

#[test]
fn a_contests_folder_is_found_among_other_things() {
    let mut files: Vec<(&str, &[u8])> = vec![
        ("final/contest.yaml.in", b"name: Final"),
        ("final/problems.yaml", b"- {id: q, label: Z}"),
        ("final/q/1.in", b"1"),
    ];
    let package = upload(&files).0.unwrap();
    assert_eq!((&*package.contest.name, labels(&package)), ("Final", vec!["Z q".into()]));
    let left_out = Vec::from_iter(package.warnings.iter().map(|warning| &warning.file));
    assert_eq!(left_out, ["contest.zip/Spring Cup/p10", "contest.zip/Spring Cup/p2"]);

    files.push(("practice/contest.yaml", b"name: Practice"));
    assert_eq!(upload(&files).0.unwrap_err().message, "this is a second contest, beside final");
}
