//! The closing ceremony. Each step is a page, so it can be picked up from its address on any machine.

use askama::Template;
use assize_contest::{Phase, Problem, Team};
use axum::response::Response;

use crate::fault::Result;
use crate::pages::Page;
use crate::pages::contest::board::{Board, Table};

#[derive(Template)]
#[template(path = "manage/reveal.html")]
struct Ceremony<'a> {
    is_over: bool,
    table: Table<'a>,
    step: usize,
    steps: usize,
    /// The cell that is turned over next, with its problem's index.
    next: Option<(&'a Team, &'a Problem, usize)>,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (attendance, view) = page.contest().map(|attendance| (attendance, attendance.view()))?;
    let (record, reveal) = (&attendance.snapshot.record, attendance.snapshot.record.reveal());
    let (steps, wanted) = (reveal.steps.len(), page.query.number("step")?.unwrap_or(0));
    let (step, board) = (steps.min(wanted), Board::new(&view, &record.revealed(&reveal, wanted)));
    let next = reveal.steps.get(step).and_then(|next| {
        Some((view.team(next.team)?, &view.problems()[next.problem], next.problem))
    });
    let table =
        Table { board: &board, lines: &board.lines, marked: next.map(|(team, ..)| team.id) };
    page.show(
        "Reveal",
        &Ceremony { is_over: attendance.phase() == Phase::Over, table, step, steps, next },
    )
}
