//! `assize admin account`.

use std::io::{self, IsTerminal};

use assize_model::Diagnostic;
use assize_server::accounts;
use assize_store::{Account, Store};
use clap::Subcommand;

use crate::failure::Result;
use crate::terminal;

#[derive(Debug, Subcommand)]
pub enum AccountCommand {
    /// Make an account, and print its password
    Add {
        /// What they log in as
        name: String,
        /// admin, jury (or teacher), or participant
        #[arg(long, default_value = "participant")]
        role: String,
        #[command(flatten)]
        password: Password,
    },
    /// List the accounts
    List,
    /// Give an account a new password, and print it
    Password {
        /// The account
        name: String,
        #[command(flatten)]
        password: Password,
    },
    /// Give an account another role
    Role {
        /// The account
        name: String,
        /// admin, jury (or teacher), or participant
        role: String,
    },
    /// Delete an account, with its tokens, submissions and runs
    Delete {
        /// The account
        name: String,
    },
}

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Password {
    /// Read the password from standard input, and print none
    #[arg(long)]
    password_stdin: bool,
}

pub async fn account(store: &Store, name: &str) -> Result<Account> {
    Ok(store.account(name).await?.ok_or(Diagnostic::new(
        name,
        "there is no such account",
        "`assize admin account list` shows them",
    ))?)
}

impl Password {
    /// Sets a password by `set`, and prints it if it is made up.
    async fn set(&self, set: impl AsyncFnOnce(&str) -> Result<()>) -> Result<()> {
        if !self.password_stdin {
            let password = accounts::random_password();
            return set(&password).await.map(|()| terminal::out(&password));
        } else if io::stdin().is_terminal() {
            terminal::err("Type the password, which will show, and then Enter:");
        }
        set(&io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default()).await
    }
}

impl AccountCommand {
    pub async fn run(&self, store: &Store) -> Result<()> {
        match self {
            Self::Add { name, role, password } => {
                password
                    .set(async |password| {
                        Ok(accounts::add(store, name, accounts::role(role)?, password)
                            .await
                            .map(drop)?)
                    })
                    .await?
            }
            Self::List => store.accounts(0, i64::MAX).await?.iter().for_each(|account| {
                terminal::out(format_args!("{}\t{}", account.name, account.role.name()))
            }),
            Self::Password { name, password } => {
                let id = account(store, name).await?.id;
                password
                    .set(async |password| {
                        Ok(store
                            .change_account(
                                id,
                                None,
                                Some(&accounts::hash_password(password).await?),
                            )
                            .await?)
                    })
                    .await?;
            }
            Self::Role { name, role } => {
                store
                    .change_account(
                        account(store, name).await?.id,
                        Some(accounts::role(role)?),
                        None,
                    )
                    .await?
            }
            Self::Delete { name } => store.delete_account(account(store, name).await?.id).await?,
        }
        Ok(())
    }
}
