//! 100,000 runs on one server, many of which misbehave, and what it holds on to meanwhile.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::family::Family;
use crate::fixture::Fixture;
use crate::serving::{UNLIMITED, unstarted_site};
use crate::site::Site;
use crate::{Figure, Result};

const RUNS: usize = 100_000;
const STAGES: usize = 10;
const UNRULY: &str = include_str!("programs/unruly.c");
const WELL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/well");
const METADATA: &str = "problem_format_version: 2025-09
type: scoring
name: Soak
limits: {time_limit: 0.2, memory: 8, output: 1}
";

/// A deed of `unruly.c`, how many tests ask for it, and its verdict without and with leave to start processes.
const DEEDS: &[(&str, usize, [&str; 2])] = &[
    ("behave", 202, ["AC", "AC"]),
    ("wrong", 60, ["WA", "WA"]),
    ("crash", 60, ["RTE", "RTE"]),
    ("orphans", 60, ["SV", "AC"]),
    ("threads", 40, ["AC", "AC"]),
    ("litter", 40, ["AC", "AC"]),
    ("flood", 20, ["OLE", "OLE"]),
    ("hoard", 15, ["MLE", "MLE"]),
    ("spin", 2, ["TLE", "TLE"]),
    ("sleep", 1, ["TLE", "TLE"]),
];

/// Other languages' sources for `/runs`, of which the last does not build.
const OTHERS: &[(&str, &str)] = &[
    ("a.py", "import sys; sys.exit(len(input()) % 2)"),
    ("a.js", "console.log(require('fs').readFileSync(0).length)"),
    (
        "A.java",
        "class A { public static void main(String[] args) { System.exit(args[0].length()); } }",
    ),
    ("a.cpp", "int main( {"),
];

/// What is looked at, and by how much it may exceed its most in the first half.
const HOLDINGS: [(&str, f64); 7] = [
    ("MiB of memory", 2.0),
    ("processes", 0.0),
    ("descriptors", 0.0),
    ("mounts", 0.0),
    ("cgroups", 0.0),
    ("files", 0.0),
    ("MiB of files", 0.0),
];

pub fn run(fixture: &Fixture) -> Result<Vec<Figure>> {
    let mut site = unstarted_site(fixture)?;
    let temporary = fixture.path("temporary");
    fs::create_dir(&temporary)?;
    site.env.push(("TMPDIR", temporary.display().to_string()));
    site.start(UNLIMITED).assize(&["admin", "import", "--open", WELL], 0);
    site.start(UNLIMITED).admin.get("problems/well/versions/1?wait=60").is(200);
    upload(&site);

    let (mut runs, mut surprises, mut stages) = (0, 0, Vec::new());
    while runs < RUNS {
        while runs < (stages.len() + 1) * RUNS / STAGES {
            let (made, unexpected) = round(&site, runs)?;
            (runs, surprises) = (runs + made, surprises + unexpected);
        }
        let held = holdings(&site, &temporary)?;
        eprintln!("after {runs} runs: {held:.1?}");
        stages.push(held);
    }

    let value = format!("{surprises} in {runs} runs");
    let verdicts =
        Figure { what: "unexpected verdicts", value, target: "none", met: surprises == 0 };
    let growth = HOLDINGS.iter().enumerate().map(|(index, &(what, slack))| {
        let most = |half: &[[f64; 7]]| half.iter().map(|held| held[index]).fold(0.0, f64::max);
        let (early, late) = (most(&stages[..STAGES / 2]), most(&stages[STAGES / 2..]));
        let value = format!("at most {early:.1} in the first half, and {late:.1} in the second");
        Figure { what, value, target: "no growth", met: late <= early + slack }
    });
    Ok([verdicts].into_iter().chain(growth).collect())
}

fn upload(site: &Site) {
    let tests = DEEDS.iter().flat_map(|&(deed, count, _)| {
        (0..count).flat_map(move |number| {
            // Tests that are alike to the letter would be run once.
            let name = format!("data/secret/{number:03}-{deed}");
            [
                (format!("{name}.in"), format!("{deed} {number}")),
                (format!("{name}.ans"), "yes".into()),
            ]
        })
    });
    let tests = Vec::from_iter(tests);
    for (id, extras) in [("0", ""), ("1", "policy.processes = 8")] {
        let mut files = vec![("problem.yaml", METADATA), ("assize.toml", extras)];
        files.extend(tests.iter().map(|(name, text)| (name.as_str(), text.as_str())));
        assert_eq!(site.upload(&format!("soak-{id}?wait=60"), &files).is(201)["state"], "ready");
    }
}

/// Returns how many runs it made, builds apart, and how many of their verdicts were unexpected.
fn round(site: &Site, serial: usize) -> Result<(usize, usize)> {
    let submit = |leave: usize| {
        let files = json!([{ "name": "a.c", "text": format!("{UNRULY}// {serial}") }]);
        let body = json!({ "problem": format!("soak-{leave}"), "files": files });
        site.admin.post("submissions", body).is(201)["id"].as_i64()
    };
    let (mut runs, mut surprises) = (0, 0);
    for (leave, id) in [0, 1].map(submit).into_iter().enumerate() {
        let judged = site.admin.judged(id.ok_or("a submission has no id")?);
        for test in list(&judged["judgement"]["tests"])? {
            let name = test["name"].as_str().unwrap_or_default();
            let deed = DEEDS.iter().find(|(deed, ..)| name.ends_with(deed));
            runs += 1;
            if deed.is_none_or(|(.., verdicts)| test["verdict"] != verdicts[leave]) {
                eprintln!("unexpected: {test}");
                surprises += 1;
            }
        }
    }
    for (file, verdict) in [("accepted/halve.py", "AC"), ("run_time_error/gives_up.py", "RTE")] {
        let text = fs::read_to_string(format!("{WELL}/submissions/{file}"))?;
        let body = json!({ "problem": "well", "files": [{ "name": "a.py", "text": text }] });
        let judged = site.admin.post("submissions?wait=60", body).is(201);
        let tests = list(&judged["judgement"]["tests"])?;
        runs += tests.iter().filter(|test| !test["verdict"].is_null()).count();
        surprises += usize::from(judged["verdict"] != verdict);
    }
    for (name, text) in OTHERS {
        let body = json!({ "files": [{ "name": name, "text": text }], "inputs": ["a", "bb"] });
        runs += list(&site.admin.post("runs?wait=60", body).is(201)["results"])?.len();
    }
    Ok((runs, surprises))
}

fn list(value: &Value) -> Result<&Vec<Value>> {
    Ok(value.as_array().ok_or("an answer lacks its results")?)
}

/// The figures for [`HOLDINGS`], at rest. The database is left out, as it has to keep the submissions.
fn holdings(site: &Site, temporary: &Path) -> Result<[f64; 7]> {
    thread::sleep(Duration::from_secs(2));
    let family = Family::of(site.server.as_ref().ok_or("there is no server")?.0.id());
    let mounts: usize = family.read("mountinfo").map(|table| table.lines().count()).sum();
    let mut cgroups = 0;
    walk("/sys/fs/cgroup".as_ref(), &mut |name, _| {
        cgroups += usize::from(name.starts_with("assize-"))
    });
    let (mut files, mut bytes) = (0, 0);
    for folder in [site.path("cache").as_ref(), site.path("data").as_ref(), temporary] {
        walk(folder, &mut |name, size| {
            if !name.starts_with("assize.db") {
                (files, bytes) = (files + 1, bytes + size);
            }
        });
    }
    let [processes, descriptors, mounts, cgroups, files] =
        [family.0.len(), family.count("fd"), mounts, cgroups, files].map(|count| count as f64);
    let mib = bytes as f64 / f64::from(1 << 20);
    Ok([family.mib("Pss_Anon"), processes, descriptors, mounts, cgroups, files, mib])
}

/// Gives `visit` the name and the size of everything beneath `folder`.
fn walk(folder: &Path, visit: &mut dyn FnMut(&str, u64)) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(state) = entry.metadata() else { continue };
        visit(&entry.file_name().to_string_lossy(), state.len());
        if state.is_dir() {
            walk(&entry.path(), visit);
        }
    }
}
