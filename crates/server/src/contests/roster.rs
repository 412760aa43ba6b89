//! Turning a roster into teams and accounts.

use std::collections::{HashMap, HashSet};

use assize_contest::{Status, Team};
use assize_formats::{AccountKind, Roster, RosterAccount};
use assize_model::Diagnostic;
use assize_store::{Account, Edit, Role};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::Snapshot;
use crate::fault::{Fault, Result};
use crate::net::Caller;
use crate::{Server, accounts};

const MOST_WARNINGS: usize = 30;

/// What a team or a student is handed on paper.
#[derive(Debug, Clone)]
pub(crate) struct Slip {
    pub holder: String,
    pub account: String,
    pub password: String,
}

/// What taking a roster in comes to. Nothing is stored until its edits are made.
#[derive(Debug, Default)]
pub(crate) struct Enrolment {
    pub edits: Vec<Edit>,
    /// How many of its teams are new.
    pub added: usize,
    pub slips: Vec<Slip>,
    pub warnings: Vec<String>,
}

/// An account that is to get a password. That of its slip is empty if one has to be made up.
pub(crate) struct Due {
    pub slip: Slip,
    pub role: Role,
    pub is_new: bool,
}

impl Enrolment {
    /// Hashes the passwords, and puts their accounts before the edits that need them.
    pub async fn issue(&mut self, due: Vec<Due>) -> Result<()> {
        let issue = |Due { slip, role, is_new }| async move {
            let (password, hash) = match &*slip.password {
                "" => accounts::issue_password().await?,
                given => (given.to_owned(), accounts::hash_password(given).await?),
            };
            Result::<_>::Ok((
                Edit::Issue { name: slip.account.clone(), role, hash, is_new },
                Slip { password, ..slip },
            ))
        };
        let (edits, slips): (Vec<_>, _) =
            stream::iter(due).map(issue).buffered(2).try_collect().await?;
        self.edits.splice(..0, edits);
        self.slips = slips;
        Ok(())
    }

    /// Adds or updates a roster's teams. What it leaves out stays as it is, and only
    /// the jury's hand makes a team official again, or lifts a disqualification.
    pub fn take_teams(&mut self, roster: &mut Roster, known: &[Team]) {
        roster.align_with(known);
        let known = HashMap::<_, _>::from_iter(known.iter().map(|old| (&old.key, old)));
        for team in &roster.teams {
            let Some(&old) = known.get(&team.key) else {
                self.added += 1;
                self.edits.push(Edit::Team(team.clone()));
                continue;
            };
            let stands = old.status == Status::Disqualified || team.status == Status::Official;
            let status = if stands { old.status } else { team.status };
            if status != team.status {
                let word = format!("{status:?}").to_lowercase();
                self.warn(format!("{} stays {word}: its own page changes that", team.name));
            }
            let (Team { icpc_id, organization, groups, seat, .. }, old) =
                (team.clone(), old.clone());
            self.edits.push(Edit::Team(Team {
                icpc_id: icpc_id.or(old.icpc_id),
                organization: organization.or(old.organization),
                groups: if groups.is_empty() { old.groups } else { groups },
                seat: seat.or(old.seat),
                status,
                ..team.clone()
            }));
        }
    }

    fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(warning),
            MOST_WARNINGS => self.warnings.push("there are more warnings like these".to_owned()),
            _ => {}
        }
    }

    /// Whether an account that exists is given the roster's password, or else left as it is.
    fn takes_over(
        &mut self,
        old: &Account,
        role: Role,
        has_password: bool,
        is_member: bool,
    ) -> Result<bool> {
        let name = &old.name;
        if has_password && old.is_issued && old.role == role {
            self.warn(format!("the account {name} existed, and now has the roster's password"));
            return Ok(true);
        } else if has_password && old.role == Role::Participant {
            // Whoever has signed up under this name would otherwise be let in as the team.
            let remedy = "rename it in the roster, or leave its password empty if it is theirs";
            return Err(Fault::invalid(
                "roster",
                format_args!("somebody has the account {name} already: {remedy}"),
            ));
        } else if !is_member {
            self.warn(format!("the account {name} existed, and keeps its password and its role"));
        }
        Ok(false)
    }
}

impl Server {
    /// A team that the contest has already is updated, so a corrected roster can be imported again.
    pub(crate) async fn enrol(
        &self,
        caller: &Caller,
        contest: Option<&Snapshot>,
        mut roster: Roster,
    ) -> Result<Enrolment> {
        let warnings = roster.warnings.iter().map(Diagnostic::with_remedy);
        let mut enrolment = Enrolment { warnings: warnings.collect(), ..Enrolment::default() };
        let known = |team: &Team| contest?.record.teams.iter().find(|old| old.key == team.key);
        enrolment.take_teams(&mut roster, contest.map_or(&[], |all| &all.record.teams));
        let has_members = |team| {
            contest.zip(known(team)).is_some_and(|(all, old)| all.members_of(old.id).count() > 0)
        };
        let named: HashSet<_> = roster
            .accounts
            .iter()
            .filter_map(|one| Some(one.name.as_ref()?.to_lowercase()))
            .collect();
        let (mut due, mut count) = (Vec::new(), 0);
        for RosterAccount { name, password, kind } in roster.accounts {
            let (team, role) = match kind {
                AccountKind::Team(index) => (roster.teams.get(index), Role::Participant),
                AccountKind::Judge => (None, Role::Jury),
                AccountKind::Admin => (None, Role::Admin),
            };
            let name = match name {
                _ if role != Role::Participant && caller.role != Role::Admin => {
                    enrolment.warn(format!(
                        "an account with the role {} is left out: ask an administrator for it",
                        role.name()
                    ));
                    continue;
                }
                Some(name) => name.to_lowercase(),
                None if team.is_some_and(has_members) => continue,
                None => {
                    self.make_up_name(team.map_or(role.name(), |_| "team"), &mut count, &named)
                        .await?
                }
            };
            accounts::check_name(&name).map_err(|fault| {
                Fault::invalid(
                    "roster",
                    format_args!("the account {name:.100?}: {}", fault.reason()),
                )
            })?;
            enrolment.edits.extend(team.map(|team| Edit::Join(name.clone(), team.key.clone())));
            let old = self.store.account(&name).await?;
            let is_member =
                |old: &Account| contest.is_some_and(|all| all.team_of(old.id).is_some());
            if let Some(old) = &old
                && !enrolment.takes_over(old, role, password.is_some(), is_member(old))?
            {
                continue;
            }
            let mut password = password.unwrap_or_default();
            if let Some(fault) =
                accounts::check_password(&password).err().filter(|_| !password.is_empty())
            {
                enrolment.warn(format!(
                    "{name} gets another password than the roster's: {}",
                    fault.reason()
                ));
                password.clear();
            }
            let holder = team.map_or(format!("({})", role.name()), |team| team.name.clone());
            due.push(Due {
                slip: Slip { holder, account: name, password },
                role,
                is_new: old.is_none(),
            });
        }
        enrolment.issue(due).await.map(|()| enrolment)
    }

    async fn make_up_name(
        &self,
        stem: &str,
        count: &mut usize,
        named: &HashSet<String>,
    ) -> Result<String> {
        loop {
            *count += 1;
            let name = format!("{stem}{count:03}");
            if !named.contains(&name) && self.store.account(&name).await?.is_none() {
                return Ok(name);
            }
        }
    }
}
