//! Grading an assignment's submissions again, and seeing whose grade that would change before it does.

use std::collections::{BTreeSet, HashMap};

use askama::Template;
use assize_course::{Assignment, Judged, Ledger, Person};
use assize_formats::figures::{self, count};
use assize_model::Verdict;
use assize_store::{CourseEdit, Rejudged, Rejudging, RejudgingState, Venue};
use axum::response::Response;

use crate::fault::{Fault, Result};
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "course/regrade.html")]
struct Regrade<'a> {
    page: &'a Page,
    assignment: &'a Assignment,
    /// How many submissions are outdated, and how many there are.
    counts: (usize, usize),
    open: Option<Rejudging>,
    /// How many of its new results are judging errors.
    errors: usize,
    /// From the greatest loss.
    moves: Vec<Move>,
}

struct Move {
    student: Person,
    before: Option<f64>,
    after: Option<f64>,
}

/// The ids of students' judged submissions. An outdated one had other tests than today's, or met an error.
pub(super) fn submissions(
    assignment: &Assignment,
    students: &[Person],
    ledger: &Ledger,
    only_outdated: bool,
) -> BTreeSet<i64> {
    let is_outdated = |judged: Judged| {
        Some(judged.version) != assignment.version || judged.verdict == Verdict::JE
    };
    let all = students.iter().flat_map(|one| &ledger.dossier(assignment.id, one.account).attempts);
    let due =
        all.filter(|one| one.judged.is_some_and(|judged| !only_outdated || is_outdated(judged)));
    due.map(|one| one.id).collect()
}

async fn open(page: &Page) -> Result<Option<Rejudging>> {
    let all = page.app.store.rejudgings(Venue::Assignment(page.assignment()?.id)).await?;
    Ok(all.into_iter().find(|one| one.state == RejudgingState::Open))
}

fn moves(
    assignment: &Assignment,
    students: Vec<Person>,
    ledger: &Ledger,
    changes: &[Rejudged],
) -> Vec<Move> {
    let (changes, mut next) = (
        HashMap::<_, _>::from_iter(changes.iter().map(|one| (one.submission, one))),
        ledger.clone(),
    );
    for attempt in next.attempts_mut(assignment.id) {
        if let (Some(old), Some(&&Rejudged { verdict, score, full_score, .. })) =
            (attempt.judged, changes.get(&attempt.id))
        {
            attempt.judged = Some(Judged { verdict, score, full_score, ..old });
        }
    }
    let moved = |student: Person| {
        let [before, after] = [ledger, &next]
            .map(|all| assignment.grade(all.dossier(assignment.id, student.account)).total);
        (before != after).then_some(Move { student, before, after })
    };
    let mut all = Vec::from_iter(students.into_iter().filter_map(moved));
    all.sort_by(|a, b| a.gain().total_cmp(&b.gain()));
    all
}

pub async fn show(page: &Page) -> Result<Response> {
    let (assignment, open) = (page.assignment()?, open(page).await?);
    let (students, ledger) = (page.app.students(page.visit()?).await?, page.ledger(None).await?);
    let counts =
        [true, false].map(|only| submissions(assignment, &students, &ledger, only).len()).into();
    let changes = match &open {
        Some(open) => page.app.store.rejudged(open.id).await?,
        None => Vec::new(),
    };
    let errors = changes.iter().filter(|one| one.verdict == Verdict::JE).count();
    let moves = moves(assignment, students, &ledger, &changes);
    let title = format!("{}: regrade", assignment.rules.name);
    page.show(&title, &Regrade { page, assignment, counts, open, errors, moves })
}

pub async fn act(page: &Page) -> Result<Response> {
    let (assignment, posted) = (page.assignment()?, &page.posted);
    let (open, name) = (open(page).await?.map(|one| one.id), &assignment.rules.name);
    // What is applied has to be what was previewed.
    let seen = open.filter(|id| id.to_string() == posted.text("id"));
    let (deed, edit) = match (posted.action(), open, seen) {
        (which @ ("outdated" | "all"), None, _) => {
            let (students, ledger) =
                (page.app.students(page.visit()?).await?, page.ledger(None).await?);
            let ids =
                Vec::from_iter(submissions(assignment, &students, &ledger, which == "outdated"));
            let deed = format!("Started a regrade of {} to {name}", count(ids.len(), "submission"));
            (deed, CourseEdit::Regrade(assignment.id, ids))
        }
        ("apply", _, Some(id)) => (format!("Applied the regrade of {name}"), CourseEdit::Apply(id)),
        ("cancel", _, Some(id)) => {
            (format!("Cancelled the regrade of {name}"), CourseEdit::Cancel(id))
        }
        _ => return Err(Fault::conflict("somebody has started or ended a regrade meanwhile")),
    };
    page.edited(&deed, vec![edit]).await
}

impl Move {
    fn gain(&self) -> f64 {
        self.after.unwrap_or(0.0) - self.before.unwrap_or(0.0)
    }

    fn texts(&self) -> [String; 2] {
        [self.before, self.after].map(|total| total.map_or("none".to_owned(), figures::score))
    }
}

impl Regrade<'_> {
    fn losses(&self) -> usize {
        self.moves.iter().filter(|one| one.gain() < 0.0).count()
    }
}
