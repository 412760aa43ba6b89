//! Function problems. Only arguments enter the sandbox, and what comes out is compared here, as data.

mod checker;
mod dialect;
mod wire;

use std::time::Duration;

use assize_model::{Function, Outcome, Reply, Test, Verdict};

pub use self::dialect::{Starter, starter};
pub(crate) use self::dialect::{attach, harnesses};
use crate::check::Desk;
use crate::error::Result;
use crate::execute::{Attempt, Measured};
use crate::session::{Finding, Session};

/// What a runtime has for starting, on top of one test's time.
const LOADING_TIME: Duration = Duration::from_secs(2);

/// Is shown each reply that nothing is wrong with, by the places of its test and its step.
pub(crate) type Witness<'a> = &'a mut dyn FnMut(usize, usize, &Reply);

struct Caller<'a> {
    attempt: &'a Attempt<'a>,
    function: &'a Function,
    session: Session<'a>,
    serial: usize,
}

impl Attempt<'_> {
    /// Makes the calls of these tests in one process, and starts another after each that ends it.
    pub fn call(
        &self,
        function: &Function,
        tests: &[&Test],
        witness: Witness<'_>,
    ) -> Result<Vec<Measured>> {
        let mut measured = Vec::new();
        while measured.len() < tests.len() {
            let done = measured.len();
            let witness = &mut |test, step, reply: &Reply| witness(done + test, step, reply);
            match Caller::start(self, function)?.serve(&tests[done..], witness) {
                Ok(more) => measured.extend(more),
                Err(error) => {
                    let refusal = Outcome::without_run(
                        Verdict::RTE,
                        self.submission.refusal(&error).ok_or(error)?,
                    );
                    measured.resize(tests.len(), Measured::without_run(refusal));
                }
            }
        }
        Ok(measured)
    }

    /// The CPU and wall time that a submission has until it is ready.
    pub fn loading_times(&self) -> (Duration, Duration) {
        (self.limits.time + LOADING_TIME, self.bench.wall_limit(self.limits.time) + LOADING_TIME)
    }
}

impl<'a> Caller<'a> {
    fn start(attempt: &'a Attempt<'a>, function: &'a Function) -> Result<Self> {
        let (program, (cpu_time, wall_time)) = (attempt.submission, attempt.loading_times());
        let policy = attempt.policy().cpu_time(cpu_time).wall_time(wall_time);
        let command = program.with_own_files(program.command(attempt.limits)?)?;
        Ok(Self {
            attempt,
            function,
            session: Session::on_socket(attempt, &policy, command)?,
            serial: 0,
        })
    }

    /// The outcomes of as many tests as this process lasts for, which is at least one.
    fn serve(mut self, tests: &[&Test], witness: Witness<'_>) -> Result<Vec<Measured>> {
        let (limit, subject) = (self.attempt.limits.time, "before any call, the submission");
        match self.ask("", 0)? {
            Some(Reply::Returned(..)) => {}
            reply => {
                if let Some(Reply::Raised(error)) = reply {
                    self.session.give_up(Verdict::RTE, format!("raised {error}"));
                }
                return Ok(vec![
                    Measured::of_lap(self.session.end()?.outcome(subject), limit);
                    tests.len()
                ]);
            }
        }

        let (mut findings, mut fatal, mut desk) = (Vec::new(), None, Desk::default());
        for (place, test) in tests.iter().enumerate() {
            let lap = Some(self.session.lap(limit, self.attempt.bench.wall_limit(limit)));
            match self.test(test, &mut desk, &mut |step, reply| witness(place, step, reply))? {
                Ok(outcome) => findings.push(Finding { outcome, lap }),
                Err(call) => {
                    fatal = Some((call, lap));
                    break;
                }
            }
        }
        let ended = self.session.end()?;
        findings.extend(fatal.map(|(call, lap)| Finding { outcome: ended.outcome(&call), lap }));
        Ok(findings.into_iter().map(|finding| finding.measured(&ended.report, limit)).collect())
    }

    /// The outcome, or else the call that the process did not survive.
    fn test(
        &mut self,
        test: &Test,
        desk: &mut Desk,
        witness: &mut dyn FnMut(usize, &Reply),
    ) -> Result<Result<Outcome, String>> {
        let (function, steps, has_checker) =
            (self.function, test.steps(), !self.attempt.bench.definition.validators.is_empty());
        let mut outcome = Outcome::without_run(Verdict::AC, String::new());
        for (place, step) in steps.iter().enumerate() {
            let (signature, call) =
                (&function.signatures[step.callee], || function.describe(&steps[..=place]));
            self.serial += 1;
            let request = wire::request(self.serial, step.callee, signature, &step.arguments);
            let Some(reply) = self.ask(&request, step.changes.len())? else {
                return Ok(Err(call()));
            };
            let reply = function.canonical(step, reply);
            if let Some((verdict, fault)) = function.fault(step, &reply, !has_checker) {
                (outcome.verdict, outcome.message) = (verdict, format!("{} {fault}", call()));
                break;
            }
            witness(place, &reply);
            if has_checker && step.is_settled() {
                return self.consult(test, &reply, desk).map(Ok);
            }
        }
        Ok(Ok(Outcome { stderr: self.session.printed(), ..outcome }))
    }

    fn ask(&mut self, request: &str, changed: usize) -> Result<Option<Reply>> {
        let Some(line) = self.session.exchange(request.as_bytes())? else { return Ok(None) };
        let reply = wire::reply(&line, self.serial, changed);
        if reply.is_none() {
            self.session.give_up(
                Verdict::RTE,
                "wrote something other than its result to the judge, or one of millions of parts"
                    .to_owned(),
            );
        }
        Ok(reply)
    }
}
