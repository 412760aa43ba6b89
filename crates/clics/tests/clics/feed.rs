//! The event feed, followed live and resumed.

use assize_clics::{Feed, UnknownToken};
use assize_contest::Audience::{Jury, Public, Team};
use assize_contest::Status;
use assize_model::Verdict::{AC, CE, WA};
use proptest::prelude::*;

use crate::client::Client;
use crate::game::{Game, at};

#[test]
fn the_public_gets_problems_at_the_start_and_frozen_verdicts_at_the_thaw() {
    let (mut game, mut feed, mut client) = (Game::new(1), Feed::new(), Client::default());
    let mut follow = |game: &Game, minute| client.follow(&mut feed, &game.objects(Public, minute));
    assert!(follow(&game, -5).iter().all(|event| !event.contains("p1")));
    assert_eq!(follow(&game, -4), [""; 0]);
    assert_eq!(follow(&game, 0)[..4], ["contest", "state", "problems p1", "problems p2"]);

    game.submit(1, 1, 239, None);
    game.submit(1, 2, 240, AC);
    assert_eq!(follow(&game, 241), ["state", "submissions 1", "submissions 2"]);
    game.judge(1, WA);
    game.judge(2, AC);
    assert_eq!(follow(&game, 242), ["judgements 2"]);

    game.record.contest.finalized = Some(at(310));
    game.record.contest.thaw = Some(at(320));
    assert_eq!(follow(&game, 315), ["contest", "state"]);
    let thawed = follow(&game, 320);
    assert_eq!(thawed[0], "judgements 3");
    assert_eq!(
        thawed[1..],
        ["awards winner", "awards first-to-solve-p2", "awards group-winner-site1", "state"]
    );

    game.team(1).name = "Too late".into();
    assert!(feed.is_finished() && feed.advance(&game.objects(Public, 330)).next().is_none());
}

#[test]
fn a_rejudge_deletes_the_old_judgement_and_its_runs_first() {
    let (mut game, mut feed, mut client) = (Game::new(1), Feed::new(), Client::default());
    game.submit(1, 1, 5, WA);
    client.follow(&mut feed, &game.objects(Jury, 6));
    game.judge(1, CE);
    assert_eq!(
        client.follow(&mut feed, &game.objects(Jury, 7)),
        [
            "runs 1-2 deleted",
            "runs 1-1 deleted",
            "judgements 1 deleted",
            "judgements 2",
            "runs 2-1",
            "runs 2-2"
        ]
    );
}

#[test]
fn a_token_resumes_on_a_new_feed_with_little_more_than_what_changed() {
    let (mut game, mut client) = (Game::new(2), Client::default());
    let mut reconnect =
        |game: &Game| client.follow(&mut client.connect(), &game.objects(Public, 9));
    game.submit(1, 1, 5, WA);
    reconnect(&game);
    assert_eq!(reconnect(&game), ["contest", "state"]);
    game.submit(2, 1, 6, WA);
    assert_eq!(reconnect(&game)[2..], ["submissions 2", "judgements 2"]);
    game.judge(1, CE);
    game.team(2).name = "New".into();
    assert_eq!(reconnect(&game)[2..], ["teams replaced", "judgements replaced"]);
}

#[test]
fn other_tokens_are_refused() {
    for token in ["", "412", "cdi2810", "é", &"A".repeat(87)] {
        assert_eq!(Feed::since(token).unwrap_err(), UnknownToken);
    }
}

#[test]
fn neither_lines_nor_tokens_depend_on_what_is_withheld() {
    let lines = |verdict, audience| {
        let mut game = Game::new(3);
        game.team(3).status = Status::Hidden;
        game.submit(3, 1, 5, verdict);
        game.submit(2, 1, 250, verdict);
        String::from_iter(Feed::new().advance(&game.objects(audience, 301)))
    };
    for audience in [Public, Team(1)] {
        assert_eq!(lines(AC, audience), lines(WA, audience));
        assert!(!["\"t3\"", "\"o3\""].iter().any(|key| lines(AC, audience).contains(key)));
    }
    for audience in [Jury, Team(2), Team(3)] {
        assert_ne!(lines(AC, audience), lines(WA, audience));
    }
}

#[test]
fn one_submission_in_a_large_contest_is_two_lines() {
    let (mut game, mut feed) = (Game::new(2000), Feed::new());
    for index in 0..50_000 {
        game.submit(index % 2000 + 1, index % 2 + 1, index / 250, WA);
    }
    assert!(feed.advance(&game.objects(Public, 201)).count() > 104_000);
    game.submit(1, 1, 201, WA);
    assert_eq!(feed.advance(&game.objects(Public, 202)).count(), 2);
}

/// Something that can happen in a contest, by its number.
fn happen(game: &mut Game, (what, team): (u8, i64), minute: i64) {
    let last = game.record.submissions.len() as i64;
    let earlier = (last - team + 1).max(1);
    match what {
        0..=2 => game.submit(team, team % 2 + 1, minute, [Some(AC), Some(WA), None][what as usize]),
        3 if last > 0 => drop(game.judge(earlier, AC)),
        4 if last > 0 => game.submission(earlier).is_ignored ^= true,
        5 if last > 0 => game.submission(earlier).language = None,
        6 => game.team(team).status = Status::Hidden,
        7 => game.team(team).status = Status::Official,
        8 => game.team(team).groups.clear(),
        9 => game.record.problems.truncate(1),
        10 => game.say([Some(team), None, None, Some(2)]),
        11 => game.say([None, None, Some(game.record.clarifications.len() as i64), None]),
        12 => game.record.contest.thaw = Some(at(minute)),
        _ => game.record.contest.start = Some(at(team)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn references_resolve_after_every_line(
        audience in prop::sample::select(&[Public, Team(1), Jury]),
        history in prop::collection::vec((0..14_u8, 1..=3_i64), 18),
    ) {
        let (mut game, mut feed, mut client) = (Game::new(3), Feed::new(), Client::default());
        for (minute, event) in (-20..).step_by(20).zip(history) {
            happen(&mut game, event, minute);
            let objects = game.objects(audience, minute);
            for line in feed.advance(&objects) {
                client.take(&line);
                client.assert_consistent();
            }
            client.assert_holds(&objects);
        }
    }

    #[test]
    fn a_client_that_is_cut_off_after_any_line_catches_up(
        audience in prop::sample::select(&[Public, Team(1), Jury]),
        history in prop::collection::vec(((0..14_u8, 1..=3_i64), prop::option::weighted(0.7, 0..10_usize)), 18),
    ) {
        let (mut game, mut client) = (Game::new(3), Client::default());
        for (minute, (event, cut)) in (-20..).step_by(20).zip(history) {
            happen(&mut game, event, minute);
            let (objects, mut feed) = (game.objects(audience, minute), client.connect());
            match cut {
                Some(count) => feed.advance(&objects).take(count).for_each(|line| drop(client.take(&line))),
                None => drop(client.follow(&mut feed, &objects)),
            }
        }
    }
}
