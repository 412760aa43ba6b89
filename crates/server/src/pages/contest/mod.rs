//! A contest as its teams and the public see it.

pub(crate) mod board;
pub(super) mod clarifications;
pub(super) mod overview;
pub(super) mod results;
pub(super) mod scoreboard;
pub(super) mod submissions;

use assize_contest::{Problem, Seen, Team, View, collate};
use assize_model::Verdict;

use super::field::{Options, options_or};

/// For a `select` of its problems, by their ids.
fn problem_options(view: &View<'_>, none: &str) -> Options {
    options_or(
        none,
        view.problems()
            .iter()
            .map(|problem| (problem.id, format!("{}: {}", problem.label, problem.name))),
    )
}

/// The same for its teams.
fn team_options(view: &View<'_>, none: &str) -> Options {
    let mut teams: Vec<_> = view.teams().collect();
    teams.sort_by(|a, b| collate(&a.name, &b.name));
    options_or(none, teams.into_iter().map(|team| (team.id, &team.name)))
}

/// A submission with its team and its problem, as lists show it.
pub(super) struct Entry<'a> {
    pub seen: Seen<'a>,
    /// Unless it is a jury member's.
    pub team: Option<&'a Team>,
    pub problem: &'a Problem,
    pub counts: bool,
}

impl<'a> Entry<'a> {
    pub fn of(view: &View<'a>, id: i64) -> Option<Self> {
        let seen = view.submission(id)?;
        Some(Self {
            seen,
            team: seen.team.and_then(|id| view.team(id)),
            problem: view.problem(seen.problem)?,
            counts: view.counts(&seen),
        })
    }

    fn verdict(&self) -> Option<Verdict> {
        self.seen.judged.map(|judged| judged.verdict)
    }
}
