//! The scoreboard.

use std::time::Duration;

use assize_contest::{Cell, Problem, Row};
use serde::Serialize;

use super::{Objects, State};
use crate::scalars::{RelTime, Time};

/// A scoreboard, to be serialised as JSON.
#[derive(Debug, Serialize)]
pub struct Scoreboard<'a> {
    time: Time,
    contest_time: RelTime,
    state: State,
    rows: Vec<Line<'a>>,
}

#[derive(Debug, Serialize)]
struct Line<'a> {
    rank: Option<u32>,
    team_id: &'a str,
    score: Total,
    problems: Vec<Part<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    awards: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Total {
    PassFail { num_solved: u32, total_time: RelTime, time: Option<RelTime> },
    Score { score: f64, time: Option<RelTime> },
}

#[derive(Debug, Serialize)]
struct Part<'a> {
    problem_id: &'a str,
    num_judged: u32,
    num_pending: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    solved: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<RelTime>,
}

impl<'a> Objects<'a> {
    /// The official teams' scoreboard, or that of those in one group. An unknown group has none.
    pub fn scoreboard(&self, group: Option<&str>) -> Option<Scoreboard<'a>> {
        let group = group.filter(|&id| Some(id) != self.main_group.as_deref());
        if group.is_some_and(|id| self.view.groups().iter().all(|group| group.key != id)) {
            return None;
        }
        let standings = self.view.standings(group);
        let ranked = standings.rows.iter().filter(|row| row.rank.is_some());
        Some(self.scoreboard_of(ranked.map(|row| (row, Vec::new()))))
    }

    /// Each row comes with the ids of the awards to show in it.
    pub(crate) fn scoreboard_of<'r>(
        &self,
        rows: impl Iterator<Item = (&'r Row, Vec<&'static str>)>,
    ) -> Scoreboard<'a> {
        let line = |(row, awards): (&Row, _)| {
            let time = row.last.map(minute);
            let score = match self.is_pass_fail() {
                true => {
                    let total_time = RelTime::minutes(row.minutes);
                    Total::PassFail { num_solved: row.solved, total_time, time }
                }
                false => Total::Score { score: row.score, time },
            };
            let cells = self.view.problems().iter().zip(&row.cells);
            let problems = cells.map(|(problem, cell)| self.part(problem, cell)).collect();
            let team_id = &self.view.team(row.team)?.key;
            Some(Line { rank: row.rank, team_id, score, problems, awards })
        };
        Scoreboard {
            time: Time(self.view.now()),
            contest_time: self.contest_time(self.view.now()),
            state: self.state(),
            rows: rows.filter_map(line).collect(),
        }
    }

    fn part(&self, problem: &'a Problem, cell: &Cell) -> Part<'a> {
        let score = (!self.is_pass_fail()).then(|| cell.score.unwrap_or(0.0));
        Part {
            problem_id: &problem.key,
            num_judged: cell.tries,
            num_pending: cell.pending,
            solved: self.is_pass_fail().then_some(cell.solved_at.is_some()),
            score,
            time: cell.improved_at.filter(|_| score != Some(0.0)).map(minute),
        }
    }
}

fn minute(time: Duration) -> RelTime {
    RelTime::minutes(time.as_secs() / 60)
}
