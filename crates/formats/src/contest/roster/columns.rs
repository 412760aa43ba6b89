//! What people call the columns of a roster.

use assize_contest::key_of;

use crate::table::Row;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    Team,
    /// Of a team or of a person, where there is no column of teams.
    Name,
    FirstName,
    LastName,
    Key,
    IcpcId,
    Organization,
    Country,
    Group,
    Seat,
    Status,
    /// Yes or no.
    Official,
    Account,
    Password,
}

/// Each heading in lower case, with nothing but its letters.
const HEADINGS: &[(Column, &str)] = &[
    (Column::Team, "team teams teamname teamnames nameofteam equipe equipo equipa"),
    (
        Column::Name,
        "name names fullname displayname student studentname participant contestant nom nombre",
    ),
    (Column::FirstName, "firstname givenname forename first"),
    (Column::LastName, "lastname familyname surname last"),
    (Column::Key, "id teamid key number no nr teamnumber teamno teamnr studentid"),
    (Column::IcpcId, "icpcid externalid"),
    (
        Column::Organization,
        "organization organisation org institution institute university school college affiliation",
    ),
    (Column::Country, "country countrycode"),
    (Column::Group, "group groups site division category region class section"),
    (Column::Seat, "seat location room table desk workstation"),
    (Column::Status, "status"),
    (Column::Official, "official eligible"),
    (Column::Account, "account user login userid loginid handle"),
    (Column::Password, "password pass passwd pwd"),
];

impl Column {
    pub fn of(heading: &str) -> Option<Self> {
        // As in "Team name (required)".
        let heading = heading.split('(').next().filter(|heading| heading.len() < 40)?;
        let gist = key_of(heading).replace(['-', '_'], "");
        let find = |gist: &str| {
            let known =
                HEADINGS.iter().find(|(_, words)| words.split(' ').any(|word| word == gist));
            known.map(|&(column, _)| column)
        };
        find(&gist).or_else(|| find(gist.strip_suffix("name")?))
    }

    /// Whether a team can be called by it.
    pub fn names(self) -> bool {
        matches!(self, Self::Team | Self::Name | Self::FirstName | Self::LastName | Self::Account)
    }
}

/// How many of a row's cells are headings, if it could be the header.
pub(super) fn known_headings(row: &Row, place: usize) -> usize {
    let columns = Vec::from_iter(row.cells.iter().filter_map(|cell| Column::of(cell)));
    // Further down, one such word among names is more likely a team's.
    let is_header = columns.len() > 1 || columns.iter().any(|column| column.names()) && place == 0;
    if is_header { columns.len() } else { 0 }
}
