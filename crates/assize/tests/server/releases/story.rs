//! A site's life, lived through its pages, its APIs and `assize admin`, so that it stores some of everything.
//!
//! What is expected of it later must hold on any date. So a course's dates are long past or far off, the problems for
//! practice are in no contest, and what the clock could hide is read by staff.

use std::fs;

use serde_json::{Value, json};

use super::{Exchange, Expected, Login, Transcript, in_repository};
use crate::client::{Client, submission};
use crate::contest::{ADDS, MULTIPLIES, PROBLEMS};
use crate::course::TESTS;
use crate::session::{Fields, Session, Slip, find};
use crate::site::{RIGHT, SUM, Site, WRONG, eventually};

pub const CONTESTS: [&str; 2] = ["cup", "open"];
pub const COURSE: &str = "algo";
const PASSWORD: &str = "its password";

/// One example of each kind, with a solution that fails and one that passes.
const EXAMPLES: [(&str, &str, &str); 8] = [
    ("courier", "submissions/wrong_answer/digits.py", "submissions/accepted/base26.py"),
    ("fence", "submissions/wrong_answer/rounded.py", "submissions/accepted/fence.py"),
    ("herd", "submissions/wrong_answer/as_text.py", "submissions/accepted/streams.py"),
    ("median", "submissions/wrong_answer/mean.py", "reference.py"),
    ("orchard", "submissions/partially_accepted/rounded.py", "submissions/accepted/formula.py"),
    ("queens", "submissions/partially_accepted/knights", "submissions/accepted/full"),
    ("stack", "submissions/wrong_answer/queue.py", "reference/stack.py"),
    ("well", "submissions/run_time_error/gives_up.py", "submissions/accepted/halve.py"),
];

/// Every type, and a value of each.
const TYPES: &str = r#"[function]
signature = "Box(a: bool, b: string?, c: map[string, float], d: tuple[int, int], e: linked_list[int], f: tree[int])"
methods = ["sort(mut xs: list[int])", "fail() -> int"]
unordered = "deep"
[[function.calls]]
arguments = '[true, null, {"x": 0.5}, [1, 2], [3], [4, null, 5]]'
steps = [{ method = "sort", arguments = [[2, 1]], changes = { xs = [1, 2] } }, { method = "fail", raises = true }]"#;

const SUBTASKS: Fields<'_> = &[
    (
        "parts/problem.yaml",
        "problem_format_version: 2025-09\ntype: scoring\nlimits: {time_limit: 10}",
    ),
    ("parts/statement/problem.en.tex", "\\problemname{Parts}\nPrint $a + b$, in two subtasks."),
    ("parts/attachments/hint.txt", "Add them."),
    ("parts/data/secret/even/test_group.yaml", "max_score: 30"),
    ("parts/data/secret/even/1.in", "2 2\n"),
    ("parts/data/secret/even/1.ans", "4\n"),
    ("parts/data/secret/odd/test_group.yaml", "max_score: 70"),
    ("parts/data/secret/odd/1.in", "3 4\n"),
    ("parts/data/secret/odd/1.ans", "7\n"),
];

const TEAMS: &str = "Team,ICPC id,Organisation,Country,Site,Seat,Status
Ants,4711,Hill College,NLD,North,A1,official
Bées,,Hive School,,South,B2,official
Cats,,,,South,,unofficial";

const CLASS: &str = "Name,Account,Email,Student id,Canvas id,Section,Role
Ada Quill,ada,ada@example.org,007,41,Morning,student
Bo Reed,bo,bo@example.org,008,42,Evening,student
Cy Stone,cy,cy@example.org,009,43,Evening,student
Tam Vale,tam,tam@example.org,,,,TA";

/// It leaves the server running, with no worker and with jobs in the queue.
pub fn play(site: &mut Site) -> Transcript {
    let mut story = Transcript::default();
    site.start(&["--no-worker", "--recheck", "100"]);
    story.worker_token = site.worker_token();
    let worker = site.worker(&story.worker_token, &["--name", "bench"]);
    let root = story.introduce("root", PASSWORD, site.member("root", "admin"));
    let pat = story.introduce("pat", PASSWORD, site.member("pat", "participant")).api();
    root.post("/accounts", &[("do", "open")]).is(303);
    site.token(json!({ "name": "a portal", "account": "pat", "requests_per_minute": 9000 }));
    story.archive(site, &pat);
    story.runs(&pat);
    story.final_contest(site);
    story.frozen_contest(site);
    story.course(site);
    worker.stop();
    story.queue(site, &pat);
    story.page("root", "/audit", &["Opened sign-up", "/api/v1/problems/sum"]);
    story.page("root", "/queue", &["bench", "lent"]);
    story.page("pat", "/signup", &["password"]);
    story
}

/// A request that hands in one of an example's solutions, which is a file or a folder.
fn solution(problem: &str, path: &str) -> Value {
    let path = in_repository(&format!("examples/{problem}/{path}"));
    let paths = match fs::read_dir(&path) {
        Ok(folder) => folder.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![path],
    };
    let file = |path: &std::path::PathBuf| json!({ "name": path.file_name().unwrap().to_str(), "text": fs::read_to_string(path).unwrap() });
    json!({ "problem": problem, "files": Vec::from_iter(paths.iter().map(file)) })
}

fn exchange(who: &str, path: &str, expected: Expected) -> Exchange {
    Exchange { who: who.to_owned(), path: path.to_owned(), body: None, expected }
}

impl Transcript {
    fn introduce(&mut self, name: &str, password: &str, session: Session) -> Session {
        let login = Login { password: password.to_owned(), token: session.api().token.unwrap() };
        self.logins.insert(name.to_owned(), login);
        session
    }

    fn admit(&mut self, site: &Site, Slip { account, password, .. }: &Slip) -> Session {
        self.introduce(account, password, site.log_in(account, password))
    }

    fn page(&mut self, who: &str, path: &str, phrases: &[&str]) {
        let phrases = phrases.iter().map(|&phrase| phrase.to_owned()).collect();
        self.stored.push(exchange(who, path, Expected::Phrases(phrases)));
    }

    fn later(&mut self, who: &str, path: &str, expected: Value) {
        self.resumed.push(exchange(who, &format!("{path}?wait=60"), Expected::Json(expected)));
    }

    fn archive(&mut self, site: &Site, pat: &Client) {
        for (problem, fails, _) in EXAMPLES {
            let folder = in_repository(&format!("examples/{problem}"));
            site.assize(&["admin", "import", "--open", folder.to_str().unwrap()], 0);
            site.admin.get(&format!("problems/{problem}/versions/1?wait=60")).is(200);
            let limits = json!({ "time_limit_seconds": 20, "memory_limit_bytes": 512 << 20 });
            site.admin.call("PATCH", &format!("problems/{problem}"), limits).is(200);
            pat.post("submissions?wait=60", solution(problem, fails)).is(201);
        }
        site.admin.post("problems/orchard/versions/2/verify?wait=60", json!(null)).is(200);
        let broken = format!("reference = 'r.py'\n{SUM}");
        for (problem, files, state) in [
            ("types", &[("assize.toml", TYPES)][..], "ready"),
            ("sum", &[("assize.toml", SUM)], "ready"),
            ("sum", &[("assize.toml", &broken), ("r.py", WRONG)], "failed"),
        ] {
            let version = site.upload(&format!("{problem}?open=true&wait=60"), files).is(201);
            assert_eq!(version["state"], state, "{version}");
        }
        pat.judged(pat.submit("def solve(:"));
        let wrong = pat.submit(WRONG);
        pat.judged(wrong);
        site.admin.post("rejudges", json!({ "submission": wrong })).is(202);
        pat.judged(wrong);
        self.page("pat", "/problems", &["The Orchard", "A stack", "The Well"]);
        self.page("pat", "/problems/fence", &["Fence", "<math", "fence.svg"]);
        self.page("pat", "/problems/fence/files/fence.svg", &["<svg"]);
        self.page("pat", "/problems/median", &["The median", "numbers"]);
        self.page("root", "/problems/orchard/manage", &["rounded.py", "outer_ring.py"]);
        self.page("root", &format!("/submissions/{wrong}"), &["31337", "31338", "bench"]);
    }

    fn runs(&mut self, pat: &Client) {
        let files = json!([{ "name": "a.py", "text": "print(1 / int(input()))" }]);
        let run = pat.post("runs?wait=60", json!({ "files": files, "inputs": ["4", "0"] })).is(201);
        let path = format!("runs/{}", run["id"].as_str().unwrap());
        self.stored.push(exchange("pat", &path, Expected::Json(run)));
        let asked = json!({ "language_id": 71, "source_code": "print(input())", "stdin": "a", "expected_output": "b" });
        let run = pat.post("/judge0/submissions?wait=true&fields=*", asked).is(201);
        let path = format!("/judge0/submissions/{}?fields=*", run["token"].as_str().unwrap());
        self.stored.push(exchange("pat", &path, Expected::Json(run)));
    }

    fn final_contest(&mut self, site: &Site) {
        let contest = site.contest(CONTESTS[0], PROBLEMS, TEAMS);
        let (jury, bees) = (&contest.jury, contest.team("Bées"));
        let ants = self.admit(site, &contest.slips[0]);
        let rules = [("name", "The Cup"), ("penalty", "17"), ("gold", "1"), ("silver", "1")];
        contest.set(&[&rules[..], &[("languages", "python3")]].concat()).is(303);
        contest.press("start").submit(&ants, "A", MULTIPLIES);
        let solved = contest.submit(&ants, "A", ADDS).to_string();
        jury.post(&contest.at("/manage/balloons"), &[("delivered", &solved)]).is(303);
        let struck = contest.submit(&bees, "A", MULTIPLIES);
        jury.post(&contest.at(&format!("/submissions/{struck}")), &[("do", "ignore")]).is(303);
        let overruled = contest.press("freeze").submit(&bees, "B", MULTIPLIES);
        contest.rule(overruled, &[("verdict", "AC")]).is(303);
        contest.ask(&ants, "May b be zero?");
        jury.post(&contest.at("/clarifications/1"), &[("do", "team"), ("text", "It may.")]).is(303);
        contest.ask(jury, "Lunch is served.");
        jury.post(&contest.rejudge(""), &[("do", "apply")]).is(303);
        contest.press("end").press("finalise").press("thaw");
        // A final contest keeps the version that it had.
        site.admin.call("PATCH", "problems/add", json!({ "time_limit_seconds": 11 })).is(200);
        let (team, said) = (&contest.slips[0].account, ["May b be zero?", "It may.", "Lunch is"]);
        self.page(team, &contest.at("/clarifications"), &said);
        self.page("root", &contest.at("/problems/A"), &["Two heaps", "2 2"]);
        self.page("root", &contest.at("/scoreboard"), &["The Cup", "Bées", "Hill College"]);
        self.page("root", &contest.team_page("Ants"), &["A1", "North", team]);
        self.page("root", &contest.at("/manage/rejudgings"), &["To be sure"]);
        self.page("root", &contest.at("/manage/audit"), &["from WA to AC: The jury says so"]);
    }

    fn frozen_contest(&mut self, site: &Site) {
        let contest = site.contest(CONTESTS[1], SUBTASKS, "Owls\nMoles");
        let owls = contest.team("Owls");
        contest.set(&[("scoring", "Ioi"), ("open", "true")]).is(303);
        contest.set_status("Moles", "Disqualified").is(303);
        contest.press("start").submit(&owls, "A", "print(4)");
        contest.press("freeze").submit(&owls, "A", "print(7)");
        let preview = contest.press("end").rejudge("");
        assert_eq!(contest.standings(&contest.jury, &["team", "score"])[0], "Owls 100");
        self.page("root", &preview, &["To be sure", "2 of 2"]);
        self.page("root", &contest.at("/problems/A"), &["in two subtasks", "hint.txt"]);
    }

    fn course(&mut self, site: &Site) {
        let course = site.course(COURSE, CLASS);
        let slip = |account| course.slips.iter().find(|slip| slip.account == account).unwrap();
        let [ada, bo] = ["ada", "bo"].map(|account| self.admit(site, slip(account)));
        let rules = [
            ("release", "2020-01-01T08:00"),
            ("due", "2020-02-02T12:00"),
            ("late", "2900-03-03T12:00"),
            ("penalty", "20"),
            ("period", "Once"),
            ("attempts", "4"),
            ("team_size", "3"),
            ("points", "50"),
            ("manual_points", "10"),
            ("files", "sum.py"),
            ("languages", "python3"),
        ];
        let sum = course.assign("sum", &[("assize.toml", TESTS)], &rules);
        let press = |who: &Session, button, field, value: &str| {
            who.post(&sum, &[("form", "partners"), ("do", button), (field, value)]).is(303);
        };
        ["bo", "cy"].iter().for_each(|partner| press(&ada, "invite", "partner", partner));
        press(&bo, "accept", "other", &course.id("ada"));
        let (struck, work) = (course.submit(&bo, "sum", WRONG), course.submit(&ada, "sum", RIGHT));
        let (teacher, dossier) = (&course.teacher, course.dossier("sum", "ada"));
        teacher.post(&struck, &[("do", "strike")]).is(303);
        let extension = [("form", "extension"), ("due", "2950-04-04T12:00"), ("attempts", "2")];
        teacher.post(&course.dossier("sum", "bo"), &extension).is(303);
        let seen = find(&teacher.read(&dossier), r#"name="seen" value="(\w+)""#);
        let mark = [("form", "mark"), ("points", "7.5"), ("comment", "Tidy work"), ("seen", &seen)];
        teacher.post(&dossier, &mark).is(303);
        let past = [rules[0], ("counts", "Latest"), ("tells_score", "true")];
        let add = course.assign("add", &PROBLEMS[..7], &past);
        course.submit(&ada, "add", MULTIPLIES);
        course.replace_tests(
            "add",
            &[&PROBLEMS[..5], &[("add/data/secret/1.in", "0 0"), ("add/data/secret/1.ans", "0")]]
                .concat(),
        );
        course.regrade("add");
        course.decide("add", "apply");
        course.publish("add");
        teacher.post(&course.at("/people"), &[("do", "open")]).is(303);
        assert_eq!(course.grades(), ["46,1", "50,", ","]);
        let code =
            find(&teacher.read(&course.at("/people")), r"\b([a-z2-9]{4}-[a-z2-9]{4}-[a-z2-9]{4})<");
        self.page("root", &course.at("/people"), &["Tam Vale", "Morning", &code]);
        self.page(
            "root",
            &format!("{sum}/settings"),
            &["2020-01-01T08:00", "2900-03-03T12:00", "sum.py"],
        );
        self.page("root", &dossier, &["Tidy work", "7.5", "Bo Reed"]);
        self.page("root", &course.dossier("sum", "bo"), &["2950-04-04T12:00"]);
        self.page("root", &course.at("/audit"), &["Gave ada in Sum 7.5 by hand"]);
        self.page("ada", &sum, &["Bo Reed", "invited cy", "3 of 4"]);
        self.page("ada", &add, &["1 of 1"]);
        self.page("bo", &work, &["at-once", "Ada Quill"]);
    }

    /// Each of the stored problems has to judge again, so each gets a job.
    fn queue(&mut self, site: &Site, pat: &Client) {
        site.admin.call("PATCH", "problems/sum", json!({ "untrusted_workers": true })).is(200);
        let token = site.token(json!({ "name": "a lender", "worker": true, "untrusted": true }));
        let lent = site.worker(&token.token.unwrap(), &["--name", "lent"]);
        let mut ids = vec![json!(pat.submit(RIGHT))];
        eventually(|| site.log().contains("to_check"));
        lent.stop();
        for (problem, _, passes) in EXAMPLES {
            ids.push(pat.post("submissions", solution(problem, passes)).is(201)["id"].take());
        }
        for id in ids {
            self.later("root", &format!("submissions/{id}"), json!({ "verdict": "AC" }));
        }
        let files = json!([{ "name": "a.py", "text": "print(input()[::-1])" }]);
        let run = pat.post("runs", json!({ "files": files, "inputs": ["abc"] })).is(201);
        let path = format!("runs/{}", run["id"].as_str().unwrap());
        self.later("pat", &path, json!({ "results": [{ "stdout": "cba\n" }] }));
        site.upload(
            "late",
            &[("1.in", "1"), ("1.ans", "2"), ("assize.toml", "[policy]\ntime = '3s'")],
        )
        .is(201);
        self.later("root", "problems/late/versions/1", json!({ "time_limit_seconds": 3.0 }));
        let judged = Expected::Json(json!({ "account": "root", "verdict": "AC", "score": 2.0 }));
        let body = Some(submission(RIGHT));
        self.resumed.push(Exchange { body, ..exchange("root", "submissions?wait=60", judged) });
    }
}
