//! DMOJ's standard checkers, and the checkers and interactors that it bridges to.

use assize_model::Argument::{Answer, Input, Output, Word};
use assize_model::{Argument, Call, Check, Piece, Protocol, TokenRules, Validator};
use serde_json::{Map, Value};

use super::Reader;
use super::config::{Bridged, Checker};
use crate::Result;
use crate::yaml::{self, Truth};

/// The arguments that have no bearing on a result here.
const OTHER_KEYS: &str = "feedback pe_allowed cached time_limit memory_limit compiler_time_limit";

const STANDARD: TokenRules = TokenRules {
    case_sensitive: true,
    space_sensitive: false,
    line_sensitive: true,
    absolute_tolerance: None,
    relative_tolerance: None,
};

impl Reader<'_> {
    /// `case` is what a Python checker is told about it.
    pub(super) fn check(&mut self, checker: Option<&Checker>, mut case: Value) -> Result<Check> {
        if let Some(interactor) = &self.config.interactive {
            return self.bridged(interactor, true);
        }
        let (name, stated) = match checker {
            None => ("standard", Map::new()),
            Some(Checker::Name(name)) => (name.as_str(), Map::new()),
            Some(Checker::Full { name, args }) => (name.as_str(), args.clone().unwrap_or_default()),
        };
        if let (true, Value::Object(keywords)) = (name.ends_with(".py"), &mut case) {
            keywords.extend(stated);
            return self.python_checker(name, &case);
        }
        let args: &Bridged = &serde_json::from_value(stated.into()).map_err(|error| {
            self.file.fault_at(
                "args",
                format!("the arguments of the checker {name} are wrong: {error}"),
                "correct them",
            )
        })?;
        self.tree.warn(yaml::unknown_keys(self.file, &args.other, OTHER_KEYS));
        let tolerance = Some(10_f64.powf(-args.precision.map_or(6.0, |digits| digits.0)));
        let floats = |absolute_tolerance, relative_tolerance| TokenRules {
            absolute_tolerance,
            relative_tolerance,
            ..STANDARD
        };
        Ok(match (name, args.error_mode.as_deref().or(args.split_on.as_deref())) {
            ("standard", _) => Check::Tokens(STANDARD),
            ("identical", _) => Check::Tokens(TokenRules { space_sensitive: true, ..STANDARD }),
            ("floats", None | Some("default")) => Check::Tokens(floats(tolerance, tolerance)),
            ("floatsabs", _) | ("floats", Some("absolute")) => {
                Check::Tokens(floats(tolerance, None))
            }
            ("floatsrel", _) | ("floats", Some("relative")) => {
                Check::Tokens(floats(None, tolerance))
            }
            ("sorted", None | Some("lines")) => Check::Unordered(Piece::Line),
            ("unordered", _) | ("sorted", Some("whitespace")) => Check::Unordered(Piece::Token),
            ("easy", _) => Check::Unordered(Piece::Letter),
            ("linecount", _) => Check::EachLine,
            ("bridged", _) => return self.bridged(args, false),
            ("floats" | "sorted", Some(mode)) => {
                return Err(self.file.unsupported(mode, &format!("the mode {mode} of {name}")));
            }
            _ => return Err(self.file.unsupported(name, &format!("the checker {name}"))),
        })
    }

    fn bridged(&mut self, bridged: &Bridged, interacts: bool) -> Result<Check> {
        let (protocol, usual_args) =
            match (bridged.protocol.as_deref().unwrap_or("default"), interacts) {
                ("default", false) => (Protocol::Plain, vec![Input, Output, Answer]),
                ("default", true) => (Protocol::Plain, vec![Input, Answer]),
                ("testlib", _) => (Protocol::Testlib, vec![Input, Output, Answer]),
                ("coci", false) => (Protocol::Coci, vec![Input, Output, Answer]),
                ("coci", true) => (Protocol::Coci, vec![Input, Answer]),
                ("peg", false) => (Protocol::Peg, vec![Answer, Output, Input]),
                (other, _) => {
                    return Err(self
                        .file
                        .unsupported(other, &format!("bridged programs of the type {other}")));
                }
            };
        if bridged.treat_checker_points_as_percentage == Some(Truth(true)) {
            return Err(self
                .file
                .unsupported("as_percentage", "checkers that give points in percent"));
        }
        let files =
            bridged.files.as_ref().map(|files| files.all()).filter(|files| !files.is_empty());
        let files = files.ok_or_else(|| {
            self.file
                .fault("a bridged checker or interactor has no files", "name them under `files`")
        })?;
        let program = self.program(files, bridged.lang.as_deref(), bridged.flags.as_ref())?;
        let validator = Validator { program, protocol, unbuffered: interacts };
        let place =
            self.validators.iter().position(|other| *other == validator).unwrap_or_else(|| {
                self.validators.push(validator);
                self.validators.len() - 1
            });
        let args = bridged
            .args_format_string
            .as_deref()
            .map_or(Ok(usual_args), |format| self.arguments(format))?;
        Ok(Check::Validators(vec![Call { validator: place, args }]))
    }

    fn arguments(&self, format: &str) -> Result<Vec<Argument>> {
        let argument = |word: String| match word.as_str() {
            "{input_file}" => Some(Input),
            "{output_file}" => Some(Output),
            "{answer_file}" => Some(Answer),
            _ => (!word.contains('{')).then_some(Word(word)),
        };
        let arguments =
            shlex::split(format).and_then(|words| words.into_iter().map(argument).collect());
        arguments.ok_or_else(|| {
            self.file.unsupported("args_format_string", &format!("the arguments {format:?}"))
        })
    }
}
