//! A contest as its jury runs it.

pub(super) mod balloons;
pub(super) mod control;
pub(super) mod new;
pub(super) mod problems;
pub(super) mod rejudgings;
pub(super) mod reveal;
pub(super) mod settings;
pub(super) mod team;
pub(super) mod teams;
