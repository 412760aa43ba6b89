//! A feed's submissions, their verdicts, and its clarifications.

use std::collections::HashMap;
use std::sync::Arc;

use assize_contest::{Clarification, Judged, Record, Scoring, Submission};
use assize_model::{Diagnostic, Verdict};
use jiff::Timestamp;

use super::Notes;
use super::replay::{Lined, Replay};
use super::shapes::{self, Text};

/// The record's ids, by the feed's.
struct Ids<'a> {
    teams: HashMap<&'a str, i64>,
    problems: HashMap<&'a str, i64>,
}

impl<'a> Ids<'a> {
    fn of(record: &'a Record) -> Self {
        Self {
            teams: record.teams.iter().map(|team| (&*team.key, team.id)).collect(),
            problems: record.problems.iter().map(|problem| (&*problem.key, problem.id)).collect(),
        }
    }

    fn team(&self, key: &Text) -> Option<i64> {
        self.teams.get(&*key.0).copied()
    }

    fn problem(&self, key: &Text) -> Option<i64> {
        self.problems.get(&*key.0).copied()
    }
}

impl Replay {
    pub fn submissions(
        &self,
        record: &Record,
        notes: &mut Notes<'_>,
    ) -> Result<Vec<Arc<Submission>>, Diagnostic> {
        let (ids, mut verdicts) = (Ids::of(record), self.verdicts(record.contest.scoring, notes)?);
        let mut all = Vec::from_iter(&self.submissions);
        // Those in a removed interval share one contest time, and keep the order of their arrival.
        all.sort_by_key(|(_, one)| one.object.time.map(|time| time.0));
        let (mut submissions, mut strays) = (Vec::new(), Vec::new());
        for (id, (key, &Lined { line, ref object, .. })) in (1..).zip(all) {
            let team = object.team_id.as_ref().map(|key| ids.team(key).ok_or(("team", key)));
            let problem = ids.problem(&object.problem_id).ok_or(("problem", &object.problem_id));
            let (team, problem) = match (team.transpose(), problem) {
                (Ok(team), Ok(problem)) => (team, problem),
                (Err(missing), _) | (_, Err(missing)) => {
                    strays.push((line, missing));
                    continue;
                }
            };
            let time = time_of(object, record).ok_or_else(|| {
                notes.fault(
                    line,
                    "this submission has no usable time",
                    "give its time and contest_time",
                )
            })?;
            let judged = verdicts.remove(key).map(|one| Judged { time: one.time.max(time), ..one });
            let language = object.language_id.clone().map(|id| id.0);
            let (is_ignored, revision) = (false, id);
            let one =
                Submission { id, team, problem, language, time, is_ignored, judged, revision };
            submissions.push(Arc::new(one));
        }
        if let Some(&(line, (noun, Text(key)))) = strays.first() {
            let more = match strays.len() - 1 {
                0 => String::new(),
                count => format!(", with {count} more that lack their team or problem"),
            };
            let message =
                format!("there is no {noun} {key:?}, so this submission is left out{more}");
            let remedy = "unless that was deleted on purpose, download the feed from its beginning";
            notes.warnings.push(notes.fault(line, message, remedy));
        }
        Ok(submissions)
    }

    /// Each submission's current judgement, if that has a verdict. Where the feed does not say which is
    /// current, it is the one that began last, apart from any that never ended.
    fn verdicts(
        &self,
        scoring: Scoring,
        notes: &Notes<'_>,
    ) -> Result<HashMap<&Text, Judged>, Diagnostic> {
        let is_current = |one: &shapes::Judgement| one.current.or(one.valid);
        let all = (1..).zip(self.judgements.values());
        let mut all = Vec::from_iter(all.filter(|(_, one)| is_current(&one.object) != Some(false)));
        all.sort_by_key(|(_, Lined { object, .. })| {
            (is_current(object), object.verdict().is_some(), object.start_time.map(|time| time.0))
        });
        let current: HashMap<_, _> =
            all.iter().map(|(id, one)| (&one.object.submission_id, *id)).collect();
        let mut verdicts = HashMap::new();
        for (id, Lined { line, object, .. }) in all {
            let Some(name) = object.verdict().filter(|_| current[&object.submission_id] == id)
            else {
                continue;
            };
            let verdict = self.verdict(name, scoring).ok_or_else(|| {
                let message = format!("there is no judgement type {:?}", name.0);
                notes.fault(
                    *line,
                    message,
                    "add a judgement-types event with its solved and penalty",
                )
            })?;
            let time = object.end_time.or(object.start_time).map_or(Timestamp::MIN, |time| time.0);
            let score = object.score.unwrap_or(0.0);
            verdicts.insert(
                &object.submission_id,
                Judged { id, verdict, score, subtasks: Vec::new(), time },
            );
        }
        Ok(verdicts)
    }

    /// The verdict that has the effect on standings that the feed gives this judgement type.
    fn verdict(&self, name: &Text, scoring: Scoring) -> Option<Verdict> {
        let usual = usual_verdict(&name.0);
        let Some(stated) = self.judgement_types.get(name).map(|one| &one.object) else {
            return usual;
        };
        // Where points are counted nothing has a penalty, and a rejected try may still score.
        let penalty = stated.penalty.filter(|_| scoring == Scoring::Icpc);
        Some(match (stated.solved, penalty, usual) {
            (Some(true), ..) | (None, _, Some(Verdict::AC)) => Verdict::AC,
            (.., Some(Verdict::JE)) => Verdict::JE,
            (_, Some(false), _) => Verdict::CE,
            (_, Some(true), Some(Verdict::CE)) | (.., None | Some(Verdict::AC)) => Verdict::WA,
            (.., Some(usual)) => usual,
        })
    }

    /// One that went to several teams becomes one for each.
    pub fn clarifications(&self, record: &Record) -> Vec<Clarification> {
        let (ids, mut all, mut firsts) = (Ids::of(record), Vec::new(), HashMap::new());
        for (key, Lined { object: one, .. }) in &self.clarifications {
            let from = one.from_team_id.as_ref().map(|key| ids.team(key));
            if from == Some(None) {
                continue;
            }
            for to in recipients(one, record, &ids) {
                let id = all.len() as i64 + 1;
                all.push(Clarification {
                    id,
                    from: from.flatten(),
                    to,
                    reply_to: one.reply_to_id.as_ref().and_then(|key| firsts.get(key).copied()),
                    problem: one.problem_id.as_ref().and_then(|key| ids.problem(key)),
                    text: Text::first([&one.text], ""),
                    time: one.time.map(|time| time.0).or(record.contest.start).unwrap_or_default(),
                });
                firsts.entry(key).or_insert(id);
            }
        }
        all
    }
}

/// `None` stands for everybody, or for the jury.
fn recipients(one: &shapes::Clarification, record: &Record, ids: &Ids<'_>) -> Vec<Option<i64>> {
    let teams = Vec::from_iter(one.to_team_ids.iter().flatten().chain(&one.to_team_id));
    let groups = one.to_group_ids.as_deref().unwrap_or_default();
    if teams.is_empty() && groups.is_empty() {
        return vec![None];
    }
    let members = groups.iter().flat_map(|Text(key)| {
        record.teams.iter().filter(move |team| team.groups.iter().any(|group| group.key == *key))
    });
    let named = teams.into_iter().filter_map(|key| ids.team(key));
    let mut all = Vec::from_iter(named.chain(members.map(|team| team.id)).map(Some));
    all.sort();
    all.dedup();
    all
}

fn time_of(submission: &shapes::Submission, record: &Record) -> Option<Timestamp> {
    match (record.contest.start, submission.contest_time) {
        (Some(start), Some(offset)) => start.checked_add(offset.0).ok(),
        _ => Some(submission.time?.0),
    }
}

/// The nearest to one of the API's known judgement types.
fn usual_verdict(name: &str) -> Option<Verdict> {
    Some(match name {
        "AC" | "APE" => Verdict::AC,
        "WA" | "RE" | "PE" | "EO" | "IO" | "NO" => Verdict::WA,
        "TLE" | "WTL" | "ILE" | "TCO" | "TWA" | "TPE" | "TEO" | "TIO" | "TNO" => Verdict::TLE,
        "RTE" | "RCO" | "RWA" | "RPE" | "REO" | "RIO" | "RNO" => Verdict::RTE,
        "MLE" => Verdict::MLE,
        "OLE" => Verdict::OLE,
        "SV" | "IF" => Verdict::SV,
        "CE" | "CTL" => Verdict::CE,
        "JE" | "SE" | "CS" => Verdict::JE,
        _ => return None,
    })
}
