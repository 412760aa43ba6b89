//! `[[tests]]`: points and visibilities, by the tests' names.

use assize_model::{Definition, TestRule, Visibility, Worth};
use serde::Deserialize;
use toml::Spanned;

use super::fault_in;
use crate::Result;
use crate::tree::Entry;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Table {
    name: String,
    points: Option<Points>,
    visibility: Option<Visibility>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Points(pub f64);

impl TryFrom<f64> for Points {
    type Error = &'static str;

    fn try_from(points: f64) -> std::result::Result<Self, Self::Error> {
        (0.0..=1e9)
            .contains(&points)
            .then_some(Self(points))
            .ok_or("points are from 0 to a billion")
    }
}

pub(super) fn read(tables: &[Spanned<Table>], file: &Entry) -> Result<Vec<TestRule>> {
    const MOST: usize = 1000;
    if let Some(excess) = tables.get(MOST) {
        return Err(fault_in(
            file,
            excess,
            format!("there are more than {MOST} [[tests]]"),
            "match several tests with *",
        ));
    }
    let rule = |spanned: &Spanned<Table>| {
        let Table { name, points, visibility } = spanned.get_ref();
        let remedy = "write it as `assize judge --json` names the test, with * for any part";
        TestRule {
            pattern: name.clone(),
            points: points.map(|points| points.0),
            visibility: *visibility,
            unmatched: fault_in(file, spanned, format!("no test's name matches {name:?}"), remedy),
        }
    };
    Ok(tables.iter().map(rule).collect())
}

/// With any points, a problem that has no scores of its own gets the sum of its tests'.
pub(super) fn apply_to_data(
    rules: &[TestRule],
    problem: &mut Definition,
    file: &Entry,
) -> Result<()> {
    if rules.is_empty() {
        return Ok(());
    }
    let (gives_points, mut tests) =
        (rules.iter().any(|rule| rule.points.is_some()), problem.root.tests_mut());
    if gives_points && problem.scored {
        return Err(file.fault_at(
            "points",
            "this problem has scores of its own",
            "set the points in its own format",
        ));
    } else if gives_points {
        tests.iter_mut().for_each(|test| test.worth = Worth::Partial(1.0));
    }
    rules.iter().try_for_each(|rule| rule.apply(&mut tests))?;
    if gives_points {
        problem.scored = true;
        problem.root.sum_up();
    }
    Ok(())
}
