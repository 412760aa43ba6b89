//! What a group's `testdata.yaml` or `test_group.yaml`, or a test's own YAML file, says about tests.

use std::collections::BTreeMap;
use std::sync::Arc;

use assize_model::{InputArgs, Setup};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Result;
use crate::icpc::checking::Checking;
use crate::tree::{Entry, Tree};
use crate::yaml::{self, OtherKeys, Words};

/// The keys for scoring, which are read apart, and those that have no bearing on a result.
const OTHER_KEYS: &str = "on_reject grading grader_flags accept_score reject_score range max_score
    score_aggregation scoring require_pass static_validator_args input_visualizer_args
    output_visualizer_args answer_validator_args full_feedback hint description";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct SettingsFile {
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Flags>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Flags>,
    args: Option<Words>,
    static_validation_score: Option<String>,
    #[serde(flatten)]
    other: OtherKeys,
}

/// `inherited`, with what `file` says in place of that. `text` stands for the file's contents.
pub(super) fn amend(
    inherited: &Arc<Setup>,
    tree: &mut Tree,
    (file, text): (&Entry, &str),
    checking: &Checking<'_>,
) -> Result<Arc<Setup>> {
    let stated: SettingsFile = yaml::parse(file, text)?;
    if stated.static_validation_score.is_some() {
        return Err(file.unsupported("static_validation_score", "static validators"));
    }
    tree.warn(yaml::unknown_keys(file, &stated.other, OTHER_KEYS));
    let mut setup = Arc::clone(inherited);
    if let Some(Flags(flags)) = stated.output_validator_args {
        Arc::make_mut(&mut setup).check = match &flags {
            InputArgs::Same(flags) => checking.check(flags, None, file)?,
            InputArgs::ByName(named) => match Vec::from_iter(named)[..] {
                [] => checking.check(&[], None, file)?,
                [(name, flags)] => checking.check(flags, Some(name), file)?,
                _ => {
                    return Err(file.fault_at(
                        "output_validator_",
                        "this names several output validators",
                        "name one",
                    ));
                }
            },
        };
    }
    if let Some(Flags(flags)) = stated.input_validator_args {
        Arc::make_mut(&mut setup).input_args = flags;
    }
    if let Some(Words(args)) = stated.args {
        Arc::make_mut(&mut setup).args = args;
    }
    Ok(setup)
}

/// Words for every validator, a map from their names to words, or a map of one `name` and its `flags`.
#[derive(Debug, Default)]
struct Flags(InputArgs);

impl<'de> Deserialize<'de> for Flags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// An untagged enum would turn a word such as `010` or `n` into a value of another type.
impl<'de> Visitor<'de> for Flags {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string, a list of strings, or a map of those")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> std::result::Result<Self, E> {
        Ok(Self(InputArgs::Same(Words::default().visit_str::<E>(text)?.0)))
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> std::result::Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: serde::de::Error>(self, number: i64) -> std::result::Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: serde::de::Error>(self, number: f64) -> std::result::Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> std::result::Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(|words| Self(InputArgs::Same(words)))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> std::result::Result<Self, A::Error> {
        let mut map = BTreeMap::<String, Words>::deserialize(MapAccessDeserializer::new(map))?;
        if let Some(Words(name)) = map.remove("name") {
            map = [(name.join(" "), map.remove("flags").unwrap_or_default())].into();
        }
        Ok(Self(InputArgs::ByName(map.into_iter().map(|(name, words)| (name, words.0)).collect())))
    }
}
