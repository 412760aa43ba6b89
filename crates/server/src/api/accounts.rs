//! Logging in, and managing accounts.

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Page, Paging};
use crate::fault::Result;
use crate::net::{Caller, Json, Path, Query, Visitor};
use crate::{App, accounts, timestamp};

#[derive(Serialize, ToSchema)]
pub struct Account {
    name: String,
    /// `admin`, `jury` or `participant`.
    role: &'static str,
    /// Only where the server has just made it up.
    #[serde(skip_serializing_if = "Option::is_none")]
    password: Option<String>,
}

impl From<assize_store::Account> for Account {
    fn from(account: assize_store::Account) -> Self {
        Self { name: account.name, role: account.role.name(), password: None }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    name: String,
    password: String,
}

#[derive(Serialize, ToSchema)]
pub struct Login {
    token: String,
    #[schema(format = DateTime)]
    expires_at: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAccount {
    #[schema(example = "ada")]
    name: String,
    /// `admin`, `jury` (or `teacher`), or by default `participant`.
    role: Option<String>,
    /// By default, one is made up and returned.
    password: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountChange {
    role: Option<String>,
    password: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    old_password: String,
    password: String,
}

/// Trade a password for a token that lasts two weeks
#[utoipa::path(
    post,
    path = "/login",
    request_body = Credentials,
    responses((status = 200, description = "The token", body = Login)),
)]
pub async fn login(
    State(app): State<App>,
    visitor: Visitor,
    Json(given): Json<Credentials>,
) -> Result<Json<Login>> {
    let (token, end) = app.log_in(&given.name, &given.password, visitor.address).await?;
    Ok(Json(Login { token, expires_at: timestamp(end) }))
}

/// Who you are
#[utoipa::path(
    get,
    path = "/me",
    responses((status = 200, description = "Your account", body = Account)),
)]
pub async fn me(caller: Caller) -> Json<Account> {
    Json(Account { name: caller.name, role: caller.role.name(), password: None })
}

/// Change your password, which ends your logins
#[utoipa::path(
    put,
    path = "/me/password",
    request_body = PasswordChange,
    responses((status = 204, description = "It is changed")),
)]
pub async fn change_password(
    State(app): State<App>,
    visitor: Visitor,
    caller: Caller,
    Json(change): Json<PasswordChange>,
) -> Result<StatusCode> {
    app.change_password(&caller, &change.old_password, &change.password, visitor.address).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the accounts
#[utoipa::path(
    get,
    path = "/accounts",
    params(Paging),
    responses((status = 200, description = "From the oldest", body = Page<Account>)),
)]
pub async fn list_accounts(
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Account>>> {
    let rows = app.store.accounts(paging.cursor.unwrap_or(0), paging.limit()?).await?;
    Ok(Json(Page {
        next: paging.next(&rows, |row| row.id),
        items: rows.into_iter().map(Account::from).collect(),
    }))
}

/// Make an account
#[utoipa::path(
    post,
    path = "/accounts",
    request_body = NewAccount,
    responses((status = 201, description = "The account", body = Account)),
)]
pub async fn add_account(
    State(app): State<App>,
    Json(new): Json<NewAccount>,
) -> Result<(StatusCode, Json<Account>)> {
    let (role, random) = (
        accounts::role(new.role.as_deref().unwrap_or("participant"))?,
        accounts::random_password(),
    );
    let account =
        accounts::add(&app.store, &new.name, role, new.password.as_ref().unwrap_or(&random))
            .await?;
    Ok((
        StatusCode::CREATED,
        Json(Account { password: new.password.is_none().then_some(random), ..account.into() }),
    ))
}

/// Change an account's role or password
#[utoipa::path(
    patch,
    path = "/accounts/{name}",
    params(("name" = String, Path)),
    request_body = AccountChange,
    responses((status = 200, description = "The account", body = Account)),
)]
pub async fn change_account(
    State(app): State<App>,
    Path(name): Path<String>,
    Json(change): Json<AccountChange>,
) -> Result<Json<Account>> {
    let (account, role) =
        (app.account(&name).await?, change.role.as_deref().map(accounts::role).transpose()?);
    let hash = match &change.password {
        Some(password) => Some(accounts::hash_password(password).await?),
        None => None,
    };
    app.store.change_account(account.id, role, hash.as_deref()).await?;
    Ok(Json(app.account(&name).await?.into()))
}

/// Delete an account, with its tokens, submissions and runs, unless it has submitted for a team or in a course
#[utoipa::path(
    delete,
    path = "/accounts/{name}",
    params(("name" = String, Path)),
    responses((status = 204, description = "It is gone")),
)]
pub async fn delete_account(
    State(app): State<App>,
    Path(name): Path<String>,
) -> Result<StatusCode> {
    app.store.delete_account(app.account(&name).await?.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
