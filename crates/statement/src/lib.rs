//! Problem statements and source code, as HTML that is safe to put in a page.
//!
//! Each markup is first turned into HTML that nobody trusts. The `html` module then gives all of
//! them the same treatment, of which the sanitiser is the last step. What cannot be shown leaves a
//! mark in the text and a [`Note`]. Files are asked of a [`Folder`], which decides what is public.
//!
//! This crate is internal to Assize, and its API may change in any release.

#![forbid(unsafe_code)]

mod draft;
mod figure;
mod files;
mod formula;
mod highlight;
mod html;
mod latex;
mod markdown;
mod pdf;
mod sample;
mod source;
mod statement;

pub use highlight::highlight;
pub use sample::{Sample, Turn};
pub use source::{Folder, LARGEST_FILE, Markup, Problem, Source, Unavailable};
pub use statement::{File, Note, Statement, Text};

/// The rules for a text's HTML within `.statement`, and for highlighted lines within `.source`.
pub const STYLE: &str = include_str!("style.css");
