//! The real server, from outside, on real databases and with real workers.
//!
//! Each test has a loopback address of its own, and nothing is aimed anywhere else.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

/// Runs each of these functions of a [`site::Site`] on SQLite and on PostgreSQL.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {
        mod sqlite { $(#[test] fn $test() { super::$test(crate::site::Site::new()) })* }
        mod postgres { $(#[test] fn $test() { super::$test(crate::site::Site::on_postgres()) })* }
    };
}

mod access;
mod api;
mod browser;
mod clics;
mod client;
mod contest;
mod course;
mod courses;
mod database;
mod donors;
mod faults;
mod floods;
mod judge0;
mod operations;
mod outside_clients;
mod pages;
mod queue;
mod releases;
mod secrecy;
mod servers;
mod session;
mod site;
mod workers;
