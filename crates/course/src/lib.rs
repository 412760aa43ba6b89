//! Courses: who is in them, the rules of their assignments, and the grades that follow. No grade is stored, so none
//! goes stale when a date, an extension or a test changes. Nothing here does I/O or reads a clock.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod assignment;
mod grade;
mod ledger;
mod person;
mod progress;
mod spread;

pub use assignment::{Assignment, Counts, Penalty, Period, Rules};
pub use grade::{Grade, Scored};
pub use ledger::{Attempt, Dossier, Extension, Judged, Ledger, Mark};
pub use person::{Identity, Person, Rank};
pub use progress::{Progress, Stage};
pub use spread::Spread;
