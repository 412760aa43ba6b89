//! YAML settings, read as leniently as real packages need.

use std::collections::BTreeMap;
use std::fmt;

use assize_model::Diagnostic;
use serde::de::{DeserializeOwned, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Result;
use crate::tree::Entry;

/// The keys of a mapping that its type has no field for.
pub(crate) type OtherKeys = BTreeMap<String, IgnoredAny>;

/// A file with nothing in it gives the defaults.
pub(crate) fn read<T: DeserializeOwned + Default>(file: &Entry) -> Result<T> {
    match serde_saphyr::from_str::<Option<T>>(&file.text()?) {
        Ok(settings) => Ok(settings.unwrap_or_default()),
        Err(error) => {
            let message =
                error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let message = message.split(" at line ").next().unwrap_or_default();
            let line = error.location().map(|location| location.line());
            Err(file.fault(message, "correct the YAML there").at_line(line))
        }
    }
}

/// A warning for each of `keys` that is not among the words of `harmless`.
pub(crate) fn unknown_keys(file: &Entry, keys: &OtherKeys, harmless: &str) -> Vec<Diagnostic> {
    let unknown = keys.keys().filter(|&key| !harmless.split_whitespace().any(|word| word == key));
    let warning = |key| {
        let message = format!("the key {key:?} is unknown, and has no effect");
        file.fault(message, "check its spelling and indentation")
    };
    unknown.map(warning).collect()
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
