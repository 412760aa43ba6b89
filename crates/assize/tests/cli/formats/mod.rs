//! What packages mean. None of this depends on the sandbox's backend.

mod as_saved;
mod dmoj;
mod polygon;
mod scoring;

/// Prints its input, unless that tells it to crash. So a test's files decide its verdict.
const ECHO: &str =
    "import sys; text = sys.stdin.read(); assert 'crash' not in text; print(text, end='')";
