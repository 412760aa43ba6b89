//! Contests and rosters in, and results out.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod packages;
mod results;
mod rosters;
