//! Filling in the `{placeholders}` of a language's commands and paths.

use std::collections::BTreeMap;

use assize_model::Bytes;
use serde::Deserialize;

/// The JVM refuses a larger stack.
const LARGEST_MANAGED_STACK: Bytes = Bytes::mib(1024);

/// One word of a command, or several that apply only sometimes.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string, or a table of args with if, since or before")]
pub(crate) enum Argument {
    Word(String),
    Conditional(Conditional),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Conditional {
    #[serde(rename = "if")]
    if_defined: Option<String>,
    since: Option<String>,
    before: Option<String>,
    /// The placeholder that holds the version to compare, if not `version`.
    of: Option<String>,
    args: Vec<String>,
}

impl Argument {
    pub fn has(&self, word: &str) -> bool {
        match self {
            Self::Word(own) => own == word,
            Self::Conditional(conditional) => conditional.args.iter().any(|own| own == word),
        }
    }
}

/// The values of placeholders. One with several values has to be a word of its own.
#[derive(Debug, Clone, Default)]
pub(crate) struct Variables(BTreeMap<String, Vec<String>>);

impl Variables {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.set_list(name, vec![value.to_string()]);
    }

    pub fn set_list(&mut self, name: &str, values: Vec<String>) {
        self.0.insert(name.to_owned(), values);
    }

    pub fn unset(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        match self.0.get(name)?.as_slice() {
            [value] => Some(value),
            _ => None,
        }
    }

    pub fn with_memory(mut self, limit: Bytes) -> Self {
        let limit = limit.max(Bytes::mib(1));
        self.set("memory_mib", limit.0 >> 20);
        self.set("stack_kib", limit.min(LARGEST_MANAGED_STACK).0 >> 10);
        self.set("stack_bytes", limit.min(LARGEST_MANAGED_STACK).0);
        self
    }

    pub fn is_older_than(&self, name: &str, version: &str) -> bool {
        let numbers = |text: &str| -> Vec<u64> {
            text.split('.').map_while(|part| part.parse().ok()).collect()
        };
        numbers(self.get(name).unwrap_or_default()) < numbers(version)
    }

    /// Braces around anything but a lower-case name stay as they are.
    pub fn expand(&self, template: &str) -> Result<String, String> {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').filter(|(name, _)| is_name(name)) {
                Some((name, rest)) => {
                    let value = self.get(name).ok_or(format!("{{{name}}} has no value here"))?;
                    text.extend([value, rest]);
                }
                None => text.extend(["{", piece]),
            }
        }
        Ok(text)
    }

    pub fn expand_all(&self, template: &[Argument]) -> Result<Vec<String>, String> {
        let chosen = template.iter().flat_map(|argument| match argument {
            Argument::Word(word) => std::slice::from_ref(word),
            Argument::Conditional(conditional) if self.meets(conditional) => &conditional.args,
            Argument::Conditional(_) => &[],
        });
        let mut words = Vec::new();
        for word in chosen {
            let name = word.strip_prefix('{').and_then(|word| word.strip_suffix('}'));
            match name.and_then(|name| self.0.get(name)) {
                Some(values) => words.extend_from_slice(values),
                None => words.push(self.expand(word)?),
            }
        }
        Ok(words)
    }

    fn meets(&self, conditional: &Conditional) -> bool {
        let name = conditional.of.as_deref().unwrap_or("version");
        conditional.if_defined.as_ref().is_none_or(|name| self.0.contains_key(name))
            && conditional.since.as_ref().is_none_or(|version| !self.is_older_than(name, version))
            && conditional.before.as_ref().is_none_or(|version| self.is_older_than(name, version))
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(command: &str) -> Result<Vec<String>, String> {
        let mut table: BTreeMap<String, Vec<Argument>> = toml::from_str(command).unwrap();
        let mut variables = Variables::default();
        variables.set("version", "22.9.1");
        variables.set("odd", "{version}");
        variables.set_list("sources", vec!["a b.c".into(), "c.c".into()]);
        variables.expand_all(&table.remove("command").unwrap())
    }

    #[test]
    fn values_are_filled_in_once_and_never_split() {
        let words = expand(r#"command = ["v{version}", "-{odd}", "{sources}", "f() { x }"]"#);
        assert_eq!(words.unwrap(), ["v22.9.1", "-{version}", "a b.c", "c.c", "f() { x }"]);
    }

    #[test]
    fn conditions_compare_versions_by_number() {
        let words = expand(
            r#"command = [
                { before = "22.13", args = ["old"] }, { since = "22.13", args = ["new"] },
                { if = "odd", since = "22", args = ["both"] }, { if = "even", args = ["{even}"] },
            ]"#,
        );
        assert_eq!(words.unwrap(), ["old", "both"]);
    }

    #[test]
    fn an_unknown_placeholder_is_named() {
        assert_eq!(expand(r#"command = ["{nope}"]"#).unwrap_err(), "{nope} has no value here");
    }
}
