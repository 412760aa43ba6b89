//! Attempts, partners, and files that are not what was asked for.

use std::thread;

use crate::contest::{ADDS, PROBLEMS};
use crate::course::{CLASS, TESTS, graded, hours};
use crate::session::{Fields, Session};
use crate::site::{RIGHT, Site, WRONG, zip};

on_both!(attempts_are_limited_however_many_come_at_once, partners_agree_and_then_share_their_work);

const SUITE: Fields<'_> = &[
    (
        "assize.toml",
        "reference = 'reference'\n[suite]\nframework = 'pytest'\nfiles = ['test_it.py']\nmodules = ['left', 'right']",
    ),
    ("test_it.py", "import left, right\ndef test_both(): assert left.get() + right.get() == 3"),
    ("reference/left.py", LEFT),
    ("reference/right.py", OTHER),
];
const LEFT: &str = "def get(): return 1";
const OTHER: &str = "def get(): return 2";

fn attempts_are_limited_however_many_come_at_once(mut site: Site) {
    let course = site.start(&[]).course("algo", CLASS);
    let (ada, sum) = (
        course.log_in("ada"),
        course.assign("sum", &[("assize.toml", TESTS)], &[("attempts", "2")]),
    );
    course.submit(&ada, "sum", "def solve(:");
    assert!(ada.read(&sum).contains("2 of 2 attempts left"));
    let typed = |button| {
        [
            ("form", "editor"),
            ("do", button),
            ("nonce", "1"),
            ("language", "python3"),
            ("code", WRONG),
        ]
    };
    ada.post(&sum, &typed("samples")).is(400);
    let first = graded(&ada, ada.post(&sum, &typed("submit")));
    let sent = thread::scope(|scope| {
        let send = || course.send(&ada, "sum", &[("sum.py", WRONG.as_bytes())]).status;
        [(); 6].map(|()| scope.spawn(send)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(sent.iter().filter(|&&status| status == 303).count(), 1, "{sent:?}");
    assert!(ada.read(&sum).contains("You have no attempt left"));
    assert_eq!(ada.post(&sum, &typed("submit")).leads_to(), first);

    course
        .teacher
        .post(&course.dossier("sum", "ada"), &[("form", "extension"), ("attempts", "1")])
        .is(303);
    course.submit(&ada, "sum", RIGHT);
    assert_eq!(course.grades()[0], "10");
}

#[test]
fn an_error_of_the_judge_costs_no_attempt_and_a_regrade_mends_it() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", CLASS);
    let with_checker = |text| [&PROBLEMS[..7], &[("add/output_validator/check.py", text)]].concat();
    let (ada, add) = (
        course.log_in("ada"),
        course.assign("add", &with_checker("exit(1)"), &[("attempts", "1")]),
    );
    assert!(ada.read(&course.submit(&ada, "add", ADDS)).contains("has used no attempt"));
    assert!(ada.read(&add).contains("1 of 1 attempt left"));
    assert!(course.teacher.read(&course.at("/gradebook")).contains("has a judging error"));
    course.replace_tests("add", &with_checker("exit(42)"));
    course.regrade("add");
    course.decide("add", "apply");
    assert_eq!(course.grades(), ["1", "", ""]);
}

#[test]
fn wrong_files_are_named_and_cost_no_attempt() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", CLASS);
    let (ada, once) = (course.log_in("ada"), [("attempts", "1")]);
    course.assign("pair", SUITE, &once);
    course.assign("sum", &[("assize.toml", TESTS)], &once);
    course.assign("add", &PROBLEMS[..7], &[once[0], ("files", "add.py, notes.txt")]);
    let nested = zip(&[("inner.zip", "PK")]);
    let spread = zip(&[("src/add.py", ADDS), ("src/notes.txt", ""), ("report.txt", "")]);
    for (key, files, words) in [
        (
            "pair",
            &[("left.py", LEFT.as_bytes()), ("Right (1).py", OTHER.as_bytes())][..],
            "needs right.py, and you sent Right (1).py, left.py",
        ),
        ("pair", &[("work.zip", &nested)], "one zip with no archive in it"),
        ("pair", &[("work.rar", b"Rar!")], "needs left.py, right.py"),
        ("pair", &[("work.zip", b"PK, and no more")], "cannot be unpacked"),
        ("sum", &[("sum.py", b"def add(a, b): return a + b")], "source code that defines solve"),
        ("sum", &[("sum.pdf", b"%PDF")], "and you sent sum.pdf"),
        ("add", &[("work.zip", &spread)], "and you sent report.txt, src/add.py"),
        ("add", &[("main.py", ADDS.as_bytes()), ("notes.txt", b"")], "needs add.py"),
    ] {
        let page = course.send(&ada, key, files).shows(422);
        assert!(page.contains(words) && page.contains("1 of 1 attempt left"), "{words}: {page}");
    }
    let clutter = [("__MACOSX/hw/._left.py", "\0"), ("hw/.DS_Store", "\0")];
    let pair = zip(&[("hw/left.py", LEFT), ("hw/right.py", OTHER), clutter[0], clutter[1]]);
    let add = zip(&[("hw/1/add.py", ADDS), ("hw/1/notes.txt", ""), clutter[0], clutter[1]]);
    for (key, name, contents) in [
        ("pair", "Hw.ZIP", &*pair),
        ("sum", "Sum (2).PY", RIGHT.as_bytes()),
        ("add", "hw.zip", &add),
    ] {
        graded(&ada, course.send(&ada, key, &[(name, contents)]));
    }
    assert_eq!(course.grades()[0], "1,10,1");
}

fn partners_agree_and_then_share_their_work(mut site: Site) {
    let course = site.start(&[]).course("algo", CLASS);
    let [ada, bo, cy] = ["ada", "bo", "cy"].map(|name| course.log_in(name));
    let rules = [("team_size", "2"), ("attempts", "3"), ("due", &*hours(5))];
    let sum = course.assign("sum", &[("assize.toml", TESTS)], &rules);
    let press = |who: &Session, button, field, value: &str| {
        who.post(&sum, &[("form", "partners"), ("do", button), (field, value)])
    };
    let alone = course.submit(&ada, "sum", WRONG);
    press(&bo, "accept", "other", &course.id("ada")).is(409);
    press(&ada, "invite", "partner", "tam").is(422);
    for name in ["BO@example.org", "cy"] {
        press(&ada, "invite", "partner", name).is(303);
    }
    assert!(bo.read(&course.root).contains("You have an invitation"));
    press(&bo, "accept", "other", &course.id("ada")).is(303);
    assert!(press(&cy, "accept", "other", &course.id("ada")).shows(409).contains("team is full"));

    let together = course.submit(&bo, "sum", RIGHT);
    assert_eq!(course.grades(), ["10", "10", ""]);
    assert_eq!(
        [&ada, &bo, &cy].map(|who| [&alone, &together].map(|path| who.get(path).status)),
        [[200, 200], [404, 200], [404, 404]]
    );
    assert!(bo.read(&sum).contains("1 of 3 attempts left"));
    press(&bo, "leave", "other", "").is(409);
    course.teacher.post(&course.dossier("sum", "bo"), &[("form", "part")]).is(303);
    assert!(bo.read(&sum).contains("2 of 3 attempts left"));
    press(&cy, "accept", "other", &course.id("ada")).is(303);
    assert_eq!(
        (course.grades(), cy.get(&together).status),
        (["10", "10", ""].map(String::from).into(), 404)
    );
}

#[test]
fn a_preview_shows_what_a_student_sees_and_changes_no_grade() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", CLASS);
    let (ada, tam) = (course.log_in("ada"), course.log_in("tam"));
    let sum = course.assign("sum", &[("assize.toml", TESTS)], &[("release", "")]);
    let as_of = |account| course.at(&format!("/as/{}/assignments/sum", course.id(account)));
    assert_eq!(
        [ada.get(&sum), tam.get(&as_of("ada")), tam.get(&as_of("tam"))].map(|page| page.status),
        [404, 404, 200]
    );
    let typed = [("form", "editor"), ("do", "submit"), ("language", "python3"), ("code", WRONG)];
    let tried = tam.read(&graded(&tam, tam.post(&as_of("tam"), &typed)));
    assert!(tried.contains("at-once") && !tried.contains("never-shown"));

    course.set("sum", &[("do", "release")]).is(303);
    tam.post(&as_of("ada"), &typed).is(403);
    assert_eq!(course.grades(), ["", "", ""]);
    course.submit(&ada, "sum", WRONG);
    assert!(tam.read(&as_of("ada")).contains("No visible test fails"));
    ada.get(&as_of("ada")).is(403);
}
