//! The objects that each caller gets.

use assize_clics::{Capability, Kind};
use assize_contest::Audience::{Jury, Public, Team};
use assize_contest::{Medals, Scale, Scoring, Status};
use assize_model::Verdict::{AC, CE, WA};
use serde_json::json;

use crate::game::{Game, at, column};

#[test]
fn the_contest_has_what_domjudges_client_needs() {
    let game = Game::new(1);
    let contest = |minute| json!(game.objects(Public, minute).list(Kind::Contest).next());
    assert_eq!(
        contest(0),
        json!({
            "id": "cup", "name": "Cup", "formal_name": "Cup", "start_time": "2026-03-01T10:00:00.000Z",
            "duration": "5:00:00.000", "scoreboard_freeze_duration": "1:00:00.000",
            "scoreboard_type": "pass-fail", "penalty_time": "0:20:00.000",
            "shortname": "cup", "allow_submit": true,
        })
    );
    assert!([-1, 300].into_iter().all(|minute| contest(minute)["allow_submit"] == false));
}

#[test]
fn updates_end_once_the_results_are_both_final_and_thawed() {
    let mut game = Game::new(1);
    let end = |game: &Game| game.list(Public, Kind::State)[0]["end_of_updates"].clone();
    game.record.contest.finalized = Some(at(300));
    assert_eq!(end(&game), json!(null));
    game.record.contest.thaw = Some(at(301));
    assert_eq!(end(&game), "2026-03-01T15:01:00.000Z");
    game.record.contest.freeze = Default::default();
    assert_eq!(end(&game), "2026-03-01T15:00:00.000Z");
}

#[test]
fn sources_are_for_their_team_and_the_jury_and_runs_for_the_jury() {
    let mut game = Game::new(2);
    game.submit(1, 1, 5, WA);
    for (audience, is_own) in [(Public, false), (Team(2), false), (Team(1), true), (Jury, true)] {
        let submission = &game.list(audience, Kind::Submissions)[0];
        assert_eq!(submission["files"][0]["href"] == "contests/cup/submissions/1/files", is_own);
        assert_eq!(submission["entry_point"] == "Main", is_own);
        let judgement = &game.list(audience, Kind::Judgements)[0];
        assert_eq!(judgement["max_run_time"] == 0.5, audience == Jury);
        assert_eq!(game.objects(audience, 9).get(Kind::Runs, "1-2").is_some(), audience == Jury);
    }
    game.submission(1).language = Some("cpp".into());
    assert_eq!(column(&game.list(Jury, Kind::Submissions), "entry_point"), json!([null]));
}

#[test]
fn submissions_that_do_not_count_are_not_listed() {
    let mut game = Game::new(1);
    for minute in [5, 6, 300] {
        game.submit(1, 1, minute, AC);
    }
    game.submission(1).is_ignored = true;
    assert_eq!(column(&game.list(Jury, Kind::Submissions), "id"), json!(["2"]));
    let finds = |audience| game.objects(audience, 301).get(Kind::Submissions, "3").is_some();
    assert!(finds(Team(1)) && !finds(Public));
}

#[test]
fn a_reply_names_its_question_only_to_those_who_see_that() {
    let mut game = Game::new(2);
    game.say([Some(1), None, None, Some(2)]);
    game.say([None, None, Some(1), None]);
    game.say([None, Some(1), Some(1), None]);
    let of = |audience, property| column(&game.list(audience, Kind::Clarifications), property);
    assert_eq!(of(Team(1), "reply_to_id"), json!([null, "1", "1"]));
    assert_eq!(of(Team(1), "to_team_ids"), json!([null, null, ["t1"]]));
    assert_eq!(of(Team(2), "reply_to_id"), json!([null]));
}

#[test]
fn only_official_teams_are_on_the_scoreboard_and_get_awards() {
    let mut game = Game::new(5);
    game.record.contest.medals = Medals { gold: 1, silver: 0, bronze: 5 };
    game.team(1).status = Status::Hidden;
    game.team(2).status = Status::Unofficial;
    game.team(5).groups[0].key = "official".into();
    for team in 1..=4 {
        game.submit(team, 1, team, AC);
    }
    let main = "official-2";
    assert_eq!(game.list(Jury, Kind::Contest)[0]["main_scoreboard_group_id"], main);
    let teams =
        |group| Some(column(&json!(game.objects(Jury, 9).scoreboard(group)?)["rows"], "team_id"));
    assert_eq!([None, Some(main)].map(teams), [0, 1].map(|_| Some(json!(["t3", "t4", "t5"]))));
    assert_eq!([Some("site0"), Some("none")].map(teams), [Some(json!(["t4"])), None]);
    let awards = game.list(Jury, Kind::Awards);
    let awards = awards.as_array().unwrap().iter().filter(|award| award["team_ids"] != json!([]));
    assert_eq!(
        Vec::from_iter(awards.map(|award| format!("{} {}", award["id"], award["team_ids"]))),
        [
            r#""winner" ["t3"]"#,
            r#""gold-medal" ["t3"]"#,
            r#""bronze-medal" ["t4"]"#,
            r#""first-to-solve-p1" ["t3"]"#,
            r#""group-winner-site0" ["t4"]"#,
            r#""group-winner-site1" ["t3"]"#,
        ]
    );
}

#[test]
fn a_row_has_minutes_penalties_and_pending_tries() {
    let mut game = Game::new(1);
    for (problem, minute, verdict) in [(1, 5, WA), (1, 6, CE), (1, 50, AC), (2, 250, AC)] {
        game.submit(1, problem, minute, verdict);
    }
    assert_eq!(
        json!(game.objects(Public, 301).scoreboard(None))["rows"],
        json!([{
            "rank": 1, "team_id": "t1",
            "score": {"num_solved": 1, "total_time": "1:10:00.000", "time": "0:50:00.000"},
            "problems": [
                {"problem_id": "p1", "num_judged": 2, "num_pending": 0, "solved": true, "time": "0:50:00.000"},
                {"problem_id": "p2", "num_judged": 0, "num_pending": 1, "solved": false},
            ],
        }])
    );
}

#[test]
fn part_of_the_points_is_a_score_or_else_a_wrong_answer() {
    let mut game = Game::new(1);
    game.record.problems[0].scale = Scale::Points(Some(50.0));
    game.submit(1, 1, 5, None);
    game.judge(1, AC).score = 20.0;
    assert_eq!(game.list(Public, Kind::Judgements)[0]["judgement_type_id"], "WA");
    game.record.contest.scoring = Scoring::Ioi;
    assert_eq!(game.list(Public, Kind::Judgements)[0]["score"], 20.0);
    assert_eq!(column(&game.list(Public, Kind::Problems), "max_score"), json!([50.0, 100.0]));
    let row = &json!(game.objects(Public, 9).scoreboard(None))["rows"][0];
    assert_eq!(row["score"], json!({"score": 20.0, "time": "0:05:00.000"}));
    assert_eq!(column(&row["problems"], "score"), json!([20.0, 0.0]));
}

#[test]
fn access_declares_every_property_that_is_sent() {
    let mut game = Game::new(2);
    game.team(2).status = Status::Hidden;
    game.submit(1, 1, 5, AC);
    game.say([None, Some(1), None, Some(1)]);
    let access = game.objects(Jury, 9).access(&[Capability::ContestThaw]);
    assert_eq!(access["capabilities"], json!(["contest_thaw"]));
    for (kind, endpoint) in Kind::ALL.into_iter().zip(access["endpoints"].as_array().unwrap()) {
        let (declared, sent) = (endpoint["properties"].as_array().unwrap(), game.list(Jury, kind));
        let last = sent.as_array().unwrap().last().unwrap().as_object().unwrap();
        assert!(last.keys().all(|key| declared.contains(&json!(key))), "{endpoint}: {sent}");
    }
    assert!(!game.objects(Public, 9).access(&[]).to_string().contains("\"runs\""));
}
