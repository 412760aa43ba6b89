//! `assize admin token`.

use std::num::NonZeroU32;

use assize_formats::figures;
use assize_model::Diagnostic;
use assize_server::accounts;
use assize_store::{NewToken, Store};
use clap::Subcommand;

use super::accounts::account;
use crate::failure::{Failure, Result};
use crate::terminal::{self, hanging};

#[derive(Debug, Subcommand)]
pub enum TokenCommand {
    /// Make a token, and print it
    Add {
        /// What it is for
        name: String,
        /// The account that it stands for
        #[arg(long, value_name = "NAME", required_unless_present_any = ["worker", "untrusted"])]
        account: Option<String>,
        /// Make it for `assize worker`
        #[arg(long, conflicts_with = "account")]
        worker: bool,
        /// Give its workers only the problems that allow it, and check their verdicts
        #[arg(long, requires = "worker", conflicts_with = "account")]
        untrusted: bool,
        /// A quota of its own, for a service that stands for many people
        #[arg(long, value_name = "N", conflicts_with = "worker")]
        requests_per_minute: Option<NonZeroU32>,
    },
    /// List the tokens
    List,
    /// Revoke a token, at once
    Revoke {
        /// Its number in `token list`
        id: i64,
    },
    /// Shut an untrusted token out, and judge all that its workers have judged again
    Suspend {
        /// Its number in `token list`
        id: i64,
    },
    /// Let a suspended token in again
    Resume {
        /// Its number in `token list`
        id: i64,
    },
}

fn missing(id: i64, message: &str) -> Failure {
    Diagnostic::new(id, message, "`assize admin token list` shows them").into()
}

/// Logins have ids of the same kind, and a slip must not end one of those instead.
async fn revoke(store: &Store, id: i64) -> Result<()> {
    let token = store.tokens(None).await?.into_iter().find(|token| token.id == id);
    let token = token.ok_or(missing(id, "there is no such token"))?;
    store.revoke_token(id, None).await?;
    if !token.is_trusted && token.suspension.is_none() {
        terminal::err(format_args!(
            "Its workers' verdicts stand. `assize admin token suspend {id}` has them judged again."
        ));
    }
    Ok(())
}

impl TokenCommand {
    pub async fn run(&self, store: &Store) -> Result<()> {
        match self {
            Self::Add { name, account: owner, untrusted, requests_per_minute, .. } => {
                let account_id = match owner {
                    Some(owner) => Some(account(store, owner).await?.id),
                    None => None,
                };
                let (secret, quota) =
                    (accounts::random_token(), requests_per_minute.map(|quota| quota.get().into()));
                store
                    .add_token(NewToken {
                        secret: &secret,
                        account_id,
                        name,
                        quota,
                        is_untrusted: *untrusted,
                        expires_at: None,
                    })
                    .await?;
                terminal::out(secret);
            }
            Self::List => {
                for token in store.tokens(None).await? {
                    let worker = match (token.is_trusted, &token.suspension) {
                        (true, _) => "(worker)",
                        (false, None) => "(untrusted worker)",
                        (false, Some(_)) => "(suspended worker)",
                    };
                    terminal::out(format_args!(
                        "{}\t{}\t{}",
                        token.id,
                        token.account.as_deref().unwrap_or(worker),
                        hanging(&token.name, 0)
                    ));
                }
            }
            Self::Revoke { id } => revoke(store, *id).await?,
            Self::Resume { id } if store.resume(*id, "(assize admin)").await? => {}
            Self::Resume { id } => return Err(missing(*id, "there is no such suspended token")),
            Self::Suspend { id } => {
                let count = store.suspend(*id, "(assize admin)", "this was done by hand").await?;
                let count = count.ok_or(missing(
                    *id,
                    "this is no untrusted token, or it is suspended already",
                ))?;
                terminal::out(format_args!(
                    "Queued {} again.",
                    figures::count(count, "submission")
                ));
            }
        }
        Ok(())
    }
}
