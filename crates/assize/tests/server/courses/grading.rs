//! Dates, extensions, marks, regrades and exports.

use std::io::Cursor;

use crate::course::{CLASS, TESTS, hours};
use crate::session::find_all;
use crate::site::{RIGHT, Site, WRONG};

on_both!(grades_follow_dates_extensions_and_marks, a_regrade_changes_nothing_until_it_is_applied);

fn grades_follow_dates_extensions_and_marks(mut site: Site) {
    let course = site.start(&[]).course("algo", CLASS);
    let [ada, bo, tam] = ["ada", "bo", "tam"].map(|name| course.log_in(name));
    let rules =
        [("due", &*hours(-30)), ("late", &hours(30)), ("points", "50"), ("manual_points", "10")];
    let sum = course.assign("sum", &[("assize.toml", TESTS)], &rules);
    assert!(ada.read(&sum).contains("is late, and loses 20%"));
    course.submit(&ada, "sum", RIGHT);
    let worse = course.submit(&ada, "sum", WRONG);
    assert_eq!(course.grades(), ["40", "", ""]);
    course.set("sum", &[("counts", "Latest")]).is(303);
    assert_eq!(course.grades(), ["4", "", ""]);
    ada.post(&worse, &[("do", "strike")]).is(403);
    tam.post(&worse, &[("do", "strike")]).is(303);
    let extend = |account, due: &str| {
        tam.post(&course.dossier("sum", account), &[("form", "extension"), ("due", due)])
    };
    extend("ada", &hours(-40)).is(422);
    extend("ada", &hours(-2)).is(303);
    assert_eq!(course.grades(), ["45", "", ""]);

    let (dossier, comment) = (course.dossier("sum", "ada"), "=Well done; <b>tidy</b>");
    let mark = [("form", "mark"), ("points", "8"), ("comment", comment), ("do", "next")];
    let blank = crate::session::find(&tam.read(&dossier), r#"name="seen" value="(\w+)""#);
    let mark = [&mark[..], &[("seen", &blank)]].concat();
    assert_eq!(tam.post(&dossier, &mark).leads_to(), course.dossier("sum", "bo"));
    course.teacher.post(&dossier, &mark).is(409);
    assert!(!ada.read(&sum).contains("Well done"));

    extend("bo", &hours(100)).is(303);
    tam.post(&format!("{sum}/grades"), &[("do", "publish")]).is(403);
    course.publish("sum");
    let page = ada.read(&sum);
    assert!(page.contains("52.2 of 60") && page.contains("Well done; &#60;b&#62;"), "{page}");
    assert!(
        course.send(&ada, "sum", &[("sum.py", RIGHT.as_bytes())]).shows(403).contains("is closed")
    );
    course.submit(&bo, "sum", WRONG);

    let export = |name| tam.read(&course.at(&format!("/gradebook/{name}.csv")));
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Sum\nPoints Possible,,,,,60\n\
        Ada Quill,,007,ada,,52.2\nBo Reed,,008,bo,,5\nCy Stone,,009,cy,,\n";
    assert_eq!(export("canvas").trim_start_matches('\u{feff}'), canvas);
    assert!(export("moodle").contains("Section,Sum\nAda Quill,007,ada@example.org,ada,,52.2\n"));
    assert!(export("grades").contains(",10,\"'=Well done, <b>tidy</b>\""));
    let log = tam.read(&course.at("/audit"));
    assert!(
        log.contains("Gave ada in Sum 8 by hand") && log.contains("Gave bo in Sum an extension")
    );

    let site = course.site;
    site.assize(&["admin", "backup", "backup.zip"], 0);
    course.teacher.post(&course.at("/settings"), &[("do", "delete"), ("key", "algo")]).is(303);
    ada.get(&sum).is(404);
    site.assize(&["admin", "restore", "--replace", "backup.zip"], 0);
    assert_eq!(course.grades(), ["52.2", "5", ""]);
}

fn a_regrade_changes_nothing_until_it_is_applied(mut site: Site) {
    let course = site.start(&[]).course("algo", CLASS);
    let faulty = TESTS.replace("returns = 7778", "returns = 7777");
    let sum = course.assign("sum", &[("assize.toml", &faulty)], &[("attempts", "1")]);
    for (account, code) in [("ada", RIGHT), ("bo", WRONG), ("cy", "def solve(a, b): return 4")] {
        course.submit(&course.log_in(account), "sum", code);
    }
    let statistics = course.teacher.read(&format!("{sum}/statistics"));
    let failures =
        find_all::<2>(&statistics, r#"(?s)prose">([a-z-]+)</td>.*?</progress> (\d) of 3"#);
    assert_eq!(failures.concat().join(" "), "after-due 2 after-grades 2 never-shown 2 at-once 0");

    course.replace_tests("sum", &[("assize.toml", TESTS)]);
    assert!(course.teacher.read(&format!("{sum}/grades")).contains("results of 3 submissions"));
    for (button, grades) in [("cancel", ["6", "5", "1"]), ("apply", ["10", "1", "1"])] {
        let moves = find_all::<3>(
            &course.regrade("sum"),
            r#"<bdi>(\w+).*\s*<td class="number">(\d+)</td><td class="number">(\d+)<"#,
        );
        assert_eq!(moves.concat().join(" "), "Bo 5 1 Ada 6 10");
        assert_eq!(course.grades(), ["6", "5", "1"]);
        course.decide("sum", button);
        assert_eq!(course.grades(), grades);
    }

    // What is downloaded is a class that the command line can grade.
    let zip = course
        .teacher
        .request("GET", &format!("{sum}/submissions.zip"))
        .send()
        .unwrap()
        .bytes()
        .unwrap();
    let names = Vec::from_iter(
        zip::ZipArchive::new(Cursor::new(&zip))
            .unwrap()
            .file_names()
            .map(|name| name.unwrap().into_owned()),
    );
    assert_eq!(names, ["sum/ada/sum.py", "sum/bo/sum.py", "sum/cy/sum.py"]);
    let site = course.site;
    site.write("sum/assize.toml", TESTS);
    site.assize(&["grade", "sum", &site.write("class.zip", zip)], 0);
    assert!(
        std::fs::read_to_string(site.path("grades/gradebook.csv"))
            .unwrap()
            .contains("ada,,,,AC,10,10")
    );

    course.teacher.post(&format!("{sum}/settings"), &[("do", "delete"), ("key", "other")]).is(422);
    course.teacher.post(&format!("{sum}/settings"), &[("do", "delete"), ("key", "sum")]).is(303);
    course.teacher.get(&sum).is(404);
}

#[test]
fn settings_that_make_no_sense_are_refused_beside_their_fields() {
    let mut site = Site::new();
    let course = site.start(&[]).course("algo", CLASS);
    let sum = course.assign("sum", &[("assize.toml", TESTS)], &[("due", "2099-01-15T23:59")]);
    for (field, value) in [
        ("late", "2099-01-15T23:59"),
        ("due", "soon"),
        ("penalty", "101"),
        ("points", "NaN"),
        ("attempts", "0"),
        ("files", "../a.py"),
        ("files", "*.py"),
    ] {
        let page = course.set("sum", &[(field, value)]).shows(422);
        assert!(page.contains(&format!("href=\"#rules-{field}\"")), "{field}");
    }
    course.set("sum", &[]).is(303);
    assert!(course.teacher.read(&course.root).contains("Nothing has changed"));
    assert!(course.log_in("ada").read(&sum).contains("2099-01-15T23:59:59.999Z"));
}
