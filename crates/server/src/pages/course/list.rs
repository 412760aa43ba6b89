//! One's courses, and making another.

use askama::Template;
use assize_store::{Course, Switch};
use axum::http::StatusCode;
use axum::response::Response;

use crate::fault::{Fault, Result};
use crate::pages::Page;

#[derive(Template)]
#[template(path = "course/list.html")]
struct List<'a> {
    page: &'a Page,
    all: Vec<Course>,
    may_add: bool,
    is_demo: bool,
}

pub async fn show(page: &Page) -> Result<Response> {
    let app = &page.app;
    let (all, may_add) = match &page.caller {
        Some(caller) => (
            app.store.courses(caller.id, page.is_admin()).await?,
            app.may_add_course(caller).await?,
        ),
        None => (Vec::new(), false),
    };
    page.show(
        "Courses",
        &List { page, all, may_add, is_demo: app.store.is_on(Switch::Demo).await? },
    )
}

pub async fn act(page: &Page) -> Result<Response> {
    let caller = page.caller()?;
    if !page.app.may_add_course(caller).await? {
        return Err(Fault::new(
            StatusCode::FORBIDDEN,
            "ask an administrator for the role jury first",
        ));
    }
    let slug = page.app.add_course(caller, &page.posted.required("name")?).await?;
    page.go(&format!("/courses/{slug}"), "Made the course.")
}
