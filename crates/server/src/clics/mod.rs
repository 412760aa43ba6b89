//! The ICPC's Contest API. `assize-clics` makes its objects from a view, and this puts them on the wire.

mod annex;
mod call;
mod clarifications;
mod feed;
mod files;
mod outlet;
mod reads;
mod schedule;
mod submissions;

use assize_clics::api_information;
use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::json;

pub(crate) use self::annex::Annex;
pub(crate) use self::feed::Feeds;
use crate::App;
use crate::fault::{Fault, Result};
use crate::net::{Json, Visitor};

/// Who may do what depends on the contest, and so is for each handler to say.
pub(crate) fn router() -> Router<App> {
    let contest = Router::new()
        .route("/", get(reads::contest).patch(schedule::change))
        .route("/access", get(reads::access))
        .route("/account", get(reads::account))
        .route("/state", get(reads::state))
        .route("/scoreboard", get(reads::scoreboard))
        .route("/event-feed", get(feed::open))
        .route("/submissions", get(reads::collection).post(submissions::add))
        .route("/clarifications", get(reads::collection).post(clarifications::add))
        .route("/{kind}", get(reads::collection))
        .route("/{kind}/{id}", get(reads::object))
        .route("/submissions/{id}/files", get(files::sources))
        .route("/problems/{id}/statement/{language}", get(files::statement));
    let information = get(async || Json(api_information()));
    Router::new()
        .route("/api", information.clone())
        .route("/api/", information)
        .route("/api/contests", get(reads::contests))
        .nest("/api/contests/{contest}", contest)
        .layer(from_fn(screen))
}

/// Refuses what no route should get.
async fn screen(visitor: Visitor, request: Request, next: Next) -> Result<Response> {
    if request.headers().contains_key(header::AUTHORIZATION) && visitor.caller().is_none() {
        // A Resolver that quietly got the public's view would announce the wrong winner.
        Err(Fault::new(StatusCode::UNAUTHORIZED, "the name, the password or the token is wrong"))
    } else if request.headers().contains_key(header::ORIGIN) && !request.method().is_safe() {
        // A browser keeps a password that was typed into it, and would add it to another site's form.
        Err(Fault::new(StatusCode::FORBIDDEN, "a web page may only read this API"))
    } else {
        Ok(next.run(request).await)
    }
}

/// Gives every reply the form that the specification asks for, also those that never reached a route.
pub(crate) fn dressed(routes: Router) -> Router {
    routes.layer(map_response(async |method: Method, mut response: Response| {
        if method == Method::OPTIONS && response.status() == StatusCode::METHOD_NOT_ALLOWED {
            response = preflight();
        }
        let (mut parts, mut body) = response.into_parts();
        if let Some(fault) = parts.extensions.remove::<Fault>() {
            let words = json!({ "code": parts.status.as_u16(), "message": fault.message });
            parts.headers.remove(header::CONTENT_LENGTH);
            body = words.to_string().into();
        }
        if parts.status == StatusCode::UNAUTHORIZED {
            let challenge = HeaderValue::from_static(r#"Basic realm="Assize", charset="UTF-8""#);
            parts.headers.insert(header::WWW_AUTHENTICATE, challenge);
        }
        parts.headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
        Response::from_parts(parts, body)
    }))
}

/// Tells a browser what other sites may do.
fn preflight() -> Response {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "Authorization"),
        (header::ACCESS_CONTROL_MAX_AGE, "3600"),
    ];
    (StatusCode::NO_CONTENT, allowed).into_response()
}
