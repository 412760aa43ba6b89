//! From outcomes to a judgement: which tests are needed, and what they add up to.
//!
//! This walks the tree in order and asks for one outcome at a time, so its result cannot depend on
//! how many tests run at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crate::scoring::exceeds;
use crate::{
    Aggregation, Grade, Group, GroupResult, Judgement, Node, Outcome, Stop, Test, TestResult,
    Verdict, tidy,
};

/// Whoever can run code on a tally's behalf.
pub trait Examiner {
    /// Why it could not.
    type Error;

    /// What the submission does on the test with this number. Numbers only grow.
    fn outcome(&mut self, number: usize) -> Result<Arc<Outcome>, Self::Error>;

    /// What the problem's grader makes of a group's members, or what is wrong with the grader.
    fn grade(
        &mut self,
        args: &[String],
        members: &[Grade],
    ) -> Result<Result<Grade, String>, Self::Error>;

    /// Learns of each result, in order.
    fn tested(&mut self, test: &Test, result: &TestResult);
}

/// What to do about tests that can no longer change the verdict or the score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Extent {
    /// Skip them.
    Needed,
    /// Run them, until one test takes too long.
    UntilTimeout,
    /// Run them.
    All,
}

impl Judgement {
    /// That of a submission which has yet to build.
    pub fn unbuilt(
        root: &Group,
        language: Option<String>,
        time_limit: Duration,
        compile_output: String,
    ) -> Self {
        let skipped = |group: &Group| GroupResult {
            name: group.name.clone(),
            verdict: None,
            score: 0.0,
            max_score: group.rule.max_score,
        };
        Self {
            verdict: Verdict::CE,
            score: 0.0,
            message: String::new(),
            language,
            time_limit,
            compile_output,
            groups: root.groups().into_iter().map(skipped).collect(),
            tests: vec![None; root.tests().len()],
        }
    }

    /// Fills in an [`unbuilt`](Self::unbuilt) judgement of the same `root`.
    pub fn tally<E: Examiner>(
        self,
        root: &Group,
        extent: Extent,
        examiner: &mut E,
    ) -> Result<Self, E::Error> {
        let mut tally = Tally {
            judgement: self,
            examiner,
            extent,
            tests: 0,
            groups: 0,
            failures: HashMap::new(),
        };
        let Grade { verdict, score } = tally.group(root)?.grade;
        Ok(Self { verdict, score, ..tally.judgement })
    }
}

struct Tally<'a, E> {
    judgement: Judgement,
    examiner: &'a mut E,
    extent: Extent,
    /// How many tests and groups lie behind us.
    tests: usize,
    groups: usize,
    /// For each group in which a test failed or was skipped, the verdict that is to blame.
    failures: HashMap<&'a str, Verdict>,
}

struct Member {
    grade: Grade,
    /// The verdict of its first test that failed, which its own verdict may hide.
    failure: Option<Verdict>,
}

const BROKEN: Grade = Grade { verdict: Verdict::JE, score: 0.0 };

impl<'a, E: Examiner> Tally<'a, E> {
    fn group(&mut self, group: &'a Group) -> Result<Member, E::Error> {
        let (mut grades, mut failure, mut stopped_by) = (Vec::new(), None, None);
        for child in &group.children {
            let member = self.member(child, stopped_by)?;
            let counts = !matches!(child, Node::Group(inner) if !inner.rule.counts);
            if stopped_by.is_some() || !counts {
                continue;
            }
            let verdict = member.grade.verdict;
            let stops = match group.rule.stop {
                Stop::Never => false,
                Stop::AtFailure => true,
                Stop::AtFailedPretest => child.max_score() == Some(0.0),
            };
            if verdict == Verdict::JE || stops && verdict != Verdict::AC {
                stopped_by = Some(verdict);
            }
            failure = failure.or(member.failure);
            grades.push(member.grade);
        }
        let grade =
            if stopped_by == Some(Verdict::JE) { BROKEN } else { self.grade(group, &grades)? };
        Ok(Member { grade, failure })
    }

    /// `stopped_by` is the verdict that has made this member needless.
    fn member(&mut self, node: &'a Node, stopped_by: Option<Verdict>) -> Result<Member, E::Error> {
        let group = match node {
            Node::Test(test) => return self.test(test, stopped_by),
            Node::Group(group) => group,
        };
        let place = self.groups;
        self.groups += 1;
        let unmet = group.rule.requires.iter().find_map(|name| self.failures.get(&**name)).copied();
        let mut member = match stopped_by.or(unmet) {
            Some(verdict) if self.extent == Extent::Needed => {
                let inner = group.groups();
                self.failures.extend(inner.iter().map(|inner| (&*inner.name, verdict)));
                (self.groups, self.tests) =
                    (self.groups + inner.len(), self.tests + group.tests().len());
                Member::skipped(verdict)
            }
            _ => {
                let member = self.group(group)?;
                let result = &mut self.judgement.groups[place];
                (result.verdict, result.score) = (Some(member.grade.verdict), member.grade.score);
                member
            }
        };
        if let Some(verdict) = unmet {
            self.judgement.groups[place].score = 0.0;
            member = Member::skipped(verdict);
        }
        self.failures.extend(stopped_by.or(member.failure).map(|verdict| (&*group.name, verdict)));
        Ok(member)
    }

    fn test(&mut self, test: &Test, stopped_by: Option<Verdict>) -> Result<Member, E::Error> {
        let number = self.tests;
        self.tests += 1;
        if let (Some(verdict), Extent::Needed) = (stopped_by, self.extent) {
            return Ok(Member::skipped(verdict));
        }
        let mut outcome = self.examiner.outcome(number)?;
        let score = test.worth.score(outcome.verdict, outcome.award).unwrap_or_else(|fault| {
            let outcome = Arc::make_mut(&mut outcome);
            (outcome.verdict, outcome.message) = (Verdict::JE, format!("the validator {fault}"));
            0.0
        });
        let (verdict, result) = (outcome.verdict, TestResult { outcome, score: tidy(score) });
        if (verdict, self.extent) == (Verdict::TLE, Extent::UntilTimeout) {
            self.extent = Extent::Needed;
        }
        self.examiner.tested(test, &result);
        self.judgement.tests[number] = Some(result);
        let failure = Some(verdict).filter(|&verdict| verdict != Verdict::AC);
        Ok(Member { grade: Grade { verdict, score }, failure })
    }

    fn grade(&mut self, group: &Group, members: &[Grade]) -> Result<Grade, E::Error> {
        let rule = &group.rule;
        let grade = match &rule.aggregation {
            Aggregation::BuiltIn(modes) => Ok(modes.grade(members, rule.max_score)),
            Aggregation::Grader(args) => self.examiner.grade(args, members)?,
        };
        let checked = grade.and_then(|Grade { verdict, score }| {
            let above = rule.max_score.filter(|&most| exceeds(score, most));
            let below = rule.min_score.filter(|&least| exceeds(least, score));
            match (rule.rejected_score, above.or(below)) {
                (Some(score), _) if verdict != Verdict::AC => Ok(Grade { verdict, score }),
                (_, Some(bound)) if rule.counts => {
                    Err(format!("the score {score} is beyond the bound of {bound}"))
                }
                _ => Ok(Grade { verdict, score }),
            }
        });
        Ok(checked.unwrap_or_else(|fault| {
            let name = if group.name.is_empty() { "the whole problem" } else { &group.name };
            if self.judgement.message.is_empty() {
                self.judgement.message = format!("for {name}, {fault}");
            }
            BROKEN
        }))
    }
}

impl Member {
    fn skipped(verdict: Verdict) -> Self {
        Self { grade: Grade { verdict, score: 0.0 }, failure: Some(verdict) }
    }
}
