//! Logging in, and signing up.

use askama::Template;
use assize_contest::Phase;
use assize_store::{Role, Switch};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::Page;
use crate::accounts;
use crate::fault::{Fault, Result};
use crate::net::SESSION;

#[derive(Template)]
#[template(path = "login.html")]
struct Login<'a> {
    page: &'a Page,
    is_new: bool,
    may_sign_up: bool,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    let may_sign_up = page.app.store.is_on(Switch::SignUp).await?;
    page.show("Log in", &Login { page, is_new: false, may_sign_up })
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    let (name, password) = (page.posted.required("name")?, page.posted.text("password"));
    let account = page.app.authenticate(&name, password, page.visitor.address).await?;
    enter(page, account.ok_or(Fault::invalid("password", "the name or the password is wrong"))?.id)
        .await
}

async fn check_sign_up(page: &Page) -> Result<()> {
    let refusal =
        Fault::new(StatusCode::FORBIDDEN, "accounts are issued here: ask the organisers for yours");
    page.app.store.is_on(Switch::SignUp).await?.then_some(()).ok_or(refusal)
}

pub(super) async fn show_sign_up(page: &Page) -> Result<Response> {
    check_sign_up(page).await?;
    page.show("Sign up", &Login { page, is_new: true, may_sign_up: true })
}

pub(super) async fn sign_up(page: &Page) -> Result<Response> {
    check_sign_up(page).await?;
    let name = page.posted.required("name")?;
    let account =
        accounts::add(&page.app.store, &name, Role::Participant, page.posted.text("password"))
            .await;
    enter(page, account.map_err(|fault| fault.or_about("name"))?.id).await
}

/// Opens a session, and goes where the visitor was going, or else to what awaits them.
pub(super) async fn enter(page: &Page, account: i64) -> Result<Response> {
    let (secret, end) = page.app.open_login(account, page.visitor.address).await?;
    let mut contests = page.app.store.contests(Some(account)).await?;
    contests.retain(|row| row.is_member && row.settings.phase(crate::now()) != Phase::Over);
    let wanted = page.query.find("next").filter(|&next| is_ours(next) && next != "/");
    let next = match (wanted, &contests[..], &page.app.store.courses(account, false).await?[..]) {
        (Some(next), ..) => next.to_owned(),
        (None, [only], _) => format!("/contests/{}", only.settings.key),
        (None, [], [only]) => format!("/courses/{}", only.slug),
        (None, [], [_, ..]) => "/courses".to_owned(),
        _ => "/".to_owned(),
    };
    let cookie = page.cookie(SESSION, &secret, Some((end - assize_store::now()) / 1000));
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(&next)).into_response())
}

/// Whether no browser could take it for an address on another site.
fn is_ours(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
