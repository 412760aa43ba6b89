//! What the organisers have set up: the contest, its problems, its languages and its teams.

use std::collections::{BTreeMap, BTreeSet};

use assize_contest::{Audience, Phase, Problem, Scoring, Status, Team};
use assize_model::{Bytes, Verdict};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::activity::NO_LANGUAGE;
use super::{Body, Object, Objects, without_nulls};
use crate::Language;
use crate::scalars::{Id, Number, RelTime, Time};

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct State {
    started: Option<Time>,
    frozen: Option<Time>,
    ended: Option<Time>,
    thawed: Option<Time>,
    pub finalized: Option<Time>,
    pub end_of_updates: Option<Time>,
}

pub(super) fn judgement_types() -> Vec<Value> {
    use Verdict::*;
    let describe = |verdict: Verdict| {
        json!({
            "id": verdict,
            "name": verdict.title(),
            "penalty": !matches!(verdict, AC | CE | JE),
            "solved": verdict == AC,
        })
    };
    [AC, WA, TLE, MLE, OLE, RTE, SV, CE, JE].map(describe).into()
}

impl Objects<'_> {
    pub(super) fn is_pass_fail(&self) -> bool {
        self.view.contest().scoring == Scoring::Icpc
    }

    pub(super) fn contest(&self) -> Value {
        let contest = self.view.contest();
        let freeze = Some(contest.freeze.min(contest.duration)).filter(|freeze| !freeze.is_zero());
        json!({
            "id": contest.key,
            "name": contest.name,
            "formal_name": contest.name,
            "start_time": contest.start.map(Time),
            "duration": RelTime::of(contest.duration),
            "scoreboard_freeze_duration": freeze.map(RelTime::of),
            "scoreboard_thaw_time": freeze.and(contest.thaw).map(Time),
            "scoreboard_type": if self.is_pass_fail() { "pass-fail" } else { "score" },
            "penalty_time": self.is_pass_fail().then(|| RelTime::of(contest.penalty)),
            "main_scoreboard_group_id": self.main_group,
            // DOMjudge's `submit` needs these two.
            "shortname": contest.key,
            "allow_submit": contest.phase(self.view.now()) == Phase::Running,
        })
    }

    pub(crate) fn state(&self) -> State {
        let contest = self.view.contest();
        let passed = |time: Option<Timestamp>| time.filter(|&time| time <= self.view.now());
        let (frozen, ended) = (passed(contest.freeze_time()), passed(contest.end()));
        // The API has these come after the end, whatever the settings say.
        let after_end = |time| Some(passed(time)?.max(ended?));
        let (thawed, finalized) =
            (frozen.and(after_end(contest.thaw)), after_end(contest.finalized));
        let last = finalized.filter(|_| frozen.is_none() || thawed.is_some());
        State {
            started: passed(contest.start).map(Time),
            frozen: frozen.map(Time),
            ended: ended.map(Time),
            thawed: thawed.map(Time),
            finalized: finalized.map(Time),
            end_of_updates: last.and(last.max(thawed)).map(Time),
        }
    }

    /// Those that are allowed, and any others that submissions refer to.
    pub(super) fn languages(&self) -> Vec<Value> {
        let allowed = &self.view.contest().languages;
        let mut used = BTreeSet::new();
        for seen in self.counted() {
            used.insert(seen.language.unwrap_or(NO_LANGUAGE));
        }
        let known = self.details.languages.iter();
        let known = known
            .filter(|one| used.remove(&*one.id) || allowed.is_empty() || allowed.contains(&one.id));
        let mut languages = Vec::from_iter(known.map(language));
        languages.extend(used.into_iter().map(|id| {
            // DOMjudge's `submit` needs an extension of every language.
            let (name, extension) = if id == NO_LANGUAGE { ("Answers", "ans") } else { (id, id) };
            let extensions = vec![extension.into()];
            language(&Language {
                id: id.into(),
                name: name.into(),
                extensions,
                ..Language::default()
            })
        }));
        languages
    }

    pub(super) fn problems(&self) -> Vec<Value> {
        let mebibytes = |size: Bytes| size.0.div_ceil(1 << 20);
        let describe = |(ordinal, problem): (usize, &Problem)| {
            let code_limit = problem.limits.code.or(self.details.code_limit);
            json!({
                "id": problem.key,
                "label": problem.label,
                "name": problem.name,
                "ordinal": ordinal,
                "rgb": problem.rgb,
                "color": problem.color,
                "time_limit": Number::seconds(problem.time_limit),
                "memory_limit": mebibytes(problem.limits.memory),
                "output_limit": mebibytes(problem.limits.output),
                "code_limit": code_limit.map(|size| size.0.div_ceil(1 << 10)),
                "test_data_count": problem.tests,
                "max_score": problem.scale.most().filter(|_| !self.is_pass_fail()),
                "statement": self.details.statements.get(&problem.id),
            })
        };
        self.view.problems().iter().enumerate().map(describe).collect()
    }

    pub(super) fn groups(&self) -> Vec<Value> {
        let own = self.view.groups().into_iter().map(|group| (&*group.key, &*group.name));
        let main = self.main_group.as_deref().map(|id| (id, "Official teams"));
        own.chain(main).map(|(id, name)| json!({ "id": id, "name": name })).collect()
    }

    pub(super) fn organizations(&self) -> Vec<Value> {
        let mut all = BTreeMap::new();
        for one in self.view.teams().filter_map(|team| team.organization.as_ref()) {
            all.entry(&one.key).or_insert_with(|| {
                json!({ "id": one.key, "name": one.name, "formal_name": one.name, "country": one.country })
            });
        }
        all.into_values().collect()
    }

    pub(super) fn teams(&self) -> Vec<Value> {
        let describe = |team: &Team| {
            let main = self.main_group.iter().filter(|_| team.status == Status::Official);
            json!({
                "id": team.key,
                "label": team.key,
                "name": team.name,
                "icpc_id": team.icpc_id,
                "organization_id": team.organization.as_ref().map(|one| &one.key),
                "group_ids": Vec::from_iter(team.groups.iter().map(|group| &group.key).chain(main)),
                // For tools that were written before there was a main group.
                "hidden": (!team.status.is_shown()).then_some(true),
            })
        };
        self.view.teams().map(describe).collect()
    }

    /// One with no part in the contest has a null for its type, which the schema does not let it leave out.
    pub(super) fn account(&self) -> Option<Object<'static>> {
        let account = self.account?;
        let (kind, team) = match self.view.audience() {
            Audience::Jury => (Some(if account.is_admin { "admin" } else { "judge" }), None),
            Audience::Team(id) => (Some("team"), Some(&self.view.team(id)?.key)),
            Audience::Public => (None, None),
        };
        let id = Id::Key(account.id.to_string().into());
        let value = json!({ "id": id, "username": account.name, "type": kind, "team_id": team });
        Some(Object(Body::Other { id, value }))
    }
}

fn language(language: &Language) -> Value {
    let command = |words: &[String], version: Option<&String>| {
        let (command, args) = words.split_first()?;
        Some(without_nulls(
            json!({ "command": command, "args": args.join(" "), "version": version }),
        ))
    };
    let version = language.version.as_ref();
    json!({
        "id": language.id,
        "name": language.name,
        "entry_point_required": language.entry_point_name.is_some(),
        "entry_point_name": language.entry_point_name,
        "extensions": language.extensions,
        "compiler": command(&language.compiler, version),
        "runner": command(&language.runner, version.filter(|_| language.compiler.is_empty())),
    })
}
