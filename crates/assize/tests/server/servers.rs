//! Several servers on one PostgreSQL.

use std::io::{BufRead, BufReader};
use std::thread;

use crate::site::{RIGHT, Site, eventually};

const WORKER_TOKEN: &str = "a-token-for-workers-only";

fn pair() -> (Site, Site) {
    let mut one = Site::on_postgres();
    one.env.push(("ASSIZE_WORKER_TOKEN", WORKER_TOKEN.to_owned()));
    let mut other = one.twin();
    thread::scope(|scope| {
        scope.spawn(|| _ = one.start(&["--no-worker"]));
        other.start(&["--no-worker"]);
    });
    (one, other)
}

#[test]
fn a_client_of_one_hears_each_test_that_a_worker_tells_the_other() {
    let (one, other) = pair();
    let _worker = one.worker(WORKER_TOKEN, &[]);
    // The first result does not fit in one notice.
    let source = "import sys, time\nprint('\\U0001F600' * 9000, file=sys.stderr)\nprint('\\U0001F600' * 9000)\ntime.sleep(int(input()))";
    let policy = ("assize.toml", "[policy]\ntime = '60s'\n[[tests]]\nname = '*'\npoints = 1");
    let files = [("1.in", "1"), ("1.ans", "0"), ("2.in", "50"), ("2.ans", "0"), policy];
    assert_eq!(other.upload("sum?wait=60", &files).is(201)["state"], "ready");
    let id = other.admin.submit(source);
    let events = other.admin.request("GET", &format!("submissions/{id}/events")).send().unwrap();
    let mut lines = BufReader::new(events).lines().map(Result::unwrap);
    let first = lines.find(|line| line.starts_with("data:")).unwrap();
    assert!(first.contains(r#""name":"1""#) && first.len() > 8000, "{} {first:.200}", first.len());
    assert_eq!(other.admin.get(&format!("submissions/{id}")).is(200)["status"], "running");
}

#[test]
fn a_login_a_form_and_a_verdict_pass_from_one_to_the_other_even_after_the_database_restarts() {
    let (mut one, other) = pair();
    let mut session = one.open(&[]).member("ada", "participant");
    session.client.url.clone_from(&other.admin.url);
    one.postgres.iter().for_each(|postgres| (postgres.stop(), postgres.start()).1);
    eventually(|| [&one, &other].iter().all(|site| site.admin.get("/readyz").status == 200));
    let typed = [("form", "editor"), ("do", "submit"), ("language", "python3"), ("code", RIGHT)];
    assert_eq!(session.post("/problems/sum", &typed).leads_to(), "/submissions/1");
    assert_eq!(other.admin.judged(1)["verdict"], "AC");
}
