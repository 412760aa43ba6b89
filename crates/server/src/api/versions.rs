//! A problem's versions: uploading one, and what preparing and verifying it have found.

use assize_model::Diagnostic;
use assize_store::Signal;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::Wait;
use crate::fault::{Fault, Result};
use crate::net::{Caller, Json, Path, Query};
use crate::{App, Server, timestamp};

#[derive(Serialize, ToSchema)]
pub struct Version {
    problem: String,
    version: i64,
    name: String,
    /// `preparing`, `ready` or `failed`.
    state: &'static str,
    /// Why it has failed.
    error: Option<String>,
    time_limit_seconds: Option<f64>,
    memory_limit_bytes: Option<u64>,
    warnings: Vec<String>,
    /// As one problem of `assize verify --json`, once that has been asked for and done.
    #[schema(value_type = Option<Object>)]
    verification: Option<Value>,
    #[schema(format = DateTime)]
    created_at: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Opening {
    /// Opens or closes it. A new problem is closed.
    open: Option<bool>,
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct Zip(Vec<u8>);

impl Server {
    /// Waits until it is no longer being prepared, or else until it has been verified.
    async fn shown_version(
        &self,
        id: &str,
        number: i64,
        wait: &Wait,
        until_verified: bool,
    ) -> Result<Json<Version>> {
        let look = || async {
            let problem = self.store.problem(id).await?.ok_or(Fault::missing("problem"))?;
            let version = self
                .store
                .numbered_version(problem.id, number)
                .await?
                .ok_or(Fault::missing("version"))?;
            let ((warnings, verification), edition) =
                (self.store.findings(version.id).await?, version.edition());
            Ok(Version {
                problem: problem.slug,
                version: number,
                name: version.name,
                state: if edition.is_some() {
                    "ready"
                } else if version.fault.is_some() {
                    "failed"
                } else {
                    "preparing"
                },
                error: version.fault,
                time_limit_seconds: edition.map(|edition| edition.time_limit.as_secs_f64()),
                memory_limit_bytes: edition.map(|edition| edition.memory_limit.0),
                warnings: warnings.iter().map(Diagnostic::with_remedy).collect(),
                verification: verification
                    .map(|found| json!(assize_formats::verification_json(id, &found))),
                created_at: timestamp(version.created_at),
            })
        };
        let is_final = |found: &Version| {
            if until_verified { found.verification.is_some() } else { found.state != "preparing" }
        };
        self.watch(wait.time()?, |signal| matches!(signal, Signal::Problem(_)), look, is_final)
            .await
            .map(Json)
    }
}

/// Upload a problem, or a new version of one, as a zip of anything that `assize judge` reads
#[utoipa::path(
    put,
    path = "/problems/{id}",
    params(("id" = String, Path), Opening, Wait),
    request_body(content = Zip, content_type = "application/octet-stream"),
    responses((status = 201, description = "The version, which a worker prepares", body = Version)),
)]
pub async fn upload_problem(
    State(app): State<App>,
    Path(id): Path<String>,
    Query(opening): Query<Opening>,
    Query(wait): Query<Wait>,
    body: Body,
) -> Result<(StatusCode, Json<Version>)> {
    wait.time()?;
    let version = crate::problems::import(
        &app.store,
        &app.languages,
        &id,
        opening.open,
        app.large_body(body, app.settings.package).await?,
    )
    .await?;
    Ok((StatusCode::CREATED, app.shown_version(&id, version.number, &wait, false).await?))
}

/// Get one version of a problem
#[utoipa::path(
    get,
    path = "/problems/{id}/versions/{version}",
    params(("id" = String, Path, example = "sum"), ("version" = i64, Path, example = 1), Wait),
    responses((status = 200, description = "The version", body = Version)),
)]
pub async fn get_version(
    State(app): State<App>,
    Path((id, number)): Path<(String, i64)>,
    Query(wait): Query<Wait>,
) -> Result<Json<Version>> {
    app.shown_version(&id, number, &wait, false).await
}

/// Check a version's inputs and jury submissions, in the background
#[utoipa::path(
    post,
    path = "/problems/{id}/versions/{version}/verify",
    params(("id" = String, Path, example = "sum"), ("version" = i64, Path, example = 1), Wait),
    responses((status = 200, description = "The version", body = Version)),
)]
pub async fn verify_version(
    State(app): State<App>,
    caller: Caller,
    Path((id, number)): Path<(String, i64)>,
    Query(wait): Query<Wait>,
) -> Result<Json<Version>> {
    wait.time()?;
    let version = app
        .store
        .numbered_version(app.problem(Some(&caller), &id).await?.id, number)
        .await?
        .ok_or(Fault::missing("version"))?;
    version.edition().ok_or(Fault::new(StatusCode::CONFLICT, "this version is not ready"))?;
    app.store.verify(&version).await?;
    app.shown_version(&id, number, &wait, true).await
}
