//! A submission's tests, as far as they have run and their reader may see them.

use askama::Template;
use assize_formats::figures;
use assize_model::{GroupResult, TestResult, Verdict, Viewer};
use assize_store::Submission;

use super::diff::{Diff, Diffs};
use crate::fault::Result;
use crate::pages::{Page, widgets};

#[derive(Template, Default)]
#[template(path = "submission/results.html")]
pub(crate) struct Results {
    pub is_scored: bool,
    pub max_score: Option<f64>,
    is_running: bool,
    /// Why the judging has failed, for staff.
    message: String,
    compile_output: String,
    /// If no test is concealed.
    groups: Vec<GroupResult>,
    lines: Vec<Line>,
    concealed: usize,
}

struct Line {
    title: String,
    /// Unless it was skipped, or is still to come.
    result: Option<TestResult>,
    diff: Option<Diff>,
}

impl Results {
    /// The current judgement's, or else those of the judging that is going on.
    pub async fn of(page: &Page, row: &Submission, viewer: Viewer) -> Result<Self> {
        let app = &page.app;
        let target = app.target_at(row.next_version_id.or(row.version_id), Vec::new()).await?;
        let definition = &target.problem.definition;
        let (is_scored, max_score, is_running) =
            (definition.scored, definition.root.rule.max_score, row.next_version_id.is_some());
        let mut results = Self { is_scored, max_score, is_running, ..Self::default() };
        let judgement = match row.judgement_id.filter(|_| !is_running) {
            Some(id) => app.store.judgement(id).await?,
            None => None,
        };
        let tests: Vec<_> = match &judgement {
            Some(judgement) => {
                let view = viewer.view(definition, judgement);
                results.compile_output = view.compile_output.to_owned();
                results.groups = view
                    .whole
                    .filter(|_| is_scored)
                    .map(|whole| whole.groups.clone())
                    .unwrap_or_default();
                results.message =
                    if viewer == Viewer::STAFF { judgement.message.clone() } else { String::new() };
                view.tests.iter().map(|shown| (shown.test, shown.result.cloned())).collect()
            }
            None => app.so_far(viewer, row, definition),
        };
        results.concealed = definition.root.tests().len() - tests.len();
        let mut diffs = Diffs::new(app, &target, viewer);
        for (test, result) in tests
            .into_iter()
            .filter(|_| judgement.as_ref().is_none_or(|whole| whole.verdict != Verdict::CE))
        {
            let diff = match &result {
                Some(result) => {
                    diffs.of(test, result.outcome.verdict, &result.outcome.stdout).await?
                }
                None => None,
            };
            results.lines.push(Line { title: test.title().to_owned(), result, diff });
        }
        Ok(results)
    }

    /// How many of its tests have passed, and how many it has.
    pub fn passes(&self) -> (usize, usize) {
        let ran = self.lines.iter().filter_map(|line| line.result.as_ref());
        (ran.filter(|result| result.outcome.verdict == Verdict::AC).count(), self.lines.len())
    }

    /// The first failures are shown in full.
    fn details(&self) -> impl Iterator<Item = (&Line, &TestResult)> {
        let ran = self.lines.iter().filter_map(|line| Some((line, line.result.as_ref()?)));
        ran.filter(|(_, result)| result.outcome.verdict != Verdict::AC).take(20)
    }
}
