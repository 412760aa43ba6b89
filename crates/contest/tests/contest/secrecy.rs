//! What each audience sees, and that nothing else has any bearing on it.

use std::sync::Arc;

use assize_contest::Audience::{Jury, Public, Team};
use assize_contest::{Audience, Group, Judged, Medals, Record, Scale, Scoring, Status};
use assize_model::Verdict::{AC, CE, JE, WA};
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::select;

use crate::game::{Game, at, judged};

#[test]
fn problems_and_what_is_said_of_them_are_the_jurys_until_the_start() {
    let mut game = Game::new(&["a"]);
    game.say([None; 4]);
    game.say([None, None, None, Some(1)]);
    let known = |audience, minute| {
        let view = game.0.view(audience, at(minute));
        (view.problems().len(), view.clarifications().count())
    };
    assert_eq!([known(Public, -1.0), known(Team(1), -1.0)], [(0, 1); 2]);
    assert_eq!([known(Public, 0.0), known(Jury, -1.0)], [(3, 2); 2]);
}

#[test]
fn a_frozen_verdict_is_for_its_team_and_the_jury() {
    let mut game = Game::new(&["a", "b"]);
    game.submit(1, 1, 239.9, AC);
    game.submit(1, 2, 240.0, AC);
    // A clock that is a little behind the record must not open it.
    let knows =
        |audience, id| game.0.view(audience, at(239.0)).submission(id).unwrap().judged.is_some();
    assert_eq!(
        [Public, Team(2), Team(1), Jury].map(|who| knows(who, 2)),
        [false, false, true, true]
    );
    assert!(knows(Public, 1));
}

#[test]
fn a_team_sees_itself_and_its_own_conversation() {
    let mut game = Game::new(&["a", "b"]).with(1, Status::Disqualified);
    game.say([Some(1), None, None, None]);
    game.say([None, Some(1), Some(1), None]);
    let known = |audience| {
        let view = game.0.view(audience, at(1.0));
        (view.team(1).is_some(), view.clarifications().count())
    };
    assert_eq!(
        [Public, Team(2), Team(1), Jury].map(known),
        [(false, 0), (false, 0), (true, 2), (true, 2)]
    );
}

fn any_result() -> impl Strategy<Value = Option<Judged>> {
    let result = (select(&[AC, WA, CE, JE]), 0..3, 0..3).prop_map(|(verdict, a, b)| {
        let subtasks = vec![("a".into(), f64::from(a)), ("b".into(), f64::from(b))];
        Judged { score: f64::from(a + b), subtasks, ..judged(verdict) }
    });
    prop::option::weighted(0.9, result)
}

/// Five teams of any status, and whatever they might do before, in and after the contest.
pub fn any_game() -> impl Strategy<Value = Game> {
    use Status::*;
    let statuses =
        [(); 5].map(|()| select(&[Official, Official, Unofficial, Hidden, Disqualified]));
    let tries = prop::collection::vec((1..=5_i64, 1..=3_i64, -1..32, any_result()), 0..40);
    let talk = prop::collection::vec((1..=5_i64, 0..3, prop::option::of(1..=3_i64)), 0..6);
    let scoring = select(&[Scoring::Icpc, Scoring::Ioi, Scoring::Best]);
    (statuses, tries, talk, scoring).prop_map(|(statuses, tries, talk, scoring)| {
        let mut game = Game::new(&["e", "d", "c", "b", "b"]);
        game.0.contest.scoring = scoring;
        game.0.contest.medals = Medals { gold: 1, silver: 1, bronze: 1 };
        game.0.problems[1].scale = Scale::Points(Some(4.0));
        game.0.problems[2].scale = Scale::Points(None);
        for (id, status) in (1..).zip(statuses) {
            game.team(id).status = status;
            game.team(id).groups.push(Group { key: (id / 2).to_string(), name: "site".into() });
        }
        for (team, problem, tens, result) in tries {
            game.submit(team, problem, f64::from(tens * 10), None).judged = result;
        }
        for (team, kind, problem) in talk {
            game.say([(kind == 0).then_some(team), (kind == 1).then_some(team), None, problem]);
        }
        game
    })
}

/// Everything that a view gives.
fn everything(record: &Record, audience: Audience, now: Timestamp) -> String {
    let view = record.view(audience, now);
    let lists = (view.problems(), Vec::from_iter(view.teams()), view.groups());
    let events = (Vec::from_iter(view.submissions()), Vec::from_iter(view.clarifications()));
    let by_id =
        Vec::from_iter((0..42).map(|id| (view.problem(id), view.team(id), view.submission(id))));
    let boards = [None, Some("0"), Some("1")].map(|group| view.standings(group));
    format!("{:?}", (lists, events, by_id, boards, record.balloons(now)))
}

proptest! {
    #[test]
    fn a_view_is_the_same_whatever_its_audience_must_not_know(
        game in any_game(),
        other_results in prop::collection::vec(any_result(), 40),
        own in prop::option::of(1..=5_i64),
        minute in select(&[-5.0, 100.0, 250.0, 310.0]),
    ) {
        let mut other = game.0.clone();
        let is_secret = |id| Some(id) != own && !game.0.teams[id as usize - 1].status.is_shown();
        other.teams = other.teams.iter().filter(|team| !is_secret(team.id)).cloned().collect();
        other.submissions.retain(|one| {
            one.team == own || !one.team.is_some_and(is_secret) && (at(0.0)..at(300.0)).contains(&one.time)
        });
        for (one, result) in other.submissions.iter_mut().zip(other_results) {
            if one.time >= at(240.0) && one.team != own {
                let one = Arc::make_mut(one);
                (one.judged, one.revision) = (result, one.revision + 100);
            }
        }
        let heard = other.clarifications.iter().filter(|one| [None, own].contains(&one.from.or(one.to)));
        other.clarifications = heard.cloned().collect();
        if minute < 0.0 {
            other.problems.clear();
            other.submissions.clear();
        }
        let audience = own.map_or(Public, Team);
        prop_assert_eq!(everything(&game.0, audience, at(minute)), everything(&other, audience, at(minute)));
    }
}
