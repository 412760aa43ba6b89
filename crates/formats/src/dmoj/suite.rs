//! Submissions as DMOJ's test suite keeps them: `tests/NAME/test.yml`, with a source beside it.

use assize_model::Verdict::{AC, CE, JE, MLE, OLE, RTE, TLE, WA};
use assize_model::{Demand, Expectation, JurySubmission, Program, Verdict};
use serde::Deserialize;

use super::{Reader, language_id};
use crate::Result;
use crate::tree::Entry;
use crate::yaml::{self, Number, Words};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Description {
    source: Option<Words>,
    language: Option<String>,
    time: Option<Number>,
    memory: Option<Number>,
    expect: Option<Words>,
    cases: Option<Vec<String>>,
    /// That of each case.
    #[serde(alias = "points")]
    score: Option<Number>,
}

impl Reader<'_> {
    /// `tests` is how many the problem has.
    pub(super) fn suite(&mut self, tests: usize) -> Result<Vec<JurySubmission>> {
        let (top, mut submissions) = (self.tree.child(self.root, "tests")?, Vec::new());
        for folder in self.tree.list_any(top.as_ref())?.entries() {
            let listing = self.tree.list_any(Some(folder))?;
            let Some(file) = listing.any(&["test.linux.yml", "test.posix.yml", "test.yml"]) else {
                continue;
            };
            // Other submissions can be judged without it.
            match self.submissions(folder, file, tests) {
                Ok(found) => submissions.extend(found),
                Err(fault) => self.tree.warn([fault]),
            }
        }
        Ok(submissions)
    }

    fn submissions(
        &mut self,
        folder: &Entry,
        file: &Entry,
        tests: usize,
    ) -> Result<Vec<JurySubmission>> {
        let stated: Description = yaml::read(file)?;
        let verdicts = |words: &[String]| {
            words.iter().map(|word| verdict(word, file)).collect::<Result<Vec<_>>>()
        };
        let demand = match (&stated.cases, &stated.expect) {
            (Some(cases), _) => Demand::Each(verdicts(cases)?),
            (None, Some(words)) => {
                Demand::Verdict(verdicts(&words.0)?.into_iter().flatten().collect())
            }
            (None, None) => Demand::Verdict(vec![AC]),
        };
        let score = stated
            .score
            .filter(|_| tests == 1)
            .map(|Number(score)| Demand::Score(String::new(), score, score));
        let expectation = Expectation {
            demands: [demand].into_iter().chain(score).collect(),
            ..Expectation::default()
        };
        let (time_limit, memory_limit) = self.limits(stated.time, stated.memory, file)?;

        let submission = |name: &String| {
            let source = self.tree.require(folder, name, file)?;
            let program = Program {
                language: stated.language.as_deref().map(language_id),
                ..self.tree.program(&source)?
            };
            let path = format!("tests/{}/{name}", folder.name);
            Ok(JurySubmission {
                path,
                program,
                expectation: expectation.clone(),
                time_limit,
                memory_limit,
            })
        };
        stated.source.iter().flat_map(|sources| &sources.0).map(submission).collect()
    }
}

/// None stands for a case that is skipped.
fn verdict(word: &str, file: &Entry) -> Result<Option<Verdict>> {
    let named =
        [AC, WA, TLE, MLE, OLE, RTE, CE].into_iter().find(|verdict| verdict.to_string() == word);
    match word {
        "SC" => Ok(None),
        "IR" => Ok(Some(RTE)),
        "IE" => Ok(Some(JE)),
        _ if named.is_some() => Ok(named),
        _ => Err(file.fault_at(
            word,
            format!("{word:?} is not one of DMOJ's verdicts"),
            "check its spelling",
        )),
    }
}
