//! The ICPC's scoring.

use std::time::Duration;

use assize_contest::Audience::{Jury, Public};
use assize_contest::{Audience, Group, Medal, Medals, Status, Total};
use assize_model::Verdict::{AC, CE, JE, TLE, WA};

use crate::game::{Game, at, judged, ranks};

#[test]
fn a_rejudge_of_the_first_try_moves_the_solve_and_drops_the_penalty() {
    let mut game = Game::new(&["a"]);
    for (minute, verdict) in [(10.0, TLE), (20.0, TLE), (30.0, AC)] {
        game.submit(1, 1, minute, verdict);
    }
    assert_eq!((game.leader().minutes, game.leader().cells[0].tries), (70, 3));
    game.submission(1).judged = Some(judged(AC));
    assert_eq!((game.leader().minutes, game.leader().cells[0].tries), (10, 1));
}

#[test]
fn a_frozen_compile_error_is_pending_until_the_thaw_and_then_no_try() {
    let mut game = Game::new(&["a"]);
    game.submit(1, 1, 240.0, CE);
    game.submit(1, 1, 250.0, AC);
    let row = game.leader();
    assert_eq!((row.solved, row.cells[0].tries, row.cells[0].pending), (0, 0, 2));
    assert_eq!(game.board(Audience::Team(1)), game.board(Public));
    game.thaw();
    let row = game.leader();
    assert_eq!((row.minutes, row.cells[0].tries, row.cells[0].pending), (250, 1, 0));
}

#[test]
fn the_earlier_last_solve_ranks_first_and_equals_share_a_rank() {
    let mut game = Game::new(&["late", "twin b", "Twin a", "early", "idle"]);
    for (team, first, last) in [(1, 10.0, 50.0), (2, 20.0, 40.1), (3, 20.9, 40.9), (4, 30.0, 30.0)]
    {
        game.submit(team, 1, first, AC);
        game.submit(team, 2, last, AC);
    }
    let expected = [(4, Some(1)), (3, Some(2)), (2, Some(2)), (1, Some(4)), (5, Some(5))];
    assert_eq!(ranks(&game.board(Public)), expected);
}

#[test]
fn a_hidden_teams_first_solve_shows_nowhere_in_public() {
    let mut game = Game::new(&["hidden", "b"]).with(1, Status::Hidden);
    game.submit(1, 1, 1.0, AC);
    game.submit(2, 1, 9.0, AC);
    let board = game.board(Public);
    assert_eq!(ranks(&board), [(2, Some(1))]);
    assert!(board.rows[0].cells[0].is_first);
    assert_eq!(board.totals[0], Total { solved: 1, tries: 1, first: Some(Duration::from_mins(9)) });
    assert_eq!(game.0.balloons(at(10.0)).len(), 1);
    assert_eq!(ranks(&game.board(Jury)), [(1, None), (2, Some(1))]);
    assert_eq!(game.board(Jury).totals, board.totals);
}

#[test]
fn an_unofficial_team_keeps_its_place_and_takes_nothing_from_others() {
    let mut game = Game::new(&["guest", "b", "c", "idle"]).with(1, Status::Unofficial);
    game.0.contest.medals = Medals { gold: 1, silver: 1, bronze: 1 };
    for team in 1..=3 {
        game.submit(team, 1, team as f64, AC);
    }
    let rows = game.board(Public).rows;
    let honours = rows.iter().map(|row| (row.rank, row.medal, row.cells[0].is_first));
    let expected = [
        (None, None, false),
        (Some(1), Some(Medal::Gold), true),
        (Some(2), Some(Medal::Silver), false),
        (Some(3), None, false),
    ];
    assert_eq!(Vec::from_iter(honours), expected);
}

#[test]
fn a_first_solve_waits_for_the_earlier_tries_of_others() {
    let mut game = Game::new(&["a", "b"]);
    game.submit(1, 1, 1.0, JE);
    game.submit(2, 1, 2.0, None);
    game.submit(2, 1, 3.0, AC);
    let cell = game.leader().cells.remove(0);
    assert_eq!((cell.is_first, cell.tries, cell.pending), (false, 1, 1));
    game.submission(1).judged = Some(judged(WA));
    assert!(game.leader().cells[0].is_first);
}

#[test]
fn only_a_teams_tries_within_the_contest_count_in_the_order_of_their_times() {
    let mut game = Game::new(&["a"]);
    game.thaw();
    game.submit(1, 1, -0.01, AC);
    game.submit(1, 1, 300.0, AC);
    game.submit(1, 1, 5.0, AC).is_ignored = true;
    game.submit(1, 1, 6.0, AC).team = None;
    game.submit(1, 9, 7.0, AC);
    game.submit(1, 1, 299.99, AC);
    game.submit(1, 1, 0.0, WA);
    for audience in [Public, Jury] {
        assert_eq!(game.board(audience).rows[0].minutes, 319);
    }
}

#[test]
fn a_group_is_ranked_on_its_own() {
    let mut game = Game::new(&["a", "b"]);
    game.team(2).groups.push(Group { key: "north".into(), name: "North".into() });
    game.submit(1, 1, 1.0, AC);
    game.submit(2, 1, 2.0, AC);
    let board = game.0.view(Public, at(3.0)).standings(Some("north"));
    assert_eq!(ranks(&board), [(2, Some(1))]);
    assert!(board.rows[0].cells[0].is_first);
}

#[test]
fn names_are_in_dictionary_order() {
    let game = Game::new(&["Zagreb", "École", "delft", "Łódź", "Eindhoven", "Москва"]);
    let teams = game.board(Public).rows.into_iter().map(|row| row.team);
    assert_eq!(Vec::from_iter(teams), [3, 2, 5, 4, 1, 6]);
}
