//! What happens while a contest runs: submissions, judgements, runs and clarifications.

use std::collections::HashSet;

use assize_contest::{Audience, Clarification, Seen};
use assize_model::Verdict;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Body, Object, Objects, without_nulls};
use crate::scalars::{Id, Number, RelTime, Time};
use crate::{FileRef, Runs};

/// The language of a submission that is not a program. The API asks for one.
pub const NO_LANGUAGE: &str = "answers";

#[derive(Debug, Hash, Serialize)]
pub(super) struct Submission<'a> {
    pub id: Id,
    pub language_id: &'a str,
    pub problem_id: &'a str,
    pub team_id: Option<&'a str>,
    time: Time,
    contest_time: RelTime,
    entry_point: Option<&'a str>,
    files: Files<'a>,
}

/// The contest's key and the submission's id, if the caller may have the sources.
#[derive(Debug, Hash)]
struct Files<'a>(Option<(&'a str, i64)>);

#[derive(Debug, Hash, Serialize)]
pub(super) struct Judgement {
    pub id: Id,
    pub submission_id: Id,
    pub judgement_type_id: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Number>,
    start_time: Time,
    start_contest_time: RelTime,
    end_time: Time,
    end_contest_time: RelTime,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_run_time: Option<Number>,
    #[serde(skip)]
    pub runs: u32,
}

#[derive(Debug, Hash, Serialize)]
pub(super) struct Run {
    pub id: Id,
    pub judgement_id: Id,
    ordinal: u32,
    pub judgement_type_id: Verdict,
    time: Time,
    contest_time: RelTime,
    run_time: Number,
}

impl Serialize for Files<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.map(|(contest, id)| FileRef {
            href: format!("contests/{contest}/submissions/{id}/files"),
            filename: "files.zip".into(),
            mime: "application/zip".into(),
        }))
    }
}

impl<'a> Objects<'a> {
    /// Clients work out standings from all that they are sent, and the API cannot strike a submission out.
    pub(super) fn counted(&self) -> impl Iterator<Item = Seen<'a>> + use<'a> {
        let view = self.view;
        let has_team = move |seen: &Seen<'_>| seen.team.and_then(|id| view.team(id)).is_some();
        view.submissions().filter(move |seen| view.counts(seen) && has_team(seen))
    }

    pub(super) fn submitted(&self, seen: &Seen<'a>) -> Option<Object<'a>> {
        let is_own = match self.view.audience() {
            Audience::Public => false,
            Audience::Team(id) => seen.team == Some(id),
            Audience::Jury => true,
        };
        // The API forbids one for these.
        let has_entry_point = is_own && !matches!(seen.language, Some("c" | "cpp"));
        let entry_point =
            has_entry_point.then(|| self.details.entry_points.get(&seen.id)).flatten();
        Some(Object(Body::Submission(Submission {
            id: Id::Serial(seen.id),
            language_id: seen.language.unwrap_or(NO_LANGUAGE),
            problem_id: &self.view.problem(seen.problem)?.key,
            team_id: seen.team.and_then(|id| self.view.team(id)).map(|team| &*team.key),
            time: Time(seen.time),
            contest_time: self.contest_time(seen.time),
            entry_point: entry_point.map(String::as_str),
            files: Files(is_own.then_some((&self.view.contest().key, seen.id))),
        })))
    }

    /// A record has only the moment at which a judgement was stored, which is its start and its end.
    pub(super) fn judgement(&self, seen: &Seen<'a>) -> Option<Object<'a>> {
        let (judged, scale) = (seen.judged?, self.view.problem(seen.problem)?.scale);
        let (time, contest_time) = (Time(judged.time), self.contest_time(judged.time));
        let runs = self.tests_run(judged.id);
        Some(Object(Body::Judgement(Judgement {
            id: Id::Serial(judged.id),
            submission_id: Id::Serial(seen.id),
            judgement_type_id: match judged.verdict {
                // A client would take part of the points for a solve.
                Verdict::AC if self.is_pass_fail() && !scale.is_solved_by(judged) => Verdict::WA,
                verdict => verdict,
            },
            score: (!self.is_pass_fail()).then(|| Number(scale.points(judged))),
            start_time: time,
            start_contest_time: contest_time,
            end_time: time,
            end_contest_time: contest_time,
            max_run_time: runs.iter().map(|run| run.time).max().map(Number::seconds),
            runs: runs.len() as u32,
        })))
    }

    pub(crate) fn offered_runs(&self) -> Option<&'a Runs> {
        self.details.runs.as_deref().filter(|_| self.view.audience() == Audience::Jury)
    }

    fn tests_run(&self, judgement: i64) -> &'a [crate::Run] {
        self.offered_runs().and_then(|runs| runs.get(&judgement)).map_or(&[], |runs| runs)
    }

    /// None, unless `object` is a judgement.
    pub(crate) fn runs_of(&self, object: &Object<'_>) -> Vec<Object<'a>> {
        let Body::Judgement(Judgement { id: Id::Serial(id), end_time, end_contest_time, .. }) =
            object.0
        else {
            return Vec::new();
        };
        let describe = |(index, run): (u32, &crate::Run)| {
            Object(Body::Run(Run {
                id: Id::Run(id, index),
                judgement_id: Id::Serial(id),
                ordinal: run.ordinal,
                judgement_type_id: run.verdict,
                time: end_time,
                contest_time: end_contest_time,
                run_time: Number::seconds(run.time),
            }))
        };
        (0..).zip(self.tests_run(id)).map(describe).collect()
    }

    pub(super) fn clarifications(&self) -> Vec<Object<'a>> {
        let team = |id: Option<i64>| Some(&self.view.team(id?)?.key);
        // Without its team, a private one would pass for an announcement.
        let has_teams = |one: &&Clarification| {
            [one.from, one.to].into_iter().all(|id| id.is_none() || team(id).is_some())
        };
        let all = || self.view.clarifications().filter(has_teams);
        let known: HashSet<_> = all().map(|one| one.id).collect();
        let describe = |one: &Clarification| {
            let (id, to) = (Id::Serial(one.id), team(one.to));
            let value = without_nulls(json!({
                "id": id,
                "from_team_id": team(one.from),
                "to_team_ids": to.map(|key| [key]),
                // A tool from before 2026-01 would otherwise take it for an announcement too.
                "to_team_id": to,
                "reply_to_id": one.reply_to.filter(|id| known.contains(id)).map(Id::Serial),
                "problem_id": one.problem.and_then(|id| self.view.problem(id)).map(|one| &one.key),
                "text": one.text,
                "time": Time(one.time),
                "contest_time": self.contest_time(one.time),
            }));
            Object(Body::Other { id, value })
        };
        all().map(describe).collect()
    }
}
