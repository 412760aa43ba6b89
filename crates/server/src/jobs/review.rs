//! Whether a judgement stands, or is made again: because time has decided it narrowly, or to check on its worker.

use assize_model::{Group, Judgement, Verdict};
use assize_store::{Again, Job, Opinion, Summary};

use crate::Server;
use crate::fault::Result;

/// A `TLE` is beyond doubt from so many times the limit. Workers let a run go on [further](assize_protocol::OVERTIME).
const SURELY_OVER: f64 = 1.1;
/// Up to this share of the limit, no machine of the usual speed would give one.
const SURELY_UNDER: f64 = 0.5;
/// By how much of a score two machines' arithmetic may differ.
const TOLERANCE: f64 = 1e-6;
/// Where a problem has no best score, an untrusted worker is believed up to this one.
const HIGHEST_SCORE: f64 = 1e9;

/// How near a judgement's tests have come to the limit, on a machine of the usual speed.
#[derive(Debug, Default, PartialEq)]
struct Margins {
    has_close_tle: bool,
    has_narrow_escape: bool,
}

impl Margins {
    /// `pace` is the worker's speed, where the usual is 1. A run that the wall clock has ended is close too, as a
    /// machine that stalls gives those.
    fn of(judgement: &Judgement, pace: f64) -> Self {
        let mut margins = Self::default();
        for (_, outcome) in judgement.outcomes() {
            let share = outcome.cpu_time.as_secs_f64() * pace / judgement.time_limit.as_secs_f64();
            match outcome.verdict {
                Verdict::TLE => margins.has_close_tle |= share < SURELY_OVER,
                _ => margins.has_narrow_escape |= share > SURELY_UNDER,
            }
        }
        margins
    }

    fn are_clear(&self) -> bool {
        *self == Self::default()
    }
}

fn scores(judgement: &Judgement, summary: &Summary) -> Vec<f64> {
    [judgement.score].into_iter().chain(summary.subtasks.iter().map(|(_, score)| *score)).collect()
}

fn is_in_range(judgement: &Judgement, root: &Group) -> bool {
    let groups = judgement.groups.iter().map(|group| (group.score, group.max_score));
    groups
        .chain([(judgement.score, root.rule.max_score)])
        .all(|(score, most)| (0.0..=most.unwrap_or(HIGHEST_SCORE) + TOLERANCE).contains(&score))
}

fn agrees(opinion: &Opinion, verdict: Verdict, scores: &[f64]) -> bool {
    let are_alike = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE * b.abs().max(1.0);
    opinion.verdict == verdict
        && opinion.scores.len() == scores.len()
        && opinion.scores.iter().zip(scores).all(are_alike)
}

impl Server {
    /// None if it stands. Where it checks an untrusted worker's, that worker is dealt with here.
    pub(super) async fn review(
        &self,
        job: &Job,
        submission: i64,
        root: &Group,
        judgement: &Judgement,
        summary: &Summary,
    ) -> Result<Option<Again>> {
        let has_tle = judgement.outcomes().any(|(_, outcome)| outcome.verdict == Verdict::TLE);
        if !has_tle && job.donor.is_none() && job.opinion.is_none() {
            return Ok(None);
        }
        let margins = Margins::of(judgement, self.pace(job.worker_id).await?);
        let (verdict, scores) = (judgement.verdict, scores(judgement, summary));
        if margins.has_close_tle && !job.is_repeat {
            return Ok(Some(Again::ToConfirm));
        }
        let has_failed = verdict == Verdict::JE && judgement.outcomes().next().is_none();
        // An honest machine may be too slow for what only just passes here.
        if let Some(opinion) = &job.opinion
            && !(has_failed || opinion.has_tle && margins.has_narrow_escape)
            && !agrees(opinion, verdict, &scores)
        {
            let reason = format!(
                "it gave submission {submission} {} with {:?}, and a trusted worker {verdict} with {scores:?}",
                opinion.verdict, opinion.scores
            );
            if let Some(redone) = self.store.suspend(opinion.donor, "(the judge)", &reason).await? {
                tracing::warn!(token = opinion.donor, reason, redone, "a worker is suspended");
                self.metrics.suspensions.inc();
            }
        }
        // It may also have another compiler.
        let is_telling = margins.are_clear() && ![Verdict::CE, Verdict::JE].contains(&verdict);
        Ok(match job.donor {
            Some(_) if !is_telling || !is_in_range(judgement, root) => Some(Again::WithTrust),
            // The lot is drawn after the report, so the worker cannot know when to be honest.
            Some(donor) if assize_store::lot() < self.settings.recheck => {
                Some(Again::ToCheck(Opinion { donor, verdict, scores, has_tle }))
            }
            _ => None,
        })
    }

    /// A worker's speed, where the usual is 1.
    async fn pace(&self, worker: i64) -> Result<f64> {
        let own = self.store.speed(worker).await?.unwrap_or(0);
        Ok(relative(own, self.usual_speed().await?))
    }

    /// The median among the trusted workers that are online, if there are any.
    pub(crate) async fn usual_speed(&self) -> Result<Option<i64>> {
        let speeds = self.store.trusted_speeds(self.online_since()).await?;
        Ok(speeds.get(speeds.len() / 2).copied())
    }
}

/// A speed, where the usual is 1.
pub(crate) fn relative(speed: i64, usual: Option<i64>) -> f64 {
    usual.filter(|&usual| usual > 0).map_or(1.0, |usual| speed as f64 / usual as f64)
}
