//! The scoreboard's page.

use askama::Template;
use assize_contest::Phase;
use axum::response::Response;

use super::board::{self, Board, PAGE, Table};
use crate::contests::Attendance;
use crate::fault::Result;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "contest/scoreboard.html")]
struct Scoreboard<'a> {
    page: &'a Page,
    attendance: &'a Attendance,
    board: &'a Board,
    table: Table<'a>,
    hash: &'a str,
    index: usize,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (attendance, index) = (page.contest()?, board::index(page)?);
    let board = attendance.recent_board(page.query.find("group"), page.query.has("public")).await;
    let (lines, hash) = board.page(index);
    // The stream keeps the table up to date.
    let lines = if page.is_refresh() { &[] } else { lines };
    let table = Table { board: &board, lines, marked: attendance.team().map(|team| team.id) };
    page.show("Scoreboard", &Scoreboard { page, attendance, board: &board, table, hash, index })
}

impl Scoreboard<'_> {
    /// The number of the page that the reader's team is on.
    fn own_page(&self) -> Option<usize> {
        Some(
            self.board.lines.iter().position(|line| Some(line.team) == self.table.marked)? / PAGE
                + 1,
        )
    }

    fn is_public(&self) -> bool {
        !self.attendance.is_jury() || self.page.query.has("public")
    }

    /// The query for another board, or for this one's results.
    fn query(&self, group: &str, is_public: bool) -> String {
        let pairs = [
            ("group", group),
            ("public", if is_public && self.attendance.is_jury() { "1" } else { "" }),
        ];
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(pairs.iter().filter(|(_, value)| !value.is_empty()))
            .finish()
    }
}
