//! The server, on SQLite or with `ASSIZE_BENCH_POSTGRES` set on PostgreSQL.

use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use assize_judge::{Cancel, Job, Submission};
use assize_model::{Extent, Upload};
use serde_json::{Value, json};

use crate::client::Client;
use crate::family::Family;
use crate::fixture::{Fixture, output, seconds};
use crate::site::{Site, eventually};
use crate::{Figure, Result, compare, median};

/// A file's name and text.
pub type Source = (&'static str, &'static str);

pub const UNLIMITED: &[&str] = &["--account-rate", "1000000"];
pub const PYTHON: Source = ("sum.py", "print(sum(map(int, input().split())))");
const JAVA: Source = (
    "Sum.java",
    "public class Sum { public static void main(String[] args) {
        var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }",
);

/// A server with every toolchain.
pub fn unstarted_site(fixture: &Fixture) -> Result<Site> {
    let mut site = if env::var_os("ASSIZE_BENCH_POSTGRES").is_some() {
        Site::on_postgres()
    } else {
        Site::new()
    };
    site.env.extend([("PATH", env::var("PATH")?), ("ASSIZE_BACKEND", fixture.backend.to_string())]);
    Ok(site)
}

/// What a script prints, by `psql` or `sqlite3`.
pub fn run_sql(site: &Site, script: &str) -> Result<String> {
    // `sqlite3` would take a comment at its very start for an option.
    let (file, script) = (site.path("data/assize.db"), format!("\n{script}"));
    match &site.postgres {
        Some(postgres) => output(Command::new("psql").args([&postgres.url(), "-Atc", &script])),
        None => output(Command::new("sqlite3").args(["-cmd", ".timeout 9000", &file, &script])),
    }
}

/// One that is running, and has the problem `sum` with four tests.
pub fn site(fixture: &Fixture, flags: &[&str]) -> Result<Site> {
    let mut site = unstarted_site(fixture)?;
    site.start(flags)
        .assize(&["admin", "import", "--open", &fixture.problem("sum", 4)?.to_string_lossy()], 0);
    site.start(flags).admin.get("problems/sum/versions/1?wait=60").is(200);
    Ok(site)
}

pub fn body((name, text): Source) -> Value {
    json!({ "problem": "sum", "files": [{ "name": name, "text": text }] })
}

pub fn timed(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

pub fn to_verdict(client: &Client, source: Source) -> f64 {
    timed(|| assert_eq!(client.post("submissions?wait=60", body(source)).is(201)["verdict"], "AC"))
}

/// The time that an engine alone takes over these.
fn by_engine(fixture: &Fixture, jobs: usize) -> Result<impl Fn(Vec<Source>) -> Result<f64>> {
    let ((engine, scratch), cancel) = (fixture.engine(jobs)?, Cancel::default());
    let loaded = assize_formats::read_package(&fixture.problem("sum", 4)?, scratch.path())?;
    let problem =
        engine.prepare(loaded.package, &loaded.files, Job { cancel: &cancel, events: &drop })?;
    Ok(move |sources: Vec<Source>| {
        let began = Instant::now();
        engine.in_parallel(sources, |(name, text)| {
            let upload = Upload {
                files: [(name.to_owned(), text.as_bytes().to_vec().into())].into(),
                ..Upload::default()
            };
            let submission =
                Submission::of_upload(&upload, engine.languages(), &problem.definition)?;
            engine.judge(
                &problem,
                &loaded.files,
                &submission,
                Extent::Needed,
                Job { cancel: &cancel, events: &drop },
            )
        })?;
        Ok(began.elapsed().as_secs_f64())
    })
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

pub fn latency(fixture: &Fixture) -> Result<Figure> {
    let (site, engine) = (site(fixture, UNLIMITED)?, by_engine(fixture, cores())?);
    let mut judge = fixture.assize("judge");
    judge.arg(fixture.path("sum")).arg(site.write(PYTHON.0, PYTHON.1));
    let [ours, command, _] =
        compare(31, || Ok((to_verdict(&site.admin, PYTHON), seconds(&mut judge)?)))?
            .map(|time| time * 1e3);
    let [again, bare, _] =
        compare(31, || Ok((to_verdict(&site.admin, PYTHON), engine(vec![PYTHON])?)))?
            .map(|time| time * 1e3);
    Ok(Figure {
        what: "from submitting to the verdict",
        value: format!(
            "{:+.1} ms on `assize judge` ({ours:.0} against {command:.0}), and {:+.1} ms on a running engine",
            ours - command,
            again - bare
        ),
        target: "within 15 ms of the command",
        met: ours - command <= 15.0,
    })
}

pub fn burst(fixture: &Fixture) -> Result<Figure> {
    let (site, sources) = (site(fixture, UNLIMITED)?, [PYTHON, JAVA].repeat(200));
    let engine = by_engine(fixture, cores())?(sources.clone())?;
    let ours = timed(|| {
        sources.iter().for_each(|&source| _ = site.admin.post("submissions", body(source)).is(201));
        (1..=sources.len())
            .for_each(|id| assert_eq!(site.admin.judged(id as i64)["verdict"], "AC"));
    });
    Ok(Figure {
        what: "a burst of 400 in Python and Java",
        value: format!(
            "{:.0}% of the engine's rate ({ours:.0} s against {engine:.0})",
            engine / ours * 100.0
        ),
        target: "at least 85%",
        met: engine / ours >= 0.85,
    })
}

pub fn during_rejudge(fixture: &Fixture) -> Result<Figure> {
    const REJUDGED: usize = 200;
    let site = site(fixture, UNLIMITED)?;
    let drain = || {
        eventually(|| {
            ["live", "background", "running"]
                .iter()
                .all(|state| site.admin.get("queue").json[state] == 0)
        })
    };
    (0..REJUDGED).for_each(|_| _ = site.admin.post("submissions", body(PYTHON)));
    drain();
    let rejudge = || site.admin.post("rejudges", json!({ "problem": "sum" })).is(202);
    let job = timed(|| (rejudge(), drain()).1) * cores() as f64 / REJUDGED as f64;
    rejudge();
    let late = |round: u32| {
        thread::sleep(Duration::from_secs_f64(job) * round / 7);
        to_verdict(&site.admin, PYTHON) / job - 1.0
    };
    let all: Vec<_> = (0..21).map(late).collect();
    let (usual, worst) = (median(all.clone()), all.into_iter().fold(0.0, f64::max));
    Ok(Figure {
        what: "a live verdict during a rejudge",
        value: format!("{usual:.2} jobs late, and {worst:.2} at worst"),
        target: "at most one job",
        met: usual <= 1.0,
    })
}

/// With a ban, and with the flood only ever refused.
pub fn under_flood(fixture: &Fixture) -> Result<Figure> {
    let mut figures = Vec::new();
    for ban in ["5min", "0.001ms"] {
        let (site, is_over, sent) =
            (site(fixture, &["--ban", ban])?, AtomicBool::new(false), AtomicUsize::new(0));
        (0..50).for_each(|_| _ = to_verdict(&site.admin, PYTHON));
        let (flooder, began) =
            (Client::new(&site.admin.url, [127, 0, 1, 1]).with("no such token"), Instant::now());
        let mut times = thread::scope(|scope| {
            for _ in 0..32 {
                scope.spawn(|| {
                    while !is_over.load(Ordering::Relaxed)
                        && began.elapsed() < Duration::from_secs(60)
                    {
                        flooder.get("submissions");
                        sent.fetch_add(1, Ordering::Relaxed);
                    }
                });
            }
            let ask = |_| {
                (
                    thread::sleep(Duration::from_millis(20)),
                    timed(|| _ = site.admin.get("submissions").is(200)),
                )
                    .1
            };
            (Vec::from_iter((0..400).map(ask)), is_over.store(true, Ordering::Relaxed)).0
        });
        times.sort_by(f64::total_cmp);
        figures.push((
            times[times.len() * 99 / 100] * 1e3,
            sent.into_inner() as f64 / began.elapsed().as_secs_f64(),
        ));
    }
    let words = |(p99, rate): (f64, f64)| format!("{p99:.0} ms at {rate:.0} a second");
    Ok(Figure {
        what: "a good client's p99 under a flood",
        value: format!("{} with a ban, and {} without", words(figures[0]), words(figures[1])),
        target: "under 100 ms",
        met: figures.iter().all(|&(p99, _)| p99 < 100.0),
    })
}

pub fn idle_memory(fixture: &Fixture) -> Result<Figure> {
    let site = site(fixture, UNLIMITED)?;
    site.user("ada", "participant");
    (0..50).for_each(|_| _ = to_verdict(&site.admin, PYTHON));
    let mib = Family::of(site.server.as_ref().ok_or("there is no server")?.0.id()).mib("Pss");
    Ok(Figure {
        what: "an idle server with its launchers",
        value: format!("{mib:.0} MiB"),
        target: "under 50 MiB",
        met: mib < 50.0,
    })
}

/// Rows are copied in SQL, by `sqlite3` or `psql`. Ada and the problem `rare` have only the oldest.
pub fn long_lists(fixture: &Fixture) -> Result<Figure> {
    let site = site(fixture, UNLIMITED)?;
    let ada = site.user("ada", "participant");
    site.upload("rare?wait=60", &[("1.in", ""), ("1.ans", "")]).is(201);
    site.admin
        .post("submissions?wait=60", json!({ "problem": "rare", "files": body(PYTHON)["files"] }))
        .is(201);
    (0..50).for_each(|_| _ = to_verdict(&ada, PYTHON));
    let mut times = Vec::new();
    for (first, last) in [(52, 10_000), (10_001, 1_000_000)] {
        let ids = format!(
            "WITH RECURSIVE n(i) AS (SELECT {first} UNION ALL SELECT i + 1 FROM n WHERE i < {last})"
        );
        let script = format!(
            "{ids} INSERT INTO submissions (id, account_id, problem_id, language, digest, judgement_id, is_ignored, created_at)
                SELECT i, 1, 1, 'python3', '', i, 0, 0 FROM n;
            {ids} INSERT INTO judgements (id, submission_id, version_id, worker, verdict, score, is_whole, subtasks, is_ruling, created_at, details)
                SELECT i, i, 1, '', 'AC', 1, 0, subtasks, 0, 0, details FROM n, judgements WHERE id = 2;"
        );
        run_sql(&site, &(script + site.postgres.as_ref().map_or("", |_| "ANALYZE")))?;
        let lists = [
            (&site.admin, ""),
            (&ada, ""),
            (&site.admin, "?cursor=5000"),
            (&site.admin, "?problem=rare"),
            (&ada, "?problem=sum"),
        ];
        times.push(lists.map(|(client, query)| {
            median(
                (0..51)
                    .map(|_| timed(|| _ = client.get(&format!("submissions{query}")).is(200)))
                    .collect(),
            )
        }));
    }
    let worst =
        times[1].iter().zip(times[0]).map(|(large, small)| large / small).fold(0.0, f64::max);
    let value = format!(
        "{worst:.2}× as long for the worst of five lists, which take up to {:.1} ms",
        times[1].into_iter().fold(0.0, f64::max) * 1e3
    );
    Ok(Figure {
        what: "listing among 1,000,000 submissions, against 10,000",
        value,
        target: "within 2×",
        met: worst <= 2.0,
    })
}
