//! The server, four hours into the contest.

use std::fs;
use std::process::Command;
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::Result;
use crate::client::Client;
use crate::fixture::{Fixture, output};
use crate::of_tests::contest::ADDS;
use crate::serving::{run_sql, unstarted_site};
use crate::site::{Site, zip};

pub const TEAMS: usize = 2000;
pub const PAGES: usize = 10;
const PROBLEMS: usize = 12;
const TESTS: usize = 20;
const SUBMISSIONS: usize = 50_000;

pub struct Arena {
    pub site: Site,
    /// Each team's login.
    pub tokens: Vec<String>,
    /// That of the process that made the contest, before it was restarted.
    first_peak_mib: f64,
}

impl Arena {
    pub fn new(fixture: &Fixture) -> Result<Self> {
        let (mut site, mut files) = (unstarted_site(fixture)?, Vec::new());
        for problem in 1..=PROBLEMS {
            let mut add = |path: &str, text: &str| {
                files.push((format!("p{problem:02}/{path}"), text.to_owned()))
            };
            add(
                "problem.yaml",
                "problem_format_version: 2025-09\nname: Sum\nlimits: {time_limit: 10}",
            );
            for test in 0..if problem == PROBLEMS { 1 } else { TESTS } {
                add(&format!("data/secret/{test}.in"), &format!("{test} 7\n"));
                add(&format!("data/secret/{test}.ans"), &format!("{}\n", test + 7));
            }
        }
        let files = Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text)));
        let rows = (0..TEAMS).map(|n| format!("\nTeam {n},University {},Site {}", n % 400, n % 20));
        let roster = format!("Team,Organisation,Site{}", String::from_iter(rows));
        let contest = site.start(&[]).contest("cup", &files, &roster);
        let start = output(Command::new("date").args(["-ud", "4 hours ago", "+%FT%T"]))?;
        contest.set(&[("start", start.trim()), ("sure", "true"), ("freeze", "")]).is(303);

        // One address may log in only 600 times in a minute.
        let mut tokens = Vec::new();
        for (slips, last) in contest.slips.chunks(500).zip(1..) {
            let client = Client::new(&contest.site.admin.url, [127, 0, 1, last]);
            for slip in slips {
                let login = json!({ "name": slip.account, "password": slip.password });
                let login = client.post("login", login).json;
                tokens.push(login["token"].as_str().ok_or("a team cannot log in")?.to_owned());
            }
        }
        let mut arena = Self { site, tokens, first_peak_mib: 0.0 };
        arena.solve(0, 1);
        let script = include_str!("history.sql").replace("$SUBMISSIONS", &SUBMISSIONS.to_string());
        run_sql(&arena.site, &script)?;
        arena.first_peak_mib = arena.peak_mib()?;
        arena.site.start(&[]);
        Ok(arena)
    }

    fn solve(&self, team: usize, problem: usize) {
        let files = json!([{ "data": BASE64_STANDARD.encode(zip(&[("sum.py", ADDS)])) }]);
        let body = json!({ "problem_id": format!("p{problem:02}"), "language_id": "python3", "files": files });
        let team = self.site.admin.with(&self.tokens[team]);
        let made = team.post("/api/contests/cup/submissions", body).is(201);
        let path = format!("submissions/{}?wait=60", made["id"].as_str().unwrap_or_default());
        assert_eq!(team.get(&path).is(200)["verdict"], "AC");
    }

    /// Nobody has at first, so the scoreboard's count for it tells which verdicts a viewer has seen.
    pub fn solve_last_problem(&self, team: usize) {
        self.solve(team, PROBLEMS);
    }

    /// When the server stored each of those verdicts, from the first.
    pub fn times_of_solves(&self) -> Result<Vec<SystemTime>> {
        let query = format!(
            "SELECT created_at FROM judgements WHERE submission_id > {SUBMISSIONS} ORDER BY 1"
        );
        let time = |line: &str| Ok(SystemTime::UNIX_EPOCH + Duration::from_millis(line.parse()?));
        run_sql(&self.site, &query)?.lines().map(time).collect()
    }

    pub fn read_scoreboard(&self, team: usize, page: usize) {
        let request =
            self.site.stranger().request("GET", &format!("/contests/cup/scoreboard?page={page}"));
        let request = request.header("Cookie", format!("assize={}", self.tokens[team % TEAMS]));
        let html = request.send().and_then(|page| page.error_for_status()?.bytes());
        assert!(html.expect("the page is refused").ends_with(b"</html>"));
    }

    /// The kernel's own high-water mark.
    pub fn peak_mib(&self) -> Result<f64> {
        let server = self.site.server.as_ref().ok_or("the server is not running")?;
        let status = fs::read_to_string(format!("/proc/{}/status", server.0.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        Ok(self.first_peak_mib.max(kib.ok_or("no VmHWM")?.trim().parse::<f64>()? / 1024.0))
    }
}
