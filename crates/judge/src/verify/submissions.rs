//! The jury's submissions against their labels, and against the margins around the time limit.

use std::time::Duration;

use assize_model::{
    Diagnostic, Execution, Extent, Judgement, JurySubmission, Row, Scope, Seconds, Verdict,
    VerifiedSubmission,
};

use super::{Verifier, some_of};
use crate::error::Result;
use crate::prepare::Contender;
use crate::schedule::lock;

/// A row, and what is to be said of its margins.
type Judged = (Row, Option<Diagnostic>);

impl<'a> Verifier<'a> {
    /// `contenders` has each of the jury's submissions, or why it cannot be run here.
    pub(super) fn check_submissions(
        &self,
        contenders: Vec<Result<Contender<'a>, String>>,
        limit: Duration,
        extent: Extent,
    ) -> Result<()> {
        let (bench, jury) = (self.bench, &self.package.jury);
        let numbered = contenders.into_iter().enumerate();
        let results = bench.engine.crew(bench.definition.limits.memory).map(
            numbered,
            |(place, contender)| {
                let mut contender = match contender {
                    Ok(contender) => contender,
                    Err(reason) => return Ok(Err(reason)),
                };
                self.say(&contender.jury.program.name);
                // The whole of the reference's row shows which answers are stale.
                let extent = if Some(place) == jury.reference && extent == Extent::Needed {
                    Extent::UntilTimeout
                } else {
                    extent
                };
                let (row, remark) = contender
                    .settle(|one| self.judge(one, limit, extent), |(row, _)| row.miss.is_none())?;
                remark.into_iter().for_each(|remark| self.warn(remark));
                Ok(Ok(row))
            },
        )?;

        self.check_answers(&results);
        for (submission, result) in jury.submissions.iter().zip(results) {
            if let Ok(Row { miss: Some(miss), .. }) = &result {
                let remedy = "correct the submission, its label or the tests";
                self.error(Diagnostic::new(
                    &submission.program.name,
                    format!("this {miss}"),
                    remedy,
                ));
            }
            lock(self.found)
                .submissions
                .push(VerifiedSubmission { path: submission.path.clone(), result });
        }
        if !lock(self.found).submissions.iter().any(|one| one.result.is_ok()) {
            let remedy =
                "add a right solution in an installed language, as submissions/accepted/NAME";
            self.warn(Diagnostic::new(
                &bench.definition.name,
                "no submission of the jury's was judged",
                remedy,
            ));
        }
        Ok(())
    }

    fn judge(
        &self,
        Contender { jury, trial, .. }: &mut Contender<'a>,
        limit: Duration,
        mut extent: Extent,
    ) -> Result<Judged> {
        let (root, expectation, quiet) = (&self.bench.definition.root, &jury.expectation, &drop);
        let limit = jury
            .time_limit
            .map_or(limit, |own| self.bench.engine.within_ceiling(own))
            .mul_f64(trial.time_factor);
        let patience = limit.mul_f64(self.package.timing.safety_margin.max(1.0));
        let mut judgement = trial.judge(limit, patience, extent, quiet)?;
        if extent != Extent::All && judgement.tests.contains(&None) {
            extent = expectation.extent_after(&judgement, root);
            if extent != Extent::Needed {
                judgement = trial.judge(limit, patience, extent, quiet)?;
            }
        }
        let mut cells = vec![None; judgement.tests.len()];
        judgement.outcomes().for_each(|(number, outcome)| {
            cells[number] = Some((outcome.verdict, outcome.cpu_time))
        });
        let miss = expectation.miss(&judgement, root);
        let mut remark =
            self.too_slow(jury, &judgement).or_else(|| self.short_of_best(jury, &judgement));
        let Judgement { verdict, score, language, .. } = judgement;

        if miss.is_none() && !expectation.slow_on.is_empty() {
            let patient = trial.judge(patience, patience, extent, quiet)?;
            for (number, outcome) in patient.outcomes() {
                let verdict = if outcome.cpu_time > limit { Verdict::TLE } else { outcome.verdict };
                cells[number].get_or_insert((verdict, outcome.cpu_time));
            }
            remark = remark.or(self.too_fast(jury, &patient, limit));
        }
        let remark = remark.filter(|_| miss.is_none());
        Ok((Row { language, verdict, score, miss, time_limit: limit, cells }, remark))
    }

    fn too_slow(&self, jury: &JurySubmission, judgement: &Judgement) -> Option<Diagnostic> {
        let slowest =
            jury.expectation.fast_on.iter().filter_map(|scope| scope.slowest(judgement)).max()?;
        let (multiplier, limit) = (self.package.timing.multiplier, judgement.time_limit);
        (self.package.timing.stated.is_some() && slowest.mul_f64(multiplier) > limit).then(|| {
            let message = format!(
                "this takes {}, and the limit of {} is less than {multiplier} times that",
                Seconds(slowest),
                Seconds(limit)
            );
            Diagnostic::new(
                &jury.program.name,
                message,
                "raise the limit, so that a slower machine accepts it too",
            )
        })
    }

    /// `patient` is its judgement under the limit times the safety margin.
    fn too_fast(
        &self,
        jury: &JurySubmission,
        patient: &Judgement,
        limit: Duration,
    ) -> Option<Diagnostic> {
        let gives_up = |number, verdict: Verdict, scope: &Scope| {
            scope.contains(number) && verdict.counts_as(Verdict::TLE)
        };
        let mut scopes = jury.expectation.slow_on.iter();
        let scope = scopes.find(|scope| {
            !patient.outcomes().any(|(number, outcome)| gives_up(number, outcome.verdict, scope))
        })?;
        let (slowest, margin) =
            (Seconds(scope.slowest(patient)?), self.package.timing.safety_margin);
        let message = format!(
            "this takes {slowest}, which is less than {margin} times the limit of {}",
            Seconds(limit)
        );
        Some(Diagnostic::new(
            &jury.program.name,
            message,
            "add a harder test, so that a faster machine rejects it too",
        ))
    }

    fn short_of_best(&self, jury: &JurySubmission, judgement: &Judgement) -> Option<Diagnostic> {
        let is_short = self.bench.definition.root.rule.is_best(judgement.score) == Some(false);
        (is_short && jury.expectation.is_accepted()).then(|| {
            let message = format!(
                "this passes every test, but its score of {} is not the best",
                judgement.score
            );
            Diagnostic::new(
                &jury.program.name,
                message,
                "if that is as it should be, move it to partially_accepted",
            )
        })
    }

    /// An answer is stale if the reference solution does not match it. Without one, that is if no
    /// accepted submission does.
    fn check_answers(&self, results: &[Result<Row, String>]) {
        let (bench, jury) = (self.bench, &self.package.jury);
        let is_witness = |place: usize| {
            jury.reference
                .map_or(jury.submissions[place].expectation.is_accepted(), |it| it == place)
        };
        let rows = results.iter().enumerate().filter(|&(place, _)| is_witness(place));
        let rows: Vec<_> = rows
            .filter_map(|(_, row)| row.as_ref().ok().filter(|row| row.verdict != Verdict::CE))
            .collect();
        let is_stale = |&number: &usize| {
            rows.iter().all(|row| matches!(row.cells[number], Some((Verdict::WA, _))))
        };
        let stale: Vec<_> = (0..bench.tests.len())
            .filter(is_stale)
            .map(|number| &*bench.tests[number].name)
            .collect();
        let has_answers =
            bench.definition.execution == Execution::Batch && bench.definition.passes.is_none();
        if has_answers && !rows.is_empty() && !stale.is_empty() {
            let witness = if jury.reference.is_some() {
                "the reference solution does not match"
            } else {
                "no accepted submission matches"
            };
            let message = format!("the answers are stale: {witness} {}", some_of(&stale));
            self.error(Diagnostic::new(
                &bench.definition.name,
                message,
                "if the solution is right, run `assize answers`",
            ));
        }
    }
}
