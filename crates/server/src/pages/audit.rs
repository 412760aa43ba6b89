//! The audit log: the site's, a contest's or a course's.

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
    is_of_course: bool,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let (contest, before) = (
        page.attendance.as_ref().map(|attendance| attendance.desk.id),
        page.query.number("before")?,
    );
    let (store, before) = (&page.app.store, before.unwrap_or(i64::MAX));
    let deeds = match &page.visit {
        Some(visit) => store.course_deeds(visit.course.id, before, PAGE as i64).await?,
        None => store.deeds(contest, before, PAGE as i64).await?,
    };
    page.show("Audit log", &Audit { deeds, is_of_course: page.visit.is_some() })
}
