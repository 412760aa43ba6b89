//! The ICPC's Contest API (CLICS): its objects and its event feed for one caller's view of a contest,
//! and other systems' feeds read back into a record. Nothing here does I/O or reads a clock.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod details;
mod feed;
mod import;
mod kind;
mod objects;
mod results;
mod scalars;

pub use details::{Account, Details, FileRef, Language, Run, Runs};
pub use feed::{Feed, UnknownToken};
pub use import::{Imported, read_feed};
pub use kind::Kind;
pub use objects::{Capability, Filter, NO_LANGUAGE, Object, Objects, Scoreboard, api_information};
pub use results::{Ranking, Results};
