//! A contest of 2,000 teams and 50,000 submissions, with every team watching the scoreboard.

mod arena;
mod viewers;

use std::fs;
use std::io::{BufRead, BufReader};
use std::thread;
use std::time::{Duration, Instant};

use self::arena::{Arena, PAGES};
use self::viewers::Viewers;
use crate::fixture::Fixture;
use crate::{Figure, Result};

const QUIET: Duration = Duration::from_secs(10);
const BUSY: Duration = Duration::from_secs(30);
/// Nearly twice the mean rate of 50,000 in five hours.
const VERDICTS_A_SECOND: u32 = 5;
const PAGES_A_SECOND: u32 = 50;
const THREADS: u32 = 10;

pub fn at_scale(fixture: &Fixture) -> Result<Vec<Figure>> {
    let arena = Arena::new(fixture)?;
    let (began, load) = (Instant::now(), fs::read_to_string("/proc/loadavg")?);
    let feed = arena.site.admin.request("GET", "/api/contests/cup/event-feed").send()?;
    let mut feed = BufReader::new(feed).lines().map_while(std::io::Result::ok);
    feed.find(|line| line.starts_with(r#"{"type":"awards""#)).ok_or("the feed broke off")?;
    let caught_up = began.elapsed().as_secs_f64();
    // It ends with the server.
    thread::spawn(move || feed.count());

    let viewers = Viewers::connect(&arena)?;
    let read_pages = |length| {
        paced(PAGES_A_SECOND, length, |number| arena.read_scoreboard(number, number % PAGES + 1))
    };
    let quiet = read_pages(QUIET);
    let busy = thread::scope(|scope| {
        scope.spawn(|| paced(VERDICTS_A_SECOND, BUSY, |team| arena.solve_last_problem(team)));
        read_pages(BUSY)
    });
    let verdicts = arena.times_of_solves()?;
    let (delays, mib) = (viewers.delays(&verdicts)?, arena.peak_mib()?);

    let load = load.split(' ').next().unwrap_or_default();
    println!(
        "{:13} the load was {load}, and the jury's feed caught up in {caught_up:.1} s",
        "contest"
    );
    let [quiet, busy, delays] = [quiet, busy, delays].map(Spread::of);
    let page = |what, spread: Spread| Figure {
        what,
        value: spread.to_string(),
        target: "p99 under 50 ms",
        met: spread.p99 < 50.0,
    };
    Ok(vec![
        page("the scoreboard's page", quiet),
        page("the same, while verdicts arrive", busy),
        Figure {
            what: "from a verdict to each of 2,000 viewers",
            value: format!("{delays}, over {} verdicts", verdicts.len()),
            target: "all within 1 s",
            met: delays.worst <= 1000.0,
        },
        Figure {
            what: "the server's peak resident memory",
            value: format!("{mib:.0} MiB"),
            target: "under 300 MiB",
            met: mib < 300.0,
        },
    ])
}

/// Does `work` at a steady rate. Each time counts from when it was due, so a stall counts for all that it delays.
fn paced(rate: u32, length: Duration, work: impl Fn(usize) + Sync) -> Vec<Duration> {
    let (began, count) = (Instant::now(), rate * length.as_secs() as u32);
    let timed = |number: u32| {
        let due = began + Duration::from_secs(1) * number / rate;
        thread::sleep(due.saturating_duration_since(Instant::now()));
        work(number as usize);
        due.elapsed()
    };
    thread::scope(|scope| {
        let share = |first| {
            scope.spawn(move || Vec::from_iter((first..count).step_by(THREADS as usize).map(timed)))
        };
        let threads = Vec::from_iter((0..THREADS).map(share));
        threads.into_iter().flat_map(|thread| thread.join().expect("a request failed")).collect()
    })
}

/// In milliseconds.
struct Spread {
    median: f64,
    p99: f64,
    worst: f64,
}

impl Spread {
    fn of(mut times: Vec<Duration>) -> Self {
        times.sort();
        let at = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3;
        Self { median: at(50), p99: at(99), worst: at(100) }
    }
}

impl std::fmt::Display for Spread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { median, p99, worst } = self;
        write!(f, "median {median:.1} ms, p99 {p99:.1} ms, worst {worst:.1} ms")
    }
}
