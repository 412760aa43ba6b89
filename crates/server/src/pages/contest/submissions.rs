//! A contest's submissions: a team's own, or all of them for the jury to filter and rejudge.

use askama::Template;
use assize_contest::{Scoring, Seen, View};
use assize_formats::figures;
use assize_model::Verdict;
use axum::http::StatusCode;
use axum::response::Response;

use super::{Entry, problem_options, team_options};
use crate::fault::{Fault, Result};
use crate::pages::field::{Options, options_or};
use crate::pages::submission::language;
use crate::pages::{Page, languages, manage, widgets};

const PAGE: usize = 100;
const PENDING: &str = "pending";
const REJECTED: &str = "rejected";

#[derive(Template)]
#[template(path = "contest/submissions.html")]
struct List<'a> {
    page: &'a Page,
    view: View<'a>,
    /// Each filter's name and label, and what it offers.
    filters: Vec<(&'static str, &'static str, Options)>,
    count: usize,
    rows: Vec<Entry<'a>>,
}

/// Those that the query asks for, from the latest.
fn chosen(page: &Page) -> Result<impl Iterator<Item = Seen<'_>>> {
    let (attendance, query) = (page.contest()?, &page.query);
    let team = match attendance.team() {
        _ if attendance.is_jury() => query.number("team")?,
        Some(team) => Some(team.id),
        None => return Err(Fault::new(StatusCode::FORBIDDEN, "you have no team in this contest")),
    };
    let (problem, language, wanted) =
        (query.number("problem")?, query.find("language"), query.find("verdict"));
    let exact = wanted.and_then(|wanted| wanted.parse().ok());
    let fits = move |verdict: Option<Verdict>| match wanted {
        None => true,
        Some(PENDING) => verdict.is_none(),
        Some(REJECTED) => verdict.is_some_and(|verdict| verdict != Verdict::AC),
        Some(_) => verdict.is_some() && verdict == exact,
    };
    Ok(attendance.view().submissions().rev().filter(move |seen| {
        team.is_none_or(|team| seen.team == Some(team))
            && problem.is_none_or(|problem: i64| seen.problem == problem)
            && language.is_none_or(|language| seen.language == Some(language))
            && fits(seen.judged.map(|judged| judged.verdict))
    }))
}

pub async fn show(page: &Page) -> Result<Response> {
    let (view, before) = (page.contest()?.view(), page.query.number("before")?.unwrap_or(i64::MAX));
    let mut filters = vec![("problem", "Problem", problem_options(&view, "All"))];
    if page.is_staff() {
        let verdicts = Verdict::ALL.map(|verdict| (verdict.to_string(), verdict.title()));
        let verdicts = [(PENDING.to_owned(), "Pending"), (REJECTED.to_owned(), "All but accepted")]
            .into_iter()
            .chain(verdicts);
        let languages = languages::offered(page)
            .await?
            .into_iter()
            .map(|language| (language.id, language.name));
        filters.extend([
            ("team", "Team", team_options(&view, "All")),
            ("language", "Language", options_or("All", languages)),
            ("verdict", "Verdict", options_or("All", verdicts)),
        ]);
    }
    let rows = chosen(page)?
        .filter(|seen| seen.id < before)
        .take(PAGE)
        .filter_map(|seen| Entry::of(&view, seen.id))
        .collect();
    let count = chosen(page)?.count();
    page.show("Submissions", &List { page, view, filters, count, rows })
}

pub async fn act(page: &Page) -> Result<Response> {
    let (_, reason) = (page.staff()?, page.posted.required("reason")?);
    let mut ids: Vec<_> = chosen(page)?.map(|seen| seen.id).collect();
    ids.reverse();
    manage::rejudgings::start(page, ids, &reason).await
}
