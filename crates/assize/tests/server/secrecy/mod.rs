//! Nothing that the server answers gives a contest's secrets away.

mod courses;
mod sweep;

use rustix::process::Signal;
use serde_json::json;

use self::sweep::Surface::{ContestApi, EventFeed, Judge0, NativeApi, Pages, Streams};
use self::sweep::{Address, Addresses, Reader, Surface, surfaces};
use crate::contest::{ADDS, Contest, problems_with};
use crate::session::Fields;
use crate::site::{Process, Site};

// Each secret has a word of its own.
const TITLE: &str = "Zanzibar";
const STATEMENT: &str = "Xylophone";
const FIGURE: &str = "Flamingo";
const PDF: &str = "Pelican";
const SAMPLE: &str = "4815162342";
const HINT: &str = "Hurricane";
const TEST_NAME: &str = "narwhal";
const TEST_INPUT: &str = "7310585526";
const TEST_ANSWER: &str = "7310585633";
const SOURCE: &str = "Sassafras";
const QUESTION: &str = "Quicksilver";
const HIDDEN_TEAM: &str = "Wombats";

const FILES: Fields<'_> = &[
    (
        "add/problem.yaml",
        "problem_format_version: 2025-09\nname: Zanzibar\nlimits: {time_limit: 10}",
    ),
    ("add/statement/problem.en.md", "Xylophone ![](heaps.svg)"),
    ("add/statement/heaps.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" id="Flamingo"/>"#),
    ("add/statement/problem.sv.pdf", "%PDF-1.4 Pelican"),
    ("add/data/sample/1.in", "4815162342 0\n"),
    ("add/data/sample/1.ans", "4815162342\n"),
    ("add/data/secret/narwhal.in", "7310585526 107\n"),
    ("add/data/secret/narwhal.ans", "7310585633\n"),
];
/// It fails only the last hidden test, and repeats its input on both of its outputs.
const ECHOES: &str = "import sys
a, b = map(int, input().split())
print(a, file=sys.stderr)
print(a if b == 107 else a + b)";

const PARTS: &[(&str, &[&str])] = &[
    ("{contest}", &["cup"]),
    ("{problem}", &["A", "add"]),
    ("{file}", &["heaps.svg", "problem.sv.pdf", "0"]),
    ("{id}", &["1", "2", "3"]),
    ("{version}", &["1"]),
    ("{language}", &["python3"]),
];

struct Scene<'a> {
    contest: Contest<'a>,
    addresses: Addresses,
    worker: Process,
    public: Reader,
    /// The team that must not learn what the others do.
    ants: Reader,
    admin: Reader,
}

#[test]
fn no_page_api_or_feed_leaks_problems_hidden_tests_or_frozen_results() {
    let mut site = Site::new();
    site.start(&["--no-worker", "--account-rate", "1000000", "--address-rate", "1000000"]);
    let worker = site.worker(&site.worker_token(), &[]);
    let roster = format!("Team,Site\nAnts,Hall\nBees,Hall\n{HIDDEN_TEAM},Hall");
    let contest = site.contest("cup", &problems_with(FILES), &roster);
    let scene = Scene {
        addresses: Addresses::of(&site, PARTS),
        worker,
        public: Reader { session: site.guest(), api: site.stranger() },
        ants: Reader::of(contest.team("Ants")),
        admin: Reader::of(site.member("root", "admin")),
        contest,
    };
    // A guest's forms are tied to a cookie, which comes with the first page.
    scene.public.session.read("/login");
    // The archive is as open as it can be.
    scene.admin.session.post("/accounts", &[("do", "open")]).is(303);
    site.admin.call("PATCH", "problems/add", json!({ "open": true, "show_verdict": true })).is(200);
    scene.contest.set_status(HIDDEN_TEAM, "Hidden").is(303);

    scene.problems_wait_for_the_start();
    scene.tests_and_others_affairs_stay_hidden();
    scene.results_wait_for_the_thaw();
}

impl Scene<'_> {
    /// The jury is told each secret on those surfaces, and neither outsider is told any anywhere.
    #[track_caller]
    fn assert_kept(&self, secrets: &[(&str, &[Surface])]) {
        let [public, ants, admin] = self.readers().map(|reader| self.addresses.sweep(reader));
        for (secret, for_the_jury) in secrets {
            let leaks = [public.telling(secret), ants.telling(secret)];
            assert!(leaks.iter().all(Vec::is_empty), "{secret} is told at {leaks:?}");
            assert_eq!(surfaces(&admin.telling(secret)), *for_the_jury, "{secret}");
        }
    }

    fn problems_wait_for_the_start(&self) {
        let contest = &self.contest;
        let hint = [("problem", "1"), ("text", HINT)];
        contest.jury.post(&contest.at("/clarifications"), &hint).is(303);
        let secrets: [(_, &[_]); _] = [
            (TITLE, &[Pages, Streams, NativeApi, ContestApi, EventFeed]),
            (STATEMENT, &[Pages]),
            (FIGURE, &[Pages]),
            (SAMPLE, &[Pages]),
            (PDF, &[Pages, ContestApi]),
            (HINT, &[Pages, ContestApi, EventFeed]),
        ];
        self.assert_kept(&secrets);

        contest.press("start");
        for sweep in [&self.public, &self.ants].map(|reader| self.addresses.sweep(reader)) {
            assert_eq!(secrets.iter().find(|(secret, _)| sweep.telling(secret).is_empty()), None);
        }
    }

    fn tests_and_others_affairs_stay_hidden(&self) {
        let (contest, bees) = (&self.contest, Reader::of(self.contest.team("Bees")));
        contest.submit(&contest.team(HIDDEN_TEAM), "A", &format!("{ADDS} # {SOURCE}"));
        contest.submit(&self.ants.session, "A", ECHOES);
        contest.ask(&bees.session, QUESTION);
        contest
            .jury
            .post(&contest.at("/clarifications/2"), &[("do", "team"), ("text", QUESTION)])
            .is(303);
        let run = json!({ "language_id": 71, "source_code": format!("# {SOURCE}") });
        bees.api.post("/judge0/submissions?wait=true", run).is(201);
        self.assert_kept(&[
            (TEST_NAME, &[Pages, NativeApi]),
            (TEST_INPUT, &[Pages, NativeApi]),
            (TEST_ANSWER, &[Pages, NativeApi]),
            (SOURCE, &[Pages, NativeApi, Judge0]),
            (QUESTION, &[Pages, ContestApi, EventFeed]),
            (HIDDEN_TEAM, &[Pages, Streams, ContestApi, EventFeed]),
        ]);
        // Nor does the hidden team's solve show in a count, or take the first solve from another.
        self.assert_only_the_jury_notices(|| {
            contest.rule(1, &[("verdict", "WA")]).is(303);
        });
    }

    /// Whatever becomes of a frozen submission, not one byte differs for outsiders.
    fn results_wait_for_the_thaw(&self) {
        let contest = &self.contest;
        let rule = |verdict| drop(contest.rule(3, &[("verdict", verdict)]).is(303));
        self.worker.signal(Signal::STOP);
        contest.press("freeze").send(&contest.team("Bees"), "A", ADDS).is(303);
        self.assert_only_the_jury_notices(|| {
            self.worker.signal(Signal::CONT);
            assert_eq!(self.admin.api.judged(3)["verdict"], "AC");
        });
        contest.press("end");
        self.assert_only_the_jury_notices(|| rule("CE"));

        contest.press("thaw");
        let [public, ants, _] = self.noticed(|| rule("AC"));
        assert_eq!(
            [surfaces(&public), surfaces(&ants)],
            [[Pages, Streams, ContestApi, EventFeed]; 2]
        );
    }

    /// The addresses at which the public, the team and the jury find something different after a change.
    fn noticed(&self, change: impl FnOnce()) -> [Vec<Address>; 3] {
        let before = self.readers().map(|reader| (reader, self.addresses.sweep(reader)));
        change();
        before.map(|(reader, old)| old.differences(&self.addresses.sweep(reader)))
    }

    #[track_caller]
    fn assert_only_the_jury_notices(&self, change: impl FnOnce()) {
        let [public, ants, admin] = self.noticed(change);
        assert_eq!([public, ants], [[], []]);
        assert_eq!(surfaces(&admin), [Pages, Streams, NativeApi, ContestApi, EventFeed]);
    }

    fn readers(&self) -> [&Reader; 3] {
        [&self.public, &self.ants, &self.admin]
    }
}
