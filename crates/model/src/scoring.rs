//! What tests are worth, and how a group's members add up.

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// A verdict and a score: all that a group learns of a member.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    /// The verdict.
    pub verdict: Verdict,
    /// The score.
    pub score: f64,
}

/// What a validator says that an output deserves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Award {
    /// So many points.
    Points(f64),
    /// This part of the test's points, from 0 to 1.
    Fraction(f64),
}

/// What a test scores, and what a validator's [`Award`] does to that.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Worth {
    /// One of two scores. An award is passed over.
    Fixed {
        /// For `AC`.
        accepted: f64,
        /// For any other verdict.
        rejected: f64,
    },
    /// These points or none. An award is the validator's mistake.
    AllOrNothing(f64),
    /// These points, unless an accepted output is awarded fewer.
    UpTo(f64),
    /// As with `UpTo`, but a wrong answer may be awarded some too.
    Partial(f64),
    /// Whatever an accepted output is awarded.
    Open {
        /// For one that is awarded nothing. Without this, an award is required.
        accepted: Option<f64>,
        /// For any other verdict.
        rejected: f64,
    },
}

impl Default for Worth {
    fn default() -> Self {
        Self::Fixed { accepted: 1.0, rejected: 0.0 }
    }
}

impl Worth {
    /// The most that it can score, if there is a most.
    pub fn most(self) -> Option<f64> {
        match self {
            Self::Fixed { accepted, .. } => Some(accepted),
            Self::AllOrNothing(most) | Self::UpTo(most) | Self::Partial(most) => Some(most),
            Self::Open { .. } => None,
        }
    }

    /// The score, or what is wrong with the award.
    pub fn score(self, verdict: Verdict, award: Option<Award>) -> Result<f64, String> {
        let accepted = verdict == Verdict::AC;
        match (self, award) {
            (Self::Fixed { rejected, .. } | Self::Open { rejected, .. }, _) if !accepted => {
                Ok(rejected)
            }
            (Self::Fixed { accepted, .. }, _)
            | (Self::Open { accepted: Some(accepted), .. }, None) => Ok(accepted),
            (Self::Open { .. }, Some(Award::Points(points))) => Ok(points),
            (Self::Open { .. }, _) => {
                Err("gave no points, and this test has no maximum".to_owned())
            }
            (Self::AllOrNothing(most) | Self::UpTo(most) | Self::Partial(most), None) => {
                Ok(if accepted { most } else { 0.0 })
            }
            (Self::AllOrNothing(_), Some(_)) => {
                Err("gave a score to a test that can only pass or fail".to_owned())
            }
            (Self::UpTo(_), Some(_)) if !accepted => {
                Err("gave a score to an output that it rejected".to_owned())
            }
            (Self::UpTo(most) | Self::Partial(most), Some(award)) => match award {
                Award::Fraction(part) if (0.0..=1.0).contains(&part) => Ok(part * most),
                Award::Fraction(part) => {
                    Err(format!("gave {part} of the points, which is not from 0 to 1"))
                }
                Award::Points(points) if points >= 0.0 && !exceeds(points, most) => {
                    Ok(points.min(most))
                }
                Award::Points(points) => {
                    Err(format!("gave {points} points, which is not from 0 to {}", tidy(most)))
                }
            },
        }
    }
}

/// How a group is judged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// How its members' grades become one.
    pub aggregation: Aggregation,
    /// When the rest of its members are skipped.
    pub stop: Stop,
    /// Earlier groups in which every test must pass, or this one is skipped and scores 0.
    pub requires: Vec<String>,
    /// Whether the group above takes note of it.
    pub counts: bool,
    /// Its score when it is not accepted, if that is not left to the aggregation.
    pub rejected_score: Option<f64>,
    /// The lowest score that it may get when it is accepted.
    pub min_score: Option<f64>,
    /// The highest.
    pub max_score: Option<f64>,
    /// Whether a lower score is better.
    pub minimises: bool,
}

/// That of a problem without scores.
impl Default for Rule {
    fn default() -> Self {
        Self {
            aggregation: Aggregation::BuiltIn(Modes::default()),
            stop: Stop::AtFailure,
            requires: Vec::new(),
            counts: true,
            rejected_score: None,
            min_score: None,
            max_score: Some(1.0),
            minimises: false,
        }
    }
}

impl Rule {
    /// Sums up by `score`, with the verdict of the first failure. It stops at a failure unless the
    /// members after it could still add to the score.
    pub fn scoring(score: ScoreMode, max_score: Option<f64>) -> Self {
        let goes_on = matches!(score, ScoreMode::Sum | ScoreMode::Average | ScoreMode::Max);
        Self {
            aggregation: Aggregation::BuiltIn(Modes { score, ..Modes::default() }),
            stop: if goes_on { Stop::Never } else { Stop::AtFailure },
            max_score,
            ..Self::default()
        }
    }

    /// Whether nothing could be better than `score`.
    pub fn is_best(&self, score: f64) -> Option<bool> {
        match self.minimises {
            true => self.min_score.map(|least| !exceeds(score, least)),
            false => self.max_score.map(|most| !exceeds(most, score)),
        }
    }
}

/// When a group stops.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    /// Only at its end.
    Never,
    /// At a member that is not accepted.
    AtFailure,
    /// At such a member that is worth no points.
    AtFailedPretest,
}

/// What sums a group up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Aggregation {
    /// We do.
    BuiltIn(Modes),
    /// The problem's grader, with these arguments.
    Grader(Vec<String>),
}

/// The settings of the built-in aggregation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    /// For the verdict.
    pub verdict: VerdictMode,
    /// Whether one accepted member is enough.
    pub any_is_enough: bool,
    /// For the score.
    pub score: ScoreMode,
}

/// Which member's verdict a group takes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum VerdictMode {
    /// The first that is not accepted.
    #[default]
    FirstError,
    /// The gravest.
    WorstError,
    /// None: it is accepted.
    AlwaysAccept,
}

/// How a group's score follows from its members'.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScoreMode {
    /// Its maximum if it is accepted, and otherwise 0.
    #[default]
    PassFail,
    /// Their sum.
    Sum,
    /// Their mean.
    Average,
    /// The lowest.
    Min,
    /// The highest.
    Max,
}

impl ScoreMode {
    /// `full` is the group's maximum if it is accepted, and otherwise 0.
    pub fn combine(self, scores: impl ExactSizeIterator<Item = f64>, full: f64) -> f64 {
        let count = scores.len().max(1) as f64;
        tidy(match self {
            Self::PassFail => full,
            Self::Sum => scores.sum(),
            Self::Average => scores.sum::<f64>() / count,
            Self::Min => scores.reduce(f64::min).unwrap_or(0.0),
            Self::Max => scores.reduce(f64::max).unwrap_or(0.0),
        })
    }
}

impl Modes {
    pub(crate) fn grade(self, members: &[Grade], max_score: Option<f64>) -> Grade {
        let verdicts = || members.iter().map(|member| member.verdict);
        let mut failures = verdicts().filter(|&verdict| verdict != Verdict::AC);
        let failure = match self.verdict {
            _ if self.any_is_enough && verdicts().any(|verdict| verdict == Verdict::AC) => None,
            VerdictMode::FirstError => failures.next(),
            VerdictMode::WorstError => failures.max_by_key(|verdict| verdict.gravity()),
            VerdictMode::AlwaysAccept => None,
        };
        let full = max_score.filter(|_| failure.is_none()).unwrap_or(0.0);
        let score = self.score.combine(members.iter().map(|member| member.score), full);
        Grade { verdict: failure.unwrap_or(Verdict::AC), score }
    }
}

/// Rounds to twelve digits, so that three thirds of 100 are 100.
pub fn tidy(score: f64) -> f64 {
    format!("{score:.11e}").parse().unwrap_or(score) + 0.0
}

/// Whether `score` is above `bound` by more than printing it with six decimals can explain.
pub(crate) fn exceeds(score: f64, bound: f64) -> bool {
    score > bound + 1e-6 * bound.abs().max(1.0)
}
