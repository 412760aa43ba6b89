//! Standings and passwords, for a spreadsheet.

use std::sync::Arc;

use assize_contest::{Audience, Contest, Judged, Problem, Record, Submission, Team};
use assize_formats::{passwords_csv, read_roster, standings_csv};
use assize_model::Verdict;
use jiff::Timestamp;

#[test]
fn standings_have_a_line_for_each_team_and_no_formula() {
    let time = Timestamp::from_second(600).unwrap();
    let judged = Judged { id: 1, verdict: Verdict::AC, score: 1.0, subtasks: Vec::new(), time };
    let submission = Submission {
        id: 1,
        team: Some(0),
        problem: 0,
        language: None,
        time,
        is_ignored: false,
        judged: Some(judged),
        revision: 1,
    };
    let record = Record {
        contest: Contest { start: Some(Timestamp::UNIX_EPOCH), ..Contest::new("c", "C") },
        problems: vec![Problem { label: "A".into(), ..Problem::default() }],
        teams: Arc::new([Team { key: "t".into(), name: "=1+1".into(), ..Team::default() }]),
        submissions: vec![Arc::new(submission)],
        clarifications: Arc::new([]),
    };
    let view = record.view(Audience::Public, time);
    let expected = "\u{feff}rank,team,id,organization,groups,medal,solved,minutes,A tries,A minute\n1,'=1+1,t,,,,1,10,1,10\n";
    assert_eq!(String::from_utf8(standings_csv(&view, &view.standings(None))).unwrap(), expected);
}

#[test]
fn passwords_hold_no_formula_and_can_be_imported_again() {
    let csv = passwords_csv("team", &[["@home".into(), "home".into(), "007".into()]]);
    assert!(csv.ends_with(b"\n'@home,home,'007\n"));
    let roster = read_roster(&[("passwords.csv".into(), csv)]).unwrap();
    assert_eq!(
        (&*roster.teams[0].name, roster.accounts[0].password.as_deref()),
        ("@home", Some("007"))
    );
}
