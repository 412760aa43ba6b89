//! The reference solution's run, which fixes a suite's tests for every submission.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use assize_model::{
    Case, Definition, Diagnostic, Execution, FileId, Framework, Group, Habits, Node, Outcome,
    Package, Setup, Test, UnitTest, Verdict, Visibility, Worth,
};
use serde::{Deserialize, Serialize};

use super::{Candidate, Heading, Round, Tried};
use crate::Submission;
use crate::bench::Bench;
use crate::entrant::Entrant;
use crate::error::Result;
use crate::execute::Attempt;

/// A test may sleep, and the limit on wall time follows from that on CPU time.
const WALL_TIME_DISCOUNT: u32 = 5;

#[derive(Serialize, Deserialize)]
pub(crate) struct Survey {
    tests: Vec<Heading>,
    habits: Habits,
    pub slowest: Duration,
    /// Whether the time is that of the whole suite.
    pub is_one_run: bool,
}

/// What is wrong, and its remedy.
type Complaint = (String, &'static str);

impl Bench<'_> {
    /// `candidate` is `reference`. To be `thorough` is to run it without the bridge too.
    pub fn survey(
        &self,
        candidate: &Candidate,
        reference: &Submission,
        thorough: bool,
    ) -> Result<Result<Survey, Complaint>> {
        let round = self.run_all(candidate)?;
        let failure = failures(&round);
        if candidate.suite.is_bridged() && (thorough || failure.is_some()) {
            let direct = self.run_directly(candidate, reference)?;
            let ids = |round: &Round| {
                HashSet::<_>::from_iter(counted(round).map(|test| test.heading.id.clone()))
            };
            let (ours, theirs) = (ids(&round), ids(&direct));
            let difference = match (&failure, failures(&direct)) {
                (Some(_), Some(failure)) => {
                    return Ok(Err(complaint(&failure)));
                }
                (Some(failure), None) => Some(format!(
                    "passes under plain pytest, and across the bridge it fails {failure}"
                )),
                (None, Some(failure)) => Some(format!(
                    "passes across the bridge, and under plain pytest it fails {failure}"
                )),
                (None, None) => ours.symmetric_difference(&theirs).min().map(|id| {
                    format!(
                        "runs {id} either across the bridge or under plain pytest, and not both"
                    )
                }),
            };
            if let Some(difference) = difference {
                return Ok(Err((
                    format!("this reference solution {difference}"),
                    "docs/suites.md says what cannot cross, and what to do then",
                )));
            }
        }
        let tests: Vec<_> = counted(&round).map(|test| test.heading.clone()).collect();
        let (mut names, time) = (HashSet::new(), |outcome: &Outcome| {
            outcome.cpu_time.max(outcome.wall_time / WALL_TIME_DISCOUNT)
        });
        let odd = tests.iter().find(|test| {
            !names.insert(&test.name)
                || test.points.is_some_and(|points| !(0.0..=1e9).contains(&points))
        });
        Ok(match (failure, odd) {
            (Some(failure), _) => Err(complaint(&failure)),
            (_, Some(test)) => Err((
                format!("{} is not one test, with points from 0 to a billion", test.name),
                "correct the test",
            )),
            _ if tests.is_empty() => Err((
                "the suite runs no test on this reference solution".to_owned(),
                "check the `files` of [suite]",
            )),
            _ => Ok(Survey {
                slowest: counted(&round)
                    .map(|test| time(&test.measured.outcome))
                    .max()
                    .unwrap_or_default(),
                tests,
                habits: round.habits,
                is_one_run: !candidate.can_select(),
            }),
        })
    }

    fn run_all(&self, candidate: &Candidate) -> Result<Round> {
        let (limit, memory) = (self.engine.provisional_time_limit(), self.definition.limits.memory);
        candidate.run(&Attempt::new(self, &candidate.program, limit, memory, self.cancel), None)
    }

    fn run_directly(&self, candidate: &Candidate, reference: &Submission) -> Result<Round> {
        let mut suite = candidate.suite.clone();
        if let Framework::Pytest { bridged, .. } = &mut suite.framework {
            *bridged = false;
        }
        let definition =
            Definition { execution: Execution::Suite(suite.into()), ..self.definition.clone() };
        let bench = Bench::new(
            self.engine,
            &definition,
            self.files,
            self.engine.provisional_time_limit(),
            self.cancel,
        )?;
        match &bench.enter(reference)?.entrant {
            Entrant::Suite(candidate) => bench.run_all(candidate),
            _ => Ok(Round::default()),
        }
    }
}

/// A test that the reference solution skips is no test.
fn counted(round: &Round) -> impl Iterator<Item = &Tried> {
    round.tried.iter().filter(|test| !test.was_skipped)
}

/// Completes "it fails …", with all that the first failure says and one line for each other.
fn failures(round: &Round) -> Option<String> {
    const MOST_LISTED: usize = 40;
    let tried = counted(round).map(|test| (&test.heading.name, &*test.measured.outcome));
    let mut failed = tried
        .filter(|(_, outcome)| outcome.verdict != Verdict::AC)
        .chain(round.excuses.iter().map(|(start, outcome)| (start, outcome)));
    let place = |name: &String| {
        if name.is_empty() {
            "to run".to_owned()
        } else {
            format!("on {}", name.trim_end_matches(':'))
        }
    };
    let (name, first) = failed.next()?;
    let others = failed.take(MOST_LISTED).map(|(name, outcome)| {
        format!(
            "\nand {}: {:.160}",
            place(name),
            outcome.message.lines().next().unwrap_or_default()
        )
    });
    Some(
        format!("{}: {}\n{}", place(name), first.message, first.stderr).trim_end().to_owned()
            + &String::from_iter(others),
    )
}

/// What is wrong with a reference solution that fails however it is run.
fn complaint(failures: &str) -> Complaint {
    let remedy = match failures.contains("ModuleNotFoundError") {
        true => "check `modules` in [suite], or name an `environment` that has the library",
        false => "correct it or the test",
    };
    (format!("this reference solution fails {failures}"), remedy)
}

impl Survey {
    /// The package's problem with these tests. What a test says of itself stands above `[[tests]]`.
    pub fn definition(&self, package: &Package) -> Result<Definition, Diagnostic> {
        let (mut definition, mut input) = (package.definition.clone(), FileId(0));
        if let Execution::Suite(suite) = &mut definition.execution {
            suite.habits = self.habits.clone();
            input = suite.files.values().next().copied().unwrap_or(input);
        }
        let is_weighed = self.tests.iter().any(|test| test.is_weighed && test.points.is_some());
        let test = |heading: &Heading| {
            let Heading { id, name, title, number, tags, .. } = heading.clone();
            let setup = Setup {
                case: Some(Case::Unit(UnitTest { id, title, number, tags })),
                ..Setup::default()
            };
            let worth = Worth::Partial(if is_weighed { 0.0 } else { 1.0 });
            Test {
                worth,
                visibility: Visibility::Visible,
                ..Test::new(name, input, None, Arc::new(setup))
            }
        };
        let mut tests: Vec<_> = self.tests.iter().map(test).collect();
        let mut all: Vec<_> = tests.iter_mut().collect();
        package.pending.rules.iter().try_for_each(|rule| rule.apply(&mut all))?;
        for (test, heading) in tests.iter_mut().zip(&self.tests) {
            test.worth = heading.points.map_or(test.worth, Worth::Partial);
            test.visibility = heading.visibility.unwrap_or(test.visibility);
        }
        definition.root = Group::new("", tests.into_iter().map(Node::Test).collect());
        definition.root.sum_up();
        Ok(definition)
    }
}
