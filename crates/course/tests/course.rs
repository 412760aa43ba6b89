//! The rules of grades, and of what students may do and know.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::time::Duration;

use assize_course::{
    Assignment, Attempt, Counts, Extension, Judged, Ledger, Mark, Penalty, Period, Progress, Rules,
    Spread, Stage,
};
use assize_model::{Verdict, Visibility};
use jiff::Timestamp;

const ADA: i64 = 1;
const BO: i64 = 2;

/// Hours after the due date.
fn at(hours: f64) -> Timestamp {
    Timestamp::from_millisecond(2_000_000_000_000 + (hours * 3_600_000.0).round() as i64).unwrap()
}

/// It is worth 100, and takes late work for three days at 10% a day. Its tests add up to 8.
struct Class {
    assignment: Assignment,
    ledger: Ledger,
    secrecy: Visibility,
    count: i64,
}

impl Class {
    fn new() -> Self {
        let (due, late, points) = (Some(at(0.0)), Some(at(72.0)), Some(100.0));
        let assignment = Assignment {
            id: 1,
            key: "stack".to_owned(),
            problem: 1,
            version: Some(1),
            full_score: Some(8.0),
            is_published: false,
            rules: Rules { due, late, points, ..Rules::new("Stack") },
        };
        Self { assignment, ledger: Ledger::default(), secrecy: Visibility::Visible, count: 0 }
    }

    fn hand_in(&mut self, who: &[i64], hours: f64, verdict: Option<Verdict>, score: f64) -> i64 {
        self.count += 1;
        let (id, secrecy, full_score) = (self.count, self.secrecy, Some(8.0));
        let judged = verdict.map(|verdict| Judged {
            id,
            version: 1,
            verdict,
            open_verdict: None,
            score,
            full_score,
            secrecy,
        });
        for &account in who {
            let attempt = Attempt { id, time: at(hours), is_struck: false, judged };
            self.ledger.entry(1, account).attempts.push(attempt);
        }
        id
    }

    fn scores(&mut self, hours: f64, score: f64) -> i64 {
        self.hand_in(&[ADA], hours, Some(Verdict::WA), score)
    }

    fn extend(&mut self, account: i64, hours: f64) {
        let extension = Extension { due: Some(at(hours)), ..Extension::default() };
        self.ledger.entry(1, account).extension = Some(extension);
    }

    fn pair_up(&mut self) {
        [ADA, BO].into_iter().for_each(|account| self.ledger.entry(1, account).team = Some(7));
    }

    fn total(&self, account: i64) -> Option<f64> {
        self.assignment.grade(self.ledger.dossier(1, account)).total
    }

    fn ada(&self, hours: f64) -> Progress<'_> {
        self.ledger.progress(&self.assignment, ADA, at(hours))
    }
}

#[test]
fn a_penalty_is_taken_for_each_period_that_has_begun() {
    let after = |period, hours: f64| {
        Penalty { percent: 30.0, period }.after(Duration::from_secs_f64(hours * 3600.0))
    };
    assert_eq!([0.0, 0.001, 24.0, 24.001].map(|h| after(Period::Day, h)), [0.0, 30.0, 30.0, 60.0]);
    assert_eq!([0.0, 1.5, 9.0].map(|hours| after(Period::Hour, hours)), [0.0, 60.0, 100.0]);
    assert_eq!([0.0, 0.001, 900.0].map(|hours| after(Period::Once, hours)), [0.0, 30.0, 30.0]);
}

#[test]
fn the_best_is_the_best_after_its_penalty_and_the_latest_may_be_worse() {
    let mut class = Class::new();
    class.scores(0.0, 7.0);
    class.scores(25.0, 8.0);
    assert_eq!(class.total(ADA), Some(87.5));
    class.assignment.rules.counts = Counts::Latest;
    assert_eq!((class.total(ADA), class.total(BO)), (Some(80.0), None));
}

#[test]
fn a_mark_has_no_say_in_which_work_counts() {
    let mut class = Class::new();
    class.assignment.rules.points = Some(10.0);
    class.scores(-1.0, 0.0);
    class.scores(25.0, 8.0);
    class.ledger.entry(1, ADA).mark = Some(Mark { points: Some(90.0), comment: String::new() });
    assert_eq!(class.total(ADA), Some(80.0));
}

#[test]
fn new_tests_leave_earlier_work_its_share() {
    let mut class = Class::new();
    class.scores(-1.0, 6.0);
    (class.assignment.rules.points, class.assignment.full_score) = (None, Some(40.0));
    assert_eq!(class.total(ADA), Some(30.0));
}

#[test]
fn work_that_ran_no_test_costs_no_attempt_and_replaces_nothing() {
    let mut class = Class::new();
    (class.assignment.rules.attempts, class.assignment.rules.counts) = (Some(2), Counts::Latest);
    class.hand_in(&[ADA], -9.0, Some(Verdict::JE), 0.0);
    assert_eq!(class.total(ADA), None);
    class.hand_in(&[ADA], -8.0, Some(Verdict::CE), 0.0);
    assert_eq!((class.total(ADA), class.ada(0.0).attempts_left()), (Some(0.0), Some(2)));
    class.scores(-7.0, 4.0);
    class.hand_in(&[ADA], -6.0, Some(Verdict::CE), 0.0);
    assert_eq!((class.total(ADA), class.ada(0.0).attempts_left()), (Some(50.0), Some(1)));
    class.hand_in(&[ADA], -5.0, None, 0.0);
    let grade = class.ada(0.0).grade().unwrap();
    assert!(grade.is_pending && grade.has_error);
    assert_eq!(class.ada(0.0).attempts_left(), Some(0));
}

#[test]
fn an_extension_holds_for_work_that_came_before_it_and_never_shortens() {
    let mut class = Class::new();
    class.scores(30.0, 8.0);
    assert_eq!(class.total(ADA), Some(80.0));
    class.extend(ADA, 24.0);
    assert_eq!(class.total(ADA), Some(90.0));
    class.extend(ADA, -48.0);
    assert_eq!(class.total(ADA), Some(80.0));
    class.extend(ADA, 100.0);
    assert_eq!([100.0, 100.001].map(|h| class.ada(h).stage()), [Stage::Open, Stage::Closed]);
}

#[test]
fn partners_share_attempts_and_keep_their_own_dates() {
    let mut class = Class::new();
    class.assignment.rules.attempts = Some(3);
    class.hand_in(&[BO], -1.0, Some(Verdict::WA), 2.0);
    class.pair_up();
    class.extend(ADA, 100.0);
    class.hand_in(&[ADA, BO], 90.0, Some(Verdict::AC), 8.0);
    assert_eq!([ADA, BO].map(|account| class.total(account)), [Some(100.0), Some(25.0)]);
    assert_eq!(class.ada(90.0).attempts_left(), Some(1));
}

#[test]
fn no_test_is_given_away_while_a_student_or_a_partner_can_hand_in() {
    use Visibility::{AfterDueDate, AfterPublished, Visible};
    let mut class = Class::new();
    let seen = |class: &Class| [-1.0, 71.0, 73.0, 101.0].map(|hours| class.ada(hours).viewer().0);
    assert_eq!(seen(&class), [Visible, Visible, AfterDueDate, AfterDueDate]);
    class.assignment.is_published = true;
    assert_eq!((seen(&class), class.ada(-1.0).stage()), ([AfterPublished; 4], Stage::Closed));
    class.pair_up();
    class.extend(BO, 100.0);
    assert_eq!(seen(&class), [Visible, Visible, Visible, AfterPublished]);
}

#[test]
fn a_score_waits_for_its_tests_and_a_mark_for_publishing() {
    let mut class = Class::new();
    class.secrecy = Visibility::AfterDueDate;
    class.scores(1.0, 4.0);
    class.ledger.entry(1, ADA).mark = Some(Mark { points: Some(10.0), comment: String::new() });
    let told = |class: &Class, hours| class.ada(hours).grade().and_then(|grade| grade.total);
    assert_eq!([2.0, 73.0].map(|hours| told(&class, hours)), [None, Some(45.0)]);
    class.secrecy = Visibility::Hidden;
    class.scores(2.0, 6.0);
    assert_eq!(told(&class, 73.0), None);
    class.assignment.rules.tells_score = true;
    assert_eq!(told(&class, 3.0), Some(67.5));
    (class.assignment.rules.tells_score, class.assignment.is_published) = (false, true);
    assert_eq!(told(&class, 73.0), Some(76.5));
}

#[test]
fn a_struck_attempt_is_given_back_and_no_grade_is_below_zero() {
    let mut class = Class::new();
    class.assignment.rules.attempts = Some(2);
    class.scores(-2.0, 8.0);
    class.scores(-1.0, 1.0);
    let dossier = class.ledger.entry(1, ADA);
    dossier.attempts[0].is_struck = true;
    dossier.mark = Some(Mark { points: Some(-50.0), comment: String::new() });
    assert_eq!((class.total(ADA), class.ada(0.0).attempts_left()), (Some(0.0), Some(1)));
}

#[test]
fn a_grade_on_an_edge_is_in_the_bar_above_it() {
    let spread = Spread::of(vec![0.3, 0.0, 1.0, 1.2, 0.7, 0.69], Some(1.0)).unwrap();
    assert_eq!(spread.bars, [1, 0, 0, 1, 0, 0, 1, 1, 0, 2]);
    assert!((spread.median - 0.695).abs() < 1e-9);
    assert_eq!(Spread::of(vec![0.0], None).unwrap().bars[0], 1);
    assert_eq!(Spread::of(Vec::new(), Some(1.0)), None);
}
