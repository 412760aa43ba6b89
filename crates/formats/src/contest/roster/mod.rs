//! Who takes part in a contest, from the ICPC's files, a spreadsheet or a list of names.

mod columns;
mod icpc;
mod merge;
mod sheet;

use std::collections::HashSet;

use assize_contest::Team;
use assize_model::Diagnostic;

use super::unique_key;
use crate::Result;
use crate::source::Source;

const MOST_WARNINGS: usize = 20;
const MOST_ENTRIES: usize = 50_000;
const LONGEST_NAME: usize = 200;

/// Teams, and the accounts to make.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Roster {
    /// Each has a key of its own and at least one account, and no id yet.
    pub teams: Vec<Team>,
    /// Those of their keys that no file gave.
    pub made_up_keys: HashSet<String>,
    /// No two have the same name.
    pub accounts: Vec<RosterAccount>,
    /// What was guessed or left out.
    pub warnings: Vec<Diagnostic>,
}

/// An account to make. What it lacks is for the server to make up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RosterAccount {
    /// What it signs in with.
    pub name: Option<String>,
    /// Its password.
    pub password: Option<String>,
    /// What it is for.
    pub kind: AccountKind,
}

/// What an account is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AccountKind {
    /// The team at this index of the roster.
    Team(usize),
    /// A judge.
    Judge,
    /// An administrator.
    Admin,
}

/// Reads files by their names and contents. Any that is not one of the ICPC's is taken for a table
/// or a list of names.
pub fn read_roster(files: &[(String, Vec<u8>)]) -> Result<Roster> {
    let sources = files.iter().map(|(name, bytes)| Source::new(name, bytes));
    let roster = read(&sources.collect::<Result<Vec<_>>>()?)?;
    if roster.accounts.is_empty() {
        let file = files.first().map_or("the roster", |(name, _)| name);
        return Err(Diagnostic::new(
            file,
            "this names no team or account",
            "give one team on each line",
        ));
    }
    Ok(roster)
}

pub(super) fn read(sources: &[Source]) -> Result<Roster> {
    let (mut draft, mut files, mut sheets) = (Draft::default(), icpc::Files::default(), Vec::new());
    for source in sources {
        source.guess().into_iter().for_each(|warning| draft.warn(|| warning));
        if !files.take(source)? {
            sheets.push(source);
        }
    }
    files.add_teams(&mut draft)?;
    for source in sheets {
        sheet::read(source, &mut draft)?;
    }
    files.add_accounts(&mut draft)?;
    Ok(draft.finish())
}

/// What is wrong with an entry and what to do, for the caller to give a file and a line.
type Refusal = (String, &'static str);

/// A roster that is being put together, and is kept consistent meanwhile.
#[derive(Default)]
struct Draft {
    roster: Roster,
    /// The keys and the accounts' names so far, in lower case.
    keys: HashSet<String>,
    names: HashSet<String>,
}

impl Draft {
    fn warn(&mut self, warning: impl FnOnce() -> Diagnostic) {
        if self.roster.warnings.len() < MOST_WARNINGS {
            self.roster.warnings.push(warning());
        }
    }

    /// Its key may be empty, and is then made up at the end. This gives its index.
    fn add_team(&mut self, team: Team) -> std::result::Result<usize, Refusal> {
        if team.name.is_empty() {
            return Err(("this team has no name".into(), "give it one, or take it out"));
        }
        if team.name.chars().count() > LONGEST_NAME {
            let message = format!("this team's name has more than {LONGEST_NAME} characters");
            return Err((message, "shorten it, and give each team a line of its own"));
        }
        if !team.key.is_empty() && !self.keys.insert(team.key.to_ascii_lowercase()) {
            return Err((format!("two teams have the id {:?}", team.key), "give each its own"));
        }
        check_room(self.roster.teams.len())?;
        self.roster.teams.push(team);
        Ok(self.roster.teams.len() - 1)
    }

    fn add_account(&mut self, account: RosterAccount) -> std::result::Result<(), Refusal> {
        if let Some(name) =
            account.name.as_ref().filter(|name| !self.names.insert(name.to_lowercase()))
        {
            return Err((format!("two accounts have the name {name:?}"), "give each its own"));
        }
        check_room(self.roster.accounts.len())?;
        self.roster.accounts.push(account);
        Ok(())
    }

    fn finish(mut self) -> Roster {
        let Roster { teams, accounts, made_up_keys, .. } = &mut self.roster;
        let mut is_served = vec![false; teams.len()];
        for account in &*accounts {
            if let AccountKind::Team(index) = account.kind {
                is_served[index] = true;
            }
        }
        for (index, team) in teams.iter_mut().enumerate() {
            if team.key.is_empty() {
                team.key = unique_key(&assize_contest::key_of(&team.name), &mut self.keys);
                made_up_keys.insert(team.key.clone());
            }
            if !is_served[index] {
                accounts.push(RosterAccount {
                    name: None,
                    password: None,
                    kind: AccountKind::Team(index),
                });
            }
        }
        self.roster
    }
}

fn check_room(count: usize) -> std::result::Result<(), Refusal> {
    match count < MOST_ENTRIES {
        true => Ok(()),
        false => Err((format!("there are more than {MOST_ENTRIES} entries"), "split the roster")),
    }
}

fn country(text: &str) -> Option<String> {
    let code = text.trim().to_ascii_uppercase();
    (code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase())).then_some(code)
}
