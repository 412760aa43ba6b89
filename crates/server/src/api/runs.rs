//! Running code on inputs of one's own.

use std::time::Duration;

use assize_judge::Sources;
use assize_model::{Bytes, Ran, RunBuild, RunRequest};
use assize_protocol::api;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Wait;
use crate::App;
use crate::fault::{Fault, Result};
use crate::net::{Caller, Json, Path, Query};

const MOST_INPUTS: usize = 20;
const OUTPUT: Bytes = Bytes::mib(1);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRun {
    files: Vec<api::File>,
    /// By default that follows from the extensions.
    language: Option<String>,
    entry: Option<String>,
    /// The program is built once, and run on each. The default is one empty input.
    #[schema(min_items = 1, max_items = 20)]
    inputs: Option<Vec<String>>,
    /// CPU time for each run. The default is 2.
    #[schema(minimum = 0.001, maximum = 15)]
    time_limit_seconds: Option<f64>,
    /// The default is 256 MiB.
    #[schema(minimum = 1_048_576, maximum = 1_073_741_824)]
    memory_limit_bytes: Option<u64>,
}

#[derive(Serialize, ToSchema)]
pub struct Run {
    id: String,
    status: api::Status,
    /// Why it could not be done.
    error: Option<String>,
    /// Whether it has been built, once that is known.
    built: Option<bool>,
    compile_output: String,
    /// One for each input, if it has been built.
    results: Vec<RunResult>,
}

#[derive(Serialize, ToSchema)]
pub struct RunResult {
    /// `TLE`, `MLE`, `OLE`, `RTE` or `SV`, or null if it exited with 0.
    verdict: Option<String>,
    message: String,
    /// Bytes that are not UTF-8 appear as U+FFFD.
    stdout: String,
    stderr: String,
    cpu_seconds: f64,
    wall_seconds: f64,
    memory_bytes: u64,
    exit_code: Option<i32>,
    signal: Option<i32>,
}

impl From<Ran> for RunResult {
    fn from(ran: Ran) -> Self {
        let (verdict, message) = ran.failure.unzip();
        Self {
            verdict: verdict.map(|verdict| verdict.to_string()),
            message: message.unwrap_or_default(),
            stdout: String::from_utf8_lossy(&ran.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&ran.stderr).into_owned(),
            cpu_seconds: ran.cpu_time.as_secs_f64(),
            wall_seconds: ran.wall_time.as_secs_f64(),
            memory_bytes: ran.memory.0,
            exit_code: ran.exit_code,
            signal: ran.signal,
        }
    }
}

impl NewRun {
    fn request(self) -> Result<RunRequest> {
        let (seconds, memory) = (
            self.time_limit_seconds.unwrap_or(2.0),
            self.memory_limit_bytes.map_or(Bytes::mib(256), Bytes),
        );
        let inputs = self.inputs.unwrap_or(vec![String::new()]);
        if !(0.001..=15.0).contains(&seconds) {
            return Err(Fault::invalid("time_limit_seconds", "it is from 0.001 to 15"));
        } else if !(Bytes::mib(1)..=Bytes::mib(1024)).contains(&memory) {
            return Err(Fault::invalid("memory_limit_bytes", "it is from 1 MiB to 1 GiB"));
        } else if !(1..=MOST_INPUTS).contains(&inputs.len()) {
            return Err(Fault::invalid(
                "inputs",
                format_args!("there have to be from 1 to {MOST_INPUTS}"),
            ));
        }
        Ok(RunRequest {
            upload: super::upload(self.files, self.language, self.entry)?,
            build: RunBuild::Usual,
            flags: Vec::new(),
            args: Vec::new(),
            inputs: inputs.into_iter().map(|input| input.into_bytes().into()).collect(),
            time: Duration::from_secs_f64(seconds),
            repeats: 1,
            wall: None,
            memory,
            stack: None,
            output: OUTPUT,
            file_size: None,
            processes: 1,
            merges_streams: false,
        })
    }
}

/// Build a program once, and run it on each of some inputs
#[utoipa::path(
    post,
    path = "/runs",
    params(Wait),
    request_body = NewRun,
    responses((status = 201, description = "The run", body = Run)),
)]
pub async fn add_run(
    State(app): State<App>,
    caller: Caller,
    Query(wait): Query<Wait>,
    Json(new): Json<NewRun>,
) -> Result<(StatusCode, Json<Run>)> {
    wait.time()?;
    let (request, token) = (new.request()?, uuid::Uuid::new_v4().to_string());
    let sources = tokio::task::block_in_place(|| Sources::of_request(&request, &app.languages))
        .map_err(|fault| Fault::of_files("files", &fault))?;
    let language = sources.language().id.clone();
    app.check_language(&language, None).await?;
    app.check_room(Some(&caller), 1).await?;
    app.store
        .add_runs(
            Some(caller.id),
            vec![assize_store::NewRun {
                token: token.clone(),
                request,
                language: Some(language),
                version: None,
                judge0: None,
            }],
        )
        .await?;
    Ok((StatusCode::CREATED, get_run(State(app), caller, Path(token), Query(wait)).await?))
}

/// Get one of your runs
#[utoipa::path(
    get,
    path = "/runs/{id}",
    params(("id" = String, Path), Wait),
    responses((status = 200, description = "The run", body = Run)),
)]
pub async fn get_run(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(wait): Query<Wait>,
) -> Result<Json<Run>> {
    let run = app
        .once_run(&id, wait.time()?)
        .await?
        .filter(|run| run.account_id == Some(caller.id))
        .ok_or(Fault::missing("run"))?;
    let (status, error) = (
        super::status(run.report.is_none(), run.lease.as_ref()),
        run.report.clone().and_then(Result::err),
    );
    let (compile_output, runs) =
        run.report.and_then(Result::ok).map(|report| (report.compile_output, report.runs)).unzip();
    Ok(Json(Run {
        id,
        status,
        error,
        built: runs.as_ref().map(Option::is_some),
        compile_output: compile_output.unwrap_or_default(),
        results: runs.flatten().into_iter().flatten().map(RunResult::from).collect(),
    }))
}
