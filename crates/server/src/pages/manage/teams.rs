//! A contest's teams, and bringing more in.

use askama::Template;
use assize_contest::{Status, Team, collate};
use assize_formats::Roster;
use assize_formats::figures::count;
use assize_store::{Edit, Member, Role};
use axum::response::Response;

use crate::contests::{Attendance, Due, Enrolment, Slip};
use crate::fault::{Fault, Result};
use crate::pages::Page;
use crate::pages::field::{Options, options};
use crate::pages::slips;

#[derive(Template)]
#[template(path = "manage/teams.html")]
struct Teams<'a> {
    page: &'a Page,
    teams: Vec<(&'a Team, Vec<&'a Member>)>,
    /// The other contests.
    others: Options,
}

pub async fn show(page: &Page) -> Result<Response> {
    let attendance = page.contest()?;
    let mut teams: Vec<_> = attendance
        .view()
        .teams()
        .map(|team| (team, attendance.snapshot.members_of(team.id).collect()))
        .collect();
    teams.sort_by(|(a, _), (b, _)| collate(&a.name, &b.name));
    let others =
        page.app.store.contests(None).await?.into_iter().filter(|row| row.id != attendance.desk.id);
    page.show(
        "Teams",
        &Teams {
            page,
            teams,
            others: options(others.map(|row| (row.settings.key, row.settings.name))),
        },
    )
}

pub async fn act(page: &Page) -> Result<Response> {
    let (Page { app, posted, .. }, caller, attendance) = (page, page.caller()?, page.contest()?);
    if posted.action() == "passwords" {
        return renew_passwords(page, attendance.snapshot.members.iter(), "all teams").await;
    }
    attendance.check_is_not_final()?;
    let (deed, enrolment) = match posted.action() {
        "roster" => {
            let (mut files, field) =
                (posted.files.clone(), if posted.files.is_empty() { "names" } else { "roster" });
            files.extend(
                posted.has("names").then(|| ("the list".to_owned(), posted.text("names").into())),
            );
            let roster = assize_formats::read_roster(&files)
                .map_err(|fault| Fault::of_files(field, &fault))?;
            let (total, enrolled) =
                (roster.teams.len(), app.enrol(caller, Some(&attendance.snapshot), roster));
            let enrolment = enrolled.await.map_err(|fault| fault.about(field))?;
            let added = format!("Added {}", count(enrolment.added, "team"));
            match total - enrolment.added {
                0 => (added, enrolment),
                others => (format!("{added}, and updated {others}"), enrolment),
            }
        }
        "copy" => {
            let other = app.attend(Some(caller), posted.text("contest")).await?;
            let deed = format!(
                "Copied {} from {}",
                count(other.snapshot.record.teams.len(), "team"),
                other.contest().key
            );
            (deed, copy(&other, attendance))
        }
        _ => return Err(posted.unknown_action()),
    };
    page.edit(&deed, enrolment.edits).await?;
    slips::show(page, &deed, &enrolment.slips, &enrolment.warnings, page.path())
}

/// The same teams with the same accounts, as from a practice session to the contest itself.
fn copy(from: &Attendance, to: &Attendance) -> Enrolment {
    let (teams, mut enrolment) = (&from.snapshot.record.teams, Enrolment::default());
    let made_up_keys = teams.iter().map(|team| team.key.clone()).collect();
    let mut roster = Roster { teams: teams.to_vec(), made_up_keys, ..Roster::default() };
    enrolment.take_teams(&mut roster, &to.snapshot.record.teams);
    for team in &roster.teams {
        let join = |member: &Member| Edit::Join(member.name.clone(), team.key.clone());
        enrolment.edits.extend(from.snapshot.members_of(team.id).map(join));
    }
    enrolment
}

/// Only accounts that came from a roster get one. The others are their owners'.
pub(super) async fn renew_passwords(
    page: &Page,
    members: impl Iterator<Item = &Member>,
    whose: &str,
) -> Result<Response> {
    let (view, mut enrolment) = (page.contest()?.view(), Enrolment::default());
    let due = |member: &Member| {
        let slip = Slip {
            holder: view.team(member.team_id)?.name.clone(),
            account: member.name.clone(),
            password: String::new(),
        };
        member.is_issued.then_some(Due { slip, role: Role::Participant, is_new: false })
    };
    enrolment.issue(members.filter_map(due).collect()).await?;
    if enrolment.slips.is_empty() {
        return Err(Fault::conflict(
            "none of these accounts was issued, so their passwords are their owners' to change",
        ));
    }
    let deed = format!("Made new passwords for {whose}");
    page.edit(&deed, enrolment.edits).await?;
    slips::show(page, &deed, &enrolment.slips, &[], page.path())
}
