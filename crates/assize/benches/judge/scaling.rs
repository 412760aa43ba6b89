//! Workers across the network, which here is the loopback one.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use assize_model::{Judgement, Outcome, TestResult, Verdict};
use assize_protocol::{Capabilities, JobSource, Report, api};
use assize_worker::Remote;

use crate::fixture::Fixture;
use crate::serving::{PYTHON, UNLIMITED, body, run_sql, site, timed, to_verdict};
use crate::site::{RIGHT, Site};
use crate::{Figure, Result, compare};

pub fn remote_worker(fixture: &Fixture) -> Result<Figure> {
    let (local, mut remote) = (site(fixture, UNLIMITED)?, site(fixture, UNLIMITED)?);
    let token = remote.start(&[UNLIMITED, &["--no-worker"]].concat()).worker_token();
    let _worker = remote.worker(&token, &[]);
    let alone = |site: &Site| to_verdict(&site.admin, PYTHON);
    let burst = |site: &Site| {
        let submit = |_| site.admin.post("submissions", body(PYTHON)).is(201)["id"].as_i64();
        timed(|| {
            let ids = Vec::from_iter((0..50).filter_map(submit));
            ids.into_iter().for_each(|id| assert_eq!(site.admin.judged(id)["verdict"], "AC"));
        })
    };
    [&remote, &local].into_iter().for_each(|site| _ = burst(site));
    let [.., alone] = compare(51, || Ok((alone(&remote), alone(&local))))?;
    let [.., burst] = compare(9, || Ok((burst(&remote), burst(&local))))?;
    let percent = |ratio: f64| format!("{:+.1}%", (ratio - 1.0) * 100.0);
    Ok(Figure {
        what: "a remote worker with a warm cache, against the server's own",
        value: format!("{} for one submission, and {} for 50", percent(alone), percent(burst)),
        target: "within 10%",
        met: alone.max(burst) <= 1.1,
    })
}

/// The workers are threads that accept each job as soon as they have it.
pub fn dispatch(_: &Fixture) -> Result<Figure> {
    const WORKERS: usize = 200;
    const JOBS: usize = 20_000;
    let mut site = Site::on_postgres();
    site.open(&[]);
    site.admin.judged(site.admin.submit(RIGHT));
    let token = site.start(&["--no-worker"]).worker_token();
    let script = format!(
        "INSERT INTO submissions (account_id, problem_id, language, digest, is_ignored, created_at)
            SELECT 1, 1, 'python3', '', 0, 0 FROM generate_series(1, {JOBS});
        INSERT INTO sources SELECT id, upload FROM submissions, sources WHERE id > 1;
        INSERT INTO jobs (kind, submission_id, version_id, language, owner, priority, turn, attempts, created_at)
            SELECT 'judge', id, 1, language, 1, 0, id, 0, 0 FROM submissions WHERE id > 1; ANALYZE"
    );
    run_sql(&site, &script)?;

    let outcome = Arc::new(Outcome::without_run(Verdict::AC, String::new()));
    let report = Report::Judged(Judgement {
        verdict: Verdict::AC,
        tests: vec![Some(TestResult { outcome, score: 1.0 }); 2],
        ..Judgement::unbuilt(&Default::default(), None, Duration::from_secs(1), String::new())
    });
    let source = Remote::new(site.admin.http.clone(), &site.admin.url, token);
    let names = Vec::from_iter((0..WORKERS).map(|number| format!("simulated-{number}")));
    for name in &names {
        let languages = vec![api::Language { id: "python3".to_owned(), ..Default::default() }];
        source.join(&Capabilities { name: name.clone(), languages, ..Default::default() })?;
    }
    let work = |name: &str| {
        while let Ok(Some(lease)) = source.claim(name, false) {
            _ = source.finish(&lease.id, &report);
        }
    };
    let time = timed(|| {
        thread::scope(|scope| names.iter().for_each(|name| _ = scope.spawn(|| work(name))))
    });
    let judged = run_sql(&site, "SELECT COUNT(*) - 1 FROM judgements WHERE verdict = 'AC'")?;
    assert_eq!(judged.trim(), JOBS.to_string());
    let rate = JOBS as f64 / time;
    Ok(Figure {
        what: "one server on PostgreSQL, to 200 simulated workers",
        value: format!("{rate:.0} jobs a second"),
        target: "at least 500",
        met: rate >= 500.0,
    })
}
