//! A judgement, as it happens.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use assize_formats::figures::{count, out_of, time};
use assize_judge::{Event, Submission};
use assize_model::{
    Bytes, Definition, GroupResult, Judgement, Outcome, Seconds, TestResult, Verdict, View, Viewer,
};

use super::{BAD, BOLD, DIM, Spinner, hanging, style};

const WIDEST_NAME: usize = 60;
/// How much of a failed test's standard error is shown. The JSON has more.
const STDERR_LINES: usize = 12;
const STDERR_WIDTH: usize = 200;

pub struct JudgingView<'a> {
    spinner: Spinner,
    problem: &'a Definition,
    viewer: Viewer,
    /// The names of the tests that its reader may see.
    shown: HashSet<&'a str>,
    /// Standard output is kept for JSON.
    quiet: bool,
    name_width: usize,
    tests: usize,
    tested: AtomicUsize,
}

impl<'a> JudgingView<'a> {
    pub fn new(spinner: Spinner, problem: &'a Definition, viewer: Viewer, quiet: bool) -> Self {
        let tests = problem.root.tests();
        let shown: HashSet<_> =
            tests.iter().filter(|test| viewer.sees(test)).map(|test| &*test.name).collect();
        let name_width =
            shown.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
        Self {
            spinner,
            problem,
            viewer,
            shown,
            quiet,
            name_width,
            tests: tests.len(),
            tested: AtomicUsize::new(0),
        }
    }

    fn print(&self, lines: impl FnOnce() -> String) {
        if !self.quiet {
            self.spinner.above(|| super::out(lines()));
        }
    }

    pub fn begin(&self, submission: &Submission, time_limit: Duration) {
        let definition = self.problem;
        let conditions = submission.sources().map_or(String::new(), |sources| {
            let version = sources.toolchain().ok().and_then(|toolchain| toolchain.version());
            let language = format!("{} {}", sources.language().name, version.unwrap_or_default());
            format!(
                ", {}, {}, {}",
                Seconds(time_limit),
                definition.limits.memory,
                language.trim_end()
            )
        });
        let name = hanging(&definition.name, 0);
        self.print(|| {
            format!("{BOLD}{name}{BOLD:#}  {DIM}{}{conditions}{DIM:#}\n", count(self.tests, "test"))
        });
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Testing => self.spinner.say(format!("Test 1 of {}", self.tests)),
            Event::Tested { name, result } => {
                let is_open = self.viewer == Viewer::STAFF || result.outcome.verdict != Verdict::JE;
                if is_open && self.shown.contains(&*name) {
                    self.print(|| self.test_lines(&name, &result));
                }
                let next = self.tested.fetch_add(1, Ordering::Relaxed) + 2;
                self.spinner.say(format!("Test {} of {}", next.min(self.tests), self.tests));
            }
            other => self.spinner.follow(other),
        }
    }

    fn test_lines(&self, name: &str, result: &TestResult) -> String {
        let Outcome { verdict, cpu_time, memory, message, stderr, award, .. } = &*result.outcome;
        let (style, width) = (style(*verdict), self.name_width);
        let (name, time, memory) = (hanging(name, 0), time(*cpu_time), mebibytes(*memory));
        let mut lines =
            format!("  {name:width$}  {style}{verdict:3}{style:#}  {time:>7}  {memory:>10}");
        if self.problem.scored && award.is_some() {
            lines += &format!("  scores {}", result.score);
        }
        if *verdict != Verdict::AC && !message.is_empty() {
            lines += &format!("  {}", hanging(message, 6));
        }
        for line in abridged(stderr) {
            lines += &format!("\n    {DIM}│ {line}{DIM:#}");
        }
        lines
    }

    pub fn end(&self, view: &View<'_>) {
        self.spinner.clear();
        let Some(judgement) = view.whole else { return self.print(|| partial_summary(view)) };
        let (verdict, said) = (judgement.verdict, judgement.compile_output.trim_end());
        let style = style(verdict);
        let title = format!("{style}{}{style:#}", verdict.title());
        if verdict == Verdict::CE {
            return self.print(|| format!("{said}\n\n{title}"));
        }
        if !said.is_empty() {
            self.print(|| format!("\n{DIM}The compiler said:\n{said}{DIM:#}"));
        }

        if self.problem.scored && !judgement.groups.is_empty() {
            self.print(|| self.group_lines(judgement));
        }
        self.print(|| format!("\n{title}{}", self.summary(self.problem, judgement)));
    }

    fn group_lines(&self, judgement: &Judgement) -> String {
        let width = judgement
            .groups
            .iter()
            .map(|group| group.name.chars().count())
            .max()
            .unwrap_or(0)
            .min(WIDEST_NAME);
        let line = |group: &GroupResult| {
            let (style, verdict) = group
                .verdict
                .map_or((DIM, "-".to_owned()), |verdict| (style(verdict), verdict.to_string()));
            format!(
                "\n  {:width$}  {style}{verdict:3}{style:#}  {}",
                hanging(&group.name, 0),
                out_of(group.score, group.max_score)
            )
        };
        judgement.groups.iter().map(line).collect()
    }

    /// What follows the verdict's title.
    fn summary(&self, problem: &Definition, judgement: &Judgement) -> String {
        let outcomes = || judgement.outcomes().map(|(_, outcome)| outcome);
        let passed = outcomes().filter(|outcome| outcome.verdict == Verdict::AC).count();
        let culprit = judgement.outcomes().find(|(_, outcome)| {
            outcome.verdict == judgement.verdict && outcome.verdict != Verdict::AC
        });
        let place = culprit.map_or(String::new(), |(number, _)| {
            format!(" on {}", hanging(&problem.root.tests()[number].name, 0))
        });
        let score = match self.problem.scored {
            true => format!("scores {}, ", out_of(judgement.score, problem.root.rule.max_score)),
            false => String::new(),
        };
        let tests = count(self.tests, "test");
        let slowest = outcomes().map(|outcome| outcome.cpu_time).max().unwrap_or_default();
        let largest = outcomes().map(|outcome| outcome.memory).max().unwrap_or_default();
        let details = match self.tests - outcomes().count() {
            _ if !judgement.message.is_empty() => {
                return format!(": {}", hanging(&judgement.message, 2));
            }
            _ if passed == self.tests && judgement.language.is_none() => format!("{tests} passed"),
            _ if passed == self.tests => {
                format!("{tests} passed, in at most {} and {}", time(slowest), mebibytes(largest))
            }
            0 => format!("{passed} of {tests} passed"),
            skipped => format!("{passed} of {tests} passed, {skipped} skipped (--all runs them)"),
        };
        format!("{place}: {score}{details}")
    }
}

/// For a reader from whom tests are concealed.
fn partial_summary(view: &View<'_>) -> String {
    if view.verdict == Some(Verdict::CE) {
        return format!(
            "{}\n\n{BAD}{}{BAD:#}",
            view.compile_output.trim_end(),
            Verdict::CE.title()
        );
    }
    let passed = view
        .tests
        .iter()
        .filter_map(|shown| shown.result)
        .filter(|result| result.outcome.verdict == Verdict::AC);
    let rest = format!("{} not shown, and so neither is the score", count(view.concealed, "test"));
    match view.tests.len() {
        0 => rest,
        all => format!(
            "\n{BOLD}{} of {}{BOLD:#} passed; {rest}",
            passed.count(),
            count(all, "visible test")
        ),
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
