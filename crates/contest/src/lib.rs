//! Contests: their rules, what happens in them, who may know of it, and the standings that follow.
//! Nothing here does I/O or reads a clock.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod balloons;
mod names;
mod obstacles;
mod record;
mod reltime;
mod reveal;
mod rules;
mod scale;
mod standings;
mod team;
mod view;

pub use balloons::Balloon;
pub use names::{collate, is_key, key_of, label_of};
pub use obstacles::Obstacle;
pub use record::{Clarification, Judged, Problem, Record, Scale, Submission};
pub use reltime::{parse_penalty, parse_reltime};
pub use reveal::{Reveal, Step};
pub use rules::{Contest, Medals, Phase, Scoring};
pub use scale::subtasks;
pub use standings::{Cell, Medal, Row, Standings, Total};
pub use team::{Group, Organization, Status, Team};
pub use view::{Audience, Seen, View};
