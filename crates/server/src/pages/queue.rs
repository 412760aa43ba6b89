//! The queue and the workers.

use askama::Template;
use assize_store::{Backlog, Worker};
use axum::response::Response;

use super::{Page, widgets};
use crate::fault::Result;
use crate::jobs::relative;

#[derive(Template)]
#[template(path = "queue.html")]
struct Queue<'a> {
    page: &'a Page,
    backlog: Backlog,
    workers: Vec<Worker>,
    usual_speed: Option<i64>,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let store = &page.app.store;
    let (backlog, mut workers) = (store.backlog().await?, store.workers().await?);
    workers.sort_by_key(|worker| (worker.suspension.is_none(), !page.app.is_online(worker)));
    page.show(
        "Queue",
        &Queue { page, backlog, workers, usual_speed: page.app.usual_speed().await? },
    )
}

impl Queue<'_> {
    fn speed(&self, worker: &Worker) -> String {
        format!("{:.2}×", relative(worker.capabilities.speed.into(), self.usual_speed))
    }
}
