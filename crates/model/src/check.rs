//! How output is checked.

use serde::{Deserialize, Serialize};

use crate::Program;

/// What decides whether an output is right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Check {
    /// A comparison with the answer, token by token.
    Tokens(TokenRules),
    /// A comparison with the answer that disregards the order of its pieces.
    Unordered(Piece),
    /// A comparison with the answer in which each right line earns its share of the points.
    EachLine,
    /// Some of the problem's validators. Each must accept.
    Validators(Vec<Call>),
    /// A validator that the package lacks. The answer itself is right, and nothing else can be judged.
    Missing,
}

impl Default for Check {
    fn default() -> Self {
        Self::Tokens(TokenRules::default())
    }
}

/// The settings of the ICPC's default output validator, and one more.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct TokenRules {
    /// Whether the case of ASCII letters counts.
    pub case_sensitive: bool,
    /// Whether the kind and amount of white space counts.
    pub space_sensitive: bool,
    /// Whether it counts which tokens share a line. Blank lines never do.
    pub line_sensitive: bool,
    /// How far a number may be from the answer's.
    pub absolute_tolerance: Option<f64>,
    /// The same, as a fraction of the answer's. Either tolerance is enough.
    pub relative_tolerance: Option<f64>,
}

/// What may come in any order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Piece {
    /// Lines that are not blank, as their tokens.
    Line,
    /// Tokens.
    Token,
    /// Bytes that are not white space, in either case.
    Letter,
}

/// A program that checks output, or talks to the submission.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validator {
    /// Its files.
    pub program: Program,
    /// How it gives its decision.
    pub protocol: Protocol,
    /// Whether it is spared flushing its output.
    pub unbuffered: bool,
}

/// The ways in which validators give their decisions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Protocol {
    /// Exit code 42 or 43, and files in the feedback folder.
    Icpc,
    /// Exit code 0 or 1.
    Plain,
    /// testlib's exit codes, with `points X` on standard error after 7.
    Testlib,
    /// testlib's exit codes, with `partial X/Y` on standard error after 7.
    Coci,
    /// Exit code 0 or 1, and maybe the points and their maximum on standard output.
    Peg,
}

/// One use of a validator.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// Its place among the problem's validators.
    pub validator: usize,
    /// Its whole command line.
    pub args: Vec<Argument>,
}

/// One word of a validator's command line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    /// The path of the test's input.
    Input,
    /// The path of its answer.
    Answer,
    /// The path of the submission's output, or of a file for an interactor to write. A validator
    /// without this gets the output on standard input.
    Output,
    /// The path of its feedback folder.
    Feedback,
    /// This very word.
    Word(String),
}
