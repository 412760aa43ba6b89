//! The ICPC's groups, organizations, teams and accounts: as the Contest API's objects in JSON or YAML,
//! or in the older tab-separated files.

use std::collections::HashMap;

use assize_contest::{Group, Organization, Status, Team};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{AccountKind, Draft, RosterAccount, country};
use crate::Result;
use crate::contest::as_key;
use crate::source::Source;
use crate::table::given;
use crate::yaml::{Scalar, Truth};

const KINDS: [&str; 5] = ["accounts", "organizations", "organisations", "groups", "teams"];

/// A group or an organization.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Body {
    id: String,
    name: Option<String>,
    formal_name: Option<String>,
    country: Option<String>,
    hidden: Option<Truth>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct StatedTeam {
    id: Option<String>,
    label: Option<String>,
    icpc_id: Option<String>,
    name: Option<String>,
    display_name: Option<String>,
    organization_id: Option<String>,
    group_ids: Option<Vec<String>>,
    hidden: Option<Truth>,
    location: Option<Location>,
    room: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Location {
    Words(Scalar),
    Described { description: Scalar },
    Coordinates(IgnoredAny),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct StatedAccount {
    id: Option<String>,
    username: Option<String>,
    password: Option<String>,
    name: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    team_id: Option<String>,
}

/// All that the files say. They refer to each other, and may come in any order.
#[derive(Default)]
pub(super) struct Files<'a> {
    groups: HashMap<String, Body>,
    organizations: HashMap<String, Body>,
    teams: Vec<(&'a Source, StatedTeam)>,
    accounts: Vec<(&'a Source, StatedAccount)>,
}

impl<'a> Files<'a> {
    /// Reads it if it is one of the ICPC's files, and says whether it was.
    pub fn take(&mut self, source: &'a Source) -> Result<bool> {
        let name = source.file_name();
        let by_name = KINDS.into_iter().find(|kind| name.contains(kind));
        let first =
            Vec::from_iter(source.text.lines().next().unwrap_or_default().trim().split('\t'));
        let (kind, is_tsv) = match first[..] {
            [label, "1" | "2"] if KINDS.contains(&label) => (Some(label), true),
            [label, "1" | "2"] if label.eq_ignore_ascii_case("File_Version") => (by_name, true),
            _ if [".json", ".yaml", ".yml"].iter().any(|end| name.ends_with(end)) => {
                (by_name, false)
            }
            _ => return Ok(false),
        };
        let by_id = |body: Body| (body.id.clone(), body);
        match kind {
            Some(kind) if is_tsv => self.take_tsv(source, kind)?,
            Some("groups") => self.groups.extend(list(source)?.map(|(_, body)| by_id(body))),
            Some("teams") => self.teams.extend(list(source)?),
            Some("accounts") => self.accounts.extend(list(source)?),
            Some(_) => self.organizations.extend(list(source)?.map(|(_, body)| by_id(body))),
            None => {
                let remedy = "call it teams, accounts, groups or organizations, with its extension";
                return Err(source.fault("this file's name does not say what it lists", remedy));
            }
        }
        Ok(true)
    }

    fn take_tsv(&mut self, source: &'a Source, kind: &str) -> Result<()> {
        let lines = (1..).zip(source.text.lines()).skip(1);
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            let fields = Vec::from_iter(line.split('\t').map(str::trim));
            let field = |index: usize| {
                let field = fields.get(index).filter(|field| !["", "null"].contains(field));
                field.map(|&field| field.to_owned())
            };
            let least = match kind {
                "teams" => 4,
                "accounts" => 3,
                _ => 2,
            };
            if fields.len() < least {
                let message = format!("a line of {kind} needs at least {least} fields");
                return Err(source.fault(message, "part them with tabs").at_line(Some(number)));
            }
            match kind {
                "accounts" => {
                    let [kind, name, username, password] = [0, 1, 2, 3].map(field);
                    let account =
                        StatedAccount { kind, name, username, password, ..Default::default() };
                    self.accounts.push((source, account));
                }
                "teams" => {
                    let [id, icpc_id, group, name, formal_name, short_name, country, external] =
                        [0, 1, 2, 3, 4, 5, 6, 7].map(field);
                    let own_name = formal_name.clone().or(short_name.clone());
                    let organization_id = external.filter(|_| own_name.is_some()).or(own_name);
                    if let Some(id) = organization_id.clone() {
                        let body = Body {
                            id: id.clone(),
                            name: short_name,
                            formal_name,
                            country,
                            hidden: None,
                        };
                        self.organizations.entry(id).or_insert(body);
                    }
                    let group_ids = Some(Vec::from_iter(group));
                    let team = StatedTeam {
                        id,
                        icpc_id,
                        name,
                        organization_id,
                        group_ids,
                        ..Default::default()
                    };
                    self.teams.push((source, team));
                }
                _ => {
                    let bodies =
                        if kind == "groups" { &mut self.groups } else { &mut self.organizations };
                    let body = Body { id: fields[0].into(), name: field(1), ..Body::default() };
                    bodies.insert(body.id.clone(), body);
                }
            }
        }
        Ok(())
    }

    pub fn add_teams(&mut self, draft: &mut Draft) -> Result<()> {
        for (source, stated) in &self.teams {
            let mut look_up = |bodies: &mut HashMap<String, Body>, kind: &str, id: &String| {
                let unknown = || {
                    draft.warn(|| {
                        let message =
                            format!("the {kind} {id:?} is not described, and goes by its id");
                        source.fault_at(
                            (kind, id),
                            message,
                            format!("import the file of {kind}s too"),
                        )
                    });
                    Body { id: id.clone(), ..Body::default() }
                };
                bodies.entry(id.clone()).or_insert_with(unknown).clone()
            };
            let organization = stated.organization_id.as_ref().filter(|id| !id.is_empty());
            let organization =
                organization.map(|id| look_up(&mut self.organizations, "organization", id));
            let groups = stated.group_ids.iter().flatten();
            let groups = Vec::from_iter(groups.map(|id| look_up(&mut self.groups, "group", id)));
            let team = stated.resolve(organization, &groups);
            let word = stated.id.clone().unwrap_or(team.name.clone());
            draft
                .add_team(team)
                .map_err(|(message, remedy)| source.fault_at(("id", &word), message, remedy))?;
        }
        Ok(())
    }

    /// Where no file lists teams, each team's account brings its own.
    pub fn add_accounts(&self, draft: &mut Draft) -> Result<()> {
        let keys = draft
            .roster
            .teams
            .iter()
            .enumerate()
            .map(|(index, team)| (number_or_key(&team.key), index));
        let mut teams: HashMap<_, _> = keys.collect();
        let has_teams = !teams.is_empty();
        for (number, (source, stated)) in (1..).zip(&self.accounts) {
            let Some(name) = first([&stated.username, &stated.id]) else {
                return Err(
                    source.fault(format!("account number {number} has no username"), "give it one")
                );
            };
            let fault = |(message, remedy): (String, &str)| {
                source.fault_at(("username", &name), message, remedy)
            };
            let kind = match stated.kind.as_deref().unwrap_or("team").to_ascii_lowercase().as_str()
            {
                "judge" | "jury" => AccountKind::Judge,
                "admin" => AccountKind::Admin,
                "team" => {
                    // An account such as `team-007` is that of the team with its number.
                    let digits = &name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
                    let ids = stated.team_id.as_deref().map_or([&name, digits], |id| [id; 2]);
                    let id = as_key(ids[0]);
                    let known = ids.iter().find_map(|id| teams.get(&number_or_key(&as_key(id))));
                    AccountKind::Team(match known {
                        Some(&index) if has_teams || stated.team_id.is_some() => index,
                        _ if has_teams => {
                            let message =
                                format!("the account {name:?} is of no team in this roster");
                            return Err(fault((message, "give it the id of one, or take it out")));
                        }
                        _ => {
                            let name = first([&stated.name]).unwrap_or(name.clone());
                            let index = draft
                                .add_team(Team { key: id.clone(), name, ..Team::default() })
                                .map_err(fault)?;
                            teams.insert(number_or_key(&id), index);
                            index
                        }
                    })
                }
                other => {
                    let message =
                        format!("the account {name:?} is left out, as its type is {other:?}");
                    draft.warn(|| fault((message, "make it a team's, a judge's or an admin's")));
                    continue;
                }
            };
            let password = stated.password.clone().filter(|password| !password.is_empty());
            draft
                .add_account(RosterAccount { name: Some(name.clone()), password, kind })
                .map_err(fault)?;
        }
        Ok(())
    }
}

impl StatedTeam {
    fn resolve(&self, organization: Option<Body>, groups: &[Body]) -> Team {
        let name = |body: &Body| first([&body.formal_name, &body.name]).unwrap_or(body.id.clone());
        let is_true = |truth: Option<Truth>| truth.is_some_and(|truth| truth.0);
        let is_hidden = is_true(self.hidden)
            || !groups.is_empty() && groups.iter().all(|group| is_true(group.hidden));
        let seat = match &self.location {
            Some(Location::Words(seat) | Location::Described { description: seat }) => {
                given(&seat.0)
            }
            _ => first([&self.room]),
        };
        Team {
            id: 0,
            key: first([&self.id, &self.label]).as_deref().map(as_key).unwrap_or_default(),
            name: first([&self.display_name, &self.name]).unwrap_or_default(),
            icpc_id: first([&self.icpc_id]),
            organization: organization.map(|body| Organization {
                key: as_key(&body.id),
                name: name(&body),
                country: body.country.as_deref().and_then(country),
            }),
            groups: groups
                .iter()
                .map(|body| Group { key: as_key(&body.id), name: name(body) })
                .collect(),
            seat,
            status: if is_hidden { Status::Hidden } else { Status::Official },
        }
    }
}

fn list<T: DeserializeOwned>(source: &Source) -> Result<impl Iterator<Item = (&Source, T)>> {
    Ok(source.parse::<Vec<T>>()?.into_iter().map(move |entry| (source, entry)))
}

fn first<const N: usize>(choices: [&Option<String>; N]) -> Option<String> {
    choices.into_iter().flatten().find_map(|text| given(text))
}

/// `007` and `7` are one team.
fn number_or_key(key: &str) -> String {
    key.parse::<u64>().map_or(key.to_ascii_lowercase(), |number| number.to_string())
}
