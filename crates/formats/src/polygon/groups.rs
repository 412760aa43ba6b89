//! A Polygon package's points and groups.

use std::collections::HashSet;

use assize_model::{Group, Node, Rule, ScoreMode, Test, Worth, tidy};
use indexmap::IndexMap;

use super::xml;
use crate::Result;
use crate::tree::Entry;

const MOST_GROUPS: usize = 1000;

/// The tree of `tests`, which are those of `set`, and whether it has scores.
pub(super) fn arrange(tests: Vec<Test>, set: &xml::TestSet, file: &Entry) -> Result<(Group, bool)> {
    let points = set
        .tests
        .all
        .iter()
        .map(|test| test.points)
        .chain(set.groups.all.iter().map(|group| group.points));
    if points.clone().flatten().any(|points| !(0.0..1e100).contains(&points)) {
        return Err(file.fault_at(
            "points=",
            "some points are negative, or no number",
            "correct them",
        ));
    } else if points.flatten().all(|points| points == 0.0) {
        let whole = |test| Node::Test(Test { worth: Worth::AllOrNothing(1.0), ..test });
        return Ok((Group::new("", tests.into_iter().map(whole).collect()), false));
    }

    let (mut children, mut members) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
    for (mut test, stated) in tests.into_iter().zip(&set.tests.all) {
        test.worth = match stated.points {
            None | Some(0.0) => Worth::Fixed { accepted: 0.0, rejected: 0.0 },
            Some(points) => Worth::UpTo(points),
        };
        let list =
            stated.group.as_ref().map_or(&mut children, |name| members.entry(name).or_default());
        list.push(Node::Test(test));
    }
    if members.len() > MOST_GROUPS {
        return Err(file.fault(format!("there are more than {MOST_GROUPS} groups"), "merge some"));
    }
    let is_known = |name: &String| {
        members.contains_key(name) || set.groups.all.iter().any(|group| group.name == *name)
    };
    let mut dependencies = set.groups.all.iter().flat_map(|group| &group.dependencies.all);
    if let Some(xml::Dependency { group }) =
        dependencies.find(|dependency| !is_known(&dependency.group))
    {
        let word = format!("<dependency group=\"{group}\"");
        return Err(file.fault_at(
            &word,
            format!("there is no group {group} to depend on"),
            "check its name",
        ));
    }
    let groups = members.into_iter().map(|(name, members)| group(name, members, set, file));
    children.extend(in_order(groups.collect::<Result<_>>()?, file)?.into_iter().map(Node::from));
    let rule = Rule::scoring(ScoreMode::Sum, Some(total(&children)));
    Ok((Group { name: String::new(), rule, children }, true))
}

fn total(members: &[Node]) -> f64 {
    tidy(members.iter().filter_map(Node::max_score).sum())
}

fn group(name: &str, mut children: Vec<Node>, set: &xml::TestSet, file: &Entry) -> Result<Group> {
    let usual = xml::Group::default();
    let stated = set.groups.all.iter().find(|group| group.name == name).unwrap_or(&usual);
    let mut rule = match stated.points_policy.as_deref() {
        None | Some("each-test") => Rule::scoring(ScoreMode::Sum, Some(total(&children))),
        Some("complete-group") => {
            let most =
                Some(total(&children)).filter(|&most| most > 0.0).or(stated.points).unwrap_or(0.0);
            for child in &mut children {
                if let Node::Test(test) = child {
                    test.worth = Worth::AllOrNothing(test.worth.most().unwrap_or(0.0));
                }
            }
            Rule::scoring(ScoreMode::PassFail, Some(most))
        }
        Some(other) => return Err(file.unsupported(other, &format!("the points policy {other}"))),
    };
    rule.requires =
        stated.dependencies.all.iter().map(|dependency| dependency.group.clone()).collect();
    Ok(Group { name: name.to_owned(), rule, children })
}

/// Puts each group after those that it depends on. A group without tests is passed by everybody.
fn in_order(mut groups: Vec<Group>, file: &Entry) -> Result<Vec<Group>> {
    let mut waiting: HashSet<_> = groups.iter().map(|group| group.name.clone()).collect();
    let mut ordered = Vec::new();
    while let Some(first) = groups.first() {
        let is_ready =
            |group: &Group| group.rule.requires.iter().all(|name| !waiting.contains(name));
        let next = groups.iter().position(is_ready).ok_or_else(|| {
            file.fault_at(
                "<dependenc",
                format!("the dependencies of group {} go round in a circle", first.name),
                "remove one",
            )
        })?;
        waiting.remove(&groups[next].name);
        ordered.push(groups.remove(next));
    }
    Ok(ordered)
}
