//! The pages in Chromium. `scripts/check` installs it with Playwright and axe-core, and names their folder.

use std::env;
use std::process::Command;

use crate::contest::{ADDS, MULTIPLIES, problems_with};
use crate::course::TESTS;
use crate::site::{SUM, Site, zip};

const STATEMENT: &str = r"Print $a + b$, where $0 \le a, b \le 10^{9}$.

![Two heaps](heaps.svg)

| $a$ | $b$ | Sum |
|---|---|---|
| 2 | 2 | `4` |";
const ROSTER: &str = "Team;Organisation;Site;Seat
Ants;North Campus;Main hall;A1
Bees;South Campus;Main hall;A2
Donaudampfschifffahrtsgesellschaftskapitänsmützenträger;Universität Wien;Annexe;B1";

#[test]
fn a_whole_contest_is_played_in_chromium() {
    let mut site = Site::new();
    site.start(&["--no-worker"]).user("head", "admin");
    let worker = site.worker(&site.worker_token(), &[]);

    let faulty = problems_with(&[
        ("add/statement/problem.en.md", STATEMENT),
        ("plus/data/secret/1.ans", "8\n"),
        ("sum/assize.toml", SUM),
    ]);
    let mut mended = problems_with(&[
        ("plus/submissions/accepted/adds.py", ADDS),
        ("plus/submissions/wrong_answer/multiplies.py", MULTIPLIES),
    ]);
    mended.retain(|(name, _)| name.starts_with("plus/"));
    site.write("contest.zip", zip(&faulty));
    site.write("plus.zip", zip(&mended));
    site.write("roster.csv", ROSTER);
    play(&site, "contest.cjs", &[worker.0.id().to_string()]);
}

#[test]
fn a_whole_assignment_is_played_in_chromium() {
    let mut site = Site::new();
    site.start(&[]).user("head", "teacher");
    site.write("sum.zip", zip(&[("assize.toml", &TESTS.replace("returns = 7778", "returns = 7"))]));
    site.write("mended.zip", zip(&[("assize.toml", TESTS)]));
    site.write("roster.csv", "\u{feff}Spring term\r\n\r\nFirst name;Last name;E-mail;Student ID\r\nZoë;Ada;ada@example.org;007\r\n;;;\r\n");
    play(&site, "course.cjs", &[]);
}

fn play(site: &Site, script: &str, more: &[String]) {
    let chromium = env::split_paths(&env::var_os("PATH").unwrap())
        .map(|folder| folder.join("chromium"))
        .find(|path| path.is_file());
    let modules = env::var("ASSIZE_TEST_NODE_MODULES").expect("scripts/check sets this variable");
    let status = Command::new("node")
        .arg(format!("{}/tests/server/browser/{script}", env!("CARGO_MANIFEST_DIR")))
        .arg(chromium.expect("scripts/install-tools installs Chromium"))
        .arg(&site.admin.url)
        .args(more)
        .current_dir(site.path(""))
        .env("NODE_PATH", modules)
        .status();
    assert!(status.unwrap().success());
}
