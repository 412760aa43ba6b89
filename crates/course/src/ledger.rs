//! What has happened in a course, by assignment and by student.

use std::collections::HashMap;

use assize_model::{Verdict, Visibility};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A submission, as its grade needs it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Attempt {
    /// Its id.
    pub id: i64,
    /// When the server had received all of it.
    pub time: Timestamp,
    /// Whether staff have set it aside.
    pub is_struck: bool,
    /// Its current result, once it has one.
    pub judged: Option<Judged>,
}

/// The gist of a judgement.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Judged {
    /// Its id.
    pub id: i64,
    /// That of the problem's version.
    pub version: i64,
    /// The verdict.
    pub verdict: Verdict,
    /// The same, as far as the tests that are visible at once give it away.
    pub open_verdict: Option<Verdict>,
    /// The score.
    pub score: f64,
    /// The best on that version, if there is a best.
    pub full_score: Option<f64>,
    /// The latest visibility among that version's tests.
    pub secrecy: Visibility,
}

/// More time or more attempts for one student. It never leaves them with less than the class has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extension {
    /// Their own due date.
    pub due: Option<Timestamp>,
    /// Their own last moment for late work.
    pub late: Option<Timestamp>,
    /// How many more attempts they have.
    pub attempts: u32,
}

/// What staff have added by hand.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// It may be negative.
    pub points: Option<f64>,
    /// For the student.
    pub comment: String,
}

/// One student's part in one assignment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dossier {
    /// What they have handed in, alone or with partners, from the first.
    pub attempts: Vec<Attempt>,
    /// Their extension.
    pub extension: Option<Extension>,
    /// Their mark.
    pub mark: Option<Mark>,
    /// A number that their partners have too.
    pub team: Option<i64>,
}

/// Dossiers, by the ids of their assignments and then of their accounts.
#[derive(Debug, Clone, Default)]
pub struct Ledger(HashMap<i64, HashMap<i64, Dossier>>);

impl Attempt {
    /// Whether it uses one of its authors' attempts. One that did not build does not, nor one that met an error of ours.
    pub fn is_spent(&self) -> bool {
        !self.is_struck
            && self.judged.is_none_or(|judged| !matches!(judged.verdict, Verdict::CE | Verdict::JE))
    }
}

impl Ledger {
    /// It is empty if nothing has happened.
    pub fn dossier(&self, assignment: i64, account: i64) -> &Dossier {
        static BLANK: Dossier =
            Dossier { attempts: Vec::new(), extension: None, mark: None, team: None };
        self.0.get(&assignment).and_then(|all| all.get(&account)).unwrap_or(&BLANK)
    }

    /// The same, to fill in.
    pub fn entry(&mut self, assignment: i64, account: i64) -> &mut Dossier {
        self.0.entry(assignment).or_default().entry(account).or_default()
    }

    /// The ids of those whom somebody works with.
    pub fn partners(&self, assignment: i64, account: i64) -> Vec<i64> {
        let Some(team) = self.dossier(assignment, account).team else { return Vec::new() };
        let all = self.0.get(&assignment).into_iter().flatten();
        let others = all.filter(|(id, other)| **id != account && other.team == Some(team));
        let mut ids = Vec::from_iter(others.map(|(id, _)| *id));
        ids.sort_unstable();
        ids
    }

    /// Every attempt at an assignment, once for each of its authors.
    pub fn attempts_mut(&mut self, assignment: i64) -> impl Iterator<Item = &mut Attempt> {
        self.0.get_mut(&assignment).into_iter().flatten().flat_map(|(_, one)| &mut one.attempts)
    }
}
