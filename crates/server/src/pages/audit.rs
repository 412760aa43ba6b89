//! The audit log: all of it, or a contest's.

use askama::Template;
use assize_store::Deed;
use axum::response::Response;

use super::{Page, widgets};
use crate::fault::Result;

const PAGE: usize = 200;

#[derive(Template)]
#[template(path = "audit.html")]
struct Audit {
    deeds: Vec<Deed>,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let (contest, before) = (
        page.attendance.as_ref().map(|attendance| attendance.desk.id),
        page.query.number("before")?,
    );
    let deeds = page.app.store.deeds(contest, before.unwrap_or(i64::MAX), PAGE as i64).await?;
    page.show("Audit log", &Audit { deeds })
}
