//! One of the jury's submissions, built in the language that it turns out to be meant for.

use std::time::Duration;

use assize_model::{Execution, JurySubmission, Verdict};

use crate::Submission;
use crate::bench::Bench;
use crate::entrant::Entrant;
use crate::error::Result;
use crate::trial::Trial;

pub(crate) struct Contender<'a> {
    pub jury: &'a JurySubmission,
    pub trial: Trial<'a>,
    /// The same in its own language, while the trial is in a variant of that.
    second_choice: Option<Submission>,
}

impl<'a> Contender<'a> {
    /// Builds it, or says why this host cannot.
    pub fn enter(bench: &'a Bench<'a>, jury: &'a JurySubmission) -> Result<Result<Self, String>> {
        let (languages, definition) = (&bench.engine.languages, bench.definition);
        let read = Submission::read_from_jury(&jury.program, bench.files, languages, definition);
        let (trial, second_choice) = match read
            .and_then(|read| read.0.check_allowed(definition).map(|()| read))
        {
            Err(_)
                if !languages.knows(&jury.program)
                    && definition.execution != Execution::SubmitAnswer =>
            {
                let named =
                    jury.program.language.as_ref().map_or(String::new(), |id| format!(" {id}"));
                return Ok(Err(format!("its language{named} is unknown")));
            }
            Err(fault) => (Trial::unbuilt(bench, fault.message), None),
            Ok((submission, second_choice)) => match submission
                .sources()
                .map(|sources| sources.toolchain())
            {
                Some(Err(fault)) => return Ok(Err(format!("{}: {}", fault.message, fault.remedy))),
                _ => (bench.enter(&submission)?, second_choice),
            },
        };
        Ok(Ok(Self::new(jury, trial, second_choice)))
    }

    fn new(
        jury: &'a JurySubmission,
        mut trial: Trial<'a>,
        second_choice: Option<Submission>,
    ) -> Self {
        let most = trial.bench.engine.settings.ceiling.memory;
        trial.memory =
            jury.memory_limit.map_or(trial.memory, |own| most.map_or(own, |most| most.min(own)));
        Self { jury, trial, second_choice }
    }

    /// What `attempt` makes of it. If that is not `good`, and is for its second choice, it goes over to that.
    pub fn settle<T>(
        &mut self,
        attempt: impl Fn(&mut Self) -> Result<T>,
        good: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let first = attempt(self)?;
        let Some(submission) = self.second_choice.take_if(|_| !good(&first)) else {
            return Ok(first);
        };
        let mut other = Self::new(self.jury, self.trial.bench.enter(&submission)?, None);
        let second = attempt(&mut other)?;
        if !good(&second) {
            return Ok(first);
        }
        *self = other;
        Ok(second)
    }

    /// Its slowest run among those that have to be fast enough, over its language's factor. Or else a
    /// verdict that it should not have got.
    pub fn slowest_run(&mut self) -> Result<Result<Duration, Verdict>> {
        self.settle(Self::time, Result::is_ok)
    }

    fn time(&mut self) -> Result<Result<Duration, Verdict>> {
        let (expectation, bench) = (&self.jury.expectation, self.trial.bench);
        if matches!(self.trial.entrant, Entrant::Unbuilt) {
            return Ok(Err(Verdict::CE));
        }
        let is_timed =
            |&number: &usize| expectation.fast_on.iter().any(|scope| scope.contains(number));
        let (numbers, mut slowest) =
            (Vec::from_iter((0..bench.tests.len()).filter(is_timed)), Ok(Duration::ZERO));
        self.trial.run(&numbers, bench.engine.provisional_time_limit(), |number, outcome| {
            let counts =
                outcome.verdict != Verdict::TLE && expectation.permits(number, outcome.verdict);
            slowest = if counts {
                slowest.map(|slowest| slowest.max(outcome.cpu_time))
            } else {
                Err(outcome.verdict)
            };
            counts
        })?;
        Ok(slowest.map(|slowest| slowest.div_f64(self.trial.time_factor)))
    }
}
