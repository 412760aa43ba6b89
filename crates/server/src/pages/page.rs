//! One request for a page: who asks and for what, and the ways to answer.

use std::fmt::Display;

use askama::Template;
use assize_contest::Phase;
use assize_course::Rank;
use assize_store::{Edit, Note, Role};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use jiff::Timestamp;

use super::posted::{Posted, Values};
use super::widgets::sentence;
use super::{assets, contest, live, widgets};
use crate::App;
use crate::contests::Attendance;
use crate::courses::Visit;
use crate::fault::{Fault, Result};
use crate::net::{Caller, Visitor};

/// The cookie that carries a message from a form to the page after it.
pub(super) const FLASH: &str = "assize_said";

/// The header of a page that is fetching itself again. It takes only its live parts, and shows no message.
pub(super) const REFRESH: &str = "assize-refresh";

pub(crate) struct Page {
    pub app: App,
    pub visitor: Visitor,
    pub caller: Option<Caller>,
    /// Whether the browser speaks TLS, to us or to a proxy.
    pub is_secure: bool,
    pub uri: Uri,
    pub headers: HeaderMap,
    /// The path's `{parts}`.
    pub params: Values,
    pub query: Values,
    /// What forms have to send back. It follows from the session's cookie, which other sites cannot read.
    pub csrf: blake3::Hash,
    pub flash: Option<String>,
    pub posted: Posted,
    /// Why the form was refused.
    pub fault: Option<Fault>,
    pub attendance: Option<Attendance>,
    pub visit: Option<Visit>,
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    page: &'a Page,
    title: &'a str,
    body: &'a dyn Display,
}

#[derive(Template)]
#[template(path = "refusal.html")]
struct Refusal<'a> {
    title: &'a str,
    fault: &'a Fault,
}

/// For a query or a cookie.
pub(super) fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// A file to save. Its name is cut down to what is safe in a header.
pub(super) fn download(name: &str, mime: &'static str, contents: impl IntoResponse) -> Response {
    let plain = |c: char| if c.is_ascii_alphanumeric() || "._-+".contains(c) { c } else { '_' };
    let disposition =
        format!("attachment; filename=\"{}\"", String::from_iter(name.chars().map(plain)));
    (
        [(header::CONTENT_TYPE, mime.to_owned()), (header::CONTENT_DISPOSITION, disposition)],
        contents,
    )
        .into_response()
}

impl Page {
    /// Refusing this sends a guest to the login, and back.
    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().ok_or(Fault::new(StatusCode::UNAUTHORIZED, "log in first"))
    }

    pub fn is_staff(&self) -> bool {
        self.caller.as_ref().is_some_and(Caller::is_staff)
    }

    pub fn is_admin(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.role == Role::Admin)
    }

    /// The caller, for a form that only staff have on a page that others see too.
    pub fn staff(&self) -> Result<&Caller> {
        self.caller
            .as_ref()
            .filter(|caller| caller.is_staff())
            .ok_or(Fault::new(StatusCode::FORBIDDEN, "only the jury may do this"))
    }

    pub fn contest(&self) -> Result<&Attendance> {
        self.attendance.as_ref().ok_or(Fault::missing("contest"))
    }

    /// The path's `{id}`.
    pub fn id(&self) -> Result<i64> {
        self.params.text("id").parse().map_err(|_| Fault::missing("page"))
    }

    pub fn is_refresh(&self) -> bool {
        self.headers.contains_key(REFRESH)
    }

    pub fn path(&self) -> &str {
        self.uri.path()
    }

    /// The query with its question mark, if there is one.
    pub fn search(&self) -> String {
        self.uri.query().map_or(String::new(), |query| format!("?{query}"))
    }

    /// What the addresses of its contest's or its course's pages start with. Elsewhere it is empty.
    pub fn root(&self) -> String {
        match (&self.attendance, &self.visit) {
            (Some(attendance), _) => format!("/contests/{}", attendance.contest().key),
            (None, visit) => visit.as_ref().map_or(String::new(), Visit::root),
        }
    }

    pub fn show(&self, title: &str, body: &dyn Display) -> Result<Response> {
        let html =
            Layout { page: self, title, body }.render().map_err(askama::Error::into_io_error)?;
        Ok(Html(html).into_response())
    }

    pub(super) fn refusal(&self, fault: &Fault) -> Response {
        let title = match fault.status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::FORBIDDEN => "Not allowed",
            _ => "That did not work",
        };
        (fault.status, self.show(title, &Refusal { title, fault })).into_response()
    }

    /// Ends a form by going to another page, which shows the message if there is one.
    pub fn go(&self, to: &str, message: &str) -> Result<Response> {
        let flash = (!message.is_empty()).then(|| {
            [(
                header::SET_COOKIE,
                self.cookie(FLASH, &encoded(&format!("{message:.300}")), Some(60)),
            )]
        });
        Ok((flash, Redirect::to(to)).into_response())
    }

    /// The same, to this page.
    pub fn done(&self, message: &str) -> Result<Response> {
        self.go(self.uri.path_and_query().map_or("/", |all| all.as_str()), message)
    }

    /// What a form carries as `seen`, where it would replace all of something.
    pub fn fingerprint(&self, shown: impl serde::Serialize) -> String {
        blake3::hash(&assize_protocol::encode(&shown)).to_string()
    }

    /// Refuses a form that was filled in before somebody else's change, which it would undo.
    pub fn check_has_seen(&self, current: impl serde::Serialize) -> Result<()> {
        match self.posted.text("seen") == self.fingerprint(current) {
            true => Ok(()),
            false => {
                Err(Fault::conflict("somebody has changed this meanwhile: open the page again"))
            }
        }
    }

    /// Refuses a deletion unless its form has `key` typed into it.
    pub fn check_is_meant(&self, key: &str) -> Result<()> {
        let refusal = || Fault::invalid("key", format_args!("type {key} to delete this"));
        (self.posted.find("key") == Some(key)).then_some(()).ok_or_else(refusal)
    }

    /// Changes its contest. `deed` is for the audit log.
    pub async fn edit(&self, deed: &str, edits: Vec<Edit>) -> Result<Option<i64>> {
        self.app.edit(self.contest()?, self.caller()?, deed, edits).await
    }

    /// Notes a deed that is no contest's, and tells of it here. In a course, it goes into that course's log.
    pub async fn noted(&self, deed: &str) -> Result<Response> {
        self.note(deed).await?;
        self.done(&sentence(deed))
    }

    pub async fn note(&self, deed: &str) -> Result<()> {
        match self.visit {
            Some(_) => self.edit_course(deed, Vec::new()).await,
            None => {
                Ok(self.app.store.note(Note { account: &self.caller()?.name, text: deed }).await?)
            }
        }
    }

    pub(super) fn cookie(&self, name: &str, value: &str, seconds: Option<i64>) -> HeaderValue {
        let age = seconds.map_or(String::new(), |seconds| format!("; Max-Age={seconds}"));
        let secure = if self.is_secure { "; Secure" } else { "" };
        let cookie = format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{age}{secure}");
        cookie.try_into().unwrap_or(HeaderValue::from_static(""))
    }
}

impl Layout<'_> {
    /// The attribute that marks the tab for this page, or for one that it lies beneath.
    fn mark(&self, tab: &str) -> &'static str {
        let rest = self.page.path().strip_prefix(&self.page.root()).unwrap_or_default();
        let is_here = match tab {
            "" => {
                rest.is_empty() || rest.starts_with("/problems") || rest.starts_with("/assignments")
            }
            "/" | "/manage/" => rest == tab || rest == "/manage" && tab != "/",
            tab => rest.starts_with(tab),
        };
        if is_here { " aria-current=page" } else { "" }
    }

    /// The tabs of the page's assignment, for staff: each with its address and its mark.
    fn assignment_tabs(&self) -> Vec<(&'static str, String, &'static str)> {
        let (Ok(visit), Ok(base)) = (self.page.visit(), self.page.assignment_path()) else {
            return Vec::new();
        };
        let tabs = [
            (Rank::Assistant, "Statement", ""),
            (Rank::Assistant, "Grades", "/grades"),
            (Rank::Assistant, "Statistics", "/statistics"),
            (Rank::Assistant, "Tests", "/tests"),
            (Rank::Teacher, "Regrade", "/regrade"),
            (Rank::Teacher, "Settings", "/settings"),
        ];
        let rest = self.page.path().strip_prefix(&base).unwrap_or_default();
        let tab = |(_, name, end): (_, _, &str)| {
            let is_here = rest.starts_with(end) && rest.is_empty() == end.is_empty();
            (name, format!("{base}{end}"), if is_here { " aria-current=page" } else { "" })
        };
        tabs.into_iter().filter(|(least, ..)| visit.person.rank >= *least).map(tab).collect()
    }

    /// What the clock says, and the moment that it counts down to.
    fn clock(attendance: &Attendance) -> (&'static str, Option<Timestamp>) {
        let contest = attendance.contest();
        match attendance.phase() {
            Phase::Before if contest.start.is_none() => ("Not scheduled", None),
            Phase::Before => ("Starts in", contest.start),
            Phase::Running => ("Time left", contest.end()),
            Phase::Over if contest.finalized.is_some() => ("Final", None),
            Phase::Over => ("Ended", None),
        }
    }

    fn asset(&self, name: &str) -> String {
        assets::address(name)
    }
}
