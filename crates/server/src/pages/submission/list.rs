//! The history of one's submissions, in practice and in contests. Staff see everybody's.

use askama::Template;
use assize_model::Verdict;
use assize_store::{Filter, Submission};
use axum::response::Response;

use super::language;
use crate::fault::Result;
use crate::net::Caller;
use crate::pages::{Page, widgets};

const PAGE: usize = 100;

#[derive(Template)]
#[template(path = "submission/list.html")]
struct List<'a> {
    page: &'a Page,
    caller: &'a Caller,
    rows: Vec<Submission>,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (Page { app, query, .. }, caller) = (page, page.caller()?);
    let mut filter =
        Filter { account_id: Some(caller.id), problem_id: None, before: query.number("before")? };
    // A name that nothing has matches nothing.
    if let Some(slug) = query.find("problem") {
        filter.problem_id = Some(app.store.problem(slug).await?.map_or(0, |problem| problem.id));
    }
    match query.find("account") {
        _ if !caller.is_staff() => {}
        Some(name) => {
            filter.account_id = Some(app.store.account(name).await?.map_or(0, |account| account.id))
        }
        None => filter.account_id = None,
    }
    page.show(
        "Submissions",
        &List { page, caller, rows: app.store.submissions(filter, PAGE as i64).await? },
    )
}

impl List<'_> {
    fn has_pending(&self) -> bool {
        self.rows.iter().any(|row| row.next_version_id.is_some())
    }

    fn verdict(&self, row: &Submission) -> Option<Verdict> {
        self.caller.result(row).0?.parse().ok()
    }
}
