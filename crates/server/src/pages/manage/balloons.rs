//! The balloons to deliver.

use askama::Template;
use assize_contest::{Balloon, Problem, Team, View};
use assize_store::Edit;
use axum::response::Response;

use crate::fault::{Fault, Result};
use crate::pages::{Page, widgets};

const MOST_DUE: usize = 300;
const MOST_DELIVERED: usize = 30;

#[derive(Template)]
#[template(path = "manage/balloons.html")]
struct Balloons<'a> {
    page: &'a Page,
    view: View<'a>,
    /// Those that are due from the earliest, and then the others from the latest.
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    balloon: Balloon,
    team: &'a Team,
    problem: &'a Problem,
    is_delivered: bool,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (attendance, group) = (page.contest()?, page.query.find("group"));
    let (view, delivered) =
        (attendance.view(), page.app.store.delivered_balloons(attendance.desk.id).await?);
    let line = |balloon: Balloon| {
        let team = view
            .team(balloon.team)
            .filter(|team| group.is_none_or(|key| team.groups.iter().any(|one| one.key == key)))?;
        Some(Line {
            balloon,
            team,
            problem: view.problem(balloon.problem)?,
            is_delivered: delivered.contains(&(balloon.team, balloon.problem)),
        })
    };
    let (done, due): (Vec<_>, Vec<_>) = attendance
        .snapshot
        .record
        .balloons(attendance.now)
        .into_iter()
        .filter_map(line)
        .partition(|line| line.is_delivered);
    let lines =
        due.into_iter().take(MOST_DUE).chain(done.into_iter().rev().take(MOST_DELIVERED)).collect();
    page.show("Balloons", &Balloons { page, view, lines })
}

pub async fn act(page: &Page) -> Result<Response> {
    let (attendance, delivered) = (page.contest()?, page.posted.number("delivered")?);
    let id = delivered.or(page.posted.number("undo")?).ok_or(page.posted.unknown_action())?;
    let seen = attendance.view().submission(id).and_then(|seen| Some((seen.team?, seen.problem)));
    let (team, problem) = seen.ok_or(Fault::missing("balloon"))?;
    page.app
        .store
        .edit_contest(
            attendance.basis(),
            None,
            vec![Edit::Balloon(team, problem, delivered.is_some())],
        )
        .await?;
    page.done("")
}
