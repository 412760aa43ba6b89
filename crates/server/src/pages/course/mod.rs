//! A course's pages. What a student is shown comes through [`Progress`](assize_course::Progress).

pub(super) mod assignment;
pub(super) mod dossier;
pub(super) mod download;
pub(super) mod gradebook;
pub(super) mod grades;
mod history;
pub(super) mod join;
pub(super) mod list;
pub(super) mod overview;
mod partners;
pub(super) mod people;
pub(super) mod person;
pub(super) mod regrade;
mod roll;
mod roster;
pub(super) mod rules;
pub(super) mod settings;
mod standing;
pub(super) mod statistics;
pub(super) mod submission;

use std::time::Duration;

use assize_course::{Assignment, Ledger, Rank};
use assize_store::{CourseEdit, Note, Scope};
use axum::response::Response;
use jiff::Timestamp;

use super::field::{Options, options};
use super::posted::Values;
use super::{Page, widgets};
use crate::courses::Visit;
use crate::fault::{Fault, Result};

impl Page {
    pub(super) fn visit(&self) -> Result<&Visit> {
        self.visit.as_ref().ok_or(Fault::missing("course"))
    }

    /// The path's, if they may know of it.
    pub(super) fn assignment(&self) -> Result<&Assignment> {
        self.visit()?.assignment(self.params.text("assignment"))
    }

    pub(super) fn assignment_path(&self) -> Result<String> {
        self.assignment().map(|assignment| self.path_of(assignment))
    }

    fn path_of(&self, assignment: &Assignment) -> String {
        format!("{}/assignments/{}", self.root(), assignment.key)
    }

    /// Of the path's assignment, or else of all: everybody's part, or one account's and their partners'.
    async fn ledger(&self, account: Option<i64>) -> Result<Ledger> {
        let scope = Scope { assignment: self.assignment().ok().map(|one| one.id), account };
        Ok(self.app.store.ledger(self.visit()?.course.id, scope).await?)
    }

    /// Changes its course. `deed` is for the course's log.
    pub(super) async fn edit_course(&self, deed: &str, edits: Vec<CourseEdit>) -> Result<()> {
        let note = Note { account: &self.caller()?.name, text: deed };
        Ok(self.app.store.edit_course(self.visit()?.course.id, Some(note), edits).await?)
    }

    /// The same, and tells of it here.
    async fn edited(&self, deed: &str, edits: Vec<CourseEdit>) -> Result<Response> {
        self.edit_course(deed, edits).await?;
        self.done(&widgets::sentence(deed))
    }
}

impl Values {
    /// The end of the minute that it names, so that 23:59 leaves all of that day.
    fn deadline(&self, name: &str) -> Result<Option<Timestamp>> {
        let end = |time: Timestamp| {
            time - Duration::from_secs(time.as_second() as u64 % 60) + Duration::from_millis(59_999)
        };
        Ok(self.moment(name)?.map(end))
    }

    /// A number of points, within bounds that keep every sum of them exact.
    fn points(&self, name: &str, least: f64) -> Result<Option<f64>> {
        const MOST: f64 = 1e6;
        match self.number::<f64>(name)? {
            Some(points) if !(least..=MOST).contains(&points) => {
                Err(Fault::invalid(name, format_args!("it is from {least} to {MOST}")))
            }
            points => Ok(points),
        }
    }

    fn rank(&self) -> Result<Rank> {
        Rank::named(self.find("rank").unwrap_or("student"))
            .ok_or(Fault::invalid("rank", "choose one"))
    }
}

fn ranks() -> Options {
    options(Rank::ALL.map(|rank| (rank.name(), rank.name())))
}

/// For the log, which is read in many zones.
fn date(time: Option<Timestamp>) -> String {
    time.map_or("none".to_owned(), |time| time.strftime("%Y-%m-%d %H:%M UTC").to_string())
}
