//! The head judge's page: what is still to do, and the buttons that take a contest from its start to its results.

use std::time::Duration;

use askama::Template;
use assize_contest::{Contest, Obstacle, Phase};
use assize_formats::figures;
use assize_model::Verdict;
use assize_store::{Edit, ProblemChange, RejudgingState};
use axum::response::Response;

use crate::contests::Attendance;
use crate::fault::{Fault, Result};
use crate::pages::contest::clarifications;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "manage/control.html")]
struct Control<'a> {
    page: &'a Page,
    attendance: &'a Attendance,
    /// How many of its problems have no version that is ready.
    unready: usize,
    has_worker: bool,
    obstacles: Vec<String>,
    balloons: usize,
}

/// All that keeps the results from being final, each as a sentence.
async fn obstacles(page: &Page, attendance: &Attendance) -> Result<Vec<String>> {
    let mut all: Vec<_> = attendance
        .snapshot
        .record
        .obstacles(attendance.now)
        .iter()
        .map(Obstacle::to_string)
        .collect();
    if page
        .app
        .store
        .rejudgings(attendance.venue())
        .await?
        .iter()
        .any(|one| one.state == RejudgingState::Open)
    {
        all.push("A rejudging is open. Apply or cancel it.".to_owned());
    }
    Ok(all)
}

pub async fn show(page: &Page) -> Result<Response> {
    let (store, attendance) = (&page.app.store, page.contest()?);
    let (record, delivered) =
        (&attendance.snapshot.record, store.delivered_balloons(attendance.desk.id).await?);
    let control = Control {
        page,
        attendance,
        unready: attendance
            .snapshot
            .problems
            .iter()
            .filter(|placed| placed.version.is_none())
            .count(),
        has_worker: store
            .workers()
            .await?
            .iter()
            .any(|worker| worker.is_trusted && page.app.is_online(worker)),
        obstacles: obstacles(page, attendance).await?,
        balloons: record
            .balloons(attendance.now)
            .iter()
            .filter(|one| !delivered.contains(&(one.team, one.problem)))
            .count(),
    };
    page.show("Control", &control)
}

pub async fn act(page: &Page) -> Result<Response> {
    let attendance = page.contest()?;
    let (old, now) = (attendance.contest().clone(), attendance.now);
    let (deed, contest) = match (page.posted.action(), attendance.phase()) {
        ("start", Phase::Before) => ("Started the contest", Contest { start: Some(now), ..old }),
        ("end", Phase::Running) => {
            let since = |time: Option<jiff::Timestamp>| {
                time.and_then(|time| Duration::try_from(now.duration_since(time)).ok())
                    .unwrap_or_default()
            };
            (
                "Ended the contest early",
                Contest { duration: since(old.start), freeze: since(old.freeze_time()), ..old },
            )
        }
        ("freeze", Phase::Running) if !old.is_frozen(now) => {
            let left = old
                .end()
                .and_then(|end| end.duration_since(now).try_into().ok())
                .unwrap_or_default();
            ("Froze the scoreboard", Contest { freeze: left, thaw: None, ..old })
        }
        ("thaw", Phase::Over) if old.is_frozen(now) => {
            ("Thawed the scoreboard", Contest { thaw: Some(now), ..old })
        }
        ("finalise", Phase::Over) if old.finalized.is_none() => {
            match obstacles(page, attendance).await?.first() {
                Some(obstacle) => return Err(Fault::conflict(obstacle)),
                None => ("Made the results final", Contest { finalized: Some(now), ..old }),
            }
        }
        ("reopen", _) if old.finalized.is_some() => {
            ("Reopened the results", Contest { finalized: None, ..old })
        }
        ("publish", Phase::Over) => {
            for placed in attendance.snapshot.problems.iter() {
                page.app
                    .store
                    .change_problem(placed.placement.problem, ProblemChange::opening(true))
                    .await?;
            }
            let deed = "Opened the problems for practice";
            page.edit(deed, Vec::new()).await?;
            return page.done(&widgets::sentence(deed));
        }
        _ => return Err(Fault::conflict("the contest has moved on since this page was shown")),
    };
    page.edit(deed, vec![Edit::Settings(contest)]).await?;
    page.done(&widgets::sentence(deed))
}

impl Control<'_> {
    fn with_verdict(&self, verdict: Option<Verdict>) -> usize {
        self.attendance
            .view()
            .submissions()
            .filter(|seen| seen.judged.map(|judged| judged.verdict) == verdict)
            .count()
    }
}
