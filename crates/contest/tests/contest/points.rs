//! Scoring by points.

use std::sync::Arc;
use std::time::Duration;

use assize_contest::{Audience, Judged, Scale, Scoring, subtasks};
use assize_model::Verdict::{AC, WA};
use assize_model::{
    Definition, Execution, FileId, Group, Judgement, Node, Outcome, Problem, Rule, ScoreMode, Test,
    TestResult, Verdict,
};

use crate::game::{Game, judged, ranks};

fn game(scoring: Scoring, most: Option<f64>, tries: &[(Verdict, [f64; 2])]) -> Game {
    let mut game = Game::new(&["a", "b"]);
    game.0.contest.scoring = scoring;
    game.0.problems[0].scale = Scale::Points(most);
    for (minute, &(verdict, [small, large])) in (1..).zip(tries) {
        let subtasks = vec![("small".into(), small), ("large".into(), large)];
        game.submit(1, 1, f64::from(minute), None).judged =
            Some(Judged { score: small + large, subtasks, ..judged(verdict) });
    }
    game
}

#[test]
fn the_ioi_adds_up_subtasks_of_different_tries_and_best_does_not() {
    let tries = [(WA, [30.0, 0.0]), (WA, [0.0, 70.0]), (WA, [10.0, 0.0])];
    let [ioi, best] =
        [Scoring::Ioi, Scoring::Best].map(|how| game(how, Some(100.0), &tries).leader());
    assert_eq!((ioi.score, ioi.solved, ioi.cells[0].tries), (100.0, 1, 2));
    assert_eq!((best.score, best.solved, best.cells[0].tries), (70.0, 0, 3));
    assert_eq!(best.last, Some(Duration::from_mins(2)));
}

#[test]
fn subtasks_do_not_add_to_those_of_a_version_with_other_groups() {
    let mut game = game(Scoring::Ioi, Some(100.0), &[(WA, [0.0, 70.0])]);
    let subtasks = vec![("easy".into(), 0.0), ("hard".into(), 60.0)];
    game.submit(1, 1, 2.0, None).judged = Some(Judged { score: 60.0, subtasks, ..judged(WA) });
    assert_eq!((game.leader().score, game.leader().solved), (70.0, 0));
}

#[test]
fn equal_points_share_a_rank_whenever_they_came() {
    let mut game = game(Scoring::Best, Some(100.0), &[(AC, [30.0, 70.0])]);
    game.submit(2, 2, 200.0, AC);
    assert_eq!(ranks(&game.board(Audience::Public)), [(1, Some(1)), (2, Some(1))]);
}

#[test]
fn a_problem_with_no_most_can_be_bettered_after_it_is_solved() {
    let row = game(Scoring::Best, None, &[(AC, [1.0, 0.0]), (AC, [5.0, 0.0])]).leader();
    assert_eq!((row.score, row.cells[0].solved_at), (5.0, Some(Duration::from_mins(1))));
}

#[test]
fn under_the_icpcs_scoring_part_of_the_points_is_a_rejected_try() {
    let row = game(Scoring::Icpc, Some(100.0), &[(AC, [30.0, 0.0]), (AC, [30.0, 70.0])]).leader();
    assert_eq!((row.solved, row.minutes, row.cells[0].score), (1, 22, None));
}

/// A problem whose `secret` has these members, and a judgement that gives each test a point.
fn marked(members: Vec<Node>) -> (Problem, Judgement) {
    let sample = Group::new("sample", Vec::new());
    let mut root = Group::new("", vec![sample.into(), Group::new("secret", members).into()]);
    root.sum_up();
    let mut judgement = Judgement::unbuilt(&root, None, Duration::ZERO, String::new());
    for group in &mut judgement.groups {
        group.score = group.max_score.unwrap_or_default();
    }
    let outcome = Arc::new(Outcome::without_run(AC, String::new()));
    judgement.tests.fill(Some(TestResult { outcome, score: 1.0 }));
    judgement.score = judgement.tests.len() as f64;
    let definition = Definition { scored: true, root, ..Definition::default() };
    (Problem { definition, time_limit: Duration::ZERO }, judgement)
}

fn test(name: &str) -> Node {
    Node::Test(Test::new(name.into(), FileId(0), None, Arc::default()))
}

#[test]
fn subtasks_are_the_groups_whose_sum_is_the_score() {
    let groups = [Group::new("a", vec![test("1")]), Group::new("b", vec![test("2"), test("3")])];
    let (mut problem, judgement) = marked(groups.map(Node::from).into());
    assert_eq!(Scale::of(&problem), Scale::Points(Some(3.0)));
    assert_eq!(subtasks(&problem, &judgement), [("a".into(), 1.0), ("b".into(), 2.0)]);
    assert_eq!(subtasks(&problem, &Judgement { score: 0.0, ..judgement.clone() }), []);
    problem.definition.root.groups_mut().last().unwrap().rule = Rule::scoring(ScoreMode::Max, None);
    assert_eq!(subtasks(&problem, &judgement), []);
}

#[test]
fn tests_are_subtasks_only_where_outputs_are_handed_in() {
    let (mut problem, judgement) = marked(vec![test("1"), test("2")]);
    assert_eq!(subtasks(&problem, &judgement), []);
    problem.definition.execution = Execution::SubmitAnswer;
    assert_eq!(subtasks(&problem, &judgement), [("1".into(), 1.0), ("2".into(), 1.0)]);
}
