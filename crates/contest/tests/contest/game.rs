//! A contest to play in: five hours with the last one frozen, and the problems 1 to 3.

use std::sync::Arc;
use std::time::Duration;

use assize_contest::{
    Audience, Clarification, Contest, Judged, Problem, Record, Row, Standings, Status, Submission,
    Team, label_of,
};
use assize_model::Verdict;
use jiff::{SignedDuration, Timestamp};

#[derive(Debug)]
pub struct Game(pub Record);

/// So many minutes after the start.
pub fn at(minute: f64) -> Timestamp {
    Timestamp::UNIX_EPOCH + SignedDuration::from_secs_f64(1e9 + minute * 60.0)
}

impl Game {
    /// Teams get ids from 1.
    pub fn new(names: &[&str]) -> Self {
        let contest = Contest {
            start: Some(at(0.0)),
            freeze: Duration::from_hours(1),
            ..Contest::new("c", "C")
        };
        let problem = |id| Problem { id, label: label_of(id as usize - 1), ..Problem::default() };
        let team = |(id, name): (i64, &&str)| Team { id, name: (*name).into(), ..Team::default() };
        Self(Record {
            contest,
            problems: (1..=3).map(problem).collect(),
            teams: (1..).zip(names).map(team).collect(),
            submissions: Vec::new(),
            clarifications: Arc::new([]),
        })
    }

    pub fn team(&mut self, id: i64) -> &mut Team {
        &mut Arc::make_mut(&mut self.0.teams)[id as usize - 1]
    }

    pub fn with(mut self, team: i64, status: Status) -> Self {
        self.team(team).status = status;
        self
    }

    /// Submissions get ids from 1.
    pub fn submit(
        &mut self,
        team: i64,
        problem: i64,
        minute: f64,
        verdict: impl Into<Option<Verdict>>,
    ) -> &mut Submission {
        let (id, time) = (self.0.submissions.len() as i64 + 1, at(minute));
        self.0.submissions.push(Arc::new(Submission {
            id,
            team: Some(team),
            problem,
            language: Some("c".into()),
            time,
            is_ignored: false,
            judged: verdict.into().map(judged),
            revision: id,
        }));
        self.submission(id)
    }

    pub fn submission(&mut self, id: i64) -> &mut Submission {
        Arc::make_mut(&mut self.0.submissions[id as usize - 1])
    }

    /// Clarifications get ids from 1.
    pub fn say(&mut self, [from, to, reply_to, problem]: [Option<i64>; 4]) {
        let mut all = self.0.clarifications.to_vec();
        let id = all.len() as i64 + 1;
        all.push(Clarification {
            id,
            from,
            to,
            reply_to,
            problem,
            text: "?".into(),
            time: at(0.0),
        });
        self.0.clarifications = all.into();
    }

    /// The scoreboard just after the end.
    pub fn board(&self, audience: Audience) -> Standings {
        self.0.view(audience, at(301.0)).standings(None)
    }

    /// The public's best row then.
    pub fn leader(&self) -> Row {
        self.board(Audience::Public).rows.remove(0)
    }

    pub fn thaw(&mut self) {
        self.0.contest.thaw = Some(at(300.0));
    }
}

pub fn judged(verdict: Verdict) -> Judged {
    Judged { id: 1, verdict, score: 0.0, subtasks: Vec::new(), time: at(0.0) }
}

/// Each row's team and rank.
pub fn ranks(standings: &Standings) -> Vec<(i64, Option<u32>)> {
    standings.rows.iter().map(|row| (row.team, row.rank)).collect()
}
