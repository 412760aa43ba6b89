//! `submissions/submissions.yaml`.

use std::collections::BTreeMap;

use assize_model::{Demand, Diagnostic, Expectation, Group, JurySubmission, Scope, Verdict};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::folders::{self, ANY};
use super::glob::Glob;
use crate::Result;
use crate::icpc::metadata::language_id;
use crate::tree::{Entry, Tree};
use crate::yaml::{self, Number, Scalar, Several, Truth, Words};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Rules {
    language: Option<String>,
    entrypoint: Option<String>,
    #[serde(rename = "authors")]
    _authors: Option<IgnoredAny>,
    model_solution: Option<Truth>,
    permitted: Option<Words>,
    required: Option<Words>,
    score: Option<Several<Number>>,
    message: Option<Scalar>,
    use_for_time_limit: Option<Scalar>,
    /// By a pattern for tests.
    #[serde(flatten)]
    parts: BTreeMap<String, Part>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
enum Part {
    Rules(Box<Rules>),
    Unknown(IgnoredAny),
}

/// What is said about the submissions that one pattern matches.
struct Section {
    pattern: String,
    glob: Glob,
    rules: Rules,
    expectation: Expectation,
}

pub(super) struct RulesFile<'a> {
    file: &'a Entry,
    tests: &'a Group,
    sections: Vec<Section>,
}

impl<'a> RulesFile<'a> {
    pub fn read(tree: &mut Tree, file: &'a Entry, tests: &'a Group) -> Result<Self> {
        let mut whole = Self { file, tests, sections: Vec::new() };
        for (pattern, rules) in yaml::read::<BTreeMap<String, Option<Rules>>>(file)? {
            let (mut rules, mut expectation) = (rules.unwrap_or_default(), Expectation::default());
            rules.language = rules.language.as_deref().map(language_id);
            let usual = folders::permitted_and_required(&pattern).filter(|_| rules.has_verdicts());
            whole.demand(&mut expectation, &Scope::All, &rules, usual.unwrap_or((ANY, ANY)))?;
            for (part, inner) in &rules.parts {
                let scope = whole.scope(part)?;
                match (inner, &scope) {
                    (Part::Rules(inner), Scope::Matching(_, tests)) if !tests.is_empty() => {
                        whole.demand(&mut expectation, &scope, inner, (ANY, ANY))?;
                    }
                    _ => {
                        let message = format!(
                            "{part:?} is neither a known key nor a test or group, and has no effect"
                        );
                        tree.warn([file.fault_at(
                            part,
                            message,
                            "check its spelling and indentation",
                        )]);
                    }
                }
            }
            whole.sections.push(Section {
                glob: whole.glob(&pattern)?,
                pattern,
                rules,
                expectation,
            });
        }
        Ok(whole)
    }

    /// Whether what is usual for this folder has been replaced.
    pub fn redefines(&self, folder: &str) -> bool {
        self.sections
            .iter()
            .any(|section| section.pattern == folder && section.rules.has_verdicts())
    }

    /// Here and in the next, `path` is within the package.
    pub fn is_model(&self, path: &str) -> bool {
        self.matching(inner(path)).any(|section| section.rules.model_solution == Some(Truth(true)))
    }

    pub fn covers(&self, path: &str) -> bool {
        self.matching(inner(path)).any(|section| section.rules.has_verdicts())
    }

    /// A warning for each pattern that demands something, and of nobody.
    pub fn unmatched(&self, submissions: &[JurySubmission]) -> Vec<Diagnostic> {
        let is_idle = |section: &&Section| {
            !section.expectation.demands.is_empty()
                && !submissions.iter().any(|one| section.glob.matches(inner(&one.path)))
        };
        let warning = |Section { pattern, .. }: &Section| {
            self.file.fault_at(
                pattern,
                format!("{pattern} matches no submission"),
                "write it like accepted/a.py or */a.*",
            )
        };
        self.sections.iter().filter(is_idle).map(warning).collect()
    }

    pub fn apply(&self, submission: &mut JurySubmission, folder: &str, name: &str) -> Result<()> {
        let (program, path) = (&mut submission.program, format!("{folder}/{name}"));
        let Expectation { demands, fast_on, slow_on } = &mut submission.expectation;
        let mut is_untimed = false;
        for Section { pattern, rules, expectation, .. } in self.matching(&path) {
            for (ours, stated) in
                [(&mut program.language, &rules.language), (&mut program.entry, &rules.entrypoint)]
            {
                if let Some((one, other)) =
                    ours.as_ref().zip(stated.as_ref()).filter(|(one, other)| one != other)
                {
                    let message = format!("{path} is given both {one} and {other}");
                    return Err(self.file.fault_at(
                        pattern,
                        message,
                        "make the patterns match different submissions",
                    ));
                }
                *ours = ours.take().or(stated.clone());
            }
            demands.extend_from_slice(&expectation.demands);
            fast_on.extend_from_slice(&expectation.fast_on);
            slow_on.extend_from_slice(&expectation.slow_on);
            is_untimed |= rules.is_timed() == Some(false);
        }
        if is_untimed {
            (*fast_on, *slow_on) = Default::default();
        }
        Ok(())
    }

    fn matching(&self, path: &str) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |section| section.glob.matches(path))
    }

    fn glob(&self, pattern: &str) -> Result<Glob> {
        Glob::new(pattern).ok_or_else(|| {
            self.file.fault_at(pattern, format!("{pattern:?} is not a pattern"), "pair its braces")
        })
    }

    fn scope(&self, pattern: &str) -> Result<Scope> {
        let (glob, tests) = (self.glob(pattern)?, self.tests.tests());
        Ok(Scope::Matching(
            pattern.to_owned(),
            (0..tests.len()).filter(|&number| glob.matches(&tests[number].name)).collect(),
        ))
    }

    /// `usual` is what is permitted and required unless `rules` says otherwise.
    fn demand(
        &self,
        expectation: &mut Expectation,
        scope: &Scope,
        rules: &Rules,
        usual: (&[Verdict], &[Verdict]),
    ) -> Result<()> {
        let (permitted, required) =
            (self.verdicts(&rules.permitted, usual.0)?, self.verdicts(&rules.required, usual.1)?);
        folders::demand(expectation, scope, &permitted, &required, rules.is_timed() != Some(false));
        match (rules.use_for_time_limit.as_ref().map(|value| value.0.as_str()), rules.is_timed()) {
            (Some("lower"), _) => folders::demand(
                expectation,
                scope,
                &[Verdict::AC, Verdict::WA, Verdict::RTE],
                ANY,
                true,
            ),
            (Some("upper"), _) => folders::demand(expectation, scope, ANY, &[Verdict::TLE], true),
            (Some(other), None) => {
                return Err(self.file.fault_at(
                    other,
                    format!("use_for_time_limit cannot be {other:?}"),
                    "use false, lower or upper",
                ));
            }
            _ => {}
        }
        expectation.demands.extend(
            rules.message.clone().map(|Scalar(words)| Demand::Message(scope.clone(), words)),
        );

        let (least, most) = match rules.score.as_ref().map(Several::all) {
            None => return Ok(()),
            Some(&[score]) => (score.0, score.0),
            Some(&[least, most]) => (least.0, most.0),
            Some(_) => {
                return Err(self.file.fault_at(
                    "score",
                    "this is neither a score nor a range",
                    "give one number or two",
                ));
            }
        };
        let groups = match scope {
            Scope::All => vec![self.tests],
            Scope::Matching(pattern, _) => {
                let (glob, depth) = (self.glob(pattern)?, |name: &str| {
                    name.trim_end_matches('/').matches('/').count()
                });
                let is_named = |group: &&Group| {
                    glob.matches(&group.name) && depth(&group.name) == depth(pattern)
                };
                let groups: Vec<_> = self.tests.groups().into_iter().filter(is_named).collect();
                if groups.is_empty() {
                    return Err(self.file.fault_at(
                        pattern,
                        format!("{pattern} is not a group, and so has no score"),
                        "name a group",
                    ));
                }
                groups
            }
        };
        expectation
            .demands
            .extend(groups.iter().map(|group| Demand::Score(group.name.clone(), least, most)));
        Ok(())
    }

    fn verdicts(&self, stated: &Option<Words>, usual: &[Verdict]) -> Result<Vec<Verdict>> {
        let verdict = |word: &String| {
            let found = ANY.iter().find(|verdict| verdict.to_string().eq_ignore_ascii_case(word));
            found.copied().ok_or_else(|| {
                self.file.fault_at(
                    word,
                    format!("{word:?} is not a verdict"),
                    "use AC, WA, TLE or RTE",
                )
            })
        };
        stated.as_ref().map_or(Ok(usual.to_vec()), |words| words.0.iter().map(verdict).collect())
    }
}

fn inner(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}

impl Rules {
    fn has_verdicts(&self) -> bool {
        self.permitted.is_some() || self.required.is_some()
    }

    fn is_timed(&self) -> Option<bool> {
        Truth::try_from(self.use_for_time_limit.clone()?).ok().map(|truth| truth.0)
    }
}
