//! A course's name, and deleting it.

use askama::Template;
use assize_store::{Course, CourseEdit, Note};
use axum::response::Response;

use crate::fault::Result;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "course/settings.html")]
struct Settings<'a> {
    page: &'a Page,
    course: &'a Course,
}

pub async fn show(page: &Page) -> Result<Response> {
    page.show("Settings", &Settings { page, course: &page.visit()?.course })
}

pub async fn act(page: &Page) -> Result<Response> {
    let Course { id, slug, .. } = &page.visit()?.course;
    if page.posted.action() != "delete" {
        let name = page.posted.required("name")?;
        return page
            .edited(&format!("Named the course {name}"), vec![CourseEdit::Rename(name)])
            .await;
    }
    page.check_is_meant(slug)?;
    let deed = format!("Deleted the course {slug}");
    page.app.store.delete_course(*id, Note { account: &page.caller()?.name, text: &deed }).await?;
    page.go("/courses", &widgets::sentence(deed))
}
