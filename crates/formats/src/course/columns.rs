//! What the columns of a course's roster hold.

use assize_contest::key_of;
use assize_model::Diagnostic;

use crate::source::Source;
use crate::table::{Row, Table, given, tidy};

const ADD_HEADER: &str = "name the columns in the first row, as in name,email,student id,section";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    Name,
    FirstName,
    LastName,
    Email,
    Login,
    StudentId,
    CanvasId,
    Section,
    Role,
}

/// Each with what it is called in messages, and its headings as [`gist`]s.
const HEADINGS: [(Column, &str, &str); 9] = [
    (Column::Name, "name", "name names fullname displayname student studentname nom nombre"),
    (Column::FirstName, "first name", "firstname givenname forename first vorname prenom"),
    (
        Column::LastName,
        "last name",
        "lastname familyname surname last nachname nomdefamille apellido apellidos",
    ),
    (
        Column::Email,
        "email address",
        "email emails emailaddress mail studentemail emailadresse courriel adressedecourriel correo",
    ),
    (Column::Login, "account", "account login loginid sisloginid username user netid"),
    (
        Column::StudentId,
        "student id",
        "id sid studentid idnumber studentnumber studentno sisuserid sisid matrikelnummer",
    ),
    (Column::CanvasId, "Canvas id", "canvasid canvasuserid"),
    (Column::Section, "section", "section sections sectionname group groups class"),
    (Column::Role, "role", "role roles"),
];

/// In lower case, with nothing but its letters and digits.
pub(super) fn gist(text: &str) -> String {
    key_of(text).replace(['-', '_'], "")
}

impl Column {
    fn of(heading: &str) -> Option<Self> {
        // As in "Email (required)". A number there makes it one of Canvas's assignments.
        let (words, rest) = heading.split_once('(').unwrap_or((heading, ""));
        let is_plain = words.len() < 40 && !rest.starts_with(|c: char| c.is_ascii_digit());
        let gist = is_plain.then(|| gist(words))?;
        HEADINGS.iter().find(|(.., all)| all.split(' ').any(|one| one == gist)).map(|one| one.0)
    }

    fn names_somebody(self) -> bool {
        matches!(self, Self::Name | Self::FirstName | Self::LastName | Self::Email | Self::Login)
    }
}

/// How many of a row's cells are headings, if it could be the header.
pub(super) fn known(row: &Row, _place: usize) -> usize {
    let columns = Vec::from_iter(row.cells.iter().filter_map(|cell| Column::of(cell)));
    if columns.iter().any(|column| column.names_somebody()) { columns.len() } else { 0 }
}

pub(super) struct Columns<'a> {
    header: Option<&'a Row>,
    all: Vec<Option<Column>>,
}

impl<'a> Columns<'a> {
    /// Nothing is guessed: a grade that went to the wrong id would go to the wrong student.
    pub fn of(
        source: &Source,
        table: &'a Table,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let Some(header) = &table.header else {
            let message = "no row says what the columns hold";
            return match table.rows.iter().find(|row| row.cells.len() > 1) {
                Some(row) => Err(vec![source.fault(message, ADD_HEADER).at_line(Some(row.line))]),
                None => Ok(Self { header: None, all: vec![Some(Column::Name)] }),
            };
        };
        let fault =
            |message: String, remedy| source.fault(message, remedy).at_line(Some(header.line));
        let all = meanings(header);
        let headings = |column| {
            let own = header.cells.iter().zip(&all).filter(|(_, own)| **own == column);
            Vec::from_iter(
                own.filter_map(|(cell, _)| Some(format!("{:.50?}", given(cell)?))).take(10),
            )
        };
        let twice = HEADINGS.iter().filter_map(|&(column, what, _)| {
            let rivals = Some(headings(Some(column))).filter(|rivals| rivals.len() > 1)?;
            let message = format!("{} could each be the {what}", rivals.join(" and "));
            Some(fault(message, "keep one of these columns, and rename or delete the rest"))
        });
        let (faults, unknown) = (Vec::from_iter(twice), headings(None));
        if !table.titles.is_empty() {
            warnings.push(fault(
                "the rows above this header are left out".into(),
                "move any people below it",
            ));
        }
        if !unknown.is_empty() {
            let remedy = "to use one, call it name, email, account, student id, section or role";
            warnings
                .push(fault(format!("these columns are left out: {}", unknown.join(", ")), remedy));
        }
        if faults.is_empty() { Ok(Self { header: Some(header), all }) } else { Err(faults) }
    }

    /// It is empty if there is none.
    pub fn cell(&self, row: &Row, column: Column) -> String {
        let place = self.all.iter().position(|&own| own == Some(column));
        place.and_then(|place| row.cells.get(place)).map_or(String::new(), |cell| tidy(cell))
    }

    /// Exports that have been pasted together do.
    pub fn repeats_header(&self, row: &Row) -> bool {
        self.header.is_some_and(|header| header.cells == row.cells)
    }

    pub fn is_too_wide(&self, row: &Row) -> bool {
        row.cells.len() > self.all.len()
    }

    /// Whether it has more than names to tell people apart by.
    pub fn identifies(&self) -> bool {
        [Column::Email, Column::Login, Column::StudentId]
            .iter()
            .any(|&one| self.all.contains(&Some(one)))
    }
}

/// Two headings mean something else in the company of others.
fn meanings(header: &Row) -> Vec<Option<Column>> {
    let plain = Vec::from_iter(header.cells.iter().map(|cell| Column::of(cell)));
    let is_of_canvas = header.cells.iter().any(|cell| gist(cell).starts_with("sis"));
    let halves = [Column::FirstName, Column::LastName].map(|half| plain.contains(&Some(half)));
    let meaning = |(cell, &column): (&String, _)| match (column, halves) {
        (Some(Column::StudentId), _) if is_of_canvas && gist(cell) == "id" => {
            Some(Column::CanvasId)
        }
        (Some(Column::Name), [true, false]) if !gist(cell).starts_with("full") => {
            Some(Column::LastName)
        }
        (Some(Column::Name), [false, true]) if !gist(cell).starts_with("full") => {
            Some(Column::FirstName)
        }
        _ => column,
    };
    header.cells.iter().zip(&plain).map(meaning).collect()
}
