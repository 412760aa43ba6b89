//! Who may know what. Pages, APIs and feeds learn of a contest only through a [`View`].

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use crate::{
    Clarification, Contest, Group, Judged, Phase, Problem, Record, Standings, Submission, Team,
    collate, standings,
};

/// Who is looking. Whether they may open the contest at all is for the caller to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    /// Somebody who has no part in it.
    Public,
    /// The team with this id.
    Team(i64),
    /// A judge or an administrator.
    Jury,
}

/// As much of a record as one audience may know at one moment.
#[derive(Debug, Clone, Copy)]
pub struct View<'a> {
    record: &'a Record,
    audience: Audience,
    now: Timestamp,
    problems: &'a [Problem],
    end: Option<Timestamp>,
    /// Others' results are withheld for submissions made from then on.
    freeze: Option<Timestamp>,
}

/// As much of a submission as an audience may know.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Seen<'a> {
    /// Its id.
    pub id: i64,
    /// Its team's id, unless it is a jury member's.
    pub team: Option<i64>,
    /// Its problem's id, which the view knows.
    pub problem: i64,
    /// Its language's id, if it is a program.
    pub language: Option<&'a str>,
    /// When it was received.
    pub time: Timestamp,
    /// Whether the jury has struck it out.
    pub is_ignored: bool,
    /// Its revision, or 0 while its result is withheld: a rejudge would show in it.
    pub revision: i64,
    /// Its current judgement, unless it has none or that is withheld.
    pub judged: Option<&'a Judged>,
}

/// A submission that counts, with its place on a scoreboard.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Try<'a> {
    pub id: i64,
    /// An index into the record's teams.
    pub team: usize,
    /// An index into its problems.
    pub problem: usize,
    /// Since the start.
    pub time: Duration,
    pub judged: Option<&'a Judged>,
}

impl Record {
    /// What `audience` may know at `now`. It copies nothing.
    pub fn view(&self, audience: Audience, now: Timestamp) -> View<'_> {
        let (contest, is_jury) = (&self.contest, audience == Audience::Jury);
        let is_secret = !is_jury && contest.phase(now) == Phase::Before;
        // This does not ask whether the freeze has begun, as `now` may be older than a submission.
        let is_thawed = is_jury || contest.thaw.is_some_and(|thaw| now >= thaw);
        View {
            record: self,
            audience,
            now,
            problems: if is_secret { &[] } else { &self.problems },
            end: contest.end(),
            freeze: contest.freeze_time().filter(|_| !is_thawed),
        }
    }
}

impl<'a> View<'a> {
    /// The contest's settings.
    pub fn contest(&self) -> &'a Contest {
        &self.record.contest
    }

    /// Who is looking.
    pub fn audience(&self) -> Audience {
        self.audience
    }

    /// When.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The problems, in their order. Only the jury knows any before the start.
    pub fn problems(&self) -> &'a [Problem] {
        self.problems
    }

    /// One of those.
    pub fn problem(&self, id: i64) -> Option<&'a Problem> {
        self.problems.iter().find(|problem| problem.id == id)
    }

    /// The teams, by id. A hidden or disqualified one is known to the jury and to itself.
    pub fn teams(&self) -> impl Iterator<Item = &'a Team> + use<'a> {
        let view = *self;
        self.record.teams.iter().filter(move |team| view.knows(team))
    }

    /// One of those.
    pub fn team(&self, id: i64) -> Option<&'a Team> {
        Some(&self.record.teams[self.record.team_index(id)?]).filter(|team| self.knows(team))
    }

    /// The groups of those teams, by name.
    pub fn groups(&self) -> Vec<&'a Group> {
        let mut keys = HashSet::new();
        let all = self.teams().flat_map(|team| &team.groups);
        let mut groups: Vec<_> = all.filter(|group| keys.insert(&group.key)).collect();
        groups.sort_by(|a, b| collate(&a.name, &b.name));
        groups
    }

    /// The submissions to known problems, by id. The jury sees all, and a team all its own. Of the
    /// rest, those that count for known teams are seen, without the results that the freeze withholds.
    pub fn submissions(&self) -> impl DoubleEndedIterator<Item = Seen<'a>> + use<'a> {
        let view = *self;
        self.record.submissions.iter().filter_map(move |submission| view.see(submission))
    }

    /// One of those.
    pub fn submission(&self, id: i64) -> Option<Seen<'a>> {
        let all = &self.record.submissions;
        self.see(&all[all.binary_search_by_key(&id, |submission| submission.id).ok()?])
    }

    /// Announcements, and a team's own questions and answers, by id. An announcement about a problem
    /// waits for the start. Its `reply_to` may name a question that the audience cannot see.
    pub fn clarifications(&self) -> impl DoubleEndedIterator<Item = &'a Clarification> + use<'a> {
        let view = *self;
        self.record.clarifications.iter().filter(move |one| {
            let is_early = one.problem.is_some() && view.problems.is_empty();
            match (one.from, one.to) {
                _ if view.audience == Audience::Jury => true,
                (Some(team), _) => view.owns(Some(team)),
                (None, to) => !is_early && (to.is_none() || view.owns(to)),
            }
        })
    }

    /// The scoreboard, or that of the group with this key, which is ranked on its own and has no
    /// medals. A team's is the public's. The jury's has no freeze, and has hidden teams, unranked.
    pub fn standings(&self, group: Option<&str>) -> Standings {
        match self.audience {
            Audience::Team(_) => {
                standings::of(&Self { audience: Audience::Public, ..*self }, group)
            }
            _ => standings::of(self, group),
        }
    }

    /// Whether a submission has a part in the standings: it is a team's, was made while the contest
    /// ran, and has not been struck out.
    pub fn counts(&self, seen: &Seen<'_>) -> bool {
        seen.team.is_some()
            && !seen.is_ignored
            && self.contest().start.is_some_and(|start| seen.time >= start)
            && self.end.is_none_or(|end| seen.time < end)
    }

    pub(crate) fn record(&self) -> &'a Record {
        self.record
    }

    /// The same view, as if there were no thaw.
    pub(crate) fn frozen(self) -> Self {
        Self { freeze: self.contest().freeze_time(), ..self }
    }

    /// The same view, as if there were no freeze.
    pub(crate) fn thawed(self) -> Self {
        Self { freeze: None, ..self }
    }

    /// The submissions that count, in the order of their arrival.
    pub(crate) fn tries(&self) -> Vec<Try<'a>> {
        let place = |seen: Seen<'a>| {
            Some(Try {
                id: seen.id,
                team: self.record.team_index(seen.team?)?,
                problem: self.problems.iter().position(|problem| problem.id == seen.problem)?,
                time: seen.time.duration_since(self.contest().start?).unsigned_abs(),
                judged: seen.judged,
            })
        };
        let mut tries = Vec::with_capacity(self.record.submissions.len());
        tries.extend(self.submissions().filter(|seen| self.counts(seen)).filter_map(place));
        // Two that arrive together may be stored in either order.
        tries.sort_by_key(|one| one.time);
        tries
    }

    fn owns(&self, team: Option<i64>) -> bool {
        match self.audience {
            Audience::Public => false,
            Audience::Team(own) => team == Some(own),
            Audience::Jury => true,
        }
    }

    fn knows(&self, team: &Team) -> bool {
        team.status.is_shown() || self.owns(Some(team.id))
    }

    fn see(&self, submission: &'a Submission) -> Option<Seen<'a>> {
        let Submission { id, team, problem, time, is_ignored, revision, .. } = *submission;
        let (language, judged) = (submission.language.as_deref(), submission.judged.as_ref());
        let seen = Seen { id, team, problem, language, time, is_ignored, revision, judged };
        self.problem(problem)?;
        if self.owns(team) {
            return Some(seen);
        }
        self.team(team?).filter(|_| self.counts(&seen))?;
        match self.freeze.is_some_and(|freeze| time >= freeze) {
            true => Some(Seen { revision: 0, judged: None, ..seen }),
            false => Some(seen),
        }
    }
}
