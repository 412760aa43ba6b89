//! One student's work on one assignment, for staff: reading it, marking it, and giving an extension.

use askama::Template;
use assize_course::{Assignment, Extension, Ledger, Mark, Person, Progress};
use assize_formats::figures::{self, count};
use assize_model::{Viewer, Visibility};
use assize_store::CourseEdit;
use axum::response::Response;

use super::history::History;
use super::roll::Roll;
use super::standing::Standing;
use super::{date, grades};
use crate::fault::{Fault, Result};
use crate::pages::posted::Values;
use crate::pages::submission::results::Results;
use crate::pages::submission::sources::Sources;
use crate::pages::{Page, widgets};

const LONGEST_COMMENT: usize = 20_000;

#[derive(Template)]
#[template(path = "course/dossier.html")]
struct Shown<'a> {
    page: &'a Page,
    student: Person,
    partners: Vec<Person>,
    standing: Standing<'a>,
    history: History,
    mark: Mark,
    /// Theirs and their partners'.
    marks: Vec<Option<Mark>>,
    extension: Extension,
    /// The submission that counts.
    work: Option<(Results, Sources)>,
    /// The addresses of the students before and after them, in the list that the query describes.
    neighbours: [Option<String>; 2],
}

async fn neighbours(page: &Page, ledger: &Ledger, student: &Person) -> Result<[Option<String>; 2]> {
    let (assignment, all) =
        (page.assignment()?, Roll::of(page, page.app.students(page.visit()?).await?).people);
    let place = all.iter().position(|one| one == student).unwrap_or(0);
    let is_shown =
        |one: &&Person| *one != student && grades::is_shown(page, assignment, ledger, one);
    let address = |one: &Person| {
        format!("{}/grades/{}{}", page.path_of(assignment), one.account, page.search())
    };
    Ok([all[..place].iter().rfind(is_shown), all[place..].iter().find(is_shown)]
        .map(|one| one.map(address)))
}

fn marks(progress: &Progress<'_>) -> Vec<Option<Mark>> {
    progress.team().map(|dossier| dossier.mark.clone()).collect()
}

pub async fn show(page: &Page) -> Result<Response> {
    let (app, visit, assignment) = (&page.app, page.visit()?, page.assignment()?);
    let (student, ledger) = (app.student(visit, page.id()?).await?, page.ledger(None).await?);
    let (progress, mut partners) =
        (ledger.progress(assignment, student.account, visit.now), Vec::new());
    for &account in &progress.partners {
        partners.extend(app.store.person(visit.course.id, account).await?);
    }
    let mut work = None;
    if let Some(counted) = assignment.grade(progress.dossier).counted
        && let Some(row) = app.store.submission(counted.attempt.id).await?
    {
        work = Some((
            Results::of(page, &row, Viewer::STAFF).await?,
            Sources::of(page, &page.root(), row.id).await?,
        ));
    }
    let shown = Shown {
        page,
        neighbours: neighbours(page, &ledger, &student).await?,
        student,
        partners,
        history: History::of(visit, &progress),
        mark: progress.dossier.mark.clone().unwrap_or_default(),
        marks: marks(&progress),
        extension: progress.dossier.extension.unwrap_or_default(),
        standing: Standing { progress, now: visit.now },
        work,
    };
    page.show(&format!("{}: {}", assignment.rules.name, shown.student.identity.name), &shown)
}

pub async fn act(page: &Page) -> Result<Response> {
    let (visit, assignment, posted) = (page.visit()?, page.assignment()?, &page.posted);
    let (student, ledger) = (page.app.student(visit, page.id()?).await?, page.ledger(None).await?);
    let (id, mut accounts) = (assignment.id, vec![student.account]);
    let partners = ledger.partners(id, student.account).into_iter();
    accounts.extend(partners.filter(|_| posted.has("partners")));
    let others = if accounts.len() > 1 { " and partners" } else { "" };
    let whom = format!("{}{others} in {}", student.login, assignment.rules.name);
    let (deed, edits): (_, Vec<_>) = match posted.text("form") {
        "mark" => {
            page.check_has_seen(marks(&ledger.progress(assignment, student.account, visit.now)))?;
            let mark = read_mark(posted)?;
            let deed = match mark.as_ref().map(|mark| mark.points) {
                Some(Some(points)) => format!("Gave {whom} {} by hand", figures::score(points)),
                Some(None) => format!("Commented on {whom}"),
                None => format!("Left {whom} unmarked"),
            };
            (deed, accounts.iter().map(|&one| CourseEdit::Mark(id, one, mark.clone())).collect())
        }
        "extension" => {
            let extension = if posted.action() == "remove" {
                None
            } else {
                Some(read_extension(posted, assignment)?)
            };
            let deed = extension.map_or(format!("Removed the extension of {whom}"), |own| {
                format!("Gave {whom} an extension: {}", describe(own))
            });
            (deed, accounts.iter().map(|&one| CourseEdit::Extend(id, one, extension)).collect())
        }
        "part" => {
            (format!("Took {whom} out of their team"), vec![CourseEdit::Part(id, student.account)])
        }
        _ => return Err(posted.unknown_action()),
    };
    page.edit_course(&deed, edits).await?;
    if posted.action() != "next" {
        return page.done(&widgets::sentence(deed));
    }
    let [_, next] = neighbours(page, &page.ledger(None).await?, &student).await?;
    let list = format!("{}/grades{}", page.path_of(assignment), page.search());
    page.go(&next.unwrap_or(list), &widgets::sentence(deed))
}

/// There is none if both its fields are empty.
fn read_mark(posted: &Values) -> Result<Option<Mark>> {
    let comment = posted.text("comment").replace("\r\n", "\n").trim().to_owned();
    if comment.chars().count() > LONGEST_COMMENT {
        return Err(Fault::invalid(
            "comment",
            format_args!("it may have up to {LONGEST_COMMENT} characters"),
        ));
    }
    Ok(Some(Mark { points: posted.points("points", -1e6)?, comment })
        .filter(|mark| *mark != Mark::default()))
}

fn read_extension(posted: &Values, Assignment { rules, .. }: &Assignment) -> Result<Extension> {
    let attempts = posted.number::<u16>("attempts")?.unwrap_or(0).into();
    let new = Extension { due: posted.deadline("due")?, late: posted.deadline("late")?, attempts };
    let (field, reason) = match new {
        _ if new == Extension::default() => ("due", "give a later date, or more attempts"),
        Extension { due: Some(_), .. } | Extension { late: Some(_), .. } if rules.due.is_none() => {
            ("due", "this assignment has no due date to extend")
        }
        Extension { due: Some(due), .. } if Some(due) <= rules.due => {
            ("due", "it has to be after the class's")
        }
        Extension { due, late: Some(late), .. }
            if Some(late) <= due.max(rules.due).max(rules.late) =>
        {
            ("late", "it has to be after their due date, and after the class's last date")
        }
        _ => return Ok(new),
    };
    Err(Fault::invalid(field, reason))
}

fn describe(Extension { due, late, attempts }: Extension) -> String {
    let parts = [
        due.map(|_| format!("due {}", date(due))),
        late.map(|_| format!("late work until {}", date(late))),
        (attempts > 0).then(|| count(attempts as usize, "more attempt")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

impl Shown<'_> {
    fn points_hint(&self) -> String {
        match self.standing.progress.assignment.rules.manual_points {
            0.0 => "Added to the tests' points. Less than 0 takes some off.".to_owned(),
            most => format!("Of {most}. Less than 0 takes some off the tests' points."),
        }
    }

    fn are_marked_alike(&self) -> bool {
        self.marks.iter().all(|mark| *mark == self.marks[0])
    }

    /// Whether they may have read tests that were kept for after the due date.
    fn has_seen_more(&self) -> bool {
        let progress = &self.standing.progress;
        progress.viewer().0 > Visibility::Visible && !progress.dossier.attempts.is_empty()
    }
}
