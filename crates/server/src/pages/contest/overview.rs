//! A contest's front page: its problems with how far one has come on each, its times, and entering it.

use askama::Template;
use assize_contest::{
    Cell, Clarification, Phase, Problem, Scoring, Seen, Status, Team, View, key_of,
};
use assize_formats::figures;
use assize_model::Seconds;
use assize_store::Edit;
use axum::response::Response;

use crate::contests::Attendance;
use crate::fault::{Fault, Result};
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "contest/overview.html")]
struct Overview<'a> {
    page: &'a Page,
    attendance: &'a Attendance,
    view: View<'a>,
    /// Those of the reader's team that count.
    own: Vec<Seen<'a>>,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (attendance, view) = page.contest().map(|attendance| (attendance, attendance.view()))?;
    let own = attendance.team().map(|team| {
        view.submissions().filter(|seen| seen.team == Some(team.id) && view.counts(seen)).collect()
    });
    page.show("Problems", &Overview { page, attendance, view, own: own.unwrap_or_default() })
}

fn may_enter(attendance: &Attendance) -> bool {
    attendance.contest().is_open
        && attendance.phase() != Phase::Over
        && attendance.team().is_none()
        && !attendance.is_jury()
}

pub async fn act(page: &Page) -> Result<Response> {
    let (caller, attendance, name) =
        (page.caller()?, page.contest()?, page.posted.required("name")?);
    if !may_enter(attendance) {
        return Err(Fault::conflict("you cannot enter this contest"));
    } else if attendance.view().teams().any(|team| team.name.to_lowercase() == name.to_lowercase())
    {
        return Err(Fault::invalid("name", "another team has this name"));
    }
    // It is no other team's, and the same for a form that is sent twice at once.
    let last = attendance.snapshot.record.teams.last().map(|team| team.id);
    let mark = blake3::hash(&assize_protocol::encode(&(caller.id, last))).to_hex();
    let key = format!("{:.20}-{:.8}", key_of(&caller.name), mark.as_str());
    let edits = vec![
        Edit::Team(Team { key: key.clone(), name, ..Team::default() }),
        Edit::Join(caller.name.clone(), key),
    ];
    page.app.store.edit_contest(attendance.basis(), None, edits).await?;
    page.done("You have entered the contest.")
}

impl Overview<'_> {
    /// The class and the words of a badge, if the team has tried it.
    fn progress(&self, problem: &Problem) -> Option<(&'static str, String)> {
        let tries: Vec<_> = self.own.iter().filter(|seen| seen.problem == problem.id).collect();
        let judged = tries.iter().filter_map(|seen| seen.judged);
        let cell = Cell::of(judged, self.view.contest().scoring, problem.scale);
        Some(match (tries.last()?.judged, cell.score) {
            _ if cell.solved_at.is_some() => ("good", "Solved".to_owned()),
            (None, _) => ("pending", "Pending".to_owned()),
            (_, Some(score)) if score > 0.0 => ("odd", format!("{} pt", figures::score(score))),
            (Some(last), _) => ("bad", last.verdict.title().to_owned()),
        })
    }

    /// Its full score, where points are counted.
    fn worth(&self, problem: &Problem) -> Option<String> {
        problem
            .scale
            .most()
            .filter(|_| self.view.contest().scoring != Scoring::Icpc)
            .map(figures::score)
    }

    fn announcement(&self) -> Option<&Clarification> {
        self.view.clarifications().rfind(|one| one.from.is_none() && one.to.is_none())
    }

    fn time_limit(problem: &Problem) -> Seconds {
        Seconds(problem.time_limit)
    }
}
