//! `problem.yaml`.

use std::collections::BTreeMap;

use assize_model::Execution;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::Spanned;

use super::constants::{Constant, Constants};
use super::limits::StatedLimits;
use super::scoring::Keys;
use crate::Result;
use crate::tree::{Entry, Tree};
use crate::yaml::{self, OtherKeys, Truth, Words};

/// The keys that have no bearing on a verdict here.
const OTHER_KEYS: &str =
    "uuid author credits source source_url license rights_owner keywords version
    embargo_until";
const TYPES: &[&str] = &["pass-fail", "scoring", "interactive", "multi-pass", "submit-answer"];
const VALIDATIONS: &[&str] = &["default", "custom", "score"];
const EXCLUSIVE: &[(&str, &str)] = &[
    ("pass-fail", "scoring"),
    ("submit-answer", "interactive"),
    ("submit-answer", "multi-pass"),
    ("default", "custom"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    Legacy,
    /// What led up to 2025-09. The tools of that time were as lenient as with a legacy package.
    Draft,
    Current,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    problem_format_version: Option<String>,
    name: Option<Name>,
    #[serde(rename = "type")]
    kind: Words,
    validation: Words,
    pub validator_flags: Words,
    pub limits: Option<StatedLimits>,
    languages: Words,
    #[serde(rename = "constants")]
    stated_constants: Option<BTreeMap<String, Spanned<Constant>>>,
    #[serde(skip)]
    pub constants: Constants,
    #[serde(alias = "allow_writing_files")]
    allow_file_writing: Option<Truth>,
    #[serde(alias = "scoring")]
    pub grading: Option<Keys>,
    #[serde(flatten)]
    other: OtherKeys,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Name {
    One(String),
    ByLanguage(BTreeMap<String, String>),
    Other(IgnoredAny),
}

impl Metadata {
    pub fn read(tree: &mut Tree, file: &Entry) -> Result<Self> {
        let text = file.text()?;
        let mut metadata: Self = yaml::parse(file, &text)?;
        metadata.constants =
            Constants::new(metadata.stated_constants.take().unwrap_or_default(), &text);
        metadata.check(file)?;
        tree.warn(yaml::unknown_keys(file, &metadata.other, OTHER_KEYS));
        if let Some(limits) = &metadata.limits {
            tree.warn(yaml::unknown_keys(file, &limits.other, ""));
            tree.warn(limits.in_other_units().map(|(key, unit)| {
                file.fault_at(key, format!("this {key} is very large"), format!("it is in {unit}"))
            }));
        }
        Ok(metadata)
    }

    fn check(&self, file: &Entry) -> Result<()> {
        if let Some(version) = &self.problem_format_version
            && !["legacy", "2023-07", "2025-09", "draft"]
                .iter()
                .any(|known| version.starts_with(known))
        {
            let message = format!("the format version {version:?} is unknown");
            return Err(file.fault_at(version, message, "use legacy or 2025-09"));
        }
        let is_known = |word: &str| TYPES.contains(&word) || VALIDATIONS.contains(&word);
        if let Some(word) =
            self.kind.0.iter().chain(&self.validation.0).find(|word| !is_known(word))
        {
            return Err(file.fault_at(
                word,
                format!("{word:?} is not a type of problem or of validation"),
                format!("the types are {}, and validation is default or custom", TYPES.join(", ")),
            ));
        }
        match EXCLUSIVE.iter().find(|(one, other)| self.is(one) && self.is(other)) {
            Some((one, other)) => Err(file.fault_at(
                other,
                format!("a problem cannot be both {one} and {other}"),
                "keep one",
            )),
            None => Ok(()),
        }
    }

    pub fn version(&self) -> Version {
        match self.problem_format_version.as_deref() {
            None => Version::Legacy,
            Some(version) if version.starts_with("legacy") => Version::Legacy,
            Some(version) if version.starts_with("2023") => Version::Draft,
            Some(_) => Version::Current,
        }
    }

    /// Whether `word` is in its type or its validation.
    pub fn is(&self, word: &str) -> bool {
        self.kind.has(word) || self.validation.has(word)
    }

    pub fn is_scored(&self) -> bool {
        self.is("scoring") || self.is("score") && !self.is("pass-fail")
    }

    pub fn execution(&self) -> Execution {
        match (self.is("interactive"), self.is("submit-answer")) {
            (true, _) => Execution::Interactive,
            (_, true) => Execution::SubmitAnswer,
            _ => Execution::Batch,
        }
    }

    /// Whether a test's answer is for the validator alone, and is nothing like an output.
    pub fn is_conversation(&self) -> bool {
        self.is("interactive") || self.is("multi-pass")
    }

    pub fn allows_writing(&self) -> bool {
        self.allow_file_writing.map_or(self.version() != Version::Current, |allowed| allowed.0)
    }

    pub fn name(&self) -> Option<String> {
        let name = match self.name.as_ref()? {
            Name::One(name) => name,
            Name::ByLanguage(names) => names.get("en").or(names.values().next())?,
            Name::Other(_) => return None,
        };
        Some(name.clone()).filter(|name| !name.is_empty())
    }

    pub fn languages(&self) -> Option<Vec<String>> {
        (!self.languages.0.is_empty() && !self.languages.has("all"))
            .then(|| self.languages.0.iter().map(|name| language_id(name)).collect())
    }
}

/// The format's code for a language, from what people write for it.
pub(super) fn language_id(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let id = match name.as_str() {
        "python" | "py" => "python3",
        "c++" => "cpp",
        "c#" => "csharp",
        "js" => "javascript",
        other => other,
    };
    id.to_owned()
}
