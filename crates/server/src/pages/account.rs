//! One's own account: its password and its tokens, and logging out.

use askama::Template;
use assize_store::{NewToken, Token};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};

use super::{Page, login, widgets};
use crate::accounts;
use crate::fault::Result;
use crate::net::{Caller, SESSION};

#[derive(Template)]
#[template(path = "account.html")]
struct Account<'a> {
    page: &'a Page,
    user: &'a Caller,
    tokens: Vec<Token>,
    /// That of a token which has just been made.
    secret: Option<String>,
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    show_with(page, None).await
}

async fn show_with(page: &Page, secret: Option<String>) -> Result<Response> {
    let caller = page.caller()?;
    let mut tokens = page.app.store.tokens(Some(caller.id)).await?;
    tokens.retain(|token| token.expires_at.is_none());
    page.show("Your account", &Account { page, user: caller, tokens, secret })
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    let (Page { app, posted, visitor, .. }, caller) = (page, page.caller()?);
    match posted.action() {
        "logout" => {
            let token = visitor.bearer.as_ref().map_or(0, |bearer| bearer.token_id);
            app.store.revoke_token(token, Some(caller.id)).await?;
            Ok(([(header::SET_COOKIE, page.cookie(SESSION, "", Some(0)))], Redirect::to("/"))
                .into_response())
        }
        "password" => {
            app.change_password(
                caller,
                posted.text("old_password"),
                posted.text("password"),
                visitor.address,
            )
            .await?;
            // That has ended every login, this one too.
            let (entered, mut done) =
                (login::enter(page, caller.id).await?, page.done("Changed your password.")?);
            for cookie in entered.headers().get_all(header::SET_COOKIE) {
                done.headers_mut().append(header::SET_COOKIE, cookie.clone());
            }
            Ok(done)
        }
        "token" => {
            let (name, secret) = (posted.required("name")?, accounts::random_token());
            app.store
                .add_token(NewToken {
                    secret: &secret,
                    account_id: Some(caller.id),
                    name: &name,
                    ..NewToken::default()
                })
                .await?;
            show_with(page, Some(secret)).await
        }
        "revoke" => {
            app.store.revoke_token(posted.number("token")?.unwrap_or(0), Some(caller.id)).await?;
            page.done("Revoked the token.")
        }
        _ => Err(posted.unknown_action()),
    }
}
