//! `init.yml`. The whole file, a batch and a case have the same keys, and inherit them in that order.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::yaml::{Number, OtherKeys, Scalar, Several, Truth};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    pub archive: Option<String>,
    pub test_cases: Option<Cases>,
    pub interactive: Option<Bridged>,
    pub signature_grader: Option<Signature>,
    pub unbuffered: Option<Truth>,
    pub binary_data: Option<Truth>,
    pub symlinks: Option<BTreeMap<String, String>>,
    pub time_limit: Option<Number>,
    /// In KiB.
    pub memory_limit: Option<Number>,
    pub output_limit_length: Option<Number>,

    pub batched: Option<Vec<Config>>,
    pub dependencies: Option<Vec<usize>>,

    #[serde(rename = "in")]
    pub input: Option<Scalar>,
    pub out: Option<Scalar>,
    pub points: Option<Number>,
    pub checker: Option<Checker>,
    pub generator: Option<Generator>,
    pub generator_in: Option<Scalar>,
    pub generator_args: Option<Vec<Scalar>>,
    #[serde(flatten)]
    pub other: OtherKeys,
}

impl Config {
    /// The keys of a case: its own, and otherwise those of `outer`.
    pub fn within(&self, outer: &Self) -> Self {
        fn or<T: Clone>(own: &Option<T>, outer: &Option<T>) -> Option<T> {
            own.as_ref().or(outer.as_ref()).cloned()
        }
        Self {
            input: or(&self.input, &outer.input),
            out: or(&self.out, &outer.out),
            points: self.points.or(outer.points),
            checker: or(&self.checker, &outer.checker),
            generator: or(&self.generator, &outer.generator),
            generator_in: or(&self.generator_in, &outer.generator_in),
            generator_args: or(&self.generator_args, &outer.generator_args),
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(
    untagged,
    expecting = "test_cases is a list of cases and batches, or a map of patterns; one of them has a bad value"
)]
pub(super) enum Cases {
    Listed(Vec<Config>),
    Matched(Patterns),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Patterns {
    pub input_format: Option<String>,
    pub output_format: Option<String>,
    pub case_points: Option<Vec<Number>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "a checker is a name, or a map of name and args")]
pub(super) enum Checker {
    Name(String),
    Full { name: String, args: Option<serde_json::Map<String, serde_json::Value>> },
}

/// The arguments of a standard or bridged checker, or of an interactor.
#[derive(Debug, Clone, Default, Deserialize)]
pub(super) struct Bridged {
    pub precision: Option<Number>,
    pub error_mode: Option<String>,
    pub split_on: Option<String>,
    pub files: Option<Several<String>>,
    pub lang: Option<String>,
    pub flags: Option<Vec<String>>,
    #[serde(rename = "type")]
    pub protocol: Option<String>,
    pub args_format_string: Option<String>,
    pub treat_checker_points_as_percentage: Option<Truth>,
    #[serde(flatten)]
    pub other: OtherKeys,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "a generator is a file, a list of files, or a map with a source")]
pub(super) enum Generator {
    Files(Several<String>),
    Full {
        source: Several<String>,
        language: Option<String>,
        flags: Option<Vec<String>>,
        time_limit: Option<Number>,
        memory_limit: Option<Number>,
    },
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Signature {
    pub entry: String,
    pub header: String,
}
