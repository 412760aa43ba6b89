//! The order of jobs, and that none is lost or counted twice.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use assize_model::Judgement;
use assize_protocol::{Capabilities, JobSource, Lease, Report, Task, api};
use assize_worker::Remote;
use serde_json::json;

use crate::client::{send, submission};
use crate::site::{RIGHT, Site, WRONG, eventually};

on_both!(
    live_work_goes_first_and_accounts_take_turns,
    a_silent_workers_job_goes_to_another_and_in_the_end_gets_je,
    fifty_kills_under_load_lose_nothing,
);

fn language(id: &str) -> api::Language {
    api::Language { id: id.to_owned(), ..Default::default() }
}

/// A worker that the test plays itself.
fn worker(site: &Site, name: &str, id: &str) -> Remote {
    let remote = Remote::new(site.admin.http.clone(), &site.admin.url, site.worker_token());
    remote
        .join(&Capabilities {
            name: name.to_owned(),
            languages: vec![language(id)],
            ..Capabilities::default()
        })
        .unwrap();
    remote
}

fn source(lease: &Lease) -> String {
    let Task::Judge(_, upload, _) = &lease.task else { panic!("{lease:?}") };
    String::from_utf8(upload.files["sum.py"].to_vec()).unwrap()
}

fn live_work_goes_first_and_accounts_take_turns(mut site: Site) {
    let (flood, calm) =
        (site.open(&[]).user("flood", "participant"), site.user("calm", "participant"));
    calm.judged(calm.submit("old"));
    site.start(&["--no-worker"]).admin.post("rejudges", json!({ "problem": "sum" })).is(202);
    for (client, name) in [
        (&flood, "f1"),
        (&flood, "f2"),
        (&flood, "f3"),
        (&flood, "f4"),
        (&calm, "c1"),
        (&calm, "c2"),
    ] {
        client.submit(name);
    }
    assert!(worker(&site, "unfit", "python").claim("unfit", false).unwrap().is_none());
    let fit = worker(&site, "fit", "python3");
    let order: Vec<_> = std::iter::from_fn(|| fit.claim("fit", false).unwrap())
        .map(|lease| source(&lease))
        .collect();
    assert_eq!(order, ["f1", "f2", "c1", "f3", "c2", "f4", "old"]);

    // A worker that waits is woken.
    thread::scope(|scope| {
        let waiting = scope.spawn(|| fit.claim("fit", true).unwrap());
        calm.submit("c3");
        assert_eq!(source(&waiting.join().unwrap().unwrap()), "c3");
    });
    fit.leave("fit").unwrap();
    assert_eq!(site.admin.get("queue").is(200)["live"], 7);
}

fn a_silent_workers_job_goes_to_another_and_in_the_end_gets_je(mut site: Site) {
    let ada = site.open(&[]).start(&["--no-worker", "--lease", "200ms"]).user("ada", "participant");
    let (id, silent) = (ada.submit(RIGHT), worker(&site, "silent", "python3"));
    let leases = [(); 5].map(|()| silent.claim("silent", true).unwrap().unwrap());
    let accepted = Judgement {
        verdict: assize_model::Verdict::AC,
        tests: vec![None; 2],
        ..Judgement::unbuilt(&Default::default(), None, Duration::ZERO, String::new())
    };
    assert!(!silent.heartbeat(&leases[0].id, &[]).unwrap());
    silent.finish(&leases[0].id, &Report::Judged(accepted.clone())).unwrap();
    assert_eq!(ada.judged(id)["verdict"], "JE");
    assert!(
        site.admin.judged(id)["judgement"]["message"]
            .as_str()
            .unwrap()
            .contains("after 5 attempts")
    );

    // The same report counts on a lease that stands, and only once.
    site.start(&["--no-worker"]).admin.post("rejudges", json!({ "submission": id })).is(202);
    eventually(|| {
        silent.claim("silent", false).is_ok_and(|lease| {
            lease.is_some_and(|lease| {
                (0..2).all(|_| silent.finish(&lease.id, &Report::Judged(accepted.clone())).is_ok())
            })
        })
    });
    let all = site.admin.get(&format!("submissions/{id}/judgements")).is(200);
    assert_eq!(
        Vec::from_iter(all.as_array().unwrap().iter().map(|one| &one["verdict"])),
        ["JE", "AC"]
    );
}

fn fifty_kills_under_load_lose_nothing(mut site: Site) {
    const FLAGS: &[&str] = &["--account-rate", "1000000"];
    let (admin, is_over, acknowledged) =
        (site.open(FLAGS).admin.clone(), AtomicBool::new(false), Mutex::new(Vec::new()));
    let load = |name: &str| {
        for number in (0..300).take_while(|_| !is_over.load(Ordering::Relaxed)) {
            let (source, verdict) = [(RIGHT, "AC"), (WRONG, "WA")][number % 2];
            let request = || {
                send(
                    admin
                        .request("POST", "submissions")
                        .header("Idempotency-Key", format!("{name}{number}"))
                        .json(&submission(source)),
                )
            };
            eventually(|| {
                request().json["id"]
                    .as_i64()
                    .map(|id| acknowledged.lock().unwrap().push((id, verdict)))
                    .is_some()
            });
            thread::sleep(Duration::from_millis(40));
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| load("a"));
        scope.spawn(|| load("b"));
        for kill in 0..50 {
            // A job that was cut off five times would rightly get JE, so some get through between kills.
            let judged = site.log().matches("\"judged\"").count();
            eventually(|| {
                site.log().matches("\"judged\"").count() > judged + 1
                    || admin
                        .get("queue")
                        .text
                        .starts_with(r#"{"live":0,"background":0,"running":0,"#)
            });
            thread::sleep(Duration::from_millis(kill * 7 % 60));
            site.start(FLAGS);
        }
        is_over.store(true, Ordering::Relaxed);
    });

    let acknowledged = acknowledged.into_inner().unwrap();
    assert!(acknowledged.len() >= 20);
    for &(id, verdict) in &acknowledged {
        assert_eq!(admin.judged(id)["verdict"], verdict);
        let all = admin.get(&format!("submissions/{id}/judgements")).is(200);
        assert!(all.as_array().unwrap().len() == 1 && all[0]["current"] == true, "{all}");
    }
    let changes = (0..).step_by(200).map(|cursor| {
        admin.get(&format!("changes?limit=200&cursor={cursor}")).text.matches("submission").count()
    });
    assert_eq!(changes.take_while(|&count| count > 0).sum::<usize>(), acknowledged.len() * 2);
}

#[test]
fn a_job_waits_for_a_worker_that_has_its_problems_language_and_environment() {
    let mut site = Site::new();
    let files = [
        ("problem.yaml", "validation: custom"),
        ("assize.toml", "[policy]\ntime = '9s'\nenvironment = 'shelf'"),
        ("output_validators/v.c", "int main() { return 42; }"),
        ("data/secret/1.in", ""),
        ("data/secret/1.ans", ""),
    ];
    assert!(site.start(&[]).upload("sum", &files).text.contains("no worker has what it needs"));
    site.write("shelf/a.py", "");
    assert_eq!(
        site.start(&["--environment", "shelf=shelf"]).upload("sum?wait=60", &files).is(201)["state"],
        "ready"
    );

    site.start(&["--no-worker"]).admin.submit("print()");
    let remote = worker(&site, "w", "python3");
    for (languages, environment, fits) in
        [("python3 c", "other", false), ("python3", "shelf", false), ("python3 c", "shelf", true)]
    {
        let (languages, environments) =
            (languages.split(' ').map(language).collect(), vec![environment.to_owned()]);
        remote
            .join(&Capabilities {
                name: "w".to_owned(),
                languages,
                environments,
                ..Capabilities::default()
            })
            .unwrap();
        assert_eq!(remote.claim("w", false).unwrap().is_some(), fits);
    }
}
