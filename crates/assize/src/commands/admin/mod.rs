//! `assize admin`. It works on the store itself, whether or not a server is running, and so needs no token.

mod accounts;
mod backups;
mod import;
mod tokens;

use std::path::PathBuf;

use assize_store::ProblemChange;
use clap::Subcommand;

use self::accounts::AccountCommand;
use self::backups::{back_up, restore};
use self::import::import;
use self::tokens::TokenCommand;
use super::service::{self, Place};
use crate::failure::{ALL_IS_WELL, Result};
use crate::host::Host;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: Place,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Add, list, change or delete accounts
    #[command(subcommand)]
    Account(AccountCommand),
    /// Add, list, revoke or suspend tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// Add problems, or new versions of them, for a worker to prepare
    Import {
        /// Problems as folders or zips, or a contest's folder of them. Each gets its name as its id
        #[arg(required = true)]
        problems: Vec<PathBuf>,
        /// Let participants see them
        #[arg(long)]
        open: bool,
        /// Let untrusted workers judge them, and so see their tests
        #[arg(long)]
        untrusted_workers: bool,
    },
    /// Write all that is stored to one new file
    Backup {
        /// It must not exist yet
        file: PathBuf,
    },
    /// Put a backup in the place of all that is stored
    Restore {
        /// What `backup` has written
        file: PathBuf,
        /// Do it although there are accounts here
        #[arg(long)]
        replace: bool,
    },
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    service::runtime()?.block_on(async {
        let (store, _) = args.place.open(host).await?;
        let done = match &args.command {
            Command::Account(command) => command.run(&store).await,
            Command::Token(command) => command.run(&store).await,
            Command::Import { problems, open, untrusted_workers } => {
                let change = ProblemChange {
                    is_open: open.then_some(true),
                    allows_untrusted: untrusted_workers.then_some(true),
                    ..ProblemChange::default()
                };
                import(&store, &host.languages_for(None)?, problems, change).await
            }
            Command::Backup { file } => back_up(&store, file).await,
            Command::Restore { file, replace } => restore(&store, file, *replace).await,
        };
        store.wake_server();
        if store.accounts(0, 1).await?.is_empty() {
            terminal::caution(
                "there are no accounts here: if a server has run, give its --data and --database",
            );
        }
        done
    })?;
    Ok(ALL_IS_WELL)
}
