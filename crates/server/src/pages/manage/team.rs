//! One team: its details, how it counts, and its accounts.

use askama::Template;
use assize_contest::{Group, Organization, Status, Team, View, key_of};
use assize_store::{Edit, Member};
use axum::response::Response;

use super::teams::renew_passwords;
use crate::fault::{Fault, Result};
use crate::pages::field::{Options, options};
use crate::pages::posted::Values;
use crate::pages::{Page, widgets};

const STATUSES: [(Status, &str); 4] = [
    (Status::Official, "Official"),
    (Status::Unofficial, "Unofficial: shown, but not ranked"),
    (Status::Hidden, "Hidden: only the jury sees it"),
    (Status::Disqualified, "Disqualified: hidden, and may not submit"),
];

#[derive(Template)]
#[template(path = "manage/team.html")]
struct Shown<'a> {
    page: &'a Page,
    team: &'a Team,
    members: Vec<&'a Member>,
    statuses: Options,
}

fn team(page: &Page) -> Result<&Team> {
    page.contest()?.view().team(page.id()?).ok_or(Fault::missing("team"))
}

pub async fn show(page: &Page) -> Result<Response> {
    let team = team(page)?;
    let members = page.contest()?.snapshot.members_of(team.id).collect();
    let statuses = options(STATUSES.map(|(status, words)| (format!("{status:?}"), words)));
    page.show(&team.name, &Shown { page, team, members, statuses })
}

pub async fn act(page: &Page) -> Result<Response> {
    let (attendance, posted, team) = (page.contest()?, &page.posted, team(page)?);
    let (mut members, name) = (attendance.snapshot.members_of(team.id), &team.name);
    let (deed, edit) = match (posted.action(), posted.number("leave")?) {
        (_, Some(account)) => {
            let member = members
                .find(|member| member.account_id == account)
                .ok_or(Fault::missing("account"))?;
            (format!("Took {} out of {name}", member.name), Edit::Leave(account))
        }
        ("passwords", _) => return renew_passwords(page, members, name).await,
        ("join", _) => {
            let account = page
                .app
                .account(&posted.required("account")?)
                .await
                .map_err(|fault| fault.about("account"))?;
            (format!("Put {} in {name}", account.name), Edit::Join(account.name, team.key.clone()))
        }
        ("details", _) => {
            attendance.check_is_not_final()?;
            page.check_has_seen(team)?;
            let new = read(posted, team, &attendance.view())?;
            let deed = match new.status {
                status if status != team.status => {
                    format!("Made {name} {}", format!("{status:?}").to_lowercase())
                }
                _ if new.name != *name => format!("Renamed {name} to {}", new.name),
                _ => format!("Changed the details of {name}"),
            };
            (deed, Edit::Team(new))
        }
        ("remove", _) => {
            attendance.check_is_not_final()?;
            page.edit(&format!("Removed the team {name}"), vec![Edit::RemoveTeam(team.id)]).await?;
            return page.go(&format!("{}/manage/teams", page.root()), &format!("Removed {name}."));
        }
        _ => return Err(posted.unknown_action()),
    };
    page.edit(&deed, vec![edit]).await?;
    page.done(&widgets::sentence(deed))
}

/// An organisation or a group that some team has already is found by its name.
fn read(posted: &Values, old: &Team, view: &View<'_>) -> Result<Team> {
    let organization = |name: String| {
        let known = view
            .teams()
            .filter_map(|team| team.organization.as_ref())
            .find(|known| known.name == name);
        known.cloned().unwrap_or(Organization { key: key_of(&name), name, country: None })
    };
    let group = |name: &str| {
        let (known, key) = (view.groups().into_iter(), key_of(name));
        let found = known
            .clone()
            .find(|known| known.name == name)
            .or_else(|| known.clone().find(|known| known.key == key));
        found.cloned().unwrap_or(Group { key, name: name.to_owned() })
    };
    let names = posted.line("groups")?.unwrap_or_default();
    let mut groups: Vec<_> =
        names.split(';').map(str::trim).filter(|name| !name.is_empty()).map(group).collect();
    groups.dedup();
    Ok(Team {
        name: posted.required("name")?,
        organization: posted.line("organization")?.map(organization),
        groups,
        seat: posted.line("seat")?,
        status: posted.choice("status", STATUSES)?,
        ..old.clone()
    })
}

impl Shown<'_> {
    fn organization(&self) -> &str {
        self.team.organization.as_ref().map_or("", |organization| &organization.name)
    }

    fn groups(&self) -> String {
        Vec::from_iter(self.team.groups.iter().map(|group| &*group.name)).join("; ")
    }

    fn has_issued(&self) -> bool {
        self.members.iter().any(|member| member.is_issued)
    }
}
