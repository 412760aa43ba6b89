//! Every student's grade in every assignment, to read and to export.

use askama::Template;
use assize_course::{Assignment, Ledger, Person};
use assize_formats::figures;
use assize_formats::{GradesFor, grades_csv};
use axum::response::Response;

use super::roll::Roll;
use crate::fault::{Fault, Result};
use crate::pages::page::download;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "course/gradebook.html")]
struct Gradebook<'a> {
    page: &'a Page,
    roll: Roll<'a>,
    assignments: Vec<Assignment>,
    ledger: Ledger,
}

struct Cell<'a> {
    key: &'a str,
    total: Option<f64>,
    /// Its class, and what that means.
    flag: Option<(&'static str, &'static str)>,
}

/// Those that students have been given. With `?assignment=`, only that.
fn assignments(page: &Page) -> Result<Vec<Assignment>> {
    let visit = page.visit()?;
    Ok(match page.query.find("assignment") {
        Some(key) => vec![visit.assignment(key)?.clone()],
        None => {
            visit.assignments.iter().filter(|one| one.is_released(visit.now)).cloned().collect()
        }
    })
}

pub async fn show(page: &Page) -> Result<Response> {
    let roll = Roll::of(page, page.app.students(page.visit()?).await?);
    let book =
        Gradebook { page, roll, assignments: assignments(page)?, ledger: page.ledger(None).await? };
    crate::aside(|| page.show("Gradebook", &book)).await
}

pub async fn export(page: &Page) -> Result<Response> {
    let (visit, name) = (page.visit()?, page.params.text("export"));
    let reader = match name {
        "grades.csv" => GradesFor::Spreadsheet,
        "canvas.csv" => GradesFor::Canvas,
        "moodle.csv" => GradesFor::Moodle,
        _ => return Err(Fault::missing("file")),
    };
    let (students, ledger) =
        (Roll::of(page, page.app.students(visit).await?).people, page.ledger(None).await?);
    let csv = grades_csv(reader, &students, &assignments(page)?, &ledger);
    Ok(download(&format!("{}-{name}", visit.course.slug), "text/csv; charset=utf-8", csv))
}

impl Gradebook<'_> {
    /// A student's cells, and their sum.
    fn line(&self, student: &Person) -> (Vec<Cell<'_>>, f64) {
        let cells = Vec::from_iter(self.assignments.iter().map(|assignment| {
            let grade = assignment.grade(self.ledger.dossier(assignment.id, student.account));
            let flag = match grade.counted {
                _ if grade.has_error => Some(("error", "has a judging error")),
                _ if grade.is_pending => Some(("waiting", "is being graded")),
                Some(counted) if !counted.delay.is_zero() => Some(("late", "late")),
                _ => None,
            };
            Cell { key: &assignment.key, total: grade.total, flag }
        }));
        let sum = cells.iter().filter_map(|cell| cell.total).fold(0.0, |sum, total| sum + total);
        (cells, sum)
    }

    fn most(&self) -> Option<f64> {
        self.assignments.iter().map(Assignment::most).sum()
    }
}

impl Cell<'_> {
    fn text(&self) -> String {
        self.total.map_or("–".to_owned(), figures::score)
    }
}
