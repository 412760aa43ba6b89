//! A feed's contest, problems and teams.

use std::sync::Arc;
use std::time::Duration;

use assize_contest::{
    Contest, Group, Medals, Organization, Problem, Record, Scale, Scoring, Status, Team, label_of,
};
use assize_model::{Bytes, Limits};
use jiff::Timestamp;

use super::replay::{Lined, Replay};
use super::shapes::{self, ScoreboardType, Text};

impl Replay {
    pub fn settings(&self, stated: &shapes::Contest) -> Contest {
        let key = Text::first([&stated.id], "contest");
        let name = Text::first([&stated.formal_name, &stated.name], &key);
        let implied_start = || {
            self.submissions.values().find_map(|Lined { object, .. }| {
                object.time?.0.checked_sub(object.contest_time?.0).ok()
            })
        };
        let medalists = |id: &str| {
            let teams =
                self.awards.get(&Text(id.into())).and_then(|one| one.object.team_ids.as_ref());
            teams.map_or(0, |teams| teams.len() as u32)
        };
        let [gold, silver, bronze] = ["gold-medal", "silver-medal", "bronze-medal"].map(medalists);
        let mut contest = Contest {
            start: self
                .state
                .started
                .or(stated.start_time)
                .map(|time| time.0)
                .or_else(implied_start),
            duration: stated.duration.0,
            thaw: self.state.thawed.map(|time| time.0),
            finalized: self.state.finalized.map(|time| time.0),
            scoring: match stated.scoreboard_type {
                Some(ScoreboardType::Score) => Scoring::Best,
                Some(ScoreboardType::PassFail) | None => Scoring::Icpc,
            },
            medals: Medals { gold, silver, bronze },
            ..Contest::new(key, name)
        };
        let implied_freeze = || contest.end()?.duration_since(self.state.frozen?.0).try_into().ok();
        let freeze = stated.scoreboard_freeze_duration.map(|length| length.0);
        contest.freeze = freeze.or_else(implied_freeze).unwrap_or_default();
        contest.penalty = stated.penalty_time.map_or(contest.penalty, |penalty| penalty.0);
        contest
    }

    pub fn problems(&self, contest: &Contest) -> Vec<Problem> {
        let mut all = Vec::from_iter(self.problems.iter().map(|(id, one)| (id, &one.object)));
        all.sort_by_key(|(_, one)| {
            (one.ordinal, one.label.as_ref().map(|label| (label.0.len(), &label.0)))
        });
        let describe = |(index, (key, one)): (usize, (&Text, &shapes::Problem))| {
            let size = |count: Option<f64>, unit| Bytes::scaled(count?, unit);
            let (usual, time_limit) = (Limits::default(), one.time_limit.unwrap_or_default());
            Problem {
                id: index as i64 + 1,
                key: key.0.clone(),
                label: Text::first([&one.label], &label_of(index)),
                name: Text::first([&one.name], &key.0),
                rgb: one.rgb.clone(),
                color: one.color.clone(),
                scale: match contest.scoring {
                    Scoring::Icpc => Scale::PassFail,
                    Scoring::Ioi | Scoring::Best => Scale::Points(one.max_score),
                },
                time_limit: Duration::try_from_secs_f64(time_limit).unwrap_or_default(),
                limits: Limits {
                    memory: size(one.memory_limit, Bytes::mib(1)).unwrap_or(usual.memory),
                    output: size(one.output_limit, Bytes::mib(1)).unwrap_or(usual.output),
                    code: size(one.code_limit, Bytes(1 << 10)),
                    ..usual
                },
                tests: one.test_data_count.unwrap_or(0),
            }
        };
        all.into_iter().enumerate().map(describe).collect()
    }

    pub fn teams(&self, contest: &shapes::Contest) -> Arc<[Team]> {
        let describe = |(id, (key, one)): (i64, (&Text, &Lined<shapes::Team>))| {
            let team = &one.object;
            let group = |key: &Text| {
                let name = self.groups.get(key).map_or(&None, |group| &group.object.name);
                Group { key: key.0.clone(), name: Text::first([name], &key.0) }
            };
            Team {
                id,
                key: key.0.clone(),
                name: Text::first([&team.display_name, &team.name], &key.0),
                icpc_id: team.icpc_id.clone().map(|id| id.0),
                organization: team.organization_id.as_ref().and_then(|key| self.organization(key)),
                groups: team.group_ids.iter().flatten().map(group).collect(),
                seat: None,
                status: self.status(team, contest),
            }
        };
        (1..).zip(&self.teams).map(describe).collect()
    }

    fn organization(&self, key: &Text) -> Option<Organization> {
        let one = &self.organizations.get(key)?.object;
        let name = Text::first([&one.formal_name, &one.name], &key.0);
        Some(Organization { key: key.0.clone(), name, country: one.country.clone() })
    }

    fn status(&self, team: &shapes::Team, contest: &shapes::Contest) -> Status {
        let groups = team.group_ids.as_deref().unwrap_or_default();
        let is_hidden =
            |key| self.groups.get(key).is_some_and(|one| one.object.hidden == Some(true));
        if team.hidden == Some(true) || !groups.is_empty() && groups.iter().all(is_hidden) {
            Status::Hidden
        } else if contest.main_scoreboard_group_id.iter().all(|main| groups.contains(main)) {
            Status::Official
        } else {
            Status::Unofficial
        }
    }

    pub fn latest(&self, record: &Record) -> Timestamp {
        let shapes::State { started, frozen, ended, thawed, finalized } = self.state;
        let turns = [started, frozen, ended, thawed, finalized].map(|time| Some(time?.0));
        let activity = record.submissions.iter();
        let activity =
            activity.flat_map(|one| [Some(one.time), one.judged.as_ref().map(|one| one.time)]);
        let latest = turns.into_iter().chain(activity).max().flatten();
        let before_start = || record.contest.start?.checked_sub(Duration::from_secs(1)).ok();
        latest.or_else(before_start).unwrap_or(Timestamp::UNIX_EPOCH)
    }
}
