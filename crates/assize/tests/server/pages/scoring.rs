//! Real judgements on their way to the standings. The rules themselves are tested in `assize-contest`.

use crate::contest::{ADDS, PROBLEMS};
use crate::session::Fields;
use crate::site::Site;

const SUBTASKS: Fields<'_> = &[
    (
        "one/problem.yaml",
        "problem_format_version: 2025-09\ntype: scoring\nlimits: {time_limit: 10}",
    ),
    ("one/data/secret/small/test_group.yaml", "max_score: 30"),
    ("one/data/secret/small/1.in", "1 2\n"),
    ("one/data/secret/small/1.ans", "3\n"),
    ("one/data/secret/large/test_group.yaml", "max_score: 70"),
    ("one/data/secret/large/1.in", "10 20\n"),
    ("one/data/secret/large/1.ans", "30\n"),
];

#[test]
fn the_ioi_adds_up_the_subtasks_of_different_submissions() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", SUBTASKS, "Ants");
    let ants = contest.press("start").team("Ants");
    let [small, large] = ["print(3)", "print(30)"].map(|code| contest.submit(&ants, "A", code));
    assert!(ants.read(&contest.at(&format!("/submissions/{small}"))).contains("30 pt"));
    let score = |scoring| {
        contest.set(&[("scoring", scoring)]).is(303);
        contest.standings(&ants, &["score"]).concat()
    };
    assert_eq!([score("Ioi"), score("Best")], ["100", "70"]);

    contest.rule(small, &[("verdict", "WA"), ("score", "35")]).is(303);
    assert_eq!(score("Ioi"), "100");
    assert!(ants.read(&contest.root).contains("Solved"));
    contest.rule(large, &[("verdict", "WA"), ("score", "101")]).is(422);
    contest.rule(large, &[("verdict", "WA"), ("score", "45")]).is(303);
    assert_eq!([score("Ioi"), score("Best")], ["45", "45"]);
}

#[test]
fn a_frozen_compile_error_looks_like_any_try_until_the_thaw() {
    let mut site = Site::new();
    let contest = site.start(&[]).contest("cup", PROBLEMS, "Ants");
    let (guest, ants) = (contest.site.guest(), contest.team("Ants"));
    let broken = contest.press("start").press("freeze").submit(&ants, "A", "print(");
    contest.submit(&ants, "A", ADDS);
    assert_eq!(ants.api().judged(broken)["verdict"], "CE");
    let balloons = || contest.jury.read(&contest.at("/manage/balloons")).contains("Ants");
    let state = || (contest.standings(&guest, &["solved", "A tries"]).concat(), balloons());
    assert_eq!(state(), ("0 2".to_owned(), false));
    contest.press("end").press("thaw");
    assert_eq!(state(), ("1 1".to_owned(), true));
}
