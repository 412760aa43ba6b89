//! Two servers and three workers on PostgreSQL and SeaweedFS, while each of them fails by turns.

mod network;

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, thread};

use rustix::process::Signal;

use self::network::{HUB, Machine};
use crate::client::{Client, send, submission};
use crate::database::Postgres;
use crate::site::{ADMIN_TOKEN, Process, Site, eventually};

const WORKER_TOKEN: &str = "a-token-for-workers-only";
const SERVE: &str = "serve --no-worker --listen 0.0.0.0:8080 --lease 3s --account-rate 1000000";
const PROBLEM: &[(&str, &str)] = &[
    ("1.in", "1 2"),
    ("1.ans", "3"),
    ("2.in", "20 22"),
    ("2.ans", "42"),
    ("assize.toml", "[policy]\ntime = '1s'"),
];
/// So many are on their way at any moment, so that each fault finds work to upset.
const CLIENTS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Kill,
    Pause,
    Cut,
    RestartDatabase,
}

/// With the place of the machine that it hits. The first two are the servers.
const FAULTS: [(Fault, usize); 7] = [
    (Fault::Kill, 2),
    (Fault::Pause, 0),
    (Fault::Cut, 3),
    (Fault::RestartDatabase, 0),
    (Fault::Kill, 1),
    (Fault::Pause, 4),
    (Fault::Cut, 0),
];

fn source(number: usize) -> (&'static str, &'static str) {
    match number % 50 {
        49 => ("for _ in range(10 ** 9): pass", "TLE"),
        rest => [
            ("print(sum(map(int, input().split())))", "AC"),
            ("print(3)", "WA"),
            ("raise SystemExit(1)", "RTE"),
            ("print(", "CE"),
        ][rest % 4],
    }
}

/// Returns the variables that lead to its bucket.
fn start_s3(site: &Site) -> (Process, Vec<(&'static str, String)>) {
    let keys = [("AWS_ACCESS_KEY_ID", "assize"), ("AWS_SECRET_ACCESS_KEY", "for-tests-only")];
    let mut weed = Command::new("weed");
    let flags = ["mini", "-ip", HUB, "-admin.ui=false", "-webdav=false", "-dir", &site.path("")];
    let weed = weed.args(flags).envs(keys).stdout(Stdio::null()).stderr(Stdio::null());
    let weed = Process(weed.spawn().expect("SeaweedFS's weed is on the PATH"));
    let filer = Client::new(&format!("http://{HUB}:8888"), [0; 4]);
    eventually(|| send(filer.request("POST", "/buckets/judge/")).status == 201);
    let s3 = Client::new(&format!("http://{HUB}:8333"), [0; 4]);
    eventually(|| s3.get("/judge").status == 403);
    let rest =
        [("ASSIZE_BLOBS", "s3://judge"), ("AWS_ENDPOINT", &s3.url), ("AWS_ALLOW_HTTP", "true")];
    (weed, keys.into_iter().chain(rest).map(|(name, value)| (name, value.to_owned())).collect())
}

fn start_machines(mut settings: Vec<(&'static str, String)>) -> Vec<Machine> {
    settings.push(("ASSIZE_DATABASE", format!("postgres://assize@{HUB}/postgres")));
    settings.push(("ASSIZE_WORKER_TOKEN", WORKER_TOKEN.to_owned()));
    let machine = |number| {
        let mut site = Site::new();
        if number < 4 {
            site.env.extend(settings.clone());
            return Machine::new(number, site, SERVE);
        }
        site.env = vec![("ASSIZE_TOKEN", WORKER_TOKEN.to_owned())];
        Machine::new(
            number,
            site,
            &format!("worker --server http://{HUB}:8080 --jobs 1 --name {number}"),
        )
    };
    (2..7).map(machine).collect()
}

/// Sends it until it is acknowledged, and waits for its verdict. Returns its id.
fn see_through(admin: &Client, number: usize) -> i64 {
    let ((source, verdict), mut id) = (source(number), None);
    let patient = |method, path: &str| admin.request(method, path).timeout(Duration::from_secs(4));
    eventually(|| {
        let request = patient("POST", "submissions").header("Idempotency-Key", number);
        id = send(request.json(&submission(source))).json["id"].as_i64();
        id.is_some()
    });
    let mut found = serde_json::Value::Null;
    eventually(|| {
        found = send(patient("GET", &format!("submissions/{}?wait=3", id.unwrap()))).json;
        found["status"] == "done"
    });
    assert_eq!(found["verdict"], verdict, "{found}");
    id.unwrap()
}

/// By rounds, a fault outlasts a lease, is over within one, or outlasts the database's patience with a transaction.
fn inflict(step: usize, machines: &mut [Machine], postgres: &Postgres) -> Fault {
    let ((fault, place), round) = (FAULTS[step % FAULTS.len()], step / FAULTS.len());
    let machine =
        &mut machines[if place < 2 { (place + round) % 2 } else { 2 + (place + round) % 3 }];
    let last = || thread::sleep(Duration::from_millis([4500, 1500, 12_000][round % 3]));
    match fault {
        Fault::Kill => (machine.kill(), last(), machine.start()).2,
        Fault::Pause => (machine.signal(Signal::STOP), last(), machine.signal(Signal::CONT)).2,
        Fault::Cut => (machine.connect(false), last(), machine.connect(true)).2,
        Fault::RestartDatabase => (postgres.stop(), postgres.start()).1,
    }
    fault
}

#[test]
#[ignore = "it needs a network of its own, which scripts/check-faults gives it"]
fn none_is_lost_stuck_or_counted_twice() {
    network::make_hub();
    let total: usize = env::var("ASSIZE_FAULT_SUBMISSIONS").unwrap().parse().unwrap();
    let (mut hub, postgres) = (Site::new(), Postgres::listening(HUB));
    let (_s3, settings) = start_s3(&hub);
    let mut machines = start_machines(settings);
    let servers = machines[..2].iter().map(|one| format!("{}:8080", one.address).parse().unwrap());
    network::balance(&format!("{HUB}:8080"), servers.collect());
    hub.admin = Client::new(&format!("http://{HUB}:8080"), [0; 4]).with(ADMIN_TOKEN);
    eventually(|| hub.admin.get("queue").json["workers"][2]["online"] == true);
    assert_eq!(hub.upload("sum?wait=60", PROBLEM).is(201)["state"], "ready");

    // Clients are held back so that every kind of fault has its share of the submissions.
    let (steps, began) = (total.div_ceil(400) * FAULTS.len(), Instant::now());
    let (next, step, mut counts) = (AtomicUsize::new(0), AtomicUsize::new(0), BTreeMap::new());
    let client = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let ids = numbers.take_while(|&number| number < total).map(|number| {
            eventually(|| number * steps / total < step.load(Relaxed));
            see_through(&hub.admin, number)
        });
        Vec::from_iter(ids)
    };
    let mut ids = thread::scope(|scope| {
        let clients = [(); CLIENTS].map(|()| scope.spawn(client));
        for number in 0..steps {
            step.store(number + 1, Relaxed);
            eventually(|| next.load(Relaxed) > number * total / steps + CLIENTS);
            thread::sleep(Duration::from_millis(300));
            *counts.entry(inflict(number, &mut machines, &postgres)).or_insert(0) += 1;
        }
        clients.map(|client| client.join().unwrap()).concat()
    });

    ids.sort_unstable();
    ids.dedup();
    let count =
        |query| postgres.value(&format!("SELECT COUNT(*) FROM {query}")).parse::<usize>().unwrap();
    let tables = ["submissions", "judgements", "changes WHERE kind = 'submission'", "jobs"];
    assert_eq!((ids.len(), tables.map(count)), (total, [total, total, 2 * total, 0]));
    assert!(!machines.iter_mut().any(Machine::has_ended));
    let logs = String::from_iter(machines.iter().map(|machine| machine.site.log()));
    let (retries, time) = (logs.matches("will be tried again").count(), began.elapsed());
    println!(
        "{total} judged rightly in {time:.0?}, through {counts:?}, with {retries} jobs tried again"
    );
}
