//! Running a solution on the samples or on one's own input, which counts for nothing.

use std::time::Duration;

use askama::Template;
use assize_formats::figures;
use assize_model::{
    Bytes, Execution, NamedFiles, Ran, RunBuild, RunRequest, Upload, Verdict, Viewer, excerpt,
};
use assize_store::NewRun;
use axum::http::StatusCode;

use super::editor;
use crate::fault::{Fault, Result};
use crate::pages::submission::diff::{Diff, Diffs};
use crate::pages::{Page, widgets};
use crate::submissions::Target;

const PATIENCE: Duration = Duration::from_secs(90);
const LONGEST_RUN: Duration = Duration::from_secs(15);
const OUTPUT: Bytes = Bytes::mib(1);
const MOST_SHOWN: usize = 16 << 10;

#[derive(Template)]
#[template(path = "problem/trial.html")]
pub(crate) struct Trial {
    compile_output: String,
    /// Unless it did not build.
    runs: Option<Vec<Tried>>,
}

struct Tried {
    /// Its test's, unless it ran on the submitter's input.
    title: Option<String>,
    ran: Ran,
    diff: Option<Diff>,
}

/// Whether a bare run is like a run on a test.
pub(crate) fn takes_input(target: &Target) -> bool {
    let definition = &target.problem.definition;
    definition.execution == Execution::Batch
        && definition.files == NamedFiles::default()
        && definition.included.is_empty()
        && definition.environment.is_none()
}

fn shown(output: &[u8]) -> String {
    excerpt(&output[..output.len().min(MOST_SHOWN)], output.len() > MOST_SHOWN)
}

impl Trial {
    pub async fn run(page: &Page, target: &Target, upload: Upload) -> Result<Self> {
        let (Page { app, posted, .. }, caller) = (page, page.caller()?);
        let is_own = match posted.action() {
            "samples" if target.offers_samples => false,
            "input" if takes_input(target) => true,
            _ => return Err(posted.unknown_action()),
        };
        let language = app
            .check_upload(caller, target, &upload)
            .await
            .map_err(|fault| editor::locate(page, fault))?;
        let (token, version) =
            (uuid::Uuid::new_v4().to_string(), (!is_own).then_some(target.version.id));
        let request = request(target, upload, posted.text("input"));
        app.store
            .add_runs(
                Some(caller.id),
                vec![NewRun { token: token.clone(), request, version, language, judge0: None }],
            )
            .await?;
        let run = app.once_run(&token, PATIENCE).await?.ok_or(Fault::missing("run"))?;
        app.store.delete_run(run.id).await?;
        let busy = Fault::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the judges are too busy to run this now: try again, or submit",
        );
        let report = run.report.ok_or(busy)?.map_err(Fault::conflict)?;

        let viewer = if page.visit.is_some() { Viewer::PARTICIPANT } else { caller.viewer() };
        let (tests, mut diffs) = (
            Viewer::PARTICIPANT.tests(&target.problem.definition),
            Diffs::new(app, target, viewer),
        );
        let (is_built, mut runs) = (report.runs.is_some(), Vec::new());
        for (place, ran) in report.runs.into_iter().flatten().enumerate() {
            let test = tests.get(place).filter(|_| !is_own);
            let diff = match (test, &ran.failure) {
                (Some(test), Some((verdict, _))) => {
                    diffs.of(test, *verdict, &String::from_utf8_lossy(&ran.stdout)).await?
                }
                _ => None,
            };
            runs.push(Tried { title: test.map(|test| test.title().to_owned()), ran, diff });
        }
        Ok(Self { compile_output: report.compile_output, runs: is_built.then_some(runs) })
    }
}

fn request(target: &Target, upload: Upload, input: &str) -> RunRequest {
    let (definition, mut input) = (&target.problem.definition, input.replace("\r\n", "\n"));
    if !input.is_empty() && !input.ends_with('\n') {
        input.push('\n');
    }
    RunRequest {
        upload,
        build: RunBuild::Usual,
        flags: definition.flags.clone(),
        args: Vec::new(),
        inputs: vec![input.into_bytes().into()],
        repeats: 1,
        time: target.problem.time_limit.min(LONGEST_RUN),
        wall: None,
        memory: definition.limits.memory,
        stack: None,
        output: OUTPUT,
        file_size: None,
        processes: 1,
        merges_streams: false,
    }
}
