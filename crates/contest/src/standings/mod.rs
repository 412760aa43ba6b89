//! The scoreboard. It is worked out afresh from a view's submissions, so it can neither go stale nor
//! know more than that view.

mod cell;
mod row;

use std::cmp::Ordering;
use std::time::Duration;

pub use self::cell::Cell;
use self::cell::Effect;
pub use self::row::{Medal, Row};
use crate::view::Try;
use crate::{Medals, Scoring, Status, Team, View, collate};

/// A scoreboard.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Standings {
    /// From the best down, and equals by name.
    pub rows: Vec<Row>,
    /// One for each problem, in their order. Hidden teams are not counted, even for the jury.
    pub totals: Vec<Total>,
}

/// How a problem has gone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Total {
    /// How many teams have solved it.
    pub solved: u32,
    /// The sum of its cells' judged tries.
    pub tries: u32,
    /// How long after the start its first solve came.
    pub first: Option<Duration>,
}

/// The cells of each of the record's teams that is on this scoreboard.
pub(crate) type Grid = Vec<Option<Vec<Cell>>>;

pub(crate) fn of(view: &View<'_>, group: Option<&str>) -> Standings {
    let (contest, grid) = (view.contest(), fill(view, group, |_, _| {}));
    let line = |(team, cells): (&'_ Team, Option<_>)| Some(Row::new(team.id, cells?, contest));
    let rows = view.record().teams.iter().zip(grid).filter_map(line);
    ranked(view, rows, if group.is_none() { contest.medals } else { Medals::default() })
}

/// Puts rows in their order, ranks them, and adds them up.
pub(crate) fn ranked(
    view: &View<'_>,
    rows: impl Iterator<Item = Row>,
    medals: Medals,
) -> Standings {
    let scoring = view.contest().scoring;
    let mut rows: Vec<_> = rows.filter_map(|row| Some((view.team(row.team)?, row))).collect();
    let mut totals = vec![Total::default(); view.problems().len()];
    for (_, row) in rows.iter().filter(|(team, _)| team.status.is_shown()) {
        for (total, cell) in totals.iter_mut().zip(&row.cells) {
            total.solved += u32::from(cell.solved_at.is_some());
            total.tries += cell.tries;
            total.first = total.first.or(cell.solved_at.filter(|_| cell.is_first));
        }
    }
    rows.sort_by(|a, b| order(a, b, scoring));

    let official = rows.iter_mut().filter(|(team, _)| team.status == Status::Official);
    let mut above: Option<&Row> = None;
    for (place, (_, row)) in (1..).zip(official) {
        let equal = above.filter(|above| above.compare(row, scoring).is_eq());
        row.award(equal.and_then(|equal| equal.rank).unwrap_or(place), medals);
        above = Some(row);
    }
    Standings { rows: rows.into_iter().map(|(_, row)| row).collect(), totals }
}

/// The order of a scoreboard's lines, in which no two are equal.
pub(crate) fn order(a: &(&Team, Row), b: &(&Team, Row), scoring: Scoring) -> Ordering {
    a.1.compare(&b.1, scoring).then_with(|| collate(&a.0.name, &b.0.name)).then(a.0.id.cmp(&b.0.id))
}

/// Counts every try, and tells `solved` of each that solves a problem and whether it is the first.
pub(crate) fn fill(
    view: &View<'_>,
    group: Option<&str>,
    mut solved: impl FnMut(&Try<'_>, bool),
) -> Grid {
    let (teams, problems, scoring) =
        (&view.record().teams, view.problems(), view.contest().scoring);
    let is_listed = |team: &Team| {
        view.team(team.id).is_some()
            && group.is_none_or(|key| team.groups.iter().any(|group| group.key == key))
    };
    let blank = vec![Cell::default(); problems.len()];
    let mut grid: Grid = teams.iter().map(|team| is_listed(team).then(|| blank.clone())).collect();
    let merged_cells = if scoring == Scoring::Ioi { teams.len() * problems.len() } else { 0 };
    let (mut bests, mut unused) = (vec![Vec::new(); merged_cells], Vec::new());
    // For each problem, the official teams that have solved it so far or may turn out to have.
    let mut claims = vec![Claim::Nobody; problems.len()];
    for one in view.tries() {
        let Some(cells) = &mut grid[one.team] else { continue };
        let (cell, claim) = (&mut cells[one.problem], &mut claims[one.problem]);
        let bests = bests.get_mut(one.team * problems.len() + one.problem).unwrap_or(&mut unused);
        let effect = cell.add(&one, (scoring, problems[one.problem].scale), bests);
        if effect != Effect::None && teams[one.team].status == Status::Official {
            let is_alone = [Claim::Nobody, Claim::Only(one.team)].contains(claim);
            cell.is_first = is_alone && effect == Effect::Solves;
            *claim = if is_alone { Claim::Only(one.team) } else { Claim::Several };
        }
        if effect == Effect::Solves {
            solved(&one, cell.is_first);
        }
    }
    grid
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Claim {
    Nobody,
    Only(usize),
    Several,
}
