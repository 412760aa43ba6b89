//! Contests: their rules, what happens in them, who may know of it, and the standings that follow.
//! Nothing here does I/O or reads a clock.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod record;
mod rules;
mod team;

pub use record::{Clarification, Judged, Problem, Record, Scale, Submission};
pub use rules::{Contest, Medals, Phase, Scoring};
pub use team::{Group, Organization, Status, Team};
