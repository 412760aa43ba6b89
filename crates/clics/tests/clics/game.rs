//! A contest to play in: five hours with the last one frozen, the problems `p1` and `p2`, and teams
//! from `t1`.

use std::sync::Arc;
use std::time::Duration;

use assize_clics::{Account, Details, Kind, Language, Objects, Run};
use assize_contest::{
    Audience, Clarification, Contest, Group, Judged, Organization, Problem, Record, Submission,
    Team, label_of,
};
use assize_model::Verdict;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

#[derive(Debug)]
pub struct Game {
    pub record: Record,
    pub details: Details,
    judgements: i64,
}

/// So many minutes after the start.
pub fn at(minute: i64) -> Timestamp {
    Timestamp::constant(1_772_359_200, 0) + SignedDuration::from_mins(minute)
}

impl Game {
    /// Each team has an organization of its own, and is at `site0` or `site1`.
    pub fn new(teams: i64) -> Self {
        let (start, freeze) = (Some(at(0)), Duration::from_hours(1));
        let problem = |id| Problem {
            id,
            key: format!("p{id}"),
            label: label_of(id as usize - 1),
            tests: 2,
            ..Problem::default()
        };
        let team = |id| Team {
            id,
            key: format!("t{id}"),
            name: format!("Team {id:02}"),
            organization: Some(Organization { key: format!("o{id}"), ..Organization::default() }),
            groups: vec![Group {
                key: format!("site{}", id % 2),
                name: format!("Site {}", id % 2),
            }],
            ..Team::default()
        };
        let record = Record {
            contest: Contest { start, freeze, ..Contest::new("cup", "Cup") },
            problems: (1..=2).map(problem).collect(),
            teams: (1..=teams).map(team).collect(),
            submissions: Vec::new(),
            clarifications: Arc::new([]),
        };
        let java = Language {
            id: "java".into(),
            extensions: vec!["java".into()],
            compiler: vec!["javac".into(), "{files}".into()],
            ..Language::default()
        };
        let details =
            Details { languages: vec![java], runs: Some(Arc::default()), ..Details::default() };
        Self { record, details, judgements: 0 }
    }

    pub fn team(&mut self, id: i64) -> &mut Team {
        &mut Arc::make_mut(&mut self.record.teams)[id as usize - 1]
    }

    pub fn submission(&mut self, id: i64) -> &mut Submission {
        Arc::make_mut(&mut self.record.submissions[id as usize - 1])
    }

    /// Submissions get ids from 1.
    pub fn submit(
        &mut self,
        team: i64,
        problem: i64,
        minute: i64,
        verdict: impl Into<Option<Verdict>>,
    ) {
        let id = self.record.submissions.len() as i64 + 1;
        self.record.submissions.push(Arc::new(Submission {
            id,
            team: Some(team),
            problem,
            language: Some("java".into()),
            time: at(minute),
            is_ignored: false,
            judged: None,
            revision: id,
        }));
        Arc::make_mut(&mut self.details.entry_points).insert(id, "Main".into());
        if let Some(verdict) = verdict.into() {
            self.judge(id, verdict);
        }
    }

    /// So do judgements, each of which has two runs.
    pub fn judge(&mut self, submission: i64, verdict: Verdict) -> &mut Judged {
        self.judgements += 1;
        let id = self.judgements;
        let run = |ordinal| Run { ordinal, verdict, time: Duration::from_millis(250) * ordinal };
        if let Some(runs) = &mut self.details.runs {
            Arc::make_mut(runs).insert(id, [run(1), run(2)].into());
        }
        let one = self.submission(submission);
        one.judged.insert(Judged { id, verdict, score: 0.0, subtasks: Vec::new(), time: one.time })
    }

    /// And so do clarifications.
    pub fn say(&mut self, [from, to, reply_to, problem]: [Option<i64>; 4]) {
        let mut all = self.record.clarifications.to_vec();
        let (id, text) = (all.len() as i64 + 1, "?".into());
        all.push(Clarification { id, from, to, reply_to, problem, text, time: at(0) });
        self.record.clarifications = all.into();
    }

    pub fn objects(&self, audience: Audience, minute: i64) -> Objects<'_> {
        let account = Account { id: 7, name: "ada", is_admin: false };
        Objects::new(self.record.view(audience, at(minute)), &self.details)
            .with_account(Some(account).filter(|_| audience != Audience::Public))
    }

    /// A collection just after the end.
    pub fn list(&self, audience: Audience, kind: Kind) -> Value {
        json!(Vec::from_iter(self.objects(audience, 301).list(kind)))
    }
}

/// One property of each object.
pub fn column(objects: &Value, property: &str) -> Value {
    objects.as_array().unwrap().iter().map(|object| object[property].clone()).collect()
}
