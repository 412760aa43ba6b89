//! One submission: its verdict, its tests as they arrive, and its source.

pub(super) mod diff;
pub(super) mod jury;
pub(super) mod list;
pub(super) mod results;
pub(super) mod sources;

use askama::Template;
use assize_formats::figures;
use assize_model::Verdict;
use assize_store::Submission;
use axum::response::{IntoResponse, Redirect, Response};

use self::jury::Panel;
use self::results::Results;
use self::sources::Sources;
use super::contest::Entry;
use super::{Page, live, widgets};
use crate::fault::{Fault, Result};

#[derive(Template)]
#[template(path = "submission/submission.html")]
struct Shown<'a> {
    page: &'a Page,
    row: &'a Submission,
    /// Its part in its contest.
    entry: Option<Entry<'a>>,
    verdict: Option<Verdict>,
    score: Option<f64>,
    /// What its stream says as long as this page is up to date.
    stamp: String,
    results: Results,
    sources: Sources,
    panel: Option<Panel<'a>>,
}

/// The path's submission. A contest's is found only through that contest, which keeps its problems secret.
async fn submission(page: &Page) -> Result<Submission> {
    let row = page.app.submission(page.caller()?, page.id()?).await?;
    match &page.attendance {
        Some(attendance) if row.contest.as_ref() != Some(&attendance.contest().key) => {
            Err(Fault::missing("submission"))
        }
        Some(attendance)
            if !attendance.is_jury() && attendance.view().submission(row.id).is_none() =>
        {
            Err(Fault::missing("submission"))
        }
        _ => Ok(row),
    }
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let (caller, row) = (page.caller()?, submission(page).await?);
    if let (Some(contest), None) = (&row.contest, &page.attendance) {
        return Ok(
            Redirect::to(&format!("/contests/{contest}/submissions/{}", row.id)).into_response()
        );
    }
    let (stamp, (verdict, score)) =
        (live::progress(&page.app, caller.viewer(), &row).await?, caller.result(&row));
    let shown = Shown {
        page,
        row: &row,
        entry: page
            .attendance
            .as_ref()
            .and_then(|attendance| Entry::of(&attendance.view(), row.id)),
        verdict: verdict.and_then(|verdict| verdict.parse().ok()),
        score,
        stamp,
        results: Results::of(page, &row, caller.viewer()).await?,
        sources: Sources::of(page, "", row.id).await?,
        panel: Panel::of(page, &row).await?,
    };
    page.show(&format!("Submission {}", row.id), &shown)
}

pub(super) async fn file(page: &Page) -> Result<Response> {
    sources::file(page, submission(page).await?.id).await
}

/// What people call the language with this id.
pub(super) fn language<'a>(page: &'a Page, id: Option<&'a str>) -> &'a str {
    id.map_or("", |id| page.app.languages.get(id).map_or(id, |language| &language.name))
}

impl Shown<'_> {
    fn subtasks(&self) -> &[(String, f64)] {
        self.entry
            .as_ref()
            .and_then(|entry| entry.seen.judged)
            .map_or(&[], |judged| &judged.subtasks)
    }
}
