//! The API of Judge0 CE 1.13.1, as an adapter: each of its submissions is one of our runs.

mod callback;
mod info;
mod languages;
mod reply;
mod request;
mod submissions;

use std::collections::HashMap;

use assize_store::Role;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use self::submissions::{create, create_batch, delete, get_batch, get_one, list};
use crate::fault::{Fault, Result};
use crate::net::{Access, Visitor};
use crate::{App, Server};

type Params = HashMap<String, String>;
/// Most refusals are faults, and some have bodies of Judge0's own shapes.
type Reply = Result<Response, Refusal>;

struct Refusal(Box<Response>);

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self(fault.into_response().into())
    }
}

impl From<assize_store::Error> for Refusal {
    fn from(error: assize_store::Error) -> Self {
        Fault::from(error).into()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        *self.0
    }
}

fn refusal(status: StatusCode, body: Value) -> Refusal {
    Refusal((status, Json(body)).into_response().into())
}

fn bad(words: impl std::fmt::Display) -> Refusal {
    refusal(StatusCode::BAD_REQUEST, json!({ "error": words.to_string() }))
}

fn not_found() -> Refusal {
    refusal(StatusCode::NOT_FOUND, json!({ "status": 404, "error": "Not Found" }))
}

fn is_set(params: &Params, flag: &str) -> bool {
    params.get(flag).is_some_and(|value| value == "true")
}

pub(crate) fn router(app: &App) -> Router<App> {
    let routes = [
        ("/submissions", get(list).post(create)),
        ("/submissions/batch", get(get_batch).post(create_batch)),
        ("/submissions/{token}", get(get_one).delete(delete)),
        ("/authenticate", post(async || ())),
        (
            "/authorize",
            post(async |State(app): State<App>, visitor: Visitor, headers: HeaderMap| {
                app.authorize(&visitor, &headers).await
            }),
        ),
    ];
    let all = routes.into_iter().chain(info::routes()).fold(Router::new(), |all, (path, route)| {
        all.route(&format!("{path}/"), route.clone()).route(path, route)
    });
    all.route_layer(from_fn_with_state(App::clone(app), guard)).route("/", get(async || ()))
}

/// Any page may call it, as with Judge0. That is safe, since no cookie stands for a token.
async fn guard(State(app): State<App>, visitor: Visitor, request: Request, next: Next) -> Response {
    let access =
        if app.settings.judge0_is_open { Access::Anyone } else { Access::From(Role::Participant) };
    let mut response = match access.check(&visitor) {
        _ if request.method() == Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        Ok(()) => next.run(request).await,
        Err(fault) => fault.status.into_response(),
    };
    for name in [
        header::ACCESS_CONTROL_ALLOW_ORIGIN,
        header::ACCESS_CONTROL_ALLOW_HEADERS,
        header::ACCESS_CONTROL_ALLOW_METHODS,
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static("*"));
    }
    response
}

impl Server {
    /// An administrator's token does, in either header.
    async fn authorize(&self, visitor: &Visitor, headers: &HeaderMap) -> Result<(), Refusal> {
        let bearer = match headers.get("X-Auth-User").and_then(|token| token.to_str().ok()) {
            Some(token) => self.store.bearer(token).await?,
            None => visitor.bearer.clone(),
        };
        let is_admin = bearer.is_some_and(|bearer| bearer.role == Some(Role::Admin));
        is_admin.then_some(()).ok_or(Refusal(StatusCode::FORBIDDEN.into_response().into()))
    }
}
