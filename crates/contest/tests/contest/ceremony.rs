//! Balloons, finalising and the reveal.

use assize_contest::{Audience, Obstacle, Row};
use assize_model::Verdict::{AC, JE, WA};
use proptest::prelude::*;

use crate::game::{Game, at};
use crate::secrecy::any_game;

#[test]
fn balloons_of_the_freeze_wait_until_the_thaw_has_come() {
    let mut game = Game::new(&["a", "b"]);
    for (team, minute) in [(1, 10.0), (1, 11.0), (2, 250.0)] {
        game.submit(team, 1, minute, AC);
    }
    game.thaw();
    let owed =
        |now| Vec::from_iter(game.0.balloons(now).iter().map(|b| (b.submission, b.is_first)));
    assert_eq!(owed(at(260.0)), [(1, true)]);
    assert_eq!(owed(at(300.0)), [(1, true), (3, false)]);
}

#[test]
fn finalising_waits_for_the_end_the_verdicts_and_the_answers() {
    let mut game = Game::new(&["a"]);
    game.submit(1, 1, 1.0, None);
    game.submit(1, 1, 2.0, JE);
    game.say([Some(1), None, None, None]);
    let obstacles = game.0.obstacles(at(299.0));
    use Obstacle::*;
    assert_eq!(obstacles, [NotOver, Unjudged(1), JudgingErrors(1), Unanswered(1)]);
    assert_eq!(obstacles[3].to_string(), "1 question has no answer. Answer it.");
    game.submission(1).is_ignored = true;
    game.submission(2).time = at(300.0);
    game.say([None, Some(1), Some(1), None]);
    assert_eq!(game.0.obstacles(at(300.0)), []);
}

#[test]
fn the_reveal_takes_the_lowest_pending_row_and_its_leftmost_cell() {
    let mut game = Game::new(&["a", "b", "c"]);
    game.submit(1, 1, 10.0, AC);
    for (team, problem, verdict) in [(3, 3, AC), (3, 2, AC), (2, 1, WA), (1, 2, WA)] {
        game.submit(team, problem, 250.0, verdict);
    }
    let steps = game.0.reveal().steps.into_iter().map(|step| (step.team, step.problem, step.place));
    assert_eq!(Vec::from_iter(steps), [(3, 1, 1), (2, 0, 2), (3, 2, 0), (1, 1, 1)]);
}

proptest! {
    #[test]
    fn the_reveal_leads_from_the_frozen_scoreboard_to_the_final_one(mut game in any_game()) {
        let frozen = game.board(Audience::Public);
        game.thaw();
        let reveal = game.0.reveal();
        prop_assert_eq!(&reveal.start, &frozen);
        let mut rows = reveal.start.rows;
        for step in reveal.steps {
            rows.retain(|row| row.team != step.team);
            rows.insert(step.place, step.row);
        }
        let unranked = |rows: Vec<Row>| {
            Vec::from_iter(rows.into_iter().map(|row| Row { rank: None, medal: None, ..row }))
        };
        prop_assert_eq!(unranked(rows), unranked(game.board(Audience::Public).rows));
    }
}
