//! Courses, as their pages run them.

mod grading;
mod handing_in;
mod people;
