//! Cases that `init.yml` does not list, which are found by the names of their files.

use std::collections::BTreeMap;

use regex_lite::{Regex, RegexBuilder};

use super::Reader;
use super::config::{Config, Patterns};
use crate::Result;
use crate::tree::natural_order;
use crate::yaml::Scalar;

/// The last number in a name is its case, and one before that is its batch.
const USUAL: &str = r".*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";

type Order = Vec<(usize, Vec<u8>)>;

impl Reader<'_> {
    pub(super) fn match_cases(&mut self, patterns: &Patterns) -> Result<Vec<Config>> {
        let files = self.tree.walk(&self.archive.clone().unwrap_or(self.root.clone()))?;
        // A case on its own has no number within its batch.
        let mut found: BTreeMap<Order, BTreeMap<Option<Order>, Config>> = BTreeMap::new();
        for (pattern, word) in [(&patterns.input_format, "in"), (&patterns.output_format, "out")] {
            let regex = self.regex(pattern.as_deref().unwrap_or(USUAL))?;
            for (path, _) in &files {
                let lower = path.to_ascii_lowercase();
                let is_candidate = pattern.is_some()
                    || lower.starts_with(word)
                    || lower.contains(&format!(".{word}"));
                let Some(groups) = regex.captures(path).filter(|_| is_candidate) else { continue };
                let order = |name| {
                    groups
                        .name(name)
                        .map(|found| natural_order(found.as_str().trim_start_matches('0')))
                };
                let Some(number) = order("case") else { continue };
                let (outer, inner) =
                    order("batch").map_or((number.clone(), None), |batch| (batch, Some(number)));
                let case = found.entry(outer).or_default().entry(inner).or_default();
                let place = if word == "in" { &mut case.input } else { &mut case.out };
                if let Some(Scalar(other)) = place.replace(Scalar(path.clone())) {
                    return Err(self.file.fault(
                        format!("{other} and {path} would be the same case"),
                        "list the cases under test_cases",
                    ));
                }
            }
        }

        let mut cases = Vec::new();
        for (number, members) in found.into_values().enumerate() {
            let lone = members.values().find(|case| case.input.is_none() || case.out.is_none());
            if let Some(Scalar(path)) =
                lone.and_then(|case| case.input.as_ref().or(case.out.as_ref()))
            {
                return Err(self.file.fault(
                    format!("{path} lacks the other half of its case"),
                    "add it, or list the cases under test_cases",
                ));
            }
            let points = patterns.case_points.as_ref().map(|points| {
                points.get(number).copied().ok_or_else(|| {
                    self.file.fault_at(
                        "case_points",
                        "there are more cases than points",
                        "add to the list",
                    )
                })
            });
            let case = match members.get(&None).filter(|_| members.len() == 1) {
                Some(only) => only.clone(),
                None => {
                    Config { batched: Some(members.into_values().collect()), ..Config::default() }
                }
            };
            cases.push(Config { points: points.transpose()?, ..case });
        }
        Ok(cases)
    }

    fn regex(&self, pattern: &str) -> Result<Regex> {
        let regex = RegexBuilder::new(&format!("^(?:{pattern})")).case_insensitive(true).build();
        regex.map_err(|error| {
            self.file.unsupported("put_format", &format!("the pattern {pattern} ({error})"))
        })
    }
}
