//! Groups as format 2025-09 has them: each has a maximum, which its tests share.

use std::mem;

use assize_model::{Group, Node, Rule, ScoreMode, Worth, tidy};
use serde::Deserialize;

use super::{GroupFiles, Keys};
use crate::Result;
use crate::tree::{Entry, Tree};
use crate::yaml::{Number, Words};

const USUAL_MAXIMUM: f64 = 100.0;

/// The keys as the format's drafts had them. `score` is that of each test.
#[derive(Debug, Clone, Default, Deserialize)]
pub(super) struct Draft {
    score: Option<Number>,
    max_score: Option<String>,
    aggregation: Option<String>,
    require_pass: Option<Words>,
}

struct Scoring<'a> {
    files: &'a GroupFiles,
    /// For faults in a group that has no file.
    origin: &'a Entry,
    tree: &'a mut Tree,
    /// The groups that have been dealt with, and so can be required.
    earlier: Vec<String>,
}

pub(super) fn apply(
    root: &mut Group,
    files: &GroupFiles,
    origin: &Entry,
    tree: &mut Tree,
) -> Result<()> {
    let mut scoring = Scoring { files, origin, tree, earlier: Vec::new() };
    let mut max_score = Some(0.0);
    for group in root.groups_mut() {
        if group.name == "sample" {
            scoring.flatten(group);
            group.rule = Rule::scoring(ScoreMode::PassFail, Some(0.0));
            set_worth(group, Worth::Fixed { accepted: 0.0, rejected: 0.0 });
            scoring.earlier.push(group.name.clone());
        } else {
            scoring.group(group)?;
            max_score = group.rule.max_score;
        }
    }
    root.rule = Rule::scoring(ScoreMode::Sum, max_score);
    Ok(())
}

impl Scoring<'_> {
    /// A folder without a file of settings is no group, and its tests belong to the one above.
    fn flatten(&self, group: &mut Group) {
        for child in mem::take(&mut group.children) {
            match child {
                Node::Group(mut inner)
                    if !self.files.contains_key(&inner.name)
                        || inner.name.starts_with("sample") =>
                {
                    self.flatten(&mut inner);
                    group.children.append(&mut inner.children);
                }
                other => group.children.push(other),
            }
        }
    }

    fn group(&mut self, group: &mut Group) -> Result<()> {
        self.flatten(group);
        let (file, keys) = self
            .files
            .get(&group.name)
            .map_or((self.origin, Keys::default()), |(file, keys)| (file, keys.clone()));
        let draft = keys.scoring.unwrap_or_default();
        let requires = keys.require_pass.or(draft.require_pass).unwrap_or_default().0;
        if let Some(name) = requires.iter().find(|name| !self.earlier.contains(name)) {
            let message = format!("{name} is not a group that comes before {}", group.name);
            return Err(file.fault_at(
                "require_pass",
                message,
                "name sample, or a group such as secret/small",
            ));
        }
        let (groups, members) = (group.groups_mut().count(), group.children.len());
        let loose = group.children.iter().find_map(|child| match child {
            Node::Test(test) => Some(&test.name),
            Node::Group(_) => None,
        });
        if let Some(test) = loose.filter(|_| groups != 0) {
            let message =
                format!("{} has groups, and the test {test} is in none of them", group.name);
            return Err(file.fault(message, "put it in a folder that has a test_group.yaml"));
        }
        group.groups_mut().try_for_each(|inner| self.group(inner))?;

        let is_secret = group.name == "secret";
        let mode = mode(keys.score_aggregation.or(draft.aggregation).as_deref(), is_secret, file)?;
        let sharers = if mode == ScoreMode::Sum { members as f64 } else { 1.0 };
        let inner: Option<Vec<_>> = group.children.iter().map(Node::max_score).collect();
        let inner = inner
            .filter(|_| groups > 0 && mode != ScoreMode::PassFail)
            .map(|inner| mode.combine(inner.into_iter(), 0.0));
        let max_score = match (keys.max_score.or(draft.max_score), draft.score) {
            (Some(stated), _) => maximum(&stated, file)?,
            (None, Some(Number(each))) if groups == 0 => Some(each * sharers),
            (None, _) if is_secret => {
                Some(inner.map_or(USUAL_MAXIMUM, |inner| inner.max(USUAL_MAXIMUM)))
            }
            (None, _) => inner,
        };
        self.check_maximum(group, mode, max_score, inner, file)?;
        set_worth(
            group,
            match (mode, max_score) {
                (ScoreMode::PassFail, _) => Worth::AllOrNothing(0.0),
                (_, Some(most)) => Worth::UpTo(most / sharers),
                (_, None) => Worth::Open { accepted: None, rejected: 0.0 },
            },
        );
        group.rule = Rule { requires, min_score: Some(0.0), ..Rule::scoring(mode, max_score) };
        self.earlier.push(group.name.clone());
        Ok(())
    }

    /// `inner` is what its groups' maxima come to.
    fn check_maximum(
        &mut self,
        group: &Group,
        mode: ScoreMode,
        max_score: Option<f64>,
        inner: Option<f64>,
        file: &Entry,
    ) -> Result<()> {
        let unbounded = group.groups().into_iter().find(|inner| inner.rule.max_score.is_none());
        match (max_score, inner, unbounded) {
            (None, ..) if mode == ScoreMode::PassFail => Err(file.fault(
                "this group passes or fails as a whole, and has no maximum",
                "give it a max_score",
            )),
            (Some(_), _, Some(inner)) => Err(self.files[&inner.name].0.fault(
                format!("this group has no maximum, although {} has one", group.name),
                "give it a max_score",
            )),
            (Some(most), Some(inner), _) if inner > tidy(most) => Err(file.fault_at(
                "max_score",
                format!(
                    "the groups within can score {inner}, which is more than this maximum of {most}"
                ),
                "change one of the max_score values",
            )),
            (Some(most), Some(inner), _) if inner < tidy(most) && mode == ScoreMode::Sum => {
                let message = format!(
                    "the groups in {} add up to {inner}, and its maximum is {most}",
                    group.name
                );
                self.tree.warn([file.fault(
                    message,
                    format!("change a group's max_score, or give {} its own", group.name),
                )]);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn set_worth(group: &mut Group, worth: Worth) {
    for child in &mut group.children {
        if let Node::Test(test) = child {
            test.worth = worth;
        }
    }
}

fn mode(stated: Option<&str>, is_secret: bool, file: &Entry) -> Result<ScoreMode> {
    match stated.unwrap_or(if is_secret { "sum" } else { "pass-fail" }) {
        "pass-fail" => Ok(ScoreMode::PassFail),
        "sum" => Ok(ScoreMode::Sum),
        "min" => Ok(ScoreMode::Min),
        other => Err(file.fault_at(
            "aggregation",
            format!("{other:?} is not an aggregation"),
            "use pass-fail, sum or min",
        )),
    }
}

fn maximum(stated: &str, file: &Entry) -> Result<Option<f64>> {
    match stated.parse() {
        Ok(most @ 0.0..1e100) => Ok(Some(most)),
        _ if stated == "unbounded" => Ok(None),
        _ => Err(file.fault_at(
            "max_score",
            format!("{stated:?} is not a maximum"),
            "use a number that is not negative, or unbounded",
        )),
    }
}
