//! What `assize standings` prints.

use assize_clics::{Imported, Ranking, Results};
use assize_contest::{Medals, Problem, Status};
use assize_model::Verdict::{AC, WA};
use serde_json::{Value, json};

use crate::game::{Game, at, column};

fn results(game: &Game, is_frozen: bool, ranking: Ranking) -> Results {
    let imported = Imported { record: game.record.clone(), time: at(301), warnings: Vec::new() };
    Results::new(imported, is_frozen, ranking)
}

/// Each team solves so many problems, and a later team is faster.
fn finals(solves: &[i64]) -> Game {
    let mut game = Game::new(solves.len() as i64);
    game.record.problems = (1..=6).map(|id| Problem { id, ..Problem::default() }).collect();
    for (team, &count) in (1..).zip(solves) {
        (1..=count).for_each(|problem| game.submit(team, problem, 100 - team, AC));
    }
    game
}

fn ranked(game: &Game, extra_bronze: Option<u32>) -> Vec<String> {
    let board = results(game, false, Ranking::WorldFinals { extra_bronze }).scoreboard();
    let row = |row: &Value| {
        format!("{} {} {}", row["rank"], row["team_id"], row["awards"]).replace('"', "")
    };
    board["rows"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_table_shows_tries_minutes_first_solves_and_what_is_frozen() {
    let mut game = Game::new(4);
    game.record.contest.thaw = Some(at(300));
    game.team(1).name = "東京\x1b\n".into();
    game.team(3).status = Status::Unofficial;
    game.team(4).status = Status::Hidden;
    for (team, problem, minute, verdict) in [
        (4, 1, 1, AC),
        (3, 1, 2, AC),
        (1, 1, 3, WA),
        (1, 1, 10, AC),
        (2, 2, 9, WA),
        (2, 2, 250, AC),
    ] {
        game.submit(team, problem, minute, verdict);
    }
    let table = |is_frozen| results(&game, is_frozen, Ranking::Positions).to_string();
    assert_eq!(
        Vec::from_iter(table(true).lines())[..7],
        [
            "Cup",
            "",
            "Rank  Team       Solved  Time      A      B",
            "   -  Team 03         1     2    1/2      .",
            "   1  東京\\x1b        1    30  *2/10      .",
            "   2  Team 02         0     0      .  1/-?1",
            "      Solved by                    2      0",
        ]
    );
    assert!(table(false).contains("   2  Team 02         1   270      .  *2/250\n"));
}

#[test]
fn the_last_solve_breaks_a_tie_and_equals_share_a_rank() {
    let mut game = Game::new(4);
    for (team, first, second) in [(1, 10, 50), (2, 20, 40), (3, 40, 20)] {
        game.submit(team, 1, first, AC);
        game.submit(team, 2, second, AC);
    }
    let rows = &results(&game, false, Ranking::Positions).scoreboard()["rows"];
    assert_eq!(column(rows, "team_id"), json!(["t2", "t3", "t1", "t4"]));
    assert_eq!(column(rows, "rank"), json!([1, 1, 3, 4]));
}

#[test]
fn below_the_medals_the_world_finals_rank_by_solves_down_to_the_median() {
    // The two middle teams have solved 3 and 2.
    let mut game = finals(&[&[6][..], &[5; 13], &[4, 4, 3, 2], &[1; 16]].concat());
    let rows = ranked(&game, None);
    assert_eq!(rows[0], "1 t1 [gold-medal,highest-honors]");
    assert_eq!(rows[4], "5 t11 [silver-medal,highest-honors]");
    assert_eq!(
        rows[11..19],
        [
            "12 t4 [bronze-medal,highest-honors]",
            "13 t2 [highest-honors]",
            "13 t3 [highest-honors]",
            "15 t15 [high-honors]",
            "15 t16 [high-honors]",
            "17 t17 [honors]",
            "null t18 [honorable-mention]",
            "null t19 [honorable-mention]",
        ]
    );

    let with_extra = ranked(&game, Some(1));
    assert_eq!(
        with_extra[12..14],
        ["13 t3 [bronze-medal,highest-honors]", "14 t2 [highest-honors]"]
    );
    game.record.contest.medals = Medals { gold: 4, silver: 4, bronze: 5 };
    assert_eq!(ranked(&game, None), with_extra);
}

#[test]
fn a_field_smaller_than_the_medals_keeps_its_positions() {
    assert_eq!(ranked(&finals(&[]), None), [""; 0]);
    assert_eq!(
        column(
            &results(&finals(&[1, 2, 0]), false, Ranking::WorldFinals { extra_bronze: None })
                .scoreboard()["rows"],
            "rank"
        ),
        json!([1, 2, 3])
    );
}
