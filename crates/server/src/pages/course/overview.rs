//! A course's assignments: what is due for a student, and how far the class has come for staff.

use askama::Template;
use assize_contest::key_of;
use assize_course::{Assignment, Ledger, Person, Rank, Rules, Spread};
use assize_formats::figures::count;
use axum::response::Response;

use super::standing::{Chip, Standing};
use crate::contests::namesakes;
use crate::courses::Visit;
use crate::fault::Result;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "course/due.html")]
struct Due<'a> {
    page: &'a Page,
    /// Under their headings.
    sections: [(&'static str, Vec<Standing<'a>>); 2],
    /// The ids of the assignments for which somebody has invited them.
    invited: Vec<i64>,
}

#[derive(Template)]
#[template(path = "course/overview.html")]
struct Overview<'a> {
    page: &'a Page,
    visit: &'a Visit,
    students: usize,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    assignment: &'a Assignment,
    state: Chip,
    handed_in: usize,
    spread: Option<Spread>,
}

pub async fn show(page: &Page) -> Result<Response> {
    let visit = page.visit()?;
    if visit.is_staff() {
        let (students, ledger) = (page.app.students(visit).await?, page.ledger(None).await?);
        let lines =
            visit.assignments.iter().map(|one| Line::of(visit, one, &students, &ledger)).collect();
        return page
            .show("Assignments", &Overview { page, visit, students: students.len(), lines });
    }
    let (account, now) = (visit.person.account, visit.now);
    let ledger = page.ledger(Some(account)).await?;
    let all = visit
        .assignments
        .iter()
        .map(|one| Standing { progress: ledger.progress(one, account, now), now });
    let (mut past, open): (Vec<_>, _) = all.partition(Standing::is_closed);
    past.reverse();
    let invitations = page.app.store.invitations(visit.course.id, account).await?;
    let invited =
        invitations.iter().filter(|one| one.to_id == account).map(|one| one.assignment_id);
    page.show(
        "Assignments",
        &Due { page, sections: [("To do", open), ("Past", past)], invited: invited.collect() },
    )
}

/// How things stand for a student without an extension.
pub(super) fn state(visit: &Visit, assignment: &Assignment) -> Chip {
    let (nobody, now) = (Ledger::default(), visit.now);
    match assignment.rules.release {
        _ if assignment.version.is_none() => ("odd", "Tests not ready".into()),
        None => ("", "Draft".into()),
        Some(release) if release > now => ("", "Scheduled".into()),
        _ if assignment.is_published => ("good", "Published".into()),
        _ => Standing { progress: nobody.progress(assignment, 0, now), now }.chip(),
    }
}

impl<'a> Line<'a> {
    fn of(visit: &Visit, assignment: &'a Assignment, students: &[Person], ledger: &Ledger) -> Self {
        let dossiers = || students.iter().map(|one| ledger.dossier(assignment.id, one.account));
        let grades = dossiers().filter_map(|dossier| assignment.grade(dossier).total).collect();
        Self {
            assignment,
            state: state(visit, assignment),
            handed_in: dossiers().filter(|dossier| !dossier.attempts.is_empty()).count(),
            spread: Spread::of(grades, assignment.most()),
        }
    }
}

/// Each problem in the zips becomes a draft.
pub async fn act(page: &Page) -> Result<Response> {
    let visit = page.visit()?;
    visit.check_rank(Rank::Teacher)?;
    let mut keys = Vec::from_iter(visit.assignments.iter().map(|one| one.key.clone()));
    let (mut edits, mut versions) = (Vec::new(), Vec::new());
    for (problem, draft) in page.drafts().await? {
        let key =
            namesakes(&key_of(&problem.key)).find(|key| !keys.contains(key)).unwrap_or_default();
        let rules = Rules::new(draft.name.as_ref().unwrap_or(&problem.key));
        let (version, edit) = page.app.assign(visit.course.id, key.clone(), draft, rules).await?;
        keys.push(key);
        versions.push(version);
        edits.push(edit);
    }
    let added = &keys[visit.assignments.len()..];
    let deed = format!("Added {}: {}", count(added.len(), "assignment"), added.join(", "));
    page.edit_course(&deed, edits).await?;
    versions.into_iter().for_each(|version| page.app.verify_once_ready(version));
    match added {
        [only] => page.go(
            &format!("{}/assignments/{only}/settings", page.root()),
            "Added a draft. Students see it once you release it.",
        ),
        _ => page.done(&widgets::sentence(deed)),
    }
}
