//! One assignment's grades, student by student, and publishing them.

use askama::Template;
use assize_course::{Assignment, Dossier, Grade, Ledger, Mark, Person, Rank, Scored};
use assize_formats::figures::count;
use assize_store::CourseEdit;
use axum::response::Response;

use super::regrade;
use super::roll::Roll;
use super::standing::{Chip, lateness};
use crate::courses::Visit;
use crate::fault::Result;
use crate::pages::field::options_or;
use crate::pages::{Page, widgets};

type Condition = fn(&Dossier, &Grade<'_>) -> bool;

/// What the list can be narrowed to.
const STATES: [(&str, &str, Condition); 6] = [
    ("in", "Handed in", |dossier, _| !dossier.attempts.is_empty()),
    ("missing", "Nothing handed in", |dossier, _| dossier.attempts.is_empty()),
    ("late", "Late", |_, grade| grade.counted.is_some_and(|one| !one.delay.is_zero())),
    ("unmarked", "Not marked by hand", |dossier, grade| {
        grade.counted.is_some() && dossier.mark.is_none()
    }),
    ("extended", "With an extension", |dossier, _| dossier.extension.is_some()),
    ("error", "With a judging error", |_, grade| grade.has_error),
];

#[derive(Template)]
#[template(path = "course/grades.html")]
struct Grades<'a> {
    page: &'a Page,
    visit: &'a Visit,
    assignment: &'a Assignment,
    /// Each state's name and words, and how many of the whole class are in it.
    counts: Vec<(&'static str, &'static str, usize)>,
    /// How many submissions a regrade would judge.
    outdated: usize,
    roll: Roll<'a>,
    ledger: &'a Ledger,
}

fn holds(condition: Condition, assignment: &Assignment, ledger: &Ledger, student: &Person) -> bool {
    let dossier = ledger.dossier(assignment.id, student.account);
    condition(dossier, &assignment.grade(dossier))
}

/// Whether a student is in the state that the query asks for.
pub(super) fn is_shown(
    page: &Page,
    assignment: &Assignment,
    ledger: &Ledger,
    student: &Person,
) -> bool {
    let state = STATES.iter().find(|(name, ..)| *name == page.query.text("show"));
    state.is_none_or(|&(.., condition)| holds(condition, assignment, ledger, student))
}

pub async fn show(page: &Page) -> Result<Response> {
    let (visit, assignment) = (page.visit()?, page.assignment()?);
    let (students, ledger) = (page.app.students(visit).await?, &page.ledger(None).await?);
    let tally = |(name, words, condition)| {
        (
            name,
            words,
            students.iter().filter(|one| holds(condition, assignment, ledger, one)).count(),
        )
    };
    let mut counts = Vec::from(STATES.map(tally));
    counts.retain(|&(name, _, count)| match name {
        "unmarked" => assignment.rules.manual_points > 0.0,
        name => name != "error" || count > 0,
    });
    let outdated = regrade::submissions(assignment, &students, ledger, true).len();
    let mut roll = Roll::of(page, students);
    roll.states = options_or("All", STATES.map(|(name, words, _)| (name, words)));
    roll.people.retain(|one| is_shown(page, assignment, ledger, one));
    let grades = Grades { page, visit, assignment, counts, outdated, roll, ledger };
    page.show(&format!("{}: grades", assignment.rules.name), &grades)
}

pub async fn act(page: &Page) -> Result<Response> {
    let Assignment { id, rules, .. } = page.assignment()?;
    page.visit()?.check_rank(Rank::Teacher)?;
    let (verb, is_published) = match page.posted.action() {
        "publish" => ("Published", true),
        "unpublish" => ("Took back", false),
        _ => return Err(page.posted.unknown_action()),
    };
    page.edited(
        &format!("{verb} the grades of {}", rules.name),
        vec![CourseEdit::Publish(*id, is_published)],
    )
    .await
}

impl Grades<'_> {
    fn dossier(&self, student: &Person) -> &Dossier {
        self.ledger.dossier(self.assignment.id, student.account)
    }
}

fn notes(dossier: &Dossier, grade: &Grade<'_>) -> Vec<Chip> {
    let delay = grade.counted.map(|one| one.delay).filter(|delay| !delay.is_zero());
    let all = [
        delay.map(|delay| ("odd", format!("{} late", lateness(delay)))),
        grade.has_error.then(|| ("bad", "Judging error".to_owned())),
        grade.is_pending.then(|| ("pending", "Being graded".to_owned())),
        dossier.extension.map(|_| ("", "Extension".to_owned())),
        dossier.team.map(|team| ("", format!("Team {team}"))),
        dossier
            .mark
            .as_ref()
            .filter(|mark| !mark.comment.is_empty())
            .map(|_| ("", "Comment".to_owned())),
    ];
    all.into_iter().flatten().collect()
}
