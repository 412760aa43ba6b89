//! The list of contests.

use askama::Template;
use assize_contest::Phase;
use assize_store::{ContestRow, Switch};
use axum::response::Response;

use super::{Page, widgets};
use crate::fault::Result;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    page: &'a Page,
    /// Under their headings.
    sections: Vec<(&'static str, Vec<&'a ContestRow>)>,
    may_sign_up: bool,
    is_demo: bool,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let (caller, now) = (page.caller.as_ref(), crate::now());
    let all = page.app.contests_for(caller).await?;
    let headings =
        [("Running", Phase::Running), ("Coming up", Phase::Before), ("Past", Phase::Over)];
    let sections = headings.map(|(heading, phase)| {
        (heading, Vec::from_iter(all.iter().filter(|row| row.settings.phase(now) == phase)))
    });
    let sections = sections.into_iter().filter(|(_, rows)| !rows.is_empty()).collect();
    let may_sign_up = caller.is_none() && page.app.store.is_on(Switch::SignUp).await?;
    let is_demo = page.app.store.is_on(Switch::Demo).await?;
    page.show("Contests", &Home { page, sections, may_sign_up, is_demo })
}
