//! Policy files, for `assize run` and for problems.

mod foreign;
mod native;
mod problems;
