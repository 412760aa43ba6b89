//! A course's roster: as Canvas, Moodle, Gradescope or a registrar exports it, or as a list of names or addresses.

mod columns;
mod title;

use std::collections::HashMap;

use assize_course::{Identity, Rank};
use assize_model::Diagnostic;

use self::columns::{Column, Columns, gist};
use crate::source::Source;
use crate::table::{Row, Table, tidy};

const MOST_ROWS: usize = 10_000;
const MOST_FAULTS: usize = 30;
const LONGEST_CELL: usize = 200;
/// Canvas puts these among its students.
const NOBODY: [&str; 3] = ["Points Possible", "Student, Test", "Test Student"];

/// The people of a roster. No two have the same account, address or id.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClassList {
    /// In its order.
    pub people: Vec<Listed>,
    /// What was guessed or left out.
    pub warnings: Vec<Diagnostic>,
}

/// One of its rows. What that leaves out is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listed {
    /// Its line in the file.
    pub line: u64,
    /// Their account's name.
    pub login: String,
    /// What they may do.
    pub rank: Option<Rank>,
    /// Who they are.
    pub identity: Identity,
}

/// What is wrong with a row, and what to do.
type Refusal = (String, &'static str);

/// It gives all that is wrong at once, so that the file has to be mended only once.
pub fn read_class_list(name: &str, bytes: &[u8]) -> Result<ClassList, Vec<Diagnostic>> {
    let source = Source::new(name, bytes).map_err(|fault| vec![fault])?;
    let table = Table::read(&source, columns::known).map_err(|fault| vec![fault])?;
    if table.rows.len() > MOST_ROWS {
        return Err(vec![source.fault(format!("it has more than {MOST_ROWS} rows"), "split it")]);
    }
    let mut list = ClassList { warnings: source.guess().into_iter().collect(), people: Vec::new() };
    let columns = Columns::of(&source, &table, &mut list.warnings)?;
    let (mut faults, mut seen) = (Vec::new(), HashMap::new());
    let has_title = table.header.is_none() && title::begins_with_title(&table.rows);
    let (titles, rows) = table.rows.split_at(usize::from(has_title));
    list.warnings.extend(titles.iter().map(|Row { line, cells }| {
        let message = format!("{:.100} is taken for a title, and left out", tidy(&cells[0]));
        source.fault(message, "if it is a person, move it further down").at_line(Some(*line))
    }));
    for row in rows {
        let at = |(message, remedy): Refusal| source.fault(message, remedy).at_line(Some(row.line));
        let person = match read_row(&columns, row) {
            Ok(Some(person)) => person,
            other => {
                faults.extend(other.err().map(at));
                continue;
            }
        };
        let marks = person.marks();
        match marks.iter().find_map(|mark| Some((mark, &list.people[*seen.get(mark)?]))) {
            None => {
                seen.extend(marks.into_iter().map(|mark| (mark, list.people.len())));
                list.people.push(person);
            }
            Some(((what, value), first)) => {
                let is_copy = *what != "name" && *first == Listed { line: first.line, ..person };
                let message = format!("the {what} {value} is on line {} too", first.line);
                match is_copy {
                    true => list.warnings.push(at((message, "the two are one person"))),
                    false => faults.push(at((message, "take one out, or tell them apart"))),
                }
            }
        }
    }
    if faults.is_empty() && list.people.is_empty() {
        faults.push(source.fault("it names nobody", "give one person on each line"));
    }
    faults.truncate(MOST_FAULTS);
    list.warnings.truncate(MOST_FAULTS);
    if faults.is_empty() { Ok(list) } else { Err(faults) }
}

impl Listed {
    /// What tells them from everybody else. That is their name only if they have nothing better.
    fn marks(&self) -> Vec<(&'static str, String)> {
        let Identity { name, email, student_id, canvas_id, .. } = &self.identity;
        let mut all = vec![
            ("account", &self.login),
            ("email address", email),
            ("student id", student_id),
            ("Canvas id", canvas_id),
        ];
        all.retain(|(_, value)| !value.is_empty());
        all.extend(all.is_empty().then_some(("name", name)));
        all.into_iter().map(|(what, value)| (what, value.to_lowercase())).collect()
    }
}

/// None if it is about nobody.
fn read_row(columns: &Columns<'_>, row: &Row) -> Result<Option<Listed>, Refusal> {
    let cell = |column| columns.cell(row, column);
    let parts = [cell(Column::FirstName), cell(Column::LastName)].join(" ");
    let name = Some(cell(Column::Name)).filter(|name| !name.is_empty());
    let (name, email) = match (name.unwrap_or(parts.trim().to_owned()), cell(Column::Email)) {
        (name, email) if email.is_empty() && name.contains('@') => split_address(&name),
        (name, email) => (name, split_address(&email).1),
    };
    let [student_id, canvas_id, section] =
        [Column::StudentId, Column::CanvasId, Column::Section].map(cell);
    let identity = Identity { name, email, student_id, canvas_id, section };
    let mut person = Listed { line: row.line, login: cell(Column::Login), rank: None, identity };
    let is_blank = person.marks().iter().all(|(_, value)| value.is_empty());
    if is_blank || NOBODY.contains(&&*person.identity.name) || columns.repeats_header(row) {
        return Ok(None);
    } else if columns.is_too_wide(row) {
        let remedy = "name every column, and put quotes around a cell that has the separator in it";
        return Err(("this row has more cells than the header".to_owned(), remedy));
    } else if columns.identifies() && person.marks()[0].0 == "name" {
        let message = format!("{:.100} has no address, account or id", person.identity.name);
        return Err((message, "fill one in, or take the row out"));
    }
    check_identity(&person.identity).map_err(|(_, refusal)| refusal)?;
    person.rank = rank(&cell(Column::Role))?;
    Ok(Some(person))
}

/// As in `Ada Lovelace <ada@example.org>`.
fn split_address(text: &str) -> (String, String) {
    let text = text.trim_end_matches([',', ';']);
    let (name, address) = text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')).unzip();
    let address = address.unwrap_or(text).trim().trim_start_matches("mailto:");
    (name.unwrap_or_default().trim().trim_matches('"').to_owned(), address.to_owned())
}

/// Refuses what no other system could know somebody by, with the name of the field that has it.
pub fn check_identity(identity: &Identity) -> Result<(), (&'static str, Refusal)> {
    let Identity { name, email, student_id, canvas_id, section } = identity;
    if [name, email, section].iter().any(|text| text.chars().count() > LONGEST_CELL) {
        let message = format!("this has more than {LONGEST_CELL} characters");
        return Err(("name", (message, "shorten it, and give each person a line of their own")));
    }
    let is_plain = |text: &str| {
        text.starts_with(char::is_alphanumeric) && !text.contains([' ', ',', ';', '"', '<'])
    };
    let parts = email.split_once('@').filter(|(_, host)| !host.contains('@'));
    if !email.is_empty() && !parts.is_some_and(|(user, host)| is_plain(user) && is_plain(host)) {
        let message = format!("{email} is not an email address");
        return Err(("email", (message, "give one, as in name@example.org")));
    }
    for id in [student_id, canvas_id].into_iter().filter(|id| !id.is_empty()) {
        if id.to_uppercase().contains("E+") {
            let message = format!("the id {id:.100} has been rounded by a spreadsheet");
            return Err(("student_id", (message, "export it again, with that column as text")));
        } else if id.len() > LONGEST_CELL || !is_plain(&id.replace(' ', "")) {
            let message = format!("{id:.100} is not an id");
            return Err(("student_id", (message, "give one that begins with a letter or a digit")));
        }
    }
    Ok(())
}

fn rank(role: &str) -> Result<Option<Rank>, Refusal> {
    Ok(Some(match gist(role).trim_end_matches("enrollment") {
        _ if role.is_empty() => return Ok(None),
        "student" | "learner" | "participant" => Rank::Student,
        "assistant" | "ta" | "teachingassistant" | "tutor" | "grader" | "reader"
        | "noneditingteacher" => Rank::Assistant,
        "teacher" | "instructor" | "editingteacher" | "lecturer" | "professor" => Rank::Teacher,
        _ => {
            let message = format!("{role:.100} is not a role here");
            return Err((message, "write student, assistant or teacher, or take the row out"));
        }
    }))
}
