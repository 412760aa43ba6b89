//! The real binary, tested from outside, against the real kernel and toolchains.
//!
//! Programs that misbehave are bounded in count, size and time, and aim only at canaries that their
//! test made, so they are harmless even where the sandbox fails.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bad_input;
mod builds;
mod caches;
mod cleanup;
mod commands;
mod containment;
mod examples;
mod formats;
mod grading;
mod host;
mod interactive;
mod kinds;
mod lab;
mod languages;
mod learning;
mod limits;
mod manual;
mod named_files;
mod packages;
mod policies;
mod run;
mod setters;
mod standings;
mod verdicts;
