//! From a request to a [`Page`], and from that to a response. Every guard that pages share is here. A form that
//! needs more than its page does checks that itself.

use assize_course::Rank;
use axum::extract::{RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use futures_util::future::BoxFuture;

use super::Page;
use super::page::{FLASH, REFRESH, encoded};
use super::posted::{Posted, Values};
use crate::App;
use crate::courses::Visit;
use crate::fault::{Fault, Result};
use crate::net::{Access, GUEST, SESSION, Visitor, cookie};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

type Handler = for<'a> fn(&'a Page) -> BoxFuture<'a, Result<Response>>;

/// Who may ask for a page.
#[derive(Clone, Copy)]
pub(super) enum Gate {
    Site(Access),
    /// Those who have at least this rank in its course.
    Course(Rank),
}

#[derive(Clone, Copy)]
pub(super) struct Route {
    pub gate: Gate,
    pub show: Handler,
    pub act: Option<Handler>,
}

impl Route {
    pub fn methods(self) -> MethodRouter<App> {
        let methods =
            self.act.map_or(MethodFilter::GET, |_| MethodFilter::GET.or(MethodFilter::POST));
        on(methods, async move |State(app), visitor, params: RawPathParams, request: Request| {
            let (parts, body) = request.into_parts();
            let (mut page, guest) = open(app, visitor, &parts);
            page.params = params.iter().collect();
            let response = self.run(&mut page, Request::from_parts(parts, body)).await;
            close(&page, guest, response)
        })
    }

    async fn run(self, page: &mut Page, request: Request) -> Result<Response> {
        self.gate.admit(page).await?;
        let Some(act) = self.act.filter(|_| request.method() == Method::POST) else {
            return (self.show)(page).await;
        };
        let fault = match receive(page, self.gate, request).await {
            Ok(()) => match act(page).await {
                Ok(response) => return Ok(response),
                Err(fault) => fault,
            },
            Err(fault) => fault,
        };
        // The form may have been refused because its sender has lost their rights meanwhile.
        self.gate.admit(page).await?;
        let status = page.fault.insert(fault).status;
        (self.show)(page).await.map(|response| (status, response).into_response())
    }
}

impl Gate {
    /// Finds the page's contest or course, as it is at this moment.
    async fn admit(self, page: &mut Page) -> Result<()> {
        match self {
            Self::Site(access) => access.check(&page.visitor)?,
            Self::Course(least) => {
                let [course, student] =
                    ["course", "student"].map(|part| page.params.all(part).next());
                let visit =
                    page.app.visit(page.caller()?, course.unwrap_or_default(), student).await?;
                page.visit.insert(visit).check_rank(least)?;
            }
        }
        if let Some(key) = page.params.find("contest") {
            let attended = page.app.attend(page.caller.as_ref(), key).await;
            // A guest is not told whether there is a private contest behind the login.
            page.attendance = Some(attended.or_else(|fault| page.caller().and(Err(fault)))?);
        }
        Ok(())
    }
}

/// Reads a form, if it has come from one of our pages.
async fn receive(page: &mut Page, gate: Gate, request: Request) -> Result<()> {
    if !is_from_here(request.headers()) {
        return Err(Fault::new(
            StatusCode::FORBIDDEN,
            "a form was sent from another site, and was ignored",
        ));
    }
    if page.visit.as_ref().is_some_and(Visit::is_watching) {
        return Err(Fault::new(StatusCode::FORBIDDEN, "nothing can be done in a student's name"));
    }
    let takes_packages = page.visit.as_ref().map_or(page.is_staff(), Visit::is_teacher);
    page.posted = Posted::read(&page.app, page.caller.as_ref(), takes_packages, request).await?;
    // An upload may have taken minutes, and what counts is how things stand at its end.
    gate.admit(page).await?;
    // Hashes are compared in constant time.
    match blake3::Hash::from_hex(page.posted.text("csrf")).is_ok_and(|sent| sent == page.csrf) {
        true => Ok(()),
        false => Err(Fault::new(
            StatusCode::FORBIDDEN,
            "this form was out of date, or cookies are off: send it again",
        )),
    }
}

/// Browsers say where a request comes from, if not by `Sec-Fetch-Site` then by `Origin`.
fn is_from_here(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => ["same-origin", "none"].contains(&site),
        (None, Some(origin)) => origin.split_once("://").is_some_and(|(_, host)| {
            [text("host"), text("x-forwarded-host")].contains(&Some(host))
        }),
        (None, None) => true,
    }
}

/// Also returns the cookie to give to a visitor who has none, which their forms are tied to.
fn open(app: App, visitor: Visitor, parts: &Parts) -> (Page, Option<String>) {
    let Parts { headers, uri, .. } = parts;
    let session = cookie(headers, SESSION);
    let guest = session.is_none().then(|| format!("{GUEST}{}", assize_store::secret()));
    let secret = session.or(guest.as_deref()).unwrap_or_default();
    let flash = cookie(headers, FLASH).filter(|_| !headers.contains_key(REFRESH));
    let page = Page {
        is_secure: app.settings.tls.is_some()
            || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https"),
        app,
        caller: visitor.caller(),
        visitor,
        uri: uri.clone(),
        headers: headers.clone(),
        params: Values::default(),
        query: Values::parse(uri.query().unwrap_or_default().as_bytes()),
        csrf: blake3::derive_key("Assize 2026 form token", secret.as_bytes()).into(),
        flash: flash.and_then(|flash| {
            Some(form_urlencoded::parse(flash.as_bytes()).next()?.0.into_owned())
        }),
        posted: Posted::default(),
        fault: None,
        attendance: None,
        visit: None,
    };
    (page, guest)
}

fn close(page: &Page, guest: Option<String>, response: Result<Response>) -> Response {
    let mut response = response.unwrap_or_else(|fault| match fault.status {
        StatusCode::UNAUTHORIZED => {
            Redirect::to(&format!("/login?next={}", encoded(&page.uri.to_string()))).into_response()
        }
        _ => page.refusal(&fault),
    });
    let headers = response.headers_mut();
    if !headers.contains_key(header::SET_COOKIE) {
        let cookies = [
            guest.map(|guest| page.cookie(SESSION, &guest, None)),
            page.flash.as_ref().map(|_| page.cookie(FLASH, "", Some(0))),
        ];
        for value in cookies.into_iter().flatten() {
            headers.append(header::SET_COOKIE, value);
        }
    }
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(POLICY));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}

/// A page for a browser, and JSON for anything else.
pub(super) async fn not_found(State(app): State<App>, visitor: Visitor, parts: Parts) -> Response {
    let accepted = parts.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
    if !accepted.is_some_and(|types| types.contains("text/html")) {
        return Fault::no_route().into_response();
    }
    let (page, guest) = open(app, visitor, &parts);
    close(&page, guest, Err(Fault::missing("page")))
}
