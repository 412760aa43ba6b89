//! The people of a course.

use serde::{Deserialize, Serialize};

/// Each may do all that those before it may, and only in their own course.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Hands work in, and sees their own.
    Student,
    /// Sees all work and all tests, marks, and gives extensions.
    Assistant,
    /// Also sets assignments, enrols people, regrades and publishes.
    Teacher,
}

impl Rank {
    /// From the lowest.
    pub const ALL: [Self; 3] = [Self::Student, Self::Assistant, Self::Teacher];

    /// As it is stored and shown.
    pub fn name(self) -> &'static str {
        match self {
            Self::Student => "student",
            Self::Assistant => "assistant",
            Self::Teacher => "teacher",
        }
    }

    /// The reverse.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|rank| rank.name() == name)
    }
}

/// What a course knows somebody by. All but the name may be empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// Their full name.
    pub name: String,
    /// Their address.
    pub email: String,
    /// The id that their school has given them.
    pub student_id: String,
    /// The number that Canvas knows them by.
    pub canvas_id: String,
    /// Their part of the class.
    pub section: String,
}

/// Somebody who is enrolled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Person {
    /// Their account's id.
    pub account: i64,
    /// Its name.
    pub login: String,
    /// What they may do.
    pub rank: Rank,
    /// Who they are.
    pub identity: Identity,
}

impl Identity {
    /// What the two have in common, of the things that only one person can have.
    pub fn shares(&self, other: &Self) -> Option<&'static str> {
        let pairs = [
            ("student id", &self.student_id, &other.student_id),
            ("email address", &self.email, &other.email),
            ("Canvas id", &self.canvas_id, &other.canvas_id),
        ];
        let same = pairs.into_iter().find(|(_, a, b)| !a.is_empty() && a.eq_ignore_ascii_case(b));
        same.map(|(what, ..)| what)
    }

    /// This, with what it leaves empty taken from `old`, and an id's zeros if a spreadsheet has dropped them.
    pub fn or(self, old: &Self) -> Self {
        let or = |new: String, old: &str| if new.is_empty() { old.to_owned() } else { new };
        let has_lost_zeros = old.student_id.trim_start_matches('0') == self.student_id;
        let student_id = if has_lost_zeros { String::new() } else { self.student_id };
        Self {
            name: or(self.name, &old.name),
            email: or(self.email, &old.email),
            student_id: or(student_id, &old.student_id),
            canvas_id: or(self.canvas_id, &old.canvas_id),
            section: or(self.section, &old.section),
        }
    }
}
