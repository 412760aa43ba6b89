//! `assize worker`.

use std::fs;
use std::time::UNIX_EPOCH;

use assize_protocol::{Capabilities, JobSource};
use assize_worker::Remote;
use rustix::process::Signal;
use serde_json::json;

use crate::client::send;
use crate::site::{RIGHT, Site, eventually};

const ECHO: &str = "print(input())";

fn upload_echo(site: &Site, id: &str, word: &str) {
    let word = word.repeat(20_000);
    let answer = site.upload(
        &format!("{id}?wait=60"),
        &[("1.in", &word), ("1.ans", &word), ("assize.toml", "[policy]\ntime = '20s'")],
    );
    assert_eq!(answer.is(201)["state"], "ready");
}

fn cached(site: &Site) -> Vec<std::path::PathBuf> {
    fs::read_dir(site.path("cache/assize/blobs/0"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect()
}

#[test]
fn it_waits_for_its_server_and_keeps_a_cache_that_is_checked_and_bounded() {
    let mut site = Site::new();
    let token = site.start(&["--no-worker"]).worker_token();
    site.server = None;
    let mut worker = site
        .worker(&token, &["--cache-size", "30K", "--name", "lent", "--contact-file", "contact"]);
    eventually(|| site.log().contains("the server is unavailable"));
    let contact = site.path("contact");
    let has_contact = || fs::metadata(&contact).unwrap().modified().unwrap() > UNIX_EPOCH;
    assert!(!has_contact());
    upload_echo(site.start(&["--no-worker"]), "sum", "a");
    assert_eq!(site.admin.judged(site.admin.submit(ECHO))["verdict"], "AC");
    assert!(has_contact());
    let announced = site.admin.get("queue").is(200)["workers"][0].clone();
    assert!(
        announced["name"] == "lent" && announced["languages"].to_string().contains("python3"),
        "{announced}"
    );

    worker.signal(Signal::TERM);
    assert_eq!(worker.exit_code(), Some(0));
    cached(&site).iter().for_each(|path| fs::write(path, "damaged").unwrap());
    let _worker = site.worker(&token, &["--cache-size", "30K"]);
    assert_eq!(site.admin.judged(site.admin.submit(ECHO))["verdict"], "AC");
    upload_echo(&site, "sum", "b");
    assert_eq!(site.admin.judged(site.admin.submit(ECHO))["verdict"], "AC");
    assert!(
        cached(&site).iter().map(|path| path.metadata().unwrap().len()).sum::<u64>() <= 30 << 10
    );
}

#[test]
fn on_sigterm_it_finishes_its_job_or_gives_it_back() {
    let mut site = Site::new();
    let token = site.open(&[]).start(&["--no-worker"]).worker_token();
    for (seconds, grace, status) in [(1, "60s", "done"), (15, "10ms", "queued")] {
        let mut worker = site.worker(&token, &["--grace", grace]);
        let id = site.admin.submit(&format!("import time\ntime.sleep({seconds})\n{RIGHT}"));
        let state = || site.admin.get(&format!("submissions/{id}")).json["status"].clone();
        eventually(|| state() != "queued");
        std::thread::sleep(std::time::Duration::from_millis(300));
        worker.signal(Signal::TERM);
        assert_eq!(worker.exit_code(), Some(0));
        // A worker that is stopped just as it gets a job gives that back at once.
        assert!(
            state() == status || state() == "queued" && !site.log().contains("\"judged\""),
            "{}",
            state()
        );
    }
}

#[test]
fn a_revoked_token_or_another_version_is_refused_in_plain_words() {
    let mut site = Site::new();
    let token = site.start(&["--no-worker"]).worker_token();
    let old = send(
        site.admin
            .with(&token)
            .request("POST", "/worker/v1/join")
            .header("assize-version", "0.0.1"),
    );
    assert!(old.status == 426 && old.text.contains("this worker 0.0.1"), "{old:?}");

    let mut worker = site.worker(&token, &[]);
    eventually(|| site.admin.get("queue").json["workers"][0]["online"] == true);
    site.admin.call("DELETE", "tokens/2", json!(null)).is(204);
    assert_eq!(worker.exit_code(), Some(2));
    assert!(site.log().contains("the server does not take this worker"));
}

#[test]
fn a_new_worker_token_shuts_the_old_one_out_and_none_leaves_it() {
    const TOKENS: [&str; 2] = ["the-first-token-for-workers", "the-second-token-for-workers"];
    let mut site = Site::new();
    for (token, are_taken) in
        [(TOKENS[0], [true, false]), (TOKENS[1], [false, true]), ("", [false, true])]
    {
        site.env.push(("ASSIZE_WORKER_TOKEN", token.to_owned()));
        let admin = &site.start(&["--no-worker"]).admin;
        let capabilities = Capabilities { name: "w".to_owned(), ..Capabilities::default() };
        let joins = |token: &str| {
            Remote::new(admin.http.clone(), &admin.url, token.to_owned())
                .join(&capabilities)
                .is_ok()
        };
        assert_eq!(TOKENS.map(joins), are_taken);
        assert_eq!(admin.get("tokens").text.matches("ASSIZE_WORKER_TOKEN").count(), 1);
    }
}

#[test]
fn a_submission_reaches_neither_the_token_nor_the_cache_nor_the_database() {
    let mut site = Site::new();
    let token = site.start(&["--no-worker"]).worker_token();
    let (file, open) = (site.write("token", &token), site.write("open/canary", "granted"));
    site.write("ceiling.toml", format!("read = [{:?}]", site.path("open")));
    let worker = site.worker(&token, &["--token-file", &file, "--policy", "ceiling.toml"]);
    let policy = format!("[policy]\ntime = '20s'\nread = [{:?}]", site.path("open"));
    site.upload("sum?wait=60", &[("1.in", ""), ("1.ans", "granted"), ("assize.toml", &policy)])
        .is(201);
    site.admin.judged(site.admin.submit(ECHO));

    let mut paths =
        vec![open, file, site.path("data/assize.db"), format!("/proc/{}/environ", worker.0.id())];
    paths.extend(cached(&site).iter().map(|path| path.display().to_string()));
    let source = format!(
        "import os\nprint(os.environ.get('ASSIZE_TOKEN', ''))\nfor path in {paths:?}:\n    try: print(open(path, errors='ignore').read())\n    except OSError: pass"
    );
    assert_eq!(site.admin.judged(site.admin.submit(&source))["verdict"], "AC");

    site.write("ceiling.toml", format!("read = [{:?}]", site.path("")));
    drop(worker);
    let _worker = site.worker(&token, &["--token-file", "token", "--policy", "ceiling.toml"]);
    let greedy = site
        .upload(
            "all?wait=60",
            &[("1.in", ""), ("1.ans", ""), ("assize.toml", &policy.replace("/open", ""))],
        )
        .is(201);
    assert!(greedy["error"].as_str().unwrap().contains("submissions could read this"), "{greedy}");
}
