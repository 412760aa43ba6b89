//! A judgement, as it happens.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anstyle::Style;
use assize_judge::{Event, Sources};
use assize_model::{Bytes, Definition, Judgement, Outcome, Problem, Seconds, Verdict};

use super::{BAD, BOLD, DIM, GOOD, ODD, Spinner, hanging};

const WIDEST_NAME: usize = 40;
/// How much of a failed test's standard error is shown. The JSON has more.
const STDERR_LINES: usize = 12;
const STDERR_WIDTH: usize = 200;

pub struct JudgingView {
    spinner: Spinner,
    /// Standard output is kept for JSON.
    quiet: bool,
    name_width: usize,
    tests: usize,
    tested: AtomicUsize,
}

impl JudgingView {
    pub fn new(problem: &Definition, quiet: bool) -> Self {
        let tests = problem.root.tests();
        let widest = tests.iter().map(|test| test.name.chars().count()).max().unwrap_or(0);
        let (spinner, name_width) = (Spinner::new(), widest.min(WIDEST_NAME));
        Self { spinner, quiet, name_width, tests: tests.len(), tested: AtomicUsize::new(0) }
    }

    fn print(&self, lines: impl FnOnce() -> String) {
        if !self.quiet {
            self.spinner.above(|| super::out(lines()));
        }
    }

    pub fn begin(&self, problem: &Problem, submission: &Sources) {
        let Problem { definition, time_limit } = problem;
        let version = submission.toolchain().ok().and_then(|toolchain| toolchain.version());
        let language = format!("{} {}", submission.language().name, version.unwrap_or_default());
        self.print(|| {
            format!(
                "{BOLD}{}{BOLD:#}  {DIM}{}, {}, {}, {}{DIM:#}\n",
                hanging(&definition.name, 0),
                count(self.tests),
                Seconds(*time_limit),
                definition.limits.memory,
                language.trim_end(),
            )
        });
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Warning(diagnostic) => self.spinner.above(|| super::warning(&diagnostic)),
            Event::Timing { submission } => {
                self.spinner.say(format!("Finding the time limit: {submission}"));
            }
            Event::TimeLimitInferred { limit, slowest } => self.spinner.above(|| {
                let (limit, slowest) = (Seconds(limit), time(slowest));
                super::err(format_args!("{DIM}The time limit is {limit}: accepted submissions take up to {slowest}.{DIM:#}"));
            }),
            Event::Building => self.spinner.say("Building".to_owned()),
            Event::Testing => self.spinner.say(format!("Test 1 of {}", self.tests)),
            Event::Tested { name, outcome } => {
                self.print(|| self.test_lines(&name, &outcome));
                let next = self.tested.fetch_add(1, Ordering::Relaxed) + 2;
                self.spinner.say(format!("Test {} of {}", next.min(self.tests), self.tests));
            }
        }
    }

    fn test_lines(&self, name: &str, outcome: &Outcome) -> String {
        let Outcome { verdict, cpu_time, memory, message, stderr, .. } = outcome;
        let (style, width) = (style(*verdict), self.name_width);
        let (name, time, memory) = (hanging(name, 0), time(*cpu_time), mebibytes(*memory));
        let mut lines =
            format!("  {name:width$}  {style}{verdict:3}{style:#}  {time:>7}  {memory:>10}");
        if *verdict != Verdict::AC && !message.is_empty() {
            lines += &format!("  {}", hanging(message, 6));
        }
        for line in abridged(stderr) {
            lines += &format!("\n    {DIM}│ {line}{DIM:#}");
        }
        lines
    }

    pub fn end(&self, judgement: &Judgement) {
        self.spinner.clear();
        let (verdict, said) = (judgement.verdict, judgement.compile_output.trim_end());
        let style = style(verdict);
        let title = format!("{style}{}{style:#}", verdict.title());
        if verdict == Verdict::CE {
            return self.print(|| format!("{said}\n\n{title}"));
        }
        if !said.is_empty() {
            self.print(|| format!("\n{DIM}The compiler said:\n{said}{DIM:#}"));
        }

        let outcomes = || judgement.outcomes().map(|(_, outcome)| outcome);
        let passed = outcomes().filter(|outcome| outcome.verdict == Verdict::AC).count();
        let summary = match judgement.outcomes().find(|(_, outcome)| outcome.verdict != Verdict::AC)
        {
            Some((name, _)) => {
                let skipped = match self.tests - outcomes().count() {
                    0 => String::new(),
                    skipped => format!(", {skipped} skipped (--all runs them)"),
                };
                format!(
                    " on {}: {passed} of {} passed{skipped}",
                    hanging(name, 0),
                    count(self.tests)
                )
            }
            None => {
                let slowest = outcomes().map(|outcome| outcome.cpu_time).max().unwrap_or_default();
                let largest = outcomes().map(|outcome| outcome.memory).max().unwrap_or_default();
                format!(
                    ": {} passed, in at most {} and {}",
                    count(passed),
                    time(slowest),
                    mebibytes(largest)
                )
            }
        };
        self.print(|| format!("\n{title}{summary}"));
    }
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::AC => GOOD,
        Verdict::TLE | Verdict::MLE | Verdict::OLE => ODD,
        _ => BAD,
    }
}

fn count(tests: usize) -> String {
    format!("{tests} test{}", if tests == 1 { "" } else { "s" })
}

fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..0.009_95 => format!("{:.1} ms", seconds * 1000.0),
        seconds @ ..0.9995 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{seconds:.2} s"),
    }
}

fn mebibytes(memory: Bytes) -> String {
    format!("{:.1} MiB", memory.0 as f64 / Bytes::mib(1).0 as f64)
}

/// The first and last lines: some runtimes name an exception first, and some last.
fn abridged(text: &str) -> Vec<String> {
    let shorten = |line: &str| match line.char_indices().nth(STDERR_WIDTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    };
    let mut lines: Vec<_> = text.trim_matches('\n').lines().map(shorten).collect();
    if lines.len() > STDERR_LINES {
        lines.splice(STDERR_LINES / 2..lines.len() - STDERR_LINES / 2, ["…".to_owned()]);
    }
    lines
}
