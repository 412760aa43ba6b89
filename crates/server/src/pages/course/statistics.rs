//! How the class has done on an assignment: a histogram, and the tests that it fails most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use askama::Template;
use assize_course::{Assignment, Judged, Spread};
use assize_model::{Verdict, Visibility};
use axum::response::Response;

use super::roll::Roll;
use crate::fault::Result;
use crate::pages::{Page, widgets};

/// The height of the histogram's tallest bar, in the units of its drawing.
const TALLEST: usize = 130;

#[derive(Template)]
#[template(path = "course/statistics.html")]
struct Statistics<'a> {
    page: &'a Page,
    assignment: &'a Assignment,
    roll: Roll<'a>,
    spread: Option<Spread>,
    /// How many students' work does not build, and so is in no test's count.
    unbuilt: usize,
    tests: Vec<Tally>,
}

/// One test, over the submissions that count.
#[derive(Default)]
struct Tally {
    title: String,
    visibility: Visibility,
    ran: usize,
    failed: usize,
    /// For the first line of each message: how many got it, and the id of one such submission.
    messages: BTreeMap<String, (usize, i64)>,
}

struct Bar {
    from: f64,
    to: f64,
    count: usize,
    height: usize,
}

pub async fn show(page: &Page) -> Result<Response> {
    let (app, assignment) = (&page.app, page.assignment()?);
    let (roll, ledger) =
        (Roll::of(page, app.students(page.visit()?).await?), page.ledger(None).await?);
    let grades = Vec::from_iter(
        roll.people.iter().map(|one| assignment.grade(ledger.dossier(assignment.id, one.account))),
    );
    let counted = grades
        .iter()
        .filter_map(|grade| grade.counted?.attempt.judged.zip(Some(grade.counted?.attempt.id)));
    let (unbuilt, built): (Vec<_>, _) =
        counted.partition(|(judged, _)| judged.verdict == Verdict::CE);
    let spread =
        Spread::of(grades.iter().filter_map(|grade| grade.total).collect(), assignment.most());
    let statistics = Statistics {
        page,
        assignment,
        spread,
        unbuilt: unbuilt.len(),
        tests: tally(page, built).await?,
        roll,
    };
    page.show(&format!("{}: statistics", assignment.rules.name), &statistics)
}

/// From the most failed. Tests of different versions are one if they have one name.
async fn tally(page: &Page, all: Vec<(Judged, i64)>) -> Result<Vec<Tally>> {
    let (mut places, mut tallies, mut problems) = (HashMap::new(), Vec::new(), HashMap::new());
    for (judged, submission) in all {
        let problem = match problems.remove(&judged.version) {
            Some(problem) => problem,
            None => page.app.target_at(Some(judged.version), Vec::new()).await?.problem,
        };
        let results = page.app.store.judgement(judged.id).await?.map(|whole| whole.tests);
        for (test, result) in
            problem.definition.root.tests().into_iter().zip(results.unwrap_or_default())
        {
            let Some(result) = result else { continue };
            let place = *places.entry(test.name.clone()).or_insert(tallies.len());
            tallies.resize_with(tallies.len().max(place + 1), || Tally {
                title: test.title().to_owned(),
                visibility: test.visibility,
                ..Tally::default()
            });
            let (tally, outcome) = (&mut tallies[place], &result.outcome);
            tally.ran += 1;
            if outcome.verdict != Verdict::AC {
                let message = outcome.message.lines().find(|line| !line.trim().is_empty());
                let message = format!("{:.200}", message.unwrap_or(outcome.verdict.title()));
                tally.failed += 1;
                tally.messages.entry(message).or_insert((0, submission)).0 += 1;
            }
        }
        problems.insert(judged.version, problem);
    }
    tallies.sort_by_key(|tally| Reverse(tally.failed));
    Ok(tallies)
}

impl Tally {
    fn commonest(&self) -> Option<(&String, &(usize, i64))> {
        self.messages.iter().max_by_key(|(_, (count, _))| *count)
    }
}

fn bars(spread: &Spread) -> Vec<Bar> {
    let (width, most) = (
        spread.top / spread.bars.len() as f64,
        spread.bars.iter().max().map_or(1, |&most| most.max(1)),
    );
    let bar = |(place, &count): (usize, &usize)| Bar {
        from: place as f64 * width,
        to: (place + 1) as f64 * width,
        count,
        height: (count * TALLEST).div_ceil(most),
    };
    spread.bars.iter().enumerate().map(bar).collect()
}
