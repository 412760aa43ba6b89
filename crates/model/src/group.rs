//! The tree of a problem's tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Check, FileId, FileSet, Rule, ScoreMode, Step, UnitTest, Visibility, Worth, tidy};

/// Tests and smaller groups, in the order in which they are judged.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// The full name, such as `secret/small`. The root's is empty.
    pub name: String,
    /// How its members' results are summed up.
    pub rule: Rule,
    /// Its members.
    pub children: Vec<Node>,
}

/// A member of a [`Group`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Node {
    /// One test.
    Test(Test),
    /// A group within the group.
    Group(Box<Group>),
}

impl From<Group> for Node {
    fn from(group: Group) -> Self {
        Self::Group(Box::new(group))
    }
}

impl Node {
    /// The best score that it can get, if there is a best.
    pub fn max_score(&self) -> Option<f64> {
        match self {
            Self::Test(test) => test.worth.most(),
            Self::Group(group) => group.rule.max_score,
        }
    }
}

impl Group {
    /// A group that passes if all its members do, and stops at the first that does not.
    pub fn new(name: impl Into<String>, children: Vec<Node>) -> Self {
        Self { name: name.into(), rule: Rule::default(), children }
    }

    /// The tests at any depth, in order. A test's place here is its number.
    pub fn tests(&self) -> Vec<&Test> {
        let nested = self.children.iter().map(|child| match child {
            Node::Test(test) => vec![test],
            Node::Group(group) => group.tests(),
        });
        nested.flatten().collect()
    }

    /// The same, to change.
    pub fn tests_mut(&mut self) -> Vec<&mut Test> {
        let nested = self.children.iter_mut().map(|child| match child {
            Node::Test(test) => vec![test],
            Node::Group(group) => group.tests_mut(),
        });
        nested.flatten().collect()
    }

    /// Has it score the sum of its tests, at every depth.
    pub fn sum_up(&mut self) {
        self.groups_mut().for_each(Self::sum_up);
        let most = self.children.iter().map(Node::max_score).sum::<Option<f64>>();
        self.rule = Rule::scoring(ScoreMode::Sum, most.map(tidy));
    }

    /// The groups directly within this one.
    pub fn groups_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.children.iter_mut().filter_map(|child| match child {
            Node::Test(_) => None,
            Node::Group(group) => Some(&mut **group),
        })
    }

    /// The groups at any depth, each before those within it.
    pub fn groups(&self) -> Vec<&Self> {
        let nested = self.children.iter().map(|child| match child {
            Node::Test(_) => Vec::new(),
            Node::Group(group) => [vec![&**group], group.groups()].concat(),
        });
        nested.flatten().collect()
    }
}

/// One input, and the means to check what a submission makes of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// The full name, such as `secret/small/01`.
    pub name: String,
    /// The input, or the file that its [`Case`] was read from.
    pub input: FileId,
    /// The answer. Where there is none, an empty one stands in.
    pub answer: Option<FileId>,
    /// What it scores.
    pub worth: Worth,
    /// Who is told of it.
    pub visibility: Visibility,
    /// The rest, which most tests share with their neighbours.
    pub setup: Arc<Setup>,
}

/// How a test is presented and checked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The submission's command-line arguments.
    pub args: Vec<String>,
    /// What the submission finds in its folder.
    pub files: FileSet,
    /// How its output is checked.
    pub check: Check,
    /// What input validators are told about it.
    pub input_args: InputArgs,
    /// What it consists of, if not of an input and an answer.
    pub case: Option<Case>,
}

/// A test that shares a run with others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Case {
    /// One call of a function; or one of a constructor, and then some of the object's methods.
    Calls(Vec<Step>),
    /// One test of a suite.
    Unit(UnitTest),
}

/// The arguments of input validators.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputArgs {
    /// The same for each.
    Same(Vec<String>),
    /// By the validator's name. The others get none.
    ByName(BTreeMap<String, Vec<String>>),
}

impl Default for InputArgs {
    fn default() -> Self {
        Self::Same(Vec::new())
    }
}

impl InputArgs {
    /// Those of one validator, which may be named with or without its extension.
    pub fn of(&self, validator: &str) -> &[String] {
        match self {
            Self::Same(args) => args,
            Self::ByName(all) => {
                let stem = validator.rsplit_once('.').map_or(validator, |(stem, _)| stem);
                all.get(validator).or(all.get(stem)).map_or(&[], Vec::as_slice)
            }
        }
    }
}

impl Test {
    /// A hidden test that is worth what one of a problem without scores is.
    pub fn new(name: String, input: FileId, answer: Option<FileId>, setup: Arc<Setup>) -> Self {
        let (worth, visibility) = (Worth::default(), Visibility::Hidden);
        Self { name, input, answer, worth, visibility, setup }
    }

    /// Its calls, in a function problem.
    pub fn steps(&self) -> &[Step] {
        match &self.setup.case {
            Some(Case::Calls(steps)) => steps,
            _ => &[],
        }
    }

    /// What its suite says of it, if it is part of one.
    pub fn unit(&self) -> Option<&UnitTest> {
        match &self.setup.case {
            Some(Case::Unit(unit)) => Some(unit),
            _ => None,
        }
    }

    /// What people know it by.
    pub fn title(&self) -> &str {
        self.unit().and_then(|unit| unit.title.as_deref()).unwrap_or(&self.name)
    }

    /// Whether any submission is bound to do the same on both, as on linked copies.
    pub fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&*self.setup, &*other.setup);
        (self.input, self.answer) == (other.input, other.answer)
            && ours.case.is_none()
            && (&ours.args, &ours.files, &ours.check)
                == (&theirs.args, &theirs.files, &theirs.check)
    }
}
