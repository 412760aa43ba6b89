//! Contests as this server has them at hand, and each visitor's place in one.

mod desk;
mod import;
mod roster;
mod snapshot;

use std::sync::Arc;

use assize_contest::{Audience, Clarification, Contest, Phase, Status, Team, View};
use assize_store::{Basis, ContestRow, Edit, InContest, NewSubmission, Note, Placed, Venue};
use axum::http::StatusCode;
use jiff::Timestamp;

pub(crate) use self::desk::{Desk, Desks};
pub(crate) use self::import::{Drafts, namesakes, placement};
pub(crate) use self::roster::{Due, Enrolment, Slip};
pub(crate) use self::snapshot::Snapshot;
use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::Caller;
use crate::submissions::Target;

const LONGEST_CLARIFICATION: usize = 8000;
const MOST_QUESTIONS: usize = 200;

pub(crate) type Moment = (u64, Timestamp);

/// A contest as one visitor finds it at one moment.
#[derive(Debug, Clone)]
pub(crate) struct Attendance {
    pub desk: Arc<Desk>,
    pub snapshot: Arc<Snapshot>,
    pub audience: Audience,
    pub now: Timestamp,
}

impl Attendance {
    /// None if the contest is not for them to know of.
    pub fn new(desk: Arc<Desk>, snapshot: Arc<Snapshot>, caller: Option<&Caller>) -> Option<Self> {
        let audience = match caller.map(|caller| (caller.is_staff(), snapshot.team_of(caller.id))) {
            Some((true, _)) => Audience::Jury,
            Some((_, Some(team))) => Audience::Team(team),
            _ if is_on_show(&snapshot.record.contest, caller) => Audience::Public,
            _ => return None,
        };
        Some(Self { desk, snapshot, audience, now: crate::now() })
    }

    /// All that they may know.
    pub fn view(&self) -> View<'_> {
        self.snapshot.record.view(self.audience, self.now)
    }

    /// What anybody may.
    pub fn public_view(&self) -> View<'_> {
        self.snapshot.record.view(Audience::Public, self.now)
    }

    pub fn contest(&self) -> &Contest {
        &self.snapshot.record.contest
    }

    pub fn basis(&self) -> Basis<'_> {
        Basis { id: self.desk.id, contest: self.contest(), problems: &self.snapshot.problems }
    }

    pub fn venue(&self) -> Venue {
        Venue::Contest(self.desk.id)
    }

    pub fn phase(&self) -> Phase {
        self.contest().phase(self.now)
    }

    /// It grows whenever a view may have changed: with the snapshot, and with each of the clock's turns.
    pub fn moment(&self) -> Moment {
        (self.snapshot.serial, self.contest().next_turn(self.now).unwrap_or(Timestamp::MAX))
    }

    pub fn is_jury(&self) -> bool {
        self.audience == Audience::Jury
    }

    pub fn team(&self) -> Option<&Team> {
        let Audience::Team(id) = self.audience else { return None };
        self.view().team(id)
    }

    /// The problem with this label, or else this id, if they may know of it.
    pub fn problem(&self, name: &str) -> Result<&Placed> {
        let known = || {
            self.snapshot
                .problems
                .iter()
                .filter(|one| self.view().problem(one.placement.problem).is_some())
        };
        let found = known().find(|one| one.placement.label.eq_ignore_ascii_case(name));
        found.or_else(|| known().find(|one| one.slug == name)).ok_or(Fault::missing("problem"))
    }

    /// The jury may at any time, and that counts for nothing.
    pub fn check_may_submit(&self) -> Result<()> {
        let refusal = match (self.team(), self.phase()) {
            _ if self.is_jury() => return Ok(()),
            (_, Phase::Over) => "the contest is over",
            (None, _) => "you have no team in this contest",
            (Some(team), _) if team.status == Status::Disqualified => "your team is disqualified",
            (_, Phase::Before) => "the contest has not started",
            (_, Phase::Running) => return Ok(()),
        };
        Err(Fault::new(StatusCode::FORBIDDEN, refusal))
    }

    /// Makes a submission this contest's. Its time is the one by which it was let in.
    pub fn enter<'a>(&self, new: NewSubmission<'a>) -> NewSubmission<'a> {
        let contest = InContest { id: self.desk.id, team: self.team().map(|team| team.id) };
        NewSubmission { contest: Some(contest), created_at: self.now.as_millisecond(), ..new }
    }

    /// Refuses what would change the results of a contest that is final.
    pub fn check_is_not_final(&self) -> Result<()> {
        match self.contest().finalized {
            Some(_) => Err(Fault::conflict("the results are final: reopen them first")),
            None => Ok(()),
        }
    }
}

/// Whether somebody who has no part in a contest may know of it.
fn is_on_show(contest: &Contest, caller: Option<&Caller>) -> bool {
    contest.is_public || contest.is_open && caller.is_some()
}

impl Server {
    /// Those that somebody may know of.
    pub(crate) async fn contests_for(&self, caller: Option<&Caller>) -> Result<Vec<ContestRow>> {
        let mut all = self.store.contests(caller.map(|caller| caller.id)).await?;
        all.retain(|row| {
            row.is_member
                || caller.is_some_and(Caller::is_staff)
                || is_on_show(&row.settings, caller)
        });
        Ok(all)
    }

    pub(crate) async fn attend(&self, caller: Option<&Caller>, key: &str) -> Result<Attendance> {
        let desk =
            self.contests.desk(self.store.contest_id(key).await?.ok_or(Fault::missing("contest"))?);
        let snapshot = self.snapshot(&desk).await?;
        Attendance::new(desk, snapshot, caller).ok_or(Fault::missing("contest"))
    }

    pub(crate) async fn contest_target(
        &self,
        attendance: &Attendance,
        problem: &str,
    ) -> Result<Target> {
        self.target_at(attendance.problem(problem)?.version, attendance.contest().languages.clone())
            .await
    }

    /// Changes a contest, and says so in the audit log. It returns the id of what it has made.
    pub(crate) async fn edit(
        &self,
        attendance: &Attendance,
        caller: &Caller,
        deed: &str,
        edits: Vec<Edit>,
    ) -> Result<Option<i64>> {
        let note = Note { account: &caller.name, text: deed };
        Ok(self.store.edit_contest(attendance.basis(), Some(note), edits).await?)
    }

    /// Sends a team's question, or the jury's words, and returns its id. Only the jury chooses who is told.
    pub(crate) async fn say(
        &self,
        attendance: &Attendance,
        caller: &Caller,
        said: Clarification,
    ) -> Result<i64> {
        let (view, text) = (attendance.view(), said.text.replace("\r\n", "\n").trim().to_owned());
        if !(1..=LONGEST_CLARIFICATION).contains(&text.chars().count()) {
            return Err(Fault::invalid(
                "text",
                format_args!("it has to have from 1 to {LONGEST_CLARIFICATION} characters"),
            ));
        } else if said.problem.is_some_and(|id| view.problem(id).is_none()) {
            return Err(Fault::missing("problem").about("problem"));
        } else if said.to.is_some_and(|id| !attendance.is_jury() || view.team(id).is_none()) {
            return Err(Fault::missing("team").about("to"));
        } else if said.reply_to.is_some_and(|id| view.clarifications().all(|one| one.id != id)) {
            return Err(Fault::missing("question"));
        }
        let from = attendance.team().map(|team| team.id);
        if !attendance.is_jury() {
            from.ok_or(Fault::new(StatusCode::FORBIDDEN, "you have no team in this contest"))?;
            attendance
                .check_is_not_final()
                .map_err(|_| Fault::conflict("the results are final"))?;
            if view.clarifications().filter(|one| one.from == from).count() >= MOST_QUESTIONS {
                return Err(Fault::conflict(format!(
                    "a team may ask at most {MOST_QUESTIONS} questions"
                )));
            }
        }
        let reader = said.to.and_then(|id| view.team(id)).map_or("everybody", |team| &team.name);
        let deed = format!("Told {reader}: {text:.200}");
        let note = attendance.is_jury().then_some(Note { account: &caller.name, text: &deed });
        let said = Clarification { from, text, time: attendance.now, ..said };
        Ok(self
            .store
            .edit_contest(attendance.basis(), note, vec![Edit::Say(said)])
            .await?
            .unwrap_or_default())
    }
}
