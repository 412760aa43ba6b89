//! Standings as a table for a terminal.

use std::fmt;

use assize_contest::{Cell, Scoring};
use assize_model::printable;
use unicode_width::UnicodeWidthStr;

use super::{Place, Results};

/// The column of names. It and that of awards are aligned to the left.
const TEAM: usize = 1;

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![self.header()];
        lines.extend(self.places.iter().map(|place| self.line(place)));
        lines.push(self.footer());
        let awards = lines[0].len() - 1;
        let width =
            |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
        let widths = Vec::from_iter((0..=awards).map(width));

        writeln!(f, "{}\n", one_line(&self.record.contest.name))?;
        for line in &lines {
            let padded = line.iter().zip(&widths).enumerate().map(|(column, (text, width))| {
                let padding = " ".repeat(width - text.width());
                let is_left = column == TEAM || column == awards;
                if is_left { format!("{text}{padding}") } else { padding + text }
            });
            writeln!(f, "{}", Vec::from_iter(padded).join("  ").trim_end())?;
        }
        let cells = if self.is_icpc() { "tries/minute" } else { "points" };
        write!(f, "\nA cell shows {cells}. * is a first solve, and ?2 is two pending tries.")
    }
}

impl Results {
    fn is_icpc(&self) -> bool {
        self.record.contest.scoring == Scoring::Icpc
    }

    fn header(&self) -> Vec<String> {
        let total = if self.is_icpc() { "Time" } else { "Score" };
        let mut line = Vec::from(["Rank", "Team", "Solved", total].map(String::from));
        line.extend(self.view().problems().iter().map(|problem| one_line(&problem.label)));
        let has_awards = self.places.iter().any(|place| place.awards().next().is_some());
        line.push(if has_awards { "Award" } else { "" }.into());
        line
    }

    fn line(&self, place: &Place) -> Vec<String> {
        let row = &place.row;
        let rank = row.rank.map_or("-".into(), |rank| rank.to_string());
        let total = if self.is_icpc() { row.minutes.to_string() } else { row.score.to_string() };
        let mut line = vec![rank, one_line(&place.name), row.solved.to_string(), total];
        line.extend(row.cells.iter().map(cell));
        line.push(place.awards().next().unwrap_or_default().replace('-', " "));
        line
    }

    fn footer(&self) -> Vec<String> {
        let mut line = Vec::from(["", "Solved by", "", ""].map(String::from));
        line.extend(self.totals.iter().map(|total| total.solved.to_string()));
        line.push(String::new());
        line
    }
}

fn cell(cell: &Cell) -> String {
    let first = if cell.is_first { "*" } else { "" };
    let judged = match (cell.score, cell.solved_at, cell.tries) {
        (Some(score), ..) => format!("{first}{score}"),
        (None, Some(time), tries) => format!("{first}{tries}/{}", time.as_secs() / 60),
        (None, None, 0) => String::new(),
        (None, None, tries) => format!("{tries}/-"),
    };
    match cell.pending {
        0 if judged.is_empty() => ".".into(),
        0 => judged,
        pending => format!("{judged}?{pending}"),
    }
}

fn one_line(text: &str) -> String {
    printable(text.as_bytes()).replace(['\n', '\t'], " ")
}
