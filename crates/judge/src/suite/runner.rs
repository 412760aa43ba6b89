//! Following a runner of ours, which tells of each test in lines of JSON on its standard output.

use std::io::{Seek, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use assize_model::{
    Award, Diagnostic, Habits, LeaderboardEntry, Outcome, Resources, Verdict, printable,
};
use assize_sandbox::{Command, Handle, Input, Output, Policy};
use serde::Deserialize;

use super::{Heading, Round, Tried};
use crate::error::{Doing, Result};
use crate::executable::{Executable, STDERR_KEPT};
use crate::execute::Attempt;
use crate::run::Run;
use crate::schedule::side_by_side;
use crate::session::{Ended, Finding, Session};

/// The file that tells a runner what to do. It removes that before any other code runs.
const PLAN: &str = "assize-plan";
/// What a framework has for itself, on top of the submission's time.
const OWN_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    Begin(Heading),
    End(End),
    /// The tests whose ids start like this cannot be run.
    Broken {
        id: String,
        message: String,
    },
    /// The other side of the bridge has gone, or has broken its rules in this way.
    Lost {
        reason: Option<String>,
        is_excess: bool,
    },
    /// No test can be run, and that is not the submission's doing.
    Fault {
        message: String,
        remedy: String,
    },
    Done(Option<Habits>),
}

#[derive(Deserialize)]
struct End {
    status: Status,
    message: String,
    printed: Option<String>,
    score: Option<f64>,
    leaderboard: Option<LeaderboardEntry>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
    Error,
    Skipped,
}

struct Follower<'a> {
    attempt: &'a Attempt<'a>,
    /// The submission, if that has a run of its own.
    student: Option<Handle>,
    round: Round,
    findings: Vec<(Heading, Finding, bool)>,
    current: Option<(Heading, usize)>,
    lost: Option<Option<(Verdict, String)>>,
    is_done: bool,
}

/// `policy` is the submission's. With a `tester`, the two are joined by a socket, and share nothing else.
pub(super) fn run(
    attempt: &Attempt<'_>,
    policy: Policy,
    plan: &[u8],
    tester: Option<&Executable>,
) -> Result<Round> {
    let (bench, (cpu_time, wall_time)) = (attempt.bench, attempt.loading_times());
    let file = tempfile::tempfile_in(bench.engine.workspace.path())
        .and_then(|mut file| file.write_all(plan).and_then(|()| file.rewind()).map(|()| file));
    let file = file.doing("write a suite's plan")?;
    let start = |attempt, policy: Policy, command: Command| {
        let policy = policy.cpu_time(cpu_time + OWN_TIME * 2).wall_time(wall_time + OWN_TIME * 4);
        Session::on_stdout(attempt, &policy, command.file(PLAN, file))
    };
    let (program, mut follower) = (attempt.submission, Follower::new(attempt));
    let command = program.with_own_files(program.command(attempt.limits)?)?;
    let Some(tester) = tester else {
        let ended = follower.follow(start(attempt, policy, command)?)?;
        return Ok(follower.finish(ended, None));
    };

    let (ours, theirs) = UnixStream::pair().doing("make a socket")?;
    let command = command
        .stdin(Input::socket(theirs))
        .stdout(Output::capture(STDERR_KEPT))
        .stderr_to_stdout();
    let policy = policy.cpu_time(cpu_time).wall_time(wall_time + OWN_TIME * 2);
    let student = Run::start(&bench.engine.sandbox, &policy, command, attempt.cancel)?;
    let handle = follower.student.insert(student.handle()).clone();
    // A submission's small memory limit is not meant for the framework.
    let memory = attempt.limits.memory.max(bench.definition.limits.validation.memory);
    let testing =
        Attempt { submission: tester, limits: Resources { memory, ..attempt.limits }, ..*attempt };
    let (student, tester) = side_by_side(
        || student.wait(),
        || {
            let session = tester.command(testing.limits).and_then(|command| {
                start(&testing, testing.policy(), command.stdin(Input::socket(ours)))
            });
            let ended = session.and_then(|session| follower.follow(session));
            // One that has closed its end is on its way out, or else meets its limits.
            if ended.is_err() || follower.lost != Some(None) {
                handle.kill();
            }
            ended
        },
    );
    let mut student = student?;
    student.stderr = std::mem::take(&mut student.stdout);
    Ok(follower.finish(tester?, Some(Ended::new(student, program, attempt.limits))))
}

impl<'a> Follower<'a> {
    fn new(attempt: &'a Attempt<'a>) -> Self {
        Self {
            attempt,
            student: None,
            round: Round::default(),
            findings: Vec::new(),
            current: None,
            lost: None,
            is_done: false,
        }
    }

    fn follow(&mut self, mut session: Session<'_>) -> Result<Ended> {
        let limit = self.attempt.limits.time;
        let (wall_limit, most) =
            (self.attempt.bench.wall_limit(limit), self.attempt.bench.tests.len());
        let extra = if self.student.is_some() { OWN_TIME } else { Duration::ZERO };
        while let Some(line) = session.exchange(&[])? {
            // Each test buys time, so there cannot be more than the problem has.
            let has_room = most == 0 || self.findings.len() + self.round.excuses.len() <= most * 2;
            match (serde_json::from_slice(&line).ok().filter(|_| has_room), self.current.take()) {
                (Some(Message::Begin(heading)), None) => {
                    self.student.iter().for_each(|student| student.lap(limit, wall_limit));
                    self.current = Some((heading, session.lap(limit + extra, wall_limit + extra)));
                }
                (Some(Message::End(end)), Some((heading, lap))) => {
                    let was_skipped = end.status == Status::Skipped;
                    self.findings.push((
                        heading,
                        Finding { outcome: end.outcome(), lap: Some(lap) },
                        was_skipped,
                    ));
                }
                (Some(Message::Broken { id, message }), None) => {
                    self.round.excuses.push((
                        id,
                        Outcome::without_run(Verdict::RTE, printable(message.as_bytes())),
                    ));
                }
                (Some(Message::Fault { message, remedy }), None) if most == 0 => {
                    return Err(Diagnostic::new(
                        &self.attempt.bench.definition.name,
                        message,
                        remedy,
                    )
                    .into());
                }
                (Some(Message::Fault { message, .. }), None) => {
                    self.round
                        .excuses
                        .push((String::new(), Outcome::without_run(Verdict::JE, message)));
                }
                (Some(Message::Done(habits)), None) => {
                    (self.round.habits, self.is_done) = (habits.unwrap_or_default(), true);
                    break;
                }
                (Some(Message::Lost { reason, is_excess }), current) => {
                    let verdict = if is_excess { Verdict::OLE } else { Verdict::RTE };
                    (self.current, self.lost) =
                        (current, Some(reason.map(|reason| (verdict, reason))));
                    break;
                }
                (_, current) => {
                    self.current = current;
                    session.give_up(
                        Verdict::RTE,
                        "wrote something other than results to the judge".to_owned(),
                    );
                }
            }
        }
        session.end()
    }

    fn finish(mut self, runner: Ended, student: Option<Ended>) -> Round {
        let ending = match (&student, self.lost) {
            (None, _) => runner.outcome("the submission"),
            (Some(_), Some(Some((verdict, reason)))) => {
                Outcome::without_run(verdict, format!("the submission {reason}"))
            }
            (Some(student), Some(None)) => student.outcome("the submission"),
            (Some(_), None) => runner.outcome("the test itself"),
        };
        if let Some((heading, lap)) = self.current {
            self.round.was_cut_short = true;
            self.findings.push((heading, Finding { outcome: ending, lap: Some(lap) }, false));
        } else if !self.is_done {
            self.round.was_cut_short = !self.findings.is_empty();
            let message = format!("before this test, {}", ending.message);
            self.round.excuses.push((String::new(), Outcome { message, ..ending }));
        }
        let (report, limit) = (student.unwrap_or(runner).report, self.attempt.limits.time);
        let tried = |(heading, finding, was_skipped): (_, Finding, _)| Tried {
            heading,
            measured: finding.measured(&report, limit),
            was_skipped,
        };
        Round { tried: self.findings.into_iter().map(tried).collect(), ..self.round }
    }
}

impl End {
    fn outcome(self) -> Outcome {
        let (verdict, message) = match self.status {
            Status::Passed => (Verdict::AC, self.message),
            Status::Error if self.score.is_none() => (Verdict::RTE, self.message),
            Status::Failed | Status::Error => (Verdict::WA, self.message),
            Status::Skipped => (Verdict::WA, super::SKIPPED.to_owned()),
        };
        Outcome {
            award: self.score.filter(|_| self.status != Status::Skipped).map(Award::Points),
            stderr: printable(self.printed.unwrap_or_default().as_bytes()),
            leaderboard: self.leaderboard.map(Box::new),
            ..Outcome::without_run(verdict, printable(message.as_bytes()))
        }
    }
}
