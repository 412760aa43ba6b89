//! Judging submissions again, and seeing what that would change before it does.

use std::collections::HashMap;
use std::sync::Arc;

use askama::Template;
use assize_contest::{Audience, Judged, Row, Team, View};
use assize_formats::figures;
use assize_store::{Edit, Rejudged, Rejudging, RejudgingState};
use axum::response::Response;

use crate::contests::Attendance;
use crate::fault::{Fault, Result};
use crate::pages::contest::Entry;
use crate::pages::{Page, widgets};

const MOST_SHOWN: usize = 500;

#[derive(Template)]
#[template(path = "manage/rejudgings.html")]
struct List<'a> {
    page: &'a Page,
    is_any_running: bool,
    all: Vec<Rejudging>,
}

#[derive(Template)]
#[template(path = "manage/rejudging.html")]
struct Preview<'a> {
    page: &'a Page,
    view: View<'a>,
    rejudging: Rejudging,
    changes: Vec<Rejudged>,
    /// The teams whose rank or total would change, each with its row before and after.
    moves: Vec<(&'a Team, Row, Row)>,
}

pub async fn list(page: &Page) -> Result<Response> {
    let all = page.app.store.rejudgings(page.contest()?.venue()).await?;
    page.show("Rejudgings", &List { page, is_any_running: all.iter().any(is_running), all })
}

/// Starts one on submissions of the page's contest, and goes to it.
pub async fn start(page: &Page, submissions: Vec<i64>, reason: &str) -> Result<Response> {
    page.contest()?.check_is_not_final()?;
    let id = page
        .edit(
            &format!("Started a rejudging: {reason}"),
            vec![Edit::Rejudge(submissions, reason.to_owned())],
        )
        .await?;
    page.go(&format!("{}/manage/rejudgings/{}", page.root(), id.unwrap_or_default()), "")
}

async fn rejudging(page: &Page) -> Result<Rejudging> {
    let (id, all) = (page.id()?, page.app.store.rejudgings(page.contest()?.venue()).await?);
    all.into_iter().find(|one| one.id == id).ok_or(Fault::missing("rejudging"))
}

pub async fn show(page: &Page) -> Result<Response> {
    let (attendance, rejudging) = (page.contest()?, rejudging(page).await?);
    let changes = page.app.store.rejudged(rejudging.id).await?;
    let moves = if rejudging.state == RejudgingState::Open {
        moves(attendance, &changes)
    } else {
        Vec::new()
    };
    page.show("Rejudging", &Preview { page, view: attendance.view(), rejudging, changes, moves })
}

fn moves<'a>(attendance: &'a Attendance, changes: &[Rejudged]) -> Vec<(&'a Team, Row, Row)> {
    let (view, mut record) = (attendance.view(), attendance.snapshot.record.clone());
    for change in changes {
        if let Ok(place) = record.submissions.binary_search_by_key(&change.submission, |one| one.id)
        {
            let Rejudged { judgement: id, verdict, score, .. } = *change;
            let judged = Judged {
                id,
                verdict,
                score,
                subtasks: change.subtasks.clone(),
                time: attendance.now,
            };
            Arc::make_mut(&mut record.submissions[place]).judged = Some(judged);
        }
    }
    let mut old: HashMap<_, _> =
        view.standings(None).rows.into_iter().map(|row| (row.team, row)).collect();
    let figures = |row: &Row| (row.rank, row.solved, row.minutes, row.score);
    let moved = |new: Row| {
        Some((
            view.team(new.team)?,
            old.remove(&new.team).filter(|old| figures(old) != figures(&new))?,
            new,
        ))
    };
    record
        .view(Audience::Jury, attendance.now)
        .standings(None)
        .rows
        .into_iter()
        .filter_map(moved)
        .collect()
}

pub async fn act(page: &Page) -> Result<Response> {
    let Rejudging { id, reason, .. } = rejudging(page).await?;
    let (deed, edit) = match page.posted.action() {
        "apply" => page.contest()?.check_is_not_final().map(|()| ("Applied", Edit::Apply(id)))?,
        "cancel" => ("Cancelled", Edit::Cancel(id)),
        _ => return Err(page.posted.unknown_action()),
    };
    page.edit(&format!("{deed} the rejudging: {reason}"), vec![edit]).await?;
    page.done(&format!("{deed} the rejudging."))
}

fn is_running(rejudging: &Rejudging) -> bool {
    rejudging.state == RejudgingState::Open && rejudging.done < rejudging.total
}

/// The class and the words of its badge.
fn state(rejudging: &Rejudging) -> (&'static str, &'static str) {
    match rejudging.state {
        _ if is_running(rejudging) => ("pending", "Running"),
        RejudgingState::Open => ("odd", "Waits for your decision"),
        RejudgingState::Applied => ("good", "Applied"),
        RejudgingState::Cancelled => ("", "Cancelled"),
    }
}

impl Preview<'_> {
    fn standing(&self, row: &Row) -> String {
        let rank = row.rank.map_or("Unranked".to_owned(), |rank| format!("Rank {rank}"));
        match self.view.contest().scoring {
            assize_contest::Scoring::Icpc => {
                format!("{rank}: {} solved in {} minutes", row.solved, row.minutes)
            }
            _ => format!("{rank}: {} points", figures::score(row.score)),
        }
    }
}
