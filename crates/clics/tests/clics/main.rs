//! The Contest API's objects and feeds, as their clients get them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod client;
mod feed;
mod game;
mod import;
mod objects;
mod results;
