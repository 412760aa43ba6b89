//! Errors, and which of one language's stand for which of another's.

use std::fmt;

/// A class that stands for any. A harness gives it to a deliberate error in a language, such as Go or
/// Rust, where errors have no classes.
const ANY: &str = "*";

/// What starter code raises.
const UNWRITTEN: &[&str] = &["NotImplementedError", "UnsupportedOperationException"];

/// Python's class, and then those of Java, C++ and JavaScript that serve for it.
const ALIKE: &[&[&str]] = &[
    &["ValueError", "IllegalArgumentException", "invalid_argument", "domain_error", "RangeError"],
    &[
        "IndexError",
        "IndexOutOfBoundsException",
        "NoSuchElementException",
        "EmptyStackException",
        "out_of_range",
        "RangeError",
    ],
    &["KeyError", "NoSuchElementException", "out_of_range", "RangeError"],
    &["ZeroDivisionError", "ArithmeticException", "domain_error", "RangeError"],
    &["OverflowError", "ArithmeticException", "overflow_error", "RangeError"],
    &["RuntimeError", "IllegalStateException", "runtime_error"],
];

/// An error that a submission has raised.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Thrown {
    /// Its class, and then those that it extends.
    pub classes: Vec<String>,
    /// Its message.
    pub message: String,
}

impl Thrown {
    /// Whether it is the error that a call expects: one of the class `wanted`, or else any.
    pub(super) fn counts_as(&self, wanted: Option<&str>) -> bool {
        let is = |class: &str| self.classes.iter().any(|own| own == class);
        if let Some(&class) = UNWRITTEN.iter().find(|class| is(class)) {
            return wanted == Some(class);
        }
        let Some(wanted) = wanted else { return true };
        let mut rows = ALIKE.iter().filter(|row| row.contains(&wanted));
        is(wanted) || is(ANY) || rows.any(|row| row.iter().any(|class| is(class)))
    }
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = self.classes.first().map_or("an error", String::as_str);
        match self.message.trim() {
            "" => write!(f, "{class:.100}"),
            message => write!(f, "{class:.100}: {message:.500}"),
        }
    }
}
