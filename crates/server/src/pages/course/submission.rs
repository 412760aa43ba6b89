//! One submission to an assignment: its feedback test by test, and its files.

use askama::Template;
use assize_course::{Assignment, Ledger, Person, Progress, Rank};
use assize_store::{CourseEdit, Scope, Submission};
use axum::response::Response;

use super::history::{History, Line};
use crate::courses::Visit;
use crate::fault::{Fault, Result};
use crate::pages::submission::language;
use crate::pages::submission::results::Results;
use crate::pages::submission::sources::{self, Sources};
use crate::pages::{Page, live, widgets};

#[derive(Template)]
#[template(path = "course/submission.html")]
struct Shown<'a> {
    page: &'a Page,
    work: &'a Work<'a>,
    line: Line,
    authors: Vec<Person>,
    /// What its stream says as long as this page is up to date.
    stamp: String,
    results: Results,
    sources: Sources,
}

/// The path's submission. It is there for its authors, and for its course's staff.
struct Work<'a> {
    visit: &'a Visit,
    assignment: &'a Assignment,
    row: Submission,
    authors: Vec<i64>,
    /// The author by whose dates it is shown.
    author: i64,
    ledger: Ledger,
}

impl<'a> Work<'a> {
    async fn of(page: &'a Page) -> Result<Self> {
        let (store, visit, missing) =
            (&page.app.store, page.visit()?, || Fault::missing("submission"));
        let row = store.submission(page.id()?).await?.ok_or_else(missing)?;
        let assignment = visit.assignments.iter().find(|one| Some(one.id) == row.assignment_id);
        let (assignment, authors) = (assignment.ok_or_else(missing)?, store.authors(row.id).await?);
        let author = if visit.is_staff() { row.account_id } else { visit.person.account };
        authors.contains(&author).then_some(()).ok_or_else(missing)?;
        let scope = Scope { assignment: Some(assignment.id), account: Some(author) };
        let ledger = store.ledger(visit.course.id, scope).await?;
        Ok(Self { visit, assignment, row, authors, author, ledger })
    }

    fn progress(&self) -> Progress<'_> {
        self.ledger.progress(self.assignment, self.author, self.visit.now)
    }

    fn is_struck(&self) -> bool {
        self.progress().dossier.attempts.iter().any(|one| one.id == self.row.id && one.is_struck)
    }
}

pub async fn show(page: &Page) -> Result<Response> {
    let work = Work::of(page).await?;
    let (Work { visit, row, .. }, progress) = (&work, work.progress());
    let line = History::of(visit, &progress).lines.into_iter().find(|line| line.id == row.id);
    let (viewer, mut authors) = (visit.viewer(&progress), Vec::new());
    for &account in &work.authors {
        authors.extend(page.app.store.person(visit.course.id, account).await?);
    }
    let shown = Shown {
        page,
        work: &work,
        line: line.ok_or(Fault::missing("submission"))?,
        authors,
        stamp: live::progress(&page.app, viewer, row).await?,
        results: Results::of(page, row, viewer).await?,
        sources: Sources::of(page, &page.root(), row.id).await?,
    };
    page.show(&format!("{}: submission {}", work.assignment.rules.name, shown.line.number), &shown)
}

pub async fn act(page: &Page) -> Result<Response> {
    let Work { visit, assignment, row, .. } = Work::of(page).await?;
    visit.check_rank(Rank::Assistant)?;
    let (verb, is_struck) = match page.posted.action() {
        "strike" => ("Set aside", true),
        "count" => ("Restored", false),
        _ => return Err(page.posted.unknown_action()),
    };
    let (time, name) = (
        super::date(jiff::Timestamp::from_millisecond(row.created_at).ok()),
        &assignment.rules.name,
    );
    let deed = format!("{verb} what {} handed in for {name} at {time}", row.account);
    page.edited(&deed, vec![CourseEdit::Strike(row.id, is_struck)]).await
}

pub async fn file(page: &Page) -> Result<Response> {
    sources::file(page, Work::of(page).await?.row.id).await
}

pub async fn live(page: &Page) -> Result<Response> {
    let work = Work::of(page).await?;
    live::follow(page, work.row.id, work.visit.viewer(&work.progress()))
}
