//! Groups as the legacy format has them: each has a grader, and inherits each key from those above.

use assize_model::{Aggregation, Group, Modes, Node, Rule, ScoreMode, Stop, VerdictMode, Worth};

use super::{GroupFiles, Keys};
use crate::Result;
use crate::icpc::metadata::Metadata;
use crate::tree::Entry;

/// The keys in force. The flags come with their file, as only their use shows whether they are right.
#[derive(Clone)]
struct Settings<'a> {
    stop: Stop,
    is_custom: bool,
    flags: (&'a [String], &'a Entry),
    accepted: f64,
    rejected: f64,
    range: (Option<f64>, Option<f64>),
}

struct Scoring<'a> {
    files: &'a GroupFiles,
    is_scored: bool,
    validator_scores: bool,
    minimises: bool,
    has_grader: bool,
}

pub(super) fn apply(
    root: &mut Group,
    files: &GroupFiles,
    metadata: &Metadata,
    origin: &Entry,
    has_grader: bool,
) -> Result<()> {
    let overall = metadata.grading.clone().unwrap_or_default();
    let minimises = match overall.objective.as_deref() {
        None | Some("max") => false,
        Some("min") => true,
        Some(other) => {
            return Err(origin.fault_at(
                "objective",
                format!("{other:?} is not an objective"),
                "use max or min",
            ));
        }
    };
    let (is_scored, validator_scores) = (metadata.is_scored(), metadata.is("score"));
    let scoring = Scoring { files, is_scored, validator_scores, minimises, has_grader };
    let usual = Settings {
        stop: Stop::AtFailure,
        is_custom: false,
        flags: (&[], origin),
        accepted: 1.0,
        rejected: 0.0,
        range: (None, None),
    };
    scoring.group(root, &scoring.amend(usual, origin, &overall)?)
}

impl<'a> Scoring<'a> {
    fn amend(
        &self,
        mut settings: Settings<'a>,
        file: &'a Entry,
        keys: &'a Keys,
    ) -> Result<Settings<'a>> {
        let unknown = |key, value: &str, remedy| {
            Err(file.fault_at(key, format!("{key} cannot be {value:?}"), remedy))
        };
        match keys.on_reject.as_deref() {
            None => {}
            Some("break" | "first_error") => settings.stop = Stop::AtFailure,
            Some("continue" | "worst_error" | "grade") => settings.stop = Stop::Never,
            Some(other) => return unknown("on_reject", other, "use break or continue"),
        }
        match keys.grading.as_deref() {
            None => {}
            Some("default") => settings.is_custom = false,
            Some("custom") if self.has_grader => settings.is_custom = true,
            Some("custom") => {
                return Err(file.fault_at(
                    "grading",
                    "this asks for a grader, and there is none",
                    "put one in graders/",
                ));
            }
            Some(other) => return unknown("grading", other, "use default or custom"),
        }
        if let Some(range) = &keys.range {
            let bounds: Option<Vec<f64>> = range.0.iter().map(|bound| bound.parse().ok()).collect();
            let finite = |bound: f64| bound.is_finite().then_some(bound);
            match bounds.as_deref() {
                Some(&[least, most]) if least <= most => {
                    settings.range = (finite(least), finite(most))
                }
                _ => {
                    return unknown(
                        "range",
                        &range.0.join(" "),
                        "give the lowest and the highest score, as in 0 100",
                    );
                }
            }
        }
        settings.flags =
            keys.grader_flags.as_ref().map_or(settings.flags, |flags| (&flags.0, file));
        settings.accepted = keys.accept_score.map_or(settings.accepted, |score| score.0);
        settings.rejected = keys.reject_score.map_or(settings.rejected, |score| score.0);
        Ok(settings)
    }

    fn group(&self, group: &mut Group, inherited: &Settings<'a>) -> Result<()> {
        let settings = match self.files.get(&group.name) {
            Some((file, keys)) => self.amend(inherited.clone(), file, keys)?,
            None => inherited.clone(),
        };
        let Settings { stop, is_custom, flags: (flags, origin), accepted, rejected, range } =
            settings;
        let ignores_sample = !is_custom
            && group.children.len() > 1
            && flags.iter().any(|flag| flag == "ignore_sample");
        for child in &mut group.children {
            match child {
                Node::Group(inner) => {
                    self.group(inner, &settings)?;
                    inner.rule.counts = !(ignores_sample && inner.name == "sample");
                }
                Node::Test(_) if !self.is_scored => {}
                Node::Test(test) if self.validator_scores => {
                    test.worth = Worth::Open { accepted: Some(accepted), rejected }
                }
                Node::Test(test) => test.worth = Worth::Fixed { accepted, rejected },
            }
        }

        let aggregation = match (is_custom, self.is_scored) {
            (true, _) => Aggregation::Grader(flags.to_vec()),
            (false, true) => Aggregation::BuiltIn(modes(flags, origin)?),
            (false, false) => {
                Aggregation::BuiltIn(Modes { score: ScoreMode::PassFail, ..modes(flags, origin)? })
            }
        };
        group.rule = Rule { aggregation, stop, ..Rule::default() };
        if self.is_scored {
            let max_score = match (range.1, within_reach(group).filter(|_| accepted >= rejected)) {
                (Some(stated), Some(reached)) => Some(stated.min(reached)),
                (stated, reached) => stated.or(reached),
            };
            let (rule, minimises) = (group.rule.clone(), self.minimises);
            group.rule = Rule {
                rejected_score: Some(rejected),
                min_score: range.0,
                max_score,
                minimises,
                ..rule
            };
        }
        Ok(())
    }
}

/// The score of a group whose members all get their best, where that can be known.
fn within_reach(group: &Group) -> Option<f64> {
    let Aggregation::BuiltIn(modes) = &group.rule.aggregation else { return None };
    let counted = group
        .children
        .iter()
        .filter(|child| !matches!(child, Node::Group(inner) if !inner.rule.counts));
    let best: Vec<_> = counted.map(Node::max_score).collect::<Option<_>>()?;
    // A group that stops early may have fewer members to be dragged down by.
    let is_certain = group.rule.stop == Stop::Never
        || best.iter().all(|&score| score == best[0])
        || modes.score == ScoreMode::Sum;
    is_certain.then(|| modes.score.combine(best.into_iter(), 0.0))
}

/// The arguments of the default grader. Of two that conflict, the later counts.
fn modes(flags: &[String], origin: &Entry) -> Result<Modes> {
    let mut modes =
        Modes { verdict: VerdictMode::WorstError, any_is_enough: false, score: ScoreMode::Sum };
    for flag in flags {
        match flag.as_str() {
            "worst_error" => modes.verdict = VerdictMode::WorstError,
            "first_error" => modes.verdict = VerdictMode::FirstError,
            "always_accept" => modes.verdict = VerdictMode::AlwaysAccept,
            "sum" => modes.score = ScoreMode::Sum,
            "avg" => modes.score = ScoreMode::Average,
            "min" => modes.score = ScoreMode::Min,
            "max" => modes.score = ScoreMode::Max,
            "accept_if_any_accepted" => modes.any_is_enough = true,
            "ignore_sample" => {}
            _ => {
                let remedy = "docs/scoring.md lists the default grader's flags; `grading: custom` is for your own";
                return Err(origin.fault_at(
                    flag,
                    format!("the grader flag {flag:?} is unknown"),
                    remedy,
                ));
            }
        }
    }
    Ok(modes)
}
