//! YAML settings, read as leniently as real packages need.

use std::collections::BTreeMap;
use std::fmt;

use assize_model::Diagnostic;
use serde::de::{DeserializeOwned, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Result;
use crate::tree::Entry;

const MOST_UNKNOWN_KEYS: usize = 10;

/// The keys of a mapping that its type has no field for.
pub(crate) type OtherKeys = BTreeMap<String, IgnoredAny>;

/// A file with nothing in it gives the defaults.
pub(crate) fn read<T: DeserializeOwned + Default>(file: &Entry) -> Result<T> {
    parse(file, &file.text()?)
}

/// The same, for `text` that stands for the contents of `file`.
pub(crate) fn parse<T: DeserializeOwned + Default>(file: &Entry, text: &str) -> Result<T> {
    parse_named(file.label().display(), text)
}

/// The same, for the contents of a file that is only in memory.
pub(crate) fn parse_named<T: DeserializeOwned + Default>(
    file: impl fmt::Display,
    text: &str,
) -> Result<T> {
    match serde_saphyr::from_str::<Option<T>>(text) {
        Ok(settings) => Ok(settings.unwrap_or_default()),
        Err(error) => {
            let message =
                error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let message = message.split(" at line ").next().unwrap_or_default();
            let line = error.location().map(|location| location.line());
            let remedy = match message {
                _ if message.contains("expected mapping") => {
                    "write `key: value`, with an ordinary space after the colon"
                }
                _ if message.contains("unknown value") => "put quotes around what starts with *",
                _ => "correct the YAML there",
            };
            Err(Diagnostic::new(file, message, remedy).at_line(line))
        }
    }
}

/// A warning for each of `keys` that is not among the words of `harmless`.
pub(crate) fn unknown_keys(file: &Entry, keys: &OtherKeys, harmless: &str) -> Vec<Diagnostic> {
    let unknown = keys.keys().filter(|&key| !harmless.split_whitespace().any(|word| word == key));
    let warning = |key: &String| {
        let message = format!("the key {key:?} is unknown, and has no effect");
        file.fault_at(key, message, "check its spelling and indentation")
    };
    unknown.take(MOST_UNKNOWN_KEYS).map(warning).collect()
}

/// A single value of any type, as text.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "AnyScalar")]
pub(crate) struct Scalar(pub String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number or a string")]
enum AnyScalar {
    Text(String),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Truth(bool),
}

/// As Python writes them, which is what the packages were tried with.
impl From<AnyScalar> for Scalar {
    fn from(scalar: AnyScalar) -> Self {
        Self(match scalar {
            AnyScalar::Text(text) => text,
            AnyScalar::Signed(number) => number.to_string(),
            AnyScalar::Unsigned(number) => number.to_string(),
            AnyScalar::Float(number) => format!("{number:?}"),
            AnyScalar::Truth(truth) => if truth { "True" } else { "False" }.to_owned(),
        })
    }
}

/// A finite number, with or without quotes.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "Scalar")]
pub(crate) struct Number(pub f64);

impl TryFrom<Scalar> for Number {
    type Error = String;

    fn try_from(Scalar(text): Scalar) -> std::result::Result<Self, String> {
        let number = text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e100);
        number.map(Self).ok_or(format!("{text:?} is not a number"))
    }
}

/// True or false, in any of the ways that people write them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Scalar")]
pub(crate) struct Truth(pub bool);

impl TryFrom<Scalar> for Truth {
    type Error = String;

    fn try_from(Scalar(text): Scalar) -> std::result::Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "on" | "1" => Ok(Self(true)),
            "false" | "no" | "n" | "off" | "0" => Ok(Self(false)),
            _ => Err(format!("{text:?} is neither true nor false")),
        }
    }
}

/// One value, or a list of them.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected one value or a list of values")]
pub(crate) enum Several<T> {
    One(T),
    List(Vec<T>),
}

impl<T> Several<T> {
    pub fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::List(list) => list,
        }
    }
}

/// A list of strings, or one string with spaces between them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Words(pub Vec<String>);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|other| other == word)
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Words {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_unit<E>(self) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Self, E> {
        Ok(Self(text.split_whitespace().map(str::to_owned).collect()))
    }

    fn visit_u64<E>(self, number: u64) -> std::result::Result<Self, E> {
        Ok(Self(vec![number.to_string()]))
    }

    fn visit_i64<E>(self, number: i64) -> std::result::Result<Self, E> {
        Ok(Self(vec![number.to_string()]))
    }

    fn visit_f64<E>(self, number: f64) -> std::result::Result<Self, E> {
        Ok(Self(vec![number.to_string()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> std::result::Result<Self, A::Error> {
        while let Some(word) = list.next_element()? {
            self.0.push(word);
        }
        Ok(self)
    }
}
