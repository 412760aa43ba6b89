//! The native API. Its OpenAPI document is made from these handlers.

mod accounts;
mod events;
mod judgements;
mod problems;
mod runs;
mod submissions;
mod system;
mod tokens;
mod versions;

use std::time::Duration;

use assize_model::Upload;
use assize_protocol::api;
use assize_store::{Note, Role};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::get;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::fault::{Fault, Result};
use crate::net::{Access, Caller, guard};

const PREFIX: &str = "/api/v1";
const LONGEST_WAIT: u32 = 60;
const LONGEST_PAGE: i64 = 200;

#[derive(OpenApi)]
#[openapi(
    info(title = "Assize", description = "An online judge and autograder."),
    components(schemas(api::Fault))
)]
struct Document;

/// Every route, by who may use it. There is no other way to add one.
fn table() -> [(Access, OpenApiRouter<App>); 4] {
    let new = OpenApiRouter::new;
    let anyone = new().routes(routes!(accounts::login));
    let participants = new()
        .routes(routes!(accounts::me))
        .routes(routes!(accounts::change_password))
        .routes(routes!(tokens::list_tokens, tokens::add_token))
        .routes(routes!(tokens::revoke_token))
        .routes(routes!(system::list_languages))
        .routes(routes!(problems::list_problems))
        .routes(routes!(problems::get_problem))
        .routes(routes!(problems::get_starter))
        .routes(routes!(submissions::list_submissions, submissions::submit))
        .routes(routes!(submissions::get_submission))
        .routes(routes!(submissions::get_files))
        .routes(routes!(events::follow_submission))
        .routes(routes!(runs::add_run))
        .routes(routes!(runs::get_run));
    let jury = new()
        .routes(routes!(
            versions::upload_problem,
            problems::change_problem,
            problems::delete_problem
        ))
        .routes(routes!(versions::get_version))
        .routes(routes!(versions::verify_version))
        .routes(routes!(judgements::list_judgements))
        .routes(routes!(judgements::rejudge))
        .routes(routes!(system::get_queue))
        .routes(routes!(system::list_changes));
    let admins = new()
        .routes(routes!(accounts::list_accounts, accounts::add_account))
        .routes(routes!(accounts::change_account, accounts::delete_account));
    [
        (Access::Anyone, anyone),
        (Access::From(Role::Participant), participants),
        (Access::From(Role::Jury), jury),
        (Access::From(Role::Admin), admins),
    ]
}

pub(crate) fn router(app: &App) -> Router<App> {
    let (mut all, mut roles) = (OpenApiRouter::with_openapi(Document::openapi()), Vec::new());
    for (access, mut routes) in table() {
        if let Access::From(Role::Jury | Role::Admin) = access {
            routes = routes.route_layer(from_fn_with_state(App::clone(app), audit));
        }
        roles.push((access, json!(routes.get_openapi().paths)));
        all = all.merge(routes.route_layer(from_fn_with_state(access, guard)));
    }
    let (routes, document) = all.split_for_parts();
    let document = describe(json!(document), &roles).to_string();
    let document = get(async move || ([(header::CONTENT_TYPE, "application/json")], document));
    Router::new().nest(PREFIX, routes.route("/openapi.json", document))
}

/// Notes each change that staff make. It has been made by then, so a failure here is only logged.
async fn audit(State(app): State<App>, caller: Caller, request: Request, next: Next) -> Response {
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let response = next.run(request).await;
    if !method.is_safe() && response.status().is_success() {
        let note = Note { account: &caller.name, text: &format!("Called {method} {PREFIX}{path}") };
        _ = app.store.note(note).await.map_err(Fault::from);
    }
    response
}

/// Adds what all operations have alike: who may use them, and how they refuse.
fn describe(mut document: Value, roles: &[(Access, Value)]) -> Value {
    let fault = |words: &str| json!({ "description": words, "content": { "application/json": { "schema": { "$ref": "#/components/schemas/Fault" } } } });
    let entries = |object: &Value| object.as_object().cloned().unwrap_or_default();
    for (access, paths) in roles {
        for (path, method) in entries(paths).iter().flat_map(|(path, item)| {
            entries(item).into_iter().map(move |(method, _)| (path, method))
        }) {
            let operation = &mut document["paths"][path][&method];
            operation["responses"]["4XX"] =
                fault("The request is refused, and nothing has changed");
            operation["responses"]["5XX"] = fault("The server cannot do this now");
            if let Access::From(role) = access {
                (operation["security"], operation["x-role"]) =
                    (json!([{ "token": [] }]), role.name().into());
            }
        }
    }
    document["components"]["securitySchemes"] =
        json!({ "token": { "type": "http", "scheme": "bearer" } });
    document["servers"] = json!([{ "url": PREFIX }]);
    document
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// How many seconds to wait for the result, if there is none yet.
    #[param(maximum = 60)]
    wait: Option<u32>,
}

impl Wait {
    fn time(&self) -> Result<Duration> {
        match self.wait.unwrap_or(0) {
            seconds @ ..=LONGEST_WAIT => Ok(Duration::from_secs(seconds.into())),
            _ => Err(Fault::invalid("wait", format_args!("it is at most {LONGEST_WAIT} seconds"))),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    cursor: Option<i64>,
    /// The most items on a page. The default is 50.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
}

/// Part of a list.
#[derive(Serialize, ToSchema)]
struct Page<T> {
    items: Vec<T>,
    /// The `cursor` of the next page, unless this is known to be the last.
    next: Option<i64>,
}

impl Paging {
    fn limit(&self) -> Result<i64> {
        Some(self.limit.unwrap_or(50))
            .filter(|limit| (1..=LONGEST_PAGE).contains(limit))
            .ok_or_else(|| Fault::invalid("limit", format_args!("it is from 1 to {LONGEST_PAGE}")))
    }

    fn next<T>(&self, rows: &[T], id: fn(&T) -> i64) -> Option<i64> {
        rows.last().filter(|_| self.limit().is_ok_and(|limit| rows.len() as i64 == limit)).map(id)
    }
}

fn upload(
    files: Vec<api::File>,
    language: Option<String>,
    entry: Option<String>,
) -> Result<Upload> {
    let mut upload = Upload { language, entry, ..Upload::default() };
    for (api::File { name, text, base64 }, place) in files.into_iter().zip(0..) {
        let fault = |message: &str| Fault::invalid(&format!("files[{place}]"), message);
        let contents = match (text, base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(digits)) => BASE64_STANDARD
                .decode(digits.replace(char::is_whitespace, ""))
                .map_err(|_| fault("its `base64` is not that"))?,
            _ => return Err(fault("a file has either `text` or `base64`")),
        };
        if upload.files.insert(name, contents.into()).is_some() {
            return Err(fault("an earlier file has this name"));
        }
    }
    upload.check_paths().map(|()| upload).map_err(|message| Fault::invalid("files", message))
}

fn status(has_job: bool, lease: Option<&String>) -> api::Status {
    match (has_job, lease) {
        (false, _) => api::Status::Done,
        (_, None) => api::Status::Queued,
        _ => api::Status::Running,
    }
}
