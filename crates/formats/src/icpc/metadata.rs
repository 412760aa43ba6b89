//! `problem.yaml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::limits::StatedLimits;
use crate::Result;
use crate::tree::{Entry, Tree};
use crate::yaml::{self, OtherKeys, Words};

/// The keys that have no bearing on a verdict here.
const OTHER_KEYS: &str =
    "uuid author credits source source_url license rights_owner keywords version
    embargo_until grading scoring allow_file_writing allow_writing_files";
const OTHER_LIMITS: &str = "time_safety_margin validation_passes";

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
    constants: Option<OtherKeys>,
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
        let metadata: Self = yaml::read(file)?;
        metadata.check(file)?;
        tree.warnings.extend(yaml::unknown_keys(file, &metadata.other, OTHER_KEYS));
        if let Some(limits) = &metadata.limits {
            tree.warnings.extend(yaml::unknown_keys(file, &limits.other, OTHER_LIMITS));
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
            return Err(file.fault(message, "use legacy or 2025-09"));
        }
        for word in self.kind.0.iter().chain(&self.validation.0) {
            match word.as_str() {
                "pass-fail" | "interactive" | "default" | "custom" => {}
                "scoring" | "score" => return Err(file.unsupported("scoring problems")),
                "multi-pass" | "submit-answer" => {
                    return Err(file.unsupported(&format!("{word} problems")));
                }
                _ => {
                    return Err(file.fault(
                        format!("{word:?} is not a type of problem or of validation"),
                        "use pass-fail or interactive as the type, and default or custom validation",
                    ));
                }
            }
        }
        match &self.constants {
            Some(constants) if !constants.is_empty() => Err(file.unsupported("constants")),
            _ => Ok(()),
        }
    }

    pub fn is_legacy(&self) -> bool {
        self.problem_format_version.as_ref().is_none_or(|version| version.starts_with("legacy"))
    }

    pub fn is_interactive(&self) -> bool {
        self.kind.has("interactive") || self.validation.has("interactive")
    }

    pub fn needs_validator(&self) -> bool {
        self.is_interactive() || self.validation.has("custom")
    }

    pub fn declines_validator(&self) -> bool {
        self.validation.has("default")
    }

    pub fn name(&self) -> Option<&str> {
        let name = match self.name.as_ref()? {
            Name::One(name) => name,
            Name::ByLanguage(names) => names.get("en").or(names.values().next())?,
            Name::Other(_) => return None,
        };
        Some(name.as_str()).filter(|name| !name.is_empty())
    }

    pub fn languages(&self) -> Option<Vec<String>> {
        (!self.languages.0.is_empty() && !self.languages.has("all"))
            .then(|| self.languages.0.clone())
    }
}
