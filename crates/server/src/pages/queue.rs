//! The queue and the workers.

use askama::Template;
use assize_store::{Backlog, Worker};
use axum::response::Response;

use super::{Page, widgets};
use crate::fault::Result;

#[derive(Template)]
#[template(path = "queue.html")]
struct Queue<'a> {
    page: &'a Page,
    backlog: Backlog,
    workers: Vec<Worker>,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let store = &page.app.store;
    page.show(
        "Queue",
        &Queue { page, backlog: store.backlog().await?, workers: store.workers().await? },
    )
}
