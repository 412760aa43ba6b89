//! What an operator does, and what happens to them.

use std::fs;
use std::process::Command;

use rustix::process::{Pid, Resource, Rlimit, Signal, prlimit};
use serde_json::json;

use crate::client::submission;
use crate::site::{RIGHT, SUM, Site, WRONG, eventually};

on_both!(a_backup_goes_into_either_database_while_servers_run, old_runs_and_unused_blobs_go);

fn a_backup_goes_into_either_database_while_servers_run(mut site: Site) {
    let ada = site.open(&[]).user("ada", "participant");
    let (judged, backup) = (ada.judged(ada.submit(WRONG)), site.path("backup.zip"));
    let waiting = site.start(&["--no-worker"]).admin.submit(RIGHT);
    site.assize(&["admin", "backup", &backup], 0);
    assert!(site.assize(&["admin", "backup", &backup], 2).contains("exists"));

    let mut other = if site.postgres.is_some() { Site::new() } else { Site::on_postgres() };
    other.start(&[]).user("lost", "jury");
    assert!(other.assize(&["admin", "restore", &backup], 2).contains("--replace"));
    let torn = other.write("torn.zip", &fs::read(&backup).unwrap()[..900]);
    other.assize(&["admin", "restore", &torn, "--replace"], 2);
    assert!(other.assize(&["admin", "account", "list"], 0).contains("lost"));

    other.assize(&["admin", "restore", &backup, "--replace"], 0);
    assert_eq!(other.assize(&["admin", "account", "list"], 0), "admin\tadmin\nada\tparticipant");
    let ada = other.admin.with(&ada.token.unwrap());
    assert_eq!(ada.judged(judged["id"].as_i64().unwrap()), judged);
    assert!(ada.submit(RIGHT) > waiting);
    assert_eq!(other.admin.judged(waiting)["verdict"], "AC");
}

fn old_runs_and_unused_blobs_go(mut site: Site) {
    let blobs = site.open(&[]).path("data/blobs");
    let count = || fs::read_dir(&blobs).unwrap().count();
    let needed = count();
    site.upload("other?wait=60", &[("1.in", "1"), ("1.ans", "2")]).is(201);
    let run = site
        .admin
        .post("runs?wait=60", json!({ "files": [{ "name": "a.py", "text": "pass" }] }))
        .is(201);
    site.admin.call("DELETE", "problems/other", json!(null)).is(204);
    assert!(count() > needed);

    site.start(&["--retention", "200ms"]);
    eventually(|| {
        count() == needed
            && site.admin.get(&format!("runs/{}", run["id"].as_str().unwrap())).status == 404
    });
    assert_eq!(site.admin.judged(site.admin.submit(RIGHT))["verdict"], "AC");
}

#[test]
fn a_lost_database_is_said_so_and_the_server_recovers() {
    let mut site = Site::on_postgres();
    let postgres = site.open(&[]).postgres.take().unwrap();
    postgres.stop();
    let refusal = site.admin.post("submissions", submission(RIGHT));
    assert!(
        refusal.status == 503 && refusal.text.contains("database is unavailable"),
        "{refusal:?}"
    );
    assert_eq!(site.stranger().get("/healthz").status, 200);
    postgres.start();
    eventually(|| site.stranger().get("/readyz").status == 200);
    assert_eq!(site.admin.judged(site.admin.submit(RIGHT))["verdict"], "AC");
}

#[test]
fn a_disk_that_takes_no_more_is_said_so_and_the_server_recovers() {
    let mut site = Site::new();
    let server =
        Pid::from_child(&site.open(&[]).start(&["--no-worker"]).server.as_ref().unwrap().0);
    let limit = |current| {
        prlimit(Some(server), Resource::Fsize, Rlimit { current, maximum: None }).unwrap()
    };
    limit(Some(1));
    site.admin.post("submissions", submission(RIGHT)).is(503);
    assert!(site.upload("other", &[("assize.toml", SUM)]).text.contains("disk is full"));
    site.admin.get("problems/sum").is(200);
    limit(None);
    site.admin.submit(RIGHT);
    assert_eq!(site.admin.get("submissions").is(200)["items"].as_array().unwrap().len(), 1);
}

#[test]
fn sigterm_lets_the_job_in_hand_finish_and_all_is_logged_and_counted() {
    let mut site = Site::new();
    site.open(&[]);
    site.admin.judged(site.admin.submit(RIGHT));
    let figures = || site.stranger().get("/metrics").text;
    eventually(|| figures().contains("assize_jobs_total{ending=\"done\"} 2"));
    assert!(figures().contains("route=\"/api/v1/submissions\""));

    let id = site.admin.submit(&format!("import time\ntime.sleep(1)\n{RIGHT}"));
    eventually(|| site.admin.get(&format!("submissions/{id}")).json["status"] != "queued");
    let server = site.server.as_mut().unwrap();
    server.signal(Signal::TERM);
    assert_eq!(server.exit_code(), Some(0));
    assert!(
        site.log().lines().all(|line| line
            .parse::<serde_json::Value>()
            .is_ok_and(|entry| entry["level"] == "INFO")),
        "{}",
        site.log()
    );
    // Somebody who moves a stopped server may well take only this file of SQLite's.
    let moved = format!(
        "sqlite:{}",
        site.write("moved.db", fs::read(site.path("data/assize.db")).unwrap())
    );
    assert_eq!(site.start(&["--database", &moved]).admin.judged(id)["verdict"], "AC");
}

#[test]
fn admin_sets_up_a_site_that_then_serves_over_tls() {
    let mut site = Site::new();
    let subject = format!("subjectAltName=IP:{}", site.host);
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem -out cert.pem -addext basicConstraints=CA:FALSE -addext";
    assert!(
        Command::new("openssl")
            .args(request.split(' '))
            .arg(subject)
            .current_dir(site.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    site.write(
        "config/assize/config.toml",
        "[serve]\ntls-cert = 'cert.pem'\ntls_key = 'key.pem'\nproxy = ['10.0.0.0/8']",
    );
    site.write("contest/sum/assize.toml", SUM);
    site.write("sum.py", RIGHT);
    assert_eq!(site.assize(&["admin", "account", "add", "jo", "--role", "teacher"], 0).len(), 20);
    assert_eq!(site.assize(&["admin", "account", "password", "jo"], 0).len(), 20);
    site.write("token", site.assize(&["admin", "token", "add", "laptop", "--account", "jo"], 0));
    assert!(site.assize(&["admin", "import", "contest"], 0).starts_with("sum\tversion 1"));

    site.start(&[]);
    assert_eq!(site.stranger().get("/healthz").status, 0);
    let url = site.admin.url.replace("http:", "https:");
    let submit =
        ["submit", "sum.py", "--token-file", "token", "--ca", "cert.pem", "--server", &url];
    eventually(|| site.command(&submit).output().unwrap().status.success());
    site.assize(&["admin", "token", "revoke", "1"], 0);
    assert!(site.assize(&submit, 2).contains("valid token"));
    site.write("config/assize/config.toml", "[serve]\nlisen = 'x'");
    assert!(site.assize(&["serve"], 2).contains("no key lisen"));
}

#[test]
fn a_server_on_the_wrong_database_removes_no_blob() {
    let mut site = Site::new();
    site.open(&[]).start(&["--no-worker", "--database", "sqlite:other.db", "--retention", "20ms"]);
    eventually(|| site.log().matches("another database's").count() > 3);
    assert!(
        site.assize(&["admin", "backup", "b.zip", "--data", "typo"], 2).contains("no accounts")
    );
    site.start(&[]);
    assert_eq!(site.admin.judged(site.admin.submit(RIGHT))["verdict"], "AC");
}

#[test]
fn a_job_whose_blobs_are_lost_gets_je_and_holds_nothing_up() {
    let mut site = Site::new();
    let id = site.open(&[]).start(&["--no-worker"]).admin.submit(RIGHT);
    fs::remove_dir_all(site.path("data/blobs")).unwrap();
    site.start(&["--lease", "200ms"]);
    eventually(|| site.admin.get("submissions").json["items"][0]["verdict"] == "JE");
    site.open(&[]).admin.post("rejudges", json!({ "submission": id })).is(202);
    assert_eq!(site.admin.judged(id)["verdict"], "AC");
}

#[test]
fn an_import_beside_a_running_server_says_what_came_of_it() {
    let mut site = Site::new();
    site.write("sum/assize.toml", SUM);
    assert!(site.start(&[]).assize(&["admin", "import", "sum"], 0).contains("ready"));
    site.write("sum/assize.toml", format!("reference = 'r.py'\n{SUM}"));
    site.write("sum/r.py", WRONG);
    assert!(site.assize(&["admin", "import", "sum"], 1).contains("this reference solution fails"));
}
