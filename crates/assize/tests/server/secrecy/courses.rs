//! What a course keeps from its students, and from everybody else.

use super::sweep::{Addresses, Reader, Surface, Sweep};
use crate::course::{CLASS, TESTS, hours};
use crate::site::{Site, WRONG};

const FLOOD: &[&str] = &["--account-rate", "1000000", "--address-rate", "1000000"];
/// The name of each test that is not visible at once, and what a failure of it would say.
const LATER: [[&str; 2]; 3] =
    [["after-due", "solve(5555"], ["after-grades", "solve(6666"], ["never-shown", "solve(7777"]];
const ADAS: [&str; 3] = ["# the-work-of-ada", "Ada Quill", "a-comment-for-ada"];

fn tells(sweep: &Sweep, secrets: &[&str]) -> Vec<bool> {
    secrets.iter().map(|secret| !sweep.telling(secret).is_empty()).collect()
}

fn addresses(site: &Site, student: &str) -> Addresses {
    Addresses::of(
        site,
        &[
            ("{course}", &["algo", "other"]),
            ("{assignment}", &["sum", "draft"]),
            ("{student}", &[student]),
            ("{id}", &["1", "2", student]),
            ("{problem}", &["sum", "1"]),
            ("{file}", &["0", "assize.toml"]),
            ("{export}", &["grades.csv"]),
            ("{number}", &["1"]),
            ("{version}", &["1"]),
            ("{language}", &["python3"]),
            ("{token}", &["1"]),
            ("{name}", &["ada"]),
        ],
    )
}

#[test]
fn no_page_api_or_download_gives_away_tests_work_or_another_course() {
    let mut site = Site::new();
    let course = site.start(FLOOD).course("algo", CLASS);
    let (site, other) =
        (course.site, course.site.course("other", "Account,Role\nhelper,assistant"));
    course.assign("sum", &[("assize.toml", TESTS)], &[("due", &hours(5))]);
    course.assign(
        "draft",
        &[("assize.toml", &TESTS.replace("'Sum'", "'a-draft-title'"))],
        &[("release", "")],
    );
    other.assign("sum", &[("assize.toml", crate::site::SUM)], &[]);
    let [ada, bo, tam] = ["ada", "bo", "tam"].map(|name| Reader::of(course.log_in(name)));
    course.submit(&ada.session, "sum", &format!("{WRONG} {}", ADAS[0]));
    course.submit(&bo.session, "sum", WRONG);
    let addresses = addresses(site, &course.id("ada"));

    // Whatever becomes of the hidden tests and of her mark, her pages stay the same.
    let before = addresses.sweep(&ada);
    let mark = [("points", "3"), ("comment", ADAS[2])];
    course.teacher.edit(&course.dossier("sum", "ada"), &mark).is(303);
    course.replace_tests(
        "sum",
        &[("assize.toml", &TESTS.replace("returns = 7778", "returns = 7777"))],
    );
    course.regrade("sum");
    course.decide("sum", "apply");
    assert_eq!(course.grades()[0], "8");
    let mut changed = addresses.sweep(&ada).differences(&before);
    changed.retain(|(surface, _)| *surface != Surface::Streams);
    assert_eq!(changed, []);
    course.replace_tests("sum", &[("assize.toml", TESTS)]);
    course.regrade("sum");
    course.decide("sum", "apply");

    let all = [LATER.as_flattened(), &ADAS, &["a-draft-title"]].concat();
    assert_eq!(tells(&addresses.sweep(&tam), &all), [true; 10]);
    for (stage, known) in [("open", 0), ("closed", 2), ("published", 4)] {
        match stage {
            "closed" => drop(course.set("sum", &[("due", &hours(-1))]).is(303)),
            "published" => course.publish("sum"),
            _ => {}
        }
        assert_eq!(
            tells(&addresses.sweep(&bo), &all),
            Vec::from_iter((0..10).map(|place| place < known)),
            "{stage}"
        );
    }
    assert_eq!(tells(&addresses.sweep(&ada), &ADAS), [true; 3]);

    let guest = Reader { session: site.guest(), api: site.stranger() };
    for outsider in [guest, Reader::of(other.log_in("helper")), Reader::of(other.teacher)] {
        let sweep = addresses.sweep(&outsider);
        assert_eq!(tells(&sweep, &[&all[..], &["at-once", "teacher-algo"]].concat()), [false; 12]);
        for prefix in [
            "/courses/algo",
            "/courses/other/submissions",
            "/courses/other/as/",
            "/submissions/",
            "/problems/",
            "/api/v1/submissions/",
            "/api/v1/problems/",
        ] {
            assert_eq!(sweep.open(prefix), [""; 0]);
        }
    }
}
