//! A course of 400 students and ten assignments, with five submissions from each student to each.

use crate::fixture::Fixture;
use crate::of_tests::course::{TESTS, hours};
use crate::serving::{run_sql, timed, unstarted_site};
use crate::site::WRONG;
use crate::{Figure, Result, median};

const STUDENTS: usize = 400;
const ASSIGNMENTS: usize = 10;
const ROUNDS: usize = 51;

pub fn at_scale(fixture: &Fixture) -> Result<Vec<Figure>> {
    let mut site = unstarted_site(fixture)?;
    let rows =
        (0..STUDENTS).map(|n| format!("\nStudent {n},s{n}@example.org,{n:07},Section {}", n % 12));
    let course = site
        .start(&[])
        .course("algo", &format!("Name,Email,SID,Section{}", String::from_iter(rows)));
    for key in (1..=ASSIGNMENTS).map(|number| format!("hw{number}")) {
        course.assign(
            &key,
            &[("assize.toml", TESTS)],
            &[("due", &hours(-24)), ("late", &hours(24))],
        );
        course.submit(&course.teacher, &key, WRONG);
    }
    run_sql(course.site, include_str!("history.sql"))?;
    let is_full = |row: &&String| row.split(',').all(|grade| !grade.is_empty());
    assert_eq!(course.grades().iter().filter(is_full).count(), STUDENTS);

    let measure = |(what, path)| {
        let once = |_| 1e3 * timed(|| drop(course.teacher.read(&course.at(path))));
        let times = Vec::from_iter((0..ROUNDS).map(once));
        let worst = times.iter().copied().fold(0.0, f64::max);
        let value = format!("median {:.0} ms, worst {worst:.0} ms", median(times));
        Figure { what, value, target: "under 200 ms", met: worst < 200.0 }
    };
    let pages = [
        ("the gradebook", "/gradebook"),
        ("its export", "/gradebook/grades.csv"),
        ("an assignment's grades", "/assignments/hw1/grades"),
        ("its statistics", "/assignments/hw1/statistics"),
    ];
    Ok(pages.map(measure).into())
}
