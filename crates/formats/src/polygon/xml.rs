//! The parts of `problem.xml` that bear on judging and on samples.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Result;
use crate::tree::Entry;

/// An element that only wraps a list.
#[derive(Debug, Deserialize)]
pub(super) struct List<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    pub all: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { all: Vec::new() }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Problem {
    pub names: List<Property>,
    pub judging: Judging,
    pub files: Files,
    pub assets: Assets,
    pub properties: List<Property>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Property {
    #[serde(rename = "@name", alias = "@language")]
    pub key: String,
    #[serde(rename = "@value")]
    pub value: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Judging {
    #[serde(rename = "@input-file")]
    pub input_file: String,
    #[serde(rename = "@output-file")]
    pub output_file: String,
    #[serde(rename = "@run-count")]
    pub run_count: Option<u32>,
    pub testset: Vec<TestSet>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct TestSet {
    #[serde(rename = "@name")]
    pub name: String,
    /// In milliseconds.
    pub time_limit: f64,
    /// In bytes.
    pub memory_limit: f64,
    pub test_count: Option<usize>,
    pub input_path_pattern: String,
    pub answer_path_pattern: String,
    pub tests: List<Test>,
    pub groups: List<Group>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Test {
    #[serde(rename = "@cmd")]
    pub command: Option<String>,
    #[serde(rename = "@from-file")]
    pub from_file: Option<String>,
    #[serde(rename = "@group")]
    pub group: Option<String>,
    #[serde(rename = "@points")]
    pub points: Option<f64>,
    #[serde(rename = "@sample")]
    pub sample: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Group {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@points")]
    pub points: Option<f64>,
    #[serde(rename = "@points-policy")]
    pub points_policy: Option<String>,
    pub dependencies: List<Dependency>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Dependency {
    #[serde(rename = "@group")]
    pub group: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Files {
    pub resources: List<Resource>,
    pub executables: List<Asset>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Resource {
    #[serde(rename = "@path")]
    pub path: String,
    /// Given for a file that is built or run with solutions.
    #[serde(rename = "@for-types")]
    pub for_types: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Assets {
    pub checker: Option<Asset>,
    pub interactor: Option<Asset>,
    pub scorer: Option<IgnoredAny>,
    pub validators: List<Asset>,
    pub solutions: List<Asset>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Asset {
    #[serde(rename = "@tag", alias = "@type")]
    pub kind: Option<String>,
    pub source: Source,
}

#[derive(Debug, Deserialize)]
pub(super) struct Source {
    #[serde(rename = "@path")]
    pub path: String,
    #[serde(rename = "@type", default)]
    pub language: String,
}

pub(super) fn read(file: &Entry) -> Result<Problem> {
    let text = file.text()?;
    let mut reader = quick_xml::de::Deserializer::from_str(&text);
    Problem::deserialize(&mut reader).map_err(|error| {
        let reader = reader.get_ref().get_ref();
        let place = Some(reader.error_position())
            .filter(|&place| place > 0)
            .unwrap_or(reader.buffer_position());
        let line =
            text.bytes().take(place as usize).filter(|&byte| byte == b'\n').count() as u64 + 1;
        file.fault(error.to_string(), "correct the XML there, or download the package again")
            .at_line(Some(line))
    })
}
