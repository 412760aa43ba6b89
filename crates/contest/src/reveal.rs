//! The closing ceremony: from the frozen scoreboard to the final one, a cell at a time.

use std::collections::{HashMap, VecDeque};

use jiff::Timestamp;

use crate::standings::{fill, order, ranked};
use crate::{Audience, Record, Row, Standings, Status};

/// A whole ceremony. It holds the frozen results, so it is the jury's until the thaw.
#[derive(Debug, Clone, PartialEq)]
pub struct Reveal {
    /// What the public saw at the end of the contest.
    pub start: Standings,
    /// One for each pending cell of that.
    pub steps: Vec<Step>,
}

/// One cell is turned over.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// Its team's id.
    pub team: i64,
    /// Its problem's index.
    pub problem: usize,
    /// The team's row afterwards.
    pub row: Row,
    /// That row's new index.
    pub place: usize,
}

impl Record {
    /// Each step takes the lowest row that has a pending cell, and the leftmost such cell.
    pub fn reveal(&self) -> Reveal {
        let (view, contest) = (self.view(Audience::Public, Timestamp::MAX), &self.contest);
        let start = view.frozen().standings(None);
        let finals = fill(&view.thawed(), None, |_, _| {});
        let mut lines = Vec::new();
        for row in &start.rows {
            let Some(index) = self.team_index(row.team) else { continue };
            let cells = finals[index].iter().flatten().enumerate();
            let covered: VecDeque<_> =
                cells.filter(|&(problem, _)| row.cells[problem].pending > 0).collect();
            lines.push(((&self.teams[index], row.clone()), covered));
        }

        let mut steps = Vec::new();
        // A row can only rise, so one with nothing left to turn over is settled once it is last.
        while let Some(((team, row), mut covered)) = lines.pop() {
            let Some((problem, cell)) = covered.pop_front() else { continue };
            let mut cells = row.cells;
            cells[problem] = cell.clone();
            let mut line = (team, Row::new(team.id, cells, contest));
            let place =
                lines.partition_point(|(other, _)| order(other, &line, contest.scoring).is_lt());
            if team.status == Status::Official {
                let better = lines[..place].iter().filter(|((team, row), _)| {
                    team.status == Status::Official && row.compare(&line.1, contest.scoring).is_lt()
                });
                line.1.award(better.count() as u32 + 1, contest.medals);
            }
            steps.push(Step { team: team.id, problem, row: line.1.clone(), place });
            lines.insert(place, (line, covered));
        }
        Reveal { start, steps }
    }

    /// The scoreboard after the first `count` steps of its reveal.
    pub fn revealed(&self, reveal: &Reveal, count: usize) -> Standings {
        let turned = reveal.steps.iter().take(count).map(|step| &step.row);
        let rows: HashMap<_, _> =
            reveal.start.rows.iter().chain(turned).map(|row| (row.team, row)).collect();
        ranked(
            &self.view(Audience::Public, Timestamp::MAX),
            rows.into_values().cloned(),
            self.contest.medals,
        )
    }
}
