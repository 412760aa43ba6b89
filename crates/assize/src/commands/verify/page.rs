//! The page of `assize verify --html`: one file, with no script and nothing to load.

use std::collections::BTreeMap;
use std::ops::Range;

use askama::Template;
use assize_model::{Diagnostic, Row, Verdict, Verification};

use super::Report;
use crate::failure::{Failure, OUR_FAULT, Result};
use crate::terminal::figures::{score, time};
use crate::terminal::grid;

/// The plot's axis, in multiples of the time limit. It is logarithmic.
const AXIS: Range<f64> = 0.001..4.0;

#[derive(Template)]
#[template(path = "verify.html")]
struct Page<'a> {
    summary: String,
    problems: Vec<Problem<'a>>,
}

struct Problem<'a> {
    path: &'a str,
    found: &'a Verification,
    description: String,
    sections: Vec<(&'a str, Range<usize>)>,
}

/// A test in the grid, or a point in the plot.
struct Mark {
    class: &'static str,
    letter: String,
    title: String,
}

pub(super) fn render(reports: &[Report]) -> Result<String> {
    let problems = reports.iter().map(|(path, found)| Problem {
        path,
        found,
        description: grid::description(found),
        sections: grid::sections(&found.tests),
    });
    let page = Page { summary: super::summary(reports), problems: problems.collect() };
    page.render().map_err(|error| Failure {
        status: OUR_FAULT,
        message: format!("cannot make the page: {error}"),
        remedy: None,
    })
}

/// Where a multiple of the limit lies along the axis, in percent.
fn place(share: f64) -> String {
    let part = (share.clamp(AXIS.start, AXIS.end) / AXIS.start).ln() / (AXIS.end / AXIS.start).ln();
    format!("{:.1}%", 1.0 + part * 98.0)
}

fn class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::AC => "right",
        Verdict::TLE | Verdict::MLE | Verdict::OLE => "limit",
        _ => "wrong",
    }
}

impl Problem<'_> {
    fn diagnostics(&self) -> Vec<(&'static str, &Diagnostic)> {
        let errors = self.found.errors.iter().map(|error| ("error", error));
        errors.chain(self.found.warnings.iter().map(|warning| ("warning", warning))).collect()
    }

    fn mark(&self, row: &Row, number: &usize) -> Mark {
        let test = &self.found.tests[*number];
        let Some((verdict, spent)) = row.cells[*number] else {
            return Mark {
                class: "skipped",
                letter: String::new(),
                title: format!("{test}: skipped"),
            };
        };
        let is_near =
            verdict == Verdict::AC && spent > row.time_limit.mul_f64(self.found.margins.0);
        let (class, letter) = match verdict {
            _ if is_near => ("near", "+".to_owned()),
            Verdict::AC => (class(verdict), String::new()),
            _ => (class(verdict), format!("{verdict:.1}")),
        };
        Mark { class, letter, title: format!("{test}: {verdict}, {}", time(spent)) }
    }

    /// One for each place and colour, however many tests fall there.
    fn points(&self, row: &Row) -> Vec<(String, Mark)> {
        let mut points = BTreeMap::new();
        for (number, cell) in row.cells.iter().enumerate() {
            let Some((verdict, spent)) = *cell else { continue };
            let key = (
                verdict != Verdict::AC,
                class(verdict),
                place(spent.div_duration_f64(row.time_limit)),
            );
            points.entry(key).or_insert_with(|| self.mark(row, &number));
        }
        points.into_iter().map(|((.., place), mark)| (place, mark)).collect()
    }

    /// The places of the axis's labels, and their times.
    fn ticks(&self) -> Vec<(String, String)> {
        let limit = self.found.time_limit.unwrap_or_default();
        [0.01, 0.1, 1.0].map(|share| (place(share), time(limit.mul_f64(share)))).into()
    }

    fn margins(&self) -> [String; 2] {
        [place(self.found.margins.0), place(self.found.margins.1)]
    }

    /// The verdict with the score, the slowest time, and its share of the limit.
    fn figures(&self, row: &Row) -> [String; 3] {
        [
            if self.found.scored {
                format!("{} {}", row.verdict, score(row.score))
            } else {
                row.verdict.to_string()
            },
            row.slowest().map(time).unwrap_or_default(),
            row.share_of_limit().map(|share| format!("{:.0}%", share * 100.0)).unwrap_or_default(),
        ]
    }
}
