//! Who is in a course, and the two ways in: a roster and a join code.

use askama::Template;
use assize_course::Rank;
use assize_store::CourseEdit;
use axum::response::Response;

use super::roll::Roll;
use super::{ranks, roster};
use crate::accounts;
use crate::courses::Visit;
use crate::fault::Result;
use crate::pages::Page;
use crate::pages::field::Options;

#[derive(Template)]
#[template(path = "course/people.html")]
struct People<'a> {
    page: &'a Page,
    visit: &'a Visit,
    roll: Roll<'a>,
    ranks: Options,
}

pub async fn show(page: &Page) -> Result<Response> {
    let visit = page.visit()?;
    let mut people = page.app.people(visit).await?;
    people.sort_by_key(|one| std::cmp::Reverse(one.rank));
    page.show("People", &People { page, visit, roll: Roll::of(page, people), ranks: ranks() })
}

pub async fn act(page: &Page) -> Result<Response> {
    page.visit()?.check_rank(Rank::Teacher)?;
    let (deed, code) = match page.posted.action() {
        "open" => ("Made a new join code", Some(accounts::readable_secret())),
        "close" => ("Withdrew the join code", None),
        _ => return roster::act(page).await,
    };
    page.edited(deed, vec![CourseEdit::JoinCode(code)]).await
}
