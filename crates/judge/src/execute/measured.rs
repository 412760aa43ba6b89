//! An outcome under one time limit, and what it would have been under a lower one.

use std::sync::Arc;
use std::time::Duration;

use assize_model::{Bytes, Execution, Outcome, Seconds, Verdict};
use assize_sandbox::Report;

use crate::bench::Bench;
use crate::check::Ruling;
use crate::failure::passed_time_limit;

#[derive(Debug, Clone)]
pub(crate) struct Measured {
    pub outcome: Arc<Outcome>,
    limit: Duration,
    /// The wall time, less what other work on the host has cost it.
    own_wall_time: Duration,
}

impl Measured {
    pub fn without_run(outcome: Outcome) -> Self {
        Self { outcome: outcome.into(), limit: Duration::MAX, own_wall_time: Duration::ZERO }
    }

    /// One whose figures are filled in already.
    pub fn of_lap(outcome: Outcome, limit: Duration) -> Self {
        Self { limit, ..Self::without_run(outcome) }
    }

    pub(super) fn begin(limit: Duration) -> Self {
        Self { limit, ..Self::without_run(Outcome::without_run(Verdict::JE, String::new())) }
    }

    /// Takes note of one pass.
    pub(super) fn add(&mut self, report: &Report) {
        let outcome = Arc::make_mut(&mut self.outcome);
        outcome.cpu_time = outcome.cpu_time.max(report.cpu_time);
        outcome.wall_time = outcome.wall_time.max(report.wall_time);
        outcome.memory = outcome.memory.max(Bytes(report.memory_bytes));
        (outcome.exit_code, outcome.signal) = (report.exit_code, report.signal);
        self.own_wall_time =
            self.own_wall_time.max(report.wall_time.saturating_sub(report.queued_time));
    }

    pub(super) fn end(&mut self, ruling: Ruling, (stdout, stderr): (String, String)) {
        let outcome = Arc::make_mut(&mut self.outcome);
        (outcome.verdict, outcome.message, outcome.award) =
            (ruling.verdict, ruling.message, ruling.award);
        (outcome.stdout, outcome.stderr) = (stdout, stderr);
    }

    /// Whether it might have gone otherwise under `limit`, in a way that only another run can show.
    pub fn was_cut_short(&self, limit: Duration) -> bool {
        self.outcome.verdict == Verdict::TLE && self.limit < limit
    }

    pub fn under(self, limit: Duration, bench: &Bench<'_>) -> Arc<Outcome> {
        // Time spent waiting for an interactor is not the submission's.
        let is_alone = bench.definition.execution != Execution::Interactive;
        let wall_limit = bench.wall_limit(limit);
        let message = if self.limit <= limit {
            return self.outcome;
        } else if self.outcome.cpu_time > limit {
            passed_time_limit(limit)
        } else if self.own_wall_time > wall_limit && is_alone {
            format!("passed the wall time limit of {}", Seconds(wall_limit))
        } else {
            return self.outcome;
        };
        Outcome {
            verdict: Verdict::TLE,
            message,
            award: None,
            ..Arc::unwrap_or_clone(self.outcome)
        }
        .into()
    }
}
