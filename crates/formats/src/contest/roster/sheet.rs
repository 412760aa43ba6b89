//! Teams and accounts from the rows of a spreadsheet, or from a list of names.

use std::collections::{HashMap, HashSet};

use assize_contest::{Group, Organization, Status, Team, key_of};

use super::columns::{Column, known_headings};
use super::{AccountKind, Draft, RosterAccount, country};
use crate::Result;
use crate::contest::{as_key, unique_key};
use crate::source::Source;
use crate::table::{Row, Table, given, tidy};
use crate::yaml::{Scalar, Truth};

const ADD_HEADER: &str =
    "name the columns in the first row, as in team,organization,site,account,password";

pub(super) fn read(source: &Source, draft: &mut Draft) -> Result<()> {
    let table = Table::read(source, known_headings)?;
    let mut sheet = Sheet {
        source,
        columns: columns(source, &table, draft)?,
        draft,
        organizations: Keys::default(),
        groups: Keys::default(),
    };
    // Each team so far, by what tells it from the others.
    let mut known = HashMap::new();
    for row in &table.rows {
        let fault = |(message, remedy): (String, &str)| {
            source.fault(message, remedy).at_line(Some(row.line))
        };
        if let Some(header) = &table.header {
            // Exports that have been pasted together repeat it.
            if row.cells == header.cells {
                continue;
            }
            if row.cells.len() > header.cells.len() {
                let remedy =
                    "name every column, and put quotes around a cell that has the separator in it";
                return Err(fault(("this row has more cells than the header".into(), remedy)));
            }
        }
        let team = sheet.team(row)?;
        let name = sheet.text(row, Column::Account);
        let password = sheet.cells(row, Column::Password).next().map(str::to_owned);
        let identity =
            (team.key.clone(), team.name.clone(), team.organization.clone().map(|one| one.key));
        let earlier = known.get(&identity).copied();
        // A team may have a row for each member, but two people may have one name.
        let same =
            earlier.filter(|_| sheet.columns.contains(&Some(Column::Team)) || !team.key.is_empty());
        if earlier.is_some() && name.is_none() {
            let outcome = if same.is_some() { "is one team" } else { "makes two teams" };
            let message = format!("{:?} is listed again, and {outcome}", team.name);
            sheet.draft.warn(|| {
                fault((message, "take the row out, or tell them apart with a column of ids"))
            });
        }
        let index = match same {
            Some(_) if name.is_none() => continue,
            Some(index) => index,
            None => sheet.draft.add_team(team).map_err(fault)?,
        };
        known.insert(identity, index);
        let account = RosterAccount { name, password, kind: AccountKind::Team(index) };
        sheet.draft.add_account(account).map_err(fault)?;
    }
    Ok(())
}

/// What each column holds. Whatever is guessed or left out gets a warning.
fn columns(source: &Source, table: &Table, draft: &mut Draft) -> Result<Vec<Option<Column>>> {
    let Some(header) = &table.header else {
        let width = table.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let is_numbered = |row: &Row| row.cells.len() > 1 && row.cells[0].parse::<u64>().is_ok();
        let guess =
            [(Column::Key, "id"), (Column::Name, "name"), (Column::Organization, "organization")];
        let guess =
            guess.into_iter().skip(usize::from(!table.rows.iter().all(is_numbered))).take(width);
        let (columns, words): (Vec<_>, Vec<_>) =
            guess.map(|(column, word)| (Some(column), word)).unzip();
        if width > 1 {
            let rest = if width > words.len() { ", and the rest left out" } else { "" };
            let message = format!(
                "no row is a header, so the columns were taken for {}{rest}",
                words.join(", ")
            );
            draft.warn(|| {
                source.fault(message, ADD_HEADER).at_line(table.rows.first().map(|row| row.line))
            });
        }
        return Ok(columns);
    };
    let fault = |message: String, remedy| source.fault(message, remedy).at_line(Some(header.line));
    let columns = Vec::from_iter(header.cells.iter().map(|cell| Column::of(cell)));
    if !columns.iter().flatten().any(|column| column.names()) {
        return Err(fault("no column has the teams' names".into(), "call that column team"));
    }
    if !table.titles.is_empty() {
        draft.warn(|| {
            fault("the rows above this header are left out".into(), "move any teams below it")
        });
    }
    let unknown = header.cells.iter().zip(&columns).filter(|(_, column)| column.is_none());
    let unknown = Vec::from_iter(unknown.filter_map(|(cell, _)| given(cell)).take(20));
    if !unknown.is_empty() {
        let remedy = "to use one, call it team, id, organization, country, site, seat, status, account or password";
        draft.warn(|| fault(format!("these columns are left out: {}", unknown.join(", ")), remedy));
    }
    Ok(columns)
}

struct Sheet<'a> {
    source: &'a Source,
    columns: Vec<Option<Column>>,
    draft: &'a mut Draft,
    organizations: Keys,
    groups: Keys,
}

/// Keys for organizations or groups. Names that differ only in case are one.
#[derive(Default)]
struct Keys {
    known: HashMap<String, (String, String)>,
    taken: HashSet<String>,
}

impl Keys {
    /// Its key, and its name as that was first spelt.
    fn of(&mut self, name: String) -> (String, String) {
        let entry = self.known.entry(name.to_lowercase());
        entry.or_insert_with(|| (unique_key(&key_of(&name), &mut self.taken), name)).clone()
    }
}

impl Sheet<'_> {
    /// Those of the row's cells in such columns that are not empty.
    fn cells<'r>(&self, row: &'r Row, column: Column) -> impl Iterator<Item = &'r str> {
        let cells = row.cells.iter().zip(&self.columns);
        cells
            .filter(move |(cell, own)| **own == Some(column) && !cell.is_empty())
            .map(|(cell, _)| &**cell)
    }

    fn text(&self, row: &Row, column: Column) -> Option<String> {
        self.cells(row, column).find_map(given)
    }

    fn team(&mut self, row: &Row) -> Result<Team> {
        let joined = |columns: &[Column]| {
            given(
                &Vec::from_iter(columns.iter().flat_map(|&column| self.cells(row, column)))
                    .join(" "),
            )
        };
        let name = (self.text(row, Column::Team).or(self.text(row, Column::Name)))
            .or(joined(&[Column::FirstName, Column::LastName]))
            .or(self.text(row, Column::Account));
        let seat = joined(&[Column::Seat]);
        let stated_country = self.text(row, Column::Country);
        let country = stated_country.as_deref().and_then(country);
        if let Some(stated) = stated_country.filter(|_| country.is_none()) {
            self.warn(
                row,
                format!("the country {stated:?} is left out"),
                "write its three-letter code, such as NLD",
            );
        }
        let organization = self.text(row, Column::Organization).map(|name| {
            let (key, name) = self.organizations.of(name);
            Organization { key, name, country }
        });
        let mut groups = Vec::new();
        for name in Vec::from_iter(self.cells(row, Column::Group).map(tidy)) {
            let (key, name) = self.groups.of(name);
            let group = Group { key, name };
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
        Ok(Team {
            id: 0,
            key: self.text(row, Column::Key).as_deref().map(as_key).unwrap_or_default(),
            name: name.unwrap_or_default(),
            icpc_id: self.text(row, Column::IcpcId),
            organization,
            groups,
            seat,
            status: self.status(row)?,
        })
    }

    fn status(&mut self, row: &Row) -> Result<Status> {
        let official = self.text(row, Column::Official).map(|text| Truth::try_from(Scalar(text)));
        let official = official.transpose().map_err(|message| {
            self.source.fault(message, "write yes or no").at_line(Some(row.line))
        })?;
        let usual =
            if official == Some(Truth(false)) { Status::Unofficial } else { Status::Official };
        Ok(match self.text(row, Column::Status).map(|text| text.to_lowercase()).as_deref() {
            // A team that has been let in is "accepted" in the ICPC's registration system.
            None | Some("official" | "accepted" | "active") => usual,
            Some("unofficial" | "guest") => Status::Unofficial,
            Some("hidden") => Status::Hidden,
            Some("disqualified") => Status::Disqualified,
            Some(other) => {
                self.warn(
                    row,
                    format!("the status {other:?} has no effect"),
                    "write official, unofficial or hidden",
                );
                usual
            }
        })
    }

    fn warn(&mut self, row: &Row, message: String, remedy: &str) {
        self.draft.warn(|| self.source.fault(message, remedy).at_line(Some(row.line)));
    }
}
