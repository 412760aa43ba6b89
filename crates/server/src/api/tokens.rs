//! API tokens. Everybody manages their own, and an administrator everybody's.

use assize_store::Role;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::fault::{Fault, Result};
use crate::net::{Caller, Json, Path};
use crate::{App, accounts, timestamp};

#[derive(Serialize, ToSchema)]
pub struct Token {
    id: i64,
    name: String,
    /// Null for a worker's.
    account: Option<String>,
    requests_per_minute: Option<i64>,
    /// Whether it is for workers whose verdicts are checked.
    untrusted: bool,
    /// Why it has been suspended, if it has.
    suspension: Option<String>,
    #[schema(format = DateTime)]
    created_at: String,
    /// Only a login's token has an end.
    #[schema(format = DateTime)]
    expires_at: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// What it is for.
    #[schema(example = "laptop")]
    name: String,
    /// Another's account, which takes an administrator.
    account: Option<String>,
    /// Whether it is for workers, and no account's. This takes an administrator.
    #[serde(default)]
    worker: bool,
    /// Whether those get only the problems that allow it, and have their verdicts checked.
    #[serde(default)]
    untrusted: bool,
    /// A quota of its own, for a service that stands for many people. This takes an administrator.
    #[schema(value_type = Option<u32>, minimum = 1)]
    requests_per_minute: Option<std::num::NonZeroU32>,
}

#[derive(Serialize, ToSchema)]
pub struct Secret {
    id: i64,
    /// It is not kept, and cannot be shown again.
    token: String,
}

fn reach(caller: &Caller) -> Option<i64> {
    (caller.role != Role::Admin).then_some(caller.id)
}

/// List your tokens, or as an administrator all but logins
#[utoipa::path(
    get,
    path = "/tokens",
    responses((status = 200, description = "From the oldest", body = Vec<Token>)),
)]
pub async fn list_tokens(State(app): State<App>, caller: Caller) -> Result<Json<Vec<Token>>> {
    let shown = |token: assize_store::Token| Token {
        id: token.id,
        name: token.name,
        account: token.account,
        requests_per_minute: token.quota,
        untrusted: !token.is_trusted,
        suspension: token.suspension,
        created_at: timestamp(token.created_at),
        expires_at: token.expires_at.map(timestamp),
    };
    Ok(Json(app.store.tokens(reach(&caller)).await?.into_iter().map(shown).collect()))
}

/// Make a token
#[utoipa::path(
    post,
    path = "/tokens",
    request_body = NewToken,
    responses((status = 201, description = "Its secret", body = Secret)),
)]
pub async fn add_token(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewToken>,
) -> Result<(StatusCode, Json<Secret>)> {
    let is_special = new.worker || new.account.is_some() || new.requests_per_minute.is_some();
    if is_special && caller.role != Role::Admin {
        return Err(Fault::new(
            StatusCode::FORBIDDEN,
            "`account`, `worker` and `requests_per_minute` need the role admin",
        ));
    } else if !(1..=100).contains(&new.name.chars().count()) {
        return Err(Fault::invalid("name", "it has to have from 1 to 100 characters"));
    } else if new.untrusted && !new.worker {
        return Err(Fault::invalid("untrusted", "this is only for a `worker`"));
    }
    let account_id = match (&new.account, new.worker) {
        (Some(_), true) => {
            return Err(Fault::invalid("worker", "a worker's token has no `account`"));
        }
        (Some(name), _) => Some(
            app.store
                .account(name)
                .await?
                .ok_or(Fault::invalid("account", "there is none of this name"))?
                .id,
        ),
        (None, is_worker) => (!is_worker).then_some(caller.id),
    };
    let (token, quota) =
        (accounts::random_token(), new.requests_per_minute.map(|quota| quota.get().into()));
    let id = app
        .store
        .add_token(assize_store::NewToken {
            secret: &token,
            account_id,
            name: &new.name,
            quota,
            is_untrusted: new.untrusted,
            expires_at: None,
        })
        .await?;
    Ok((StatusCode::CREATED, Json(Secret { id, token })))
}

/// Revoke a token, at once
#[utoipa::path(
    delete,
    path = "/tokens/{id}",
    params(("id" = i64, Path)),
    responses((status = 204, description = "It is revoked")),
)]
pub async fn revoke_token(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<StatusCode> {
    app.store
        .revoke_token(id, reach(&caller))
        .await?
        .then_some(StatusCode::NO_CONTENT)
        .ok_or(Fault::missing("token"))
}
