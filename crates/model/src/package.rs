//! A problem as its author wrote it, before any code has run.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::{Definition, Diagnostic, FileId, Jury, Program, Resources, Test, Visibility, Worth};

/// What a reader makes of a problem's files. Preparing it yields a [`Problem`](crate::Problem).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Package {
    /// All that can be known without running code.
    pub definition: Definition,
    /// The limit on CPU time, or how to find one.
    pub timing: Timing,
    /// The files that have yet to be made.
    pub pending: Pending,
    /// What the problem can be checked against.
    pub jury: Jury,
}

/// Where a package's time limit comes from, and how clear of it the jury's submissions should be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// The limit, if it is given.
    pub stated: Option<Duration>,
    /// The limit is at least this many times the slowest run that has to be fast enough,
    pub multiplier: f64,
    /// and a whole number of these steps.
    pub resolution: Duration,
    /// What has to be too slow takes at least this many times the limit.
    pub safety_margin: f64,
}

impl Timing {
    /// The defaults of the ICPC's legacy format.
    pub const LEGACY: Self = Self { multiplier: 5.0, safety_margin: 2.0, ..Self::CURRENT };
    /// The defaults of its later versions.
    pub const CURRENT: Self = Self {
        stated: None,
        multiplier: 2.0,
        resolution: Duration::from_secs(1),
        safety_margin: 1.5,
    };

    /// The limit that follows from the slowest run that has to be fast enough.
    pub fn infer(&self, slowest: Duration) -> Duration {
        let steps = slowest.as_secs_f64() * self.multiplier / self.resolution.as_secs_f64();
        self.resolution.saturating_mul((steps.ceil() as u32).max(1))
    }
}

impl Default for Timing {
    fn default() -> Self {
        Self::CURRENT
    }
}

/// Test data that comes from running programs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pending {
    /// The programs that make tests, with their limits.
    pub generators: Vec<(Program, Resources)>,
    /// Their runs.
    pub generations: Vec<Generation>,
    /// The answers that the reference solution has to give.
    pub answers: BTreeSet<FileId>,
    /// What applies to a suite's tests, once the reference solution's run has shown which there are.
    pub rules: Vec<TestRule>,
}

/// Points or a visibility, for the tests whose names match a pattern.
#[derive(Debug, Clone, PartialEq)]
pub struct TestRule {
    /// A name, or the start of one up to a separator, where `*` stands for anything.
    pub pattern: String,
    /// What each is worth.
    pub points: Option<f64>,
    /// Who is told of each.
    pub visibility: Option<Visibility>,
    /// What to say if no test matches. A misspelt name must not leave a test in the open.
    pub unmatched: Diagnostic,
}

impl TestRule {
    /// Changes the tests that match.
    pub fn apply(&self, tests: &mut [&mut Test]) -> Result<(), Diagnostic> {
        let mut matching = tests.iter_mut().filter(|test| self.matches(&test.name)).peekable();
        matching.peek().ok_or_else(|| self.unmatched.clone())?;
        for test in matching {
            test.worth = self.points.map_or(test.worth, Worth::Partial);
            test.visibility = self.visibility.unwrap_or(test.visibility);
        }
        Ok(())
    }

    fn matches(&self, name: &str) -> bool {
        let ends = name.match_indices(['/', ':', '[']).map(|(end, _)| end);
        ends.chain([name.len()]).any(|end| self.matches_whole(&name[..end]))
    }

    fn matches_whole(&self, name: &str) -> bool {
        let Some((first, rest)) = self.pattern.split_once('*') else { return self.pattern == name };
        let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
        let after = |text, piece| str::split_once(text, piece).map(|(_, rest)| rest);
        between.and_then(|text| middle.split('*').try_fold(text, after)).is_some()
    }
}

impl Pending {
    /// The place of this generator, which is added if it is new.
    pub fn generator(&mut self, generator: (Program, Resources)) -> usize {
        self.generators.iter().position(|other| *other == generator).unwrap_or_else(|| {
            self.generators.push(generator);
            self.generators.len() - 1
        })
    }
}

/// One run of a generator.
#[derive(Debug, Clone, PartialEq)]
pub struct Generation {
    /// The name of the test that it makes.
    pub test: String,
    /// The generator's place among the package's.
    pub generator: usize,
    /// Its arguments.
    pub args: Vec<String>,
    /// What it reads.
    pub stdin: Option<FileId>,
    /// The file that its standard output becomes.
    pub stdout: Option<FileId>,
    /// The file that its standard error becomes.
    pub stderr: Option<FileId>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_matches_whole_names_and_what_lies_beneath_them() {
        let matches = |pattern: &str| {
            let unmatched = Diagnostic::new("", "", "");
            let rule =
                TestRule { pattern: pattern.into(), points: None, visibility: None, unmatched };
            rule.matches("tests/test_a.py::Hard::test_x[1-2]")
        };
        for pattern in ["*", "tests", "tests/test_a.py::Hard", "*::test_x", "*Ha*x[1-*]", "*[1-2]"]
        {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["", "test", "Hard", "*::Har", "*x*Hard", "*[12]"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }
}
