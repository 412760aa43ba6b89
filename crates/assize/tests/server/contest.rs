//! A contest that is made and run through its pages.

use crate::client::Answer;
use crate::session::{Fields, Session, Slip, find, slips};
use crate::site::{Site, eventually, zip};

pub const ADDS: &str = "print(sum(map(int, input().split())))";
/// It passes the sample.
pub const MULTIPLIES: &str = "a, b = map(int, input().split()); print(a * b)";

/// The problems A and B, both of which [`ADDS`] solves.
pub const PROBLEMS: Fields<'_> = &[
    ("add/problem.yaml", "problem_format_version: 2025-09\nname: Add\nlimits: {time_limit: 10}"),
    ("add/statement/problem.en.md", "Print $a + b$.\n\n![Two heaps](heaps.svg)"),
    (
        "add/statement/heaps.svg",
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="9"/>"#,
    ),
    ("add/data/sample/1.in", "2 2\n"),
    ("add/data/sample/1.ans", "4\n"),
    ("add/data/secret/1.in", "31337 1\n"),
    ("add/data/secret/1.ans", "31338\n"),
    ("plus/problem.yaml", "problem_format_version: 2025-09\nname: Plus\nlimits: {time_limit: 10}"),
    ("plus/statement/problem.en.md", "Print $a + b$ again."),
    ("plus/data/secret/1.in", "3 4\n"),
    ("plus/data/secret/1.ans", "7\n"),
];

/// The same, with these files added or replaced.
pub fn problems_with<'a>(changes: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let is_kept = |(name, _): &&(&str, &str)| changes.iter().all(|(changed, _)| changed != name);
    PROBLEMS.iter().filter(is_kept).chain(changes).copied().collect()
}

pub struct Contest<'a> {
    pub site: &'a Site,
    /// What its pages' addresses start with.
    pub root: String,
    /// The account `jury-KEY`, whose password is `its password`.
    pub jury: Session,
    pub slips: Vec<Slip>,
}

impl Site {
    /// One that has not started, with these files as its zip. `roster` is teams' names on their lines, or CSV.
    pub fn contest(&self, key: &str, files: Fields<'_>, roster: &str) -> Contest<'_> {
        let jury = self.member(&format!("jury-{key}"), "jury");
        let package = ("package", "contest.zip", &*zip(files));
        let made = jury.upload("/contests/new", &[("name", key)], &[package]);
        assert!([200, 303].contains(&made.status), "{}", made.text);
        let (root, slips) = (format!("/contests/{key}"), slips(&made.text));
        let mut contest = Contest { site: self, root, jury, slips };
        if !roster.is_empty() {
            contest.slips = self::slips(&contest.enrol(roster).shows(200));
        }
        eventually(|| !contest.jury.read(&contest.at("/manage/problems")).contains("Preparing"));
        contest
    }
}

impl Contest<'_> {
    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.root)
    }

    pub fn enrol(&self, roster: &str) -> Answer {
        self.jury.upload(&self.at("/manage/teams"), &[("form", "roster"), ("names", roster)], &[])
    }

    /// Logs in as the team of this name.
    pub fn team(&self, name: &str) -> Session {
        let slip = self.slips.iter().find(|slip| slip.team == name).unwrap();
        self.site.log_in(&slip.account, &slip.password)
    }

    /// A button of the control page: `start`, `freeze`, `end`, `thaw`, `finalise`, `reopen` or `publish`.
    #[track_caller]
    pub fn press(&self, button: &str) -> &Self {
        self.jury.post(&self.at("/manage"), &[("do", button)]).is(303);
        self
    }

    /// Sends the form of settings as it is shown, but for these fields.
    pub fn set(&self, changes: Fields<'_>) -> Answer {
        self.jury.edit(&self.at("/manage/settings"), changes)
    }

    /// The address of the jury's page about a team.
    pub fn team_page(&self, name: &str) -> String {
        let pattern = format!(r#"href="([^"]*)"><bdi>{}</bdi>"#, regex_lite::escape(name));
        find(&self.jury.read(&self.at("/manage/teams")), &pattern)
    }

    /// `Official`, `Unofficial`, `Hidden` or `Disqualified`.
    pub fn set_status(&self, team: &str, status: &str) -> Answer {
        self.jury.edit(&self.team_page(team), &[("status", status)])
    }

    /// Hands in a Python program.
    pub fn send(&self, who: &Session, label: &str, code: &str) -> Answer {
        let nonce = uuid::Uuid::new_v4().to_string();
        let fields = [("form", "editor"), ("do", "submit"), ("nonce", &nonce)];
        let file = ("files", "solution.py", code.as_bytes());
        who.upload(&self.at(&format!("/problems/{label}")), &fields, &[file])
    }

    /// The same, and returns its id once it has been judged.
    #[track_caller]
    pub fn submit(&self, who: &Session, label: &str, code: &str) -> i64 {
        let id = find(&self.send(who, label, code).leads_to(), r"/(\d+)$").parse().unwrap();
        self.site.admin.judged(id);
        id
    }

    /// Overrides a submission's verdict.
    pub fn rule(&self, id: i64, fields: Fields<'_>) -> Answer {
        let fields = [fields, &[("form", "rule"), ("reason", "The jury says so")]].concat();
        self.jury.post(&self.at(&format!("/submissions/{id}")), &fields)
    }

    /// Rejudges those that match a query, and returns the preview's address once that is complete.
    #[track_caller]
    pub fn rejudge(&self, query: &str) -> String {
        let list = self.at(&format!("/submissions?{query}"));
        let preview = self.jury.post(&list, &[("reason", "To be sure")]).leads_to();
        eventually(|| self.jury.read(&preview).contains("Waits for your decision"));
        preview
    }

    #[track_caller]
    pub fn ask(&self, who: &Session, text: &str) {
        who.post(&self.at("/clarifications"), &[("form", "say"), ("text", text)]).is(303);
    }

    /// These columns of the results as CSV, with a space between them, for each team from the first.
    #[track_caller]
    pub fn standings(&self, who: &Session, columns: &[&str]) -> Vec<String> {
        let csv = who.read(&self.at("/results.csv"));
        let mut rows = csv.trim_start_matches('\u{feff}').lines().map(|row| row.split(','));
        let header = Vec::from_iter(rows.next().unwrap());
        let place = |column| header.iter().position(|name| name == column).unwrap();
        let cells = |row: Vec<&str>| {
            Vec::from_iter(columns.iter().map(|column| row[place(column)])).join(" ")
        };
        rows.map(|row| cells(row.collect())).collect()
    }
}
