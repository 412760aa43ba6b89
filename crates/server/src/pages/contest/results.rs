//! The standings to keep: as CSV, and as one page that needs nothing else.

use askama::Template;
use assize_contest::View;
use axum::response::Response;

use super::board::Table;
use crate::fault::Result;
use crate::pages::assets::BOARD_STYLE;
use crate::pages::page::download;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "contest/results.html")]
struct Results<'a> {
    view: View<'a>,
    group: Option<&'a str>,
    table: Table<'a>,
}

fn view(page: &Page) -> Result<View<'_>> {
    page.contest().map(|attendance| {
        if page.query.has("public") { attendance.public_view() } else { attendance.view() }
    })
}

pub async fn csv(page: &Page) -> Result<Response> {
    let view = view(page)?;
    let csv = crate::aside(|| {
        assize_formats::standings_csv(&view, &view.standings(page.query.find("group")))
    })
    .await;
    Ok(download(&format!("{}.csv", view.contest().key), "text/csv; charset=utf-8", csv))
}

pub async fn html(page: &Page) -> Result<Response> {
    let (view, key) = (view(page)?, page.query.find("group"));
    let board = page.contest()?.board(key, page.query.has("public")).await;
    let group =
        board.groups.iter().find(|group| Some(&*group.key) == key).map(|group| &*group.name);
    let results =
        Results { view, group, table: Table { board: &board, lines: &board.lines, marked: None } };
    Ok(download(
        &format!("{}.html", view.contest().key),
        "text/html; charset=utf-8",
        results.to_string(),
    ))
}
