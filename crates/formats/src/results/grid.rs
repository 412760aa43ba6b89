//! A verified problem in HTML: its jury's submissions by its tests, and a plot of their times.

use std::collections::BTreeMap;
use std::ops::Range;

use askama::Template;
use assize_model::{Diagnostic, Row, Seconds, Verdict, Verification, VerifiedSubmission};

use super::figures::{count, score, time};

/// For a page that has a [`section`].
pub const STYLE: &str = include_str!("../../templates/grid.css");

/// The plot's axis, in multiples of the time limit. It is logarithmic.
const AXIS: Range<f64> = 0.001..4.0;

#[derive(Template)]
#[template(path = "verify.html")]
struct Page<'a> {
    summary: &'a str,
    problems: Vec<Problem<'a>>,
}

#[derive(Template)]
#[template(path = "grid.html")]
struct Problem<'a> {
    path: &'a str,
    found: &'a Verification,
    sections: Vec<(&'a str, Range<usize>)>,
}

/// A test in the grid, or a point in the plot.
struct Mark {
    class: &'static str,
    letter: String,
    title: String,
}

/// One file with no script and nothing to load, for problems with these paths.
pub fn page(summary: &str, all: &[(String, Verification)]) -> String {
    Page { summary, problems: all.iter().map(|(path, found)| Problem::new(path, found)).collect() }
        .to_string()
}

/// One problem's part of such a page.
pub fn section(path: &str, found: &Verification) -> String {
    Problem::new(path, found).to_string()
}

/// What the problem is, in a few words.
pub fn description(found: &Verification) -> String {
    let limit = found.time_limit.map(|limit| format!("time limit {}", Seconds(limit)));
    let origin = found
        .inferred_from
        .map_or(String::new(), |slowest| format!(" (inferred from {})", time(slowest)));
    let points = found
        .max_score
        .filter(|_| found.scored)
        .map(|most| format!("{} point{}", score(most), if most == 1.0 { "" } else { "s" }));
    let parts =
        [Some(count(found.tests.len(), "test")), points, limit.map(|limit| limit + &origin)];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// Its path, without the part that nearly all share.
pub fn short_path(submission: &VerifiedSubmission) -> &str {
    submission.path.strip_prefix("submissions/").unwrap_or(&submission.path)
}

/// The runs of tests that lie in one folder, with that folder's name.
pub fn sections(tests: &[String]) -> Vec<(&str, Range<usize>)> {
    fn folder(test: &str) -> &str {
        test.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
    let mut start = 0;
    let section = |run: &'_ [String]| {
        start += run.len();
        start - run.len()..start
    };
    tests
        .chunk_by(|a, b| folder(a) == folder(b))
        .map(section)
        .map(|range| (folder(&tests[range.start]), range))
        .collect()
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

impl<'a> Problem<'a> {
    fn new(path: &'a str, found: &'a Verification) -> Self {
        Self { path, found, sections: sections(&found.tests) }
    }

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
