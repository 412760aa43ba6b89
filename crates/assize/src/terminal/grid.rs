//! A verified problem: its jury's submissions down, and its tests across.

use std::ops::Range;
use std::time::Duration;

use anstyle::Style;
use assize_formats::figures::{score, time};
use assize_formats::grid::{description, sections, short_path};
use assize_model::{Row, Verdict, Verification};

use super::{BAD, BOLD, DIM, GOOD, ODD, hanging, style};

/// With more tests than this, a column stands for several.
const MOST_COLUMNS: usize = 120;
const WIDEST_PATH: usize = 60;

pub const LEGEND: &str = "Each column is a test: . accepted, + accepted near the limit, - skipped, or a verdict's \
    first letter.\nThe time is the slowest test's, and the percentage is its share of the limit.";

pub fn print(path: &str, found: &Verification) {
    let (name, path) = (hanging(&found.name, 0), hanging(path, 0));
    let mut sections: Vec<_> = sections(&found.tests).into_iter().map(|(_, range)| range).collect();
    if sections.len() > MOST_COLUMNS / 4 {
        sections = Vec::from_iter(Some(0..found.tests.len()));
    }
    let per_column = found.tests.len().div_ceil(MOST_COLUMNS).max(1);
    let columns = if per_column > 1 {
        format!("; a column is the worst of {per_column} tests")
    } else {
        String::new()
    };
    super::out(format_args!(
        "{BOLD}{name}{BOLD:#}  {DIM}{path}: {}{columns}{DIM:#}",
        description(found)
    ));

    let rows = || found.submissions.iter().filter_map(|one| one.result.as_ref().ok());
    let paths = found
        .submissions
        .iter()
        .map(|one| short_path(one).chars().count())
        .max()
        .unwrap_or(0)
        .min(WIDEST_PATH);
    let languages =
        rows().filter_map(|row| row.language.as_ref()).map(String::len).max().unwrap_or(0);
    let scores =
        rows().filter(|_| found.scored).map(|row| score(row.score).len() + 1).max().unwrap_or(0);
    for submission in &found.submissions {
        let path = hanging(short_path(submission), 0);
        let row = match &submission.result {
            Ok(row) => row,
            Err(reason) => {
                super::out(format_args!(
                    "  {DIM}? {path:paths$}  not run: {}{DIM:#}",
                    hanging(reason, 4)
                ));
                continue;
            }
        };
        let (mark, verdict) =
            (if row.miss.is_none() { (GOOD, '✓') } else { (BAD, '✗') }, style(row.verdict));
        let columns = |section: &Range<usize>| {
            row.cells[section.clone()]
                .chunks(per_column)
                .map(|cells| column(cells, row, found))
                .collect::<String>()
        };
        let line = format!(
            "  {}{}{:#} {path:paths$}  {DIM}{:languages$}{DIM:#}  {verdict}{:3}{verdict:#}{:>scores$}  {:>7} {:>4}  {}",
            mark.0,
            mark.1,
            mark.0,
            row.language.as_deref().unwrap_or_default(),
            row.verdict,
            if found.scored { score(row.score) } else { String::new() },
            row.slowest().map(time).unwrap_or_default(),
            row.share_of_limit().map(|share| format!("{:.0}%", share * 100.0)).unwrap_or_default(),
            sections.iter().map(columns).collect::<Vec<_>>().join(" "),
        );
        super::out(line);
    }
}

fn column(cells: &[Option<(Verdict, Duration)>], row: &Row, found: &Verification) -> String {
    let near = row.time_limit.mul_f64(found.margins.0);
    let worst =
        cells.iter().flatten().max_by_key(|&&(verdict, time)| (verdict != Verdict::AC, time));
    let (style, sign) = match worst {
        None => (DIM, "-".to_owned()),
        Some(&(Verdict::AC, time)) if time > near => (ODD, "+".to_owned()),
        Some((Verdict::AC, _)) => (Style::new(), ".".to_owned()),
        Some(&(verdict, _)) => (style(verdict), format!("{verdict:.1}")),
    };
    format!("{style}{sign}{style:#}")
}
