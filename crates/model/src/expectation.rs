//! What should become of a jury's submission, and whether it did.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::scoring::exceeds;
use crate::{Extent, Group, Judgement, Outcome, Verdict};

/// All that a submission's folder, tag or settings say about it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expectation {
    /// Each has to be met.
    pub demands: Vec<Demand>,
    /// The tests on which it has to be well within the time limit.
    pub fast_on: Vec<Scope>,
    /// Each of these has a test on which it has to be well beyond the limit.
    pub slow_on: Vec<Scope>,
}

/// Some of a problem's tests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    /// All of them.
    All,
    /// The tests with these numbers, which this pattern matches.
    Matching(String, BTreeSet<usize>),
}

/// One thing that has to be true of a judgement.
#[derive(Debug, Clone, PartialEq)]
pub enum Demand {
    /// The verdict of the whole is one of these.
    Verdict(Vec<Verdict>),
    /// Each of these tests gets one of these verdicts.
    Permitted(Scope, Vec<Verdict>),
    /// One of them does.
    Required(Scope, Vec<Verdict>),
    /// One of them has these words in its message.
    Message(Scope, String),
    /// The score of this group, or of the whole if the name is empty, is between these two.
    Score(String, f64, f64),
    /// The score is not the best there is.
    PartialScore,
    /// Test by test, the verdict is this, or the test is skipped.
    Each(Vec<Option<Verdict>>),
}

impl Scope {
    /// Whether it has the test with this number.
    pub fn contains(&self, number: usize) -> bool {
        match self {
            Self::All => true,
            Self::Matching(_, numbers) => numbers.contains(&number),
        }
    }

    /// The longest CPU time on these tests.
    pub fn slowest(&self, judgement: &Judgement) -> Option<Duration> {
        self.outcomes(judgement).map(|(_, outcome)| outcome.cpu_time).max()
    }

    fn outcomes<'a>(&self, judgement: &'a Judgement) -> impl Iterator<Item = (usize, &'a Outcome)> {
        judgement.outcomes().filter(|&(number, _)| self.contains(number))
    }

    fn test(&self) -> String {
        match self {
            Self::All => "test".to_owned(),
            Self::Matching(pattern, _) => format!("test in {pattern}"),
        }
    }
}

impl Expectation {
    /// That of a right solution.
    pub fn accepted() -> Self {
        let demands = vec![Demand::Permitted(Scope::All, vec![Verdict::AC])];
        Self { demands, fast_on: vec![Scope::All], slow_on: Vec::new() }
    }

    /// That of a submission whose verdict is one of these.
    pub fn verdict(verdicts: &[Verdict]) -> Self {
        let slow_on = if verdicts == [Verdict::TLE] { vec![Scope::All] } else { Vec::new() };
        Self { demands: vec![Demand::Verdict(verdicts.to_vec())], fast_on: Vec::new(), slow_on }
    }

    /// Whether it has to pass every test.
    pub fn is_accepted(&self) -> bool {
        self.demands.contains(&Demand::Permitted(Scope::All, vec![Verdict::AC]))
    }

    /// Whether it may get `verdict` on the test with this number.
    pub fn permits(&self, number: usize, verdict: Verdict) -> bool {
        verdict != Verdict::JE
            && self.demands.iter().all(|demand| match demand {
                Demand::Permitted(scope, labels) => {
                    !scope.contains(number) || is_among(verdict, labels)
                }
                Demand::Verdict(labels) => verdict == Verdict::AC || is_among(verdict, labels),
                _ => true,
            })
    }

    /// How far judging has to go on, for the tests that `judgement` skipped to settle the matter.
    pub fn extent_after(&self, judgement: &Judgement, root: &Group) -> Extent {
        let (mut open, mut may_time_out) = (false, true);
        for demand in &self.demands {
            let is_met = demand.miss(judgement, root).is_none();
            match demand {
                Demand::Permitted(..) if !is_met => return Extent::Needed,
                Demand::Permitted(scope, verdicts) => {
                    open = true;
                    may_time_out &= *scope != Scope::All || verdicts.contains(&Verdict::TLE);
                }
                Demand::Required(..) | Demand::Message(..) => open |= !is_met,
                _ => {}
            }
        }
        match (open && judgement.verdict != Verdict::CE, may_time_out) {
            (false, _) => Extent::Needed,
            (true, false) => Extent::UntilTimeout,
            (true, true) => Extent::All,
        }
    }

    /// The first way in which `judgement` falls short. It completes the sentence "the submission …".
    pub fn miss(&self, judgement: &Judgement, root: &Group) -> Option<String> {
        let verdict = judgement.verdict;
        let is_foreseen =
            |demand: &Demand| matches!(demand, Demand::Verdict(all) if all.contains(&verdict));
        if matches!(verdict, Verdict::CE | Verdict::JE) && !self.demands.iter().any(is_foreseen) {
            return Some(format!("gets {}", describe(judgement, root)));
        }
        self.demands.iter().find_map(|demand| demand.miss(judgement, root))
    }
}

impl Demand {
    fn miss(&self, judgement: &Judgement, root: &Group) -> Option<String> {
        match self {
            Self::Verdict(labels) => (!is_among(judgement.verdict, labels)).then(|| {
                format!("should get {}, and gets {}", either(labels), describe(judgement, root))
            }),
            Self::Permitted(scope, labels) => {
                let (number, outcome) = scope
                    .outcomes(judgement)
                    .find(|(_, outcome)| !is_among(outcome.verdict, labels))?;
                let (labels, got) = (either(labels), on_test(number, outcome, root));
                Some(format!("should get {labels} on every {}, and gets {got}", scope.test()))
            }
            Self::Required(scope, labels) => (!scope
                .outcomes(judgement)
                .any(|(_, outcome)| is_among(outcome.verdict, labels)))
            .then(|| {
                format!("should get {} on some {}, and never does", either(labels), scope.test())
            }),
            Self::Message(scope, words) => (!scope
                .outcomes(judgement)
                .any(|(_, outcome)| outcome.message.contains(words)))
            .then(|| format!("should be told {words:?} on some {}, and never is", scope.test())),
            Self::Score(name, least, most) => {
                let group = judgement.groups.iter().find(|group| group.name == *name);
                let score = group.map_or(judgement.score, |group| group.score);
                let range =
                    if least == most { least.to_string() } else { format!("{least} to {most}") };
                let place = group.map_or(String::new(), |group| format!(" in {}", group.name));
                (exceeds(*least, score) || exceeds(score, *most))
                    .then(|| format!("should score {range}{place}, and scores {score}"))
            }
            Self::PartialScore => (root.rule.is_best(judgement.score) == Some(true))
                .then(|| format!("should not get the full score, and scores {}", judgement.score)),
            Self::Each(labels) => {
                let tests = root.tests().into_iter().zip(&judgement.tests).zip(labels);
                tests.into_iter().find_map(|((test, result), label)| {
                    let verdict = result.as_ref().map(|result| result.outcome.verdict);
                    let agree =
                        verdict.zip(*label).map_or(verdict == *label, |(a, b)| a.counts_as(b));
                    let show = |verdict: Option<Verdict>| {
                        verdict.map_or("skipped".into(), |v| v.to_string())
                    };
                    (!agree).then(|| {
                        format!(
                            "should be {} on {}, and is {}",
                            show(*label),
                            test.name,
                            show(verdict)
                        )
                    })
                })
            }
        }
    }
}

fn is_among(verdict: Verdict, labels: &[Verdict]) -> bool {
    labels.iter().any(|&label| verdict.counts_as(label))
}

fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(Verdict::to_string).collect::<Vec<_>>().join(" or ")
}

fn with_reason(what: String, reason: &str) -> String {
    let start: Vec<_> = reason.trim().lines().take(6).collect();
    if start.is_empty() { what } else { format!("{what}: {}", start.join("\n")) }
}

fn on_test(number: usize, outcome: &Outcome, root: &Group) -> String {
    with_reason(format!("{} on {}", outcome.verdict, root.tests()[number].name), &outcome.message)
}

/// The verdict of the whole, and where it comes from.
fn describe(judgement: &Judgement, root: &Group) -> String {
    let verdict = judgement.verdict;
    match (verdict, judgement.outcomes().find(|(_, outcome)| outcome.verdict == verdict)) {
        (Verdict::AC, _) => verdict.to_string(),
        (Verdict::CE, _) => with_reason(verdict.to_string(), &judgement.compile_output),
        (_, Some((number, outcome))) => on_test(number, outcome, root),
        (_, None) => with_reason(verdict.to_string(), &judgement.message),
    }
}
