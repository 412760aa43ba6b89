//! `assize admin`. It works on the store itself, whether or not a server is running, and so needs no token.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assize_judge::Languages;
use assize_model::Diagnostic;
use assize_server::{accounts, problems};
use assize_store::{Account, NewToken, Store, Version, Worker};
use clap::Subcommand;

use super::service::{self, Place};
use super::unwritable;
use crate::failure::{ALL_IS_WELL, Failure, NOT_WELL, Result};
use crate::host::Host;
use crate::terminal::{self, hanging};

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
    /// Add, list or revoke tokens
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
    },
    /// Write all that is stored to one new file
    Backup { file: PathBuf },
    /// Put a backup in the place of all that is stored
    Restore {
        file: PathBuf,
        /// Do it although there are accounts here
        #[arg(long)]
        replace: bool,
    },
}

#[derive(Debug, Subcommand)]
enum AccountCommand {
    /// Make an account, and print its password
    Add {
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
        name: String,
        #[command(flatten)]
        password: Password,
    },
    /// Give an account another role
    Role { name: String, role: String },
    /// Delete an account, with its tokens, submissions and runs
    Delete { name: String },
}

#[derive(Debug, clap::Args)]
#[group(skip)]
struct Password {
    /// Read the password from standard input, and print none
    #[arg(long)]
    password_stdin: bool,
}

#[derive(Debug, Subcommand)]
enum TokenCommand {
    /// Make a token, and print it
    Add {
        /// What it is for
        name: String,
        /// The account that it stands for
        #[arg(long, value_name = "NAME", required_unless_present = "worker")]
        account: Option<String>,
        /// Make it for `assize worker`
        #[arg(long, conflicts_with = "account")]
        worker: bool,
        /// A quota of its own, for a service that stands for many people
        #[arg(long, value_name = "N", conflicts_with = "worker")]
        requests_per_minute: Option<NonZeroU32>,
    },
    /// List the tokens
    List,
    /// Revoke a token, at once
    Revoke { id: i64 },
}

pub fn main(args: &Args, host: &Host) -> Result<u8> {
    service::runtime()?.block_on(async {
        let (store, _) = args.place.open(host).await?;
        let done = match &args.command {
            Command::Account(command) => command.run(&store).await,
            Command::Token(command) => command.run(&store).await,
            Command::Import { problems, open } => {
                import(&store, &host.languages_for(None)?, problems, *open).await
            }
            Command::Backup { file } => back_up(&store, file).await,
            Command::Restore { file, replace } => restore(&store, file, *replace).await,
        };
        store.wake_server();
        done
    })?;
    Ok(ALL_IS_WELL)
}

async fn account(store: &Store, name: &str) -> Result<Account> {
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
    async fn run(&self, store: &Store) -> Result<()> {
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

impl TokenCommand {
    async fn run(&self, store: &Store) -> Result<()> {
        match self {
            Self::Add { name, account: owner, requests_per_minute, .. } => {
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
                        expires_at: None,
                    })
                    .await?;
                terminal::out(secret);
            }
            Self::List => {
                for token in store.tokens(None).await? {
                    terminal::out(format_args!(
                        "{}\t{}\t{}",
                        token.id,
                        token.account.as_deref().unwrap_or("(worker)"),
                        hanging(&token.name, 0)
                    ));
                }
            }
            Self::Revoke { id } if store.revoke_token(*id, None).await? => {}
            Self::Revoke { id } => {
                return Err(Diagnostic::new(
                    id,
                    "there is no such token",
                    "`assize admin token list` shows them",
                )
                .into());
            }
        }
        Ok(())
    }
}

/// A folder is read here first, where its faults have their own paths and its links still lead somewhere.
async fn import(
    store: &Store,
    languages: &Languages,
    paths: &[PathBuf],
    is_open: bool,
) -> Result<()> {
    let mut zips = Vec::new();
    for path in paths.iter().flat_map(|path| assize_formats::find_problems(path)) {
        let (scratch, mut zip) = store
            .blobs
            .scratch()
            .and_then(|scratch| Ok((scratch, store.blobs.draft()?)))
            .map_err(assize_store::Error::from)?;
        assize_formats::read_package(&path, scratch.path())?;
        assize_formats::pack(&path, zip.as_file_mut())?;
        let real = path.canonicalize().unwrap_or(path);
        let name = if real.is_dir() { real.file_name() } else { real.file_stem() };
        zips.push((name.unwrap_or_default().to_string_lossy().replace(' ', "-"), zip));
    }
    let (mut versions, mut faults) = (Vec::new(), Vec::new());
    for (id, zip) in zips {
        versions.push((
            problems::import(store, languages, &id, is_open.then_some(true), zip).await?,
            id,
        ));
        store.wake_server();
    }
    for (version, id) in versions {
        let version = once_prepared(store, version).await?;
        let state = if version.prepared.is_some() {
            "ready"
        } else if version.fault.is_some() {
            "failed"
        } else {
            "waits for a worker"
        };
        terminal::out(format_args!(
            "{id}\tversion {}\t{state}\t{}",
            version.number,
            hanging(&version.name, 0)
        ));
        faults.extend(version.fault.map(|fault| format!("{id}: {fault}")));
    }
    faults.is_empty().then_some(()).ok_or(Failure {
        status: NOT_WELL,
        message: faults.join("\n"),
        remedy: None,
    })
}

/// Waits for as long as a worker is there to prepare it.
async fn once_prepared(store: &Store, mut version: Version) -> Result<Version> {
    let is_there =
        |worker: &Worker| !worker.has_left && assize_store::now() - worker.seen_at < 60_000;
    while version.prepared.is_none()
        && version.fault.is_none()
        && store.workers().await?.iter().any(is_there)
    {
        tokio::time::sleep(Duration::from_millis(100)).await;
        version = store.version(version.id).await?.ok_or(Diagnostic::new(
            &version.name,
            "this has been deleted meanwhile",
            "import it again",
        ))?;
    }
    Ok(version)
}

/// It holds passwords' hashes and hidden tests, so only its owner may read it.
async fn back_up(store: &Store, path: &Path) -> Result<()> {
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))
        .map_err(|error| unwritable(path, &error))?;
    if fs::symlink_metadata(path).is_ok() {
        return Err(Diagnostic::new(path.display(), "this file exists", "name a new one").into());
    }
    if store.accounts(0, 1).await?.is_empty() {
        return Err(Diagnostic::new(
            path.display(),
            "there are no accounts to back up",
            "give the server's own --data and --database",
        )
        .into());
    }
    store.back_up(draft.as_file()).await?;
    Ok(draft.persist_noclobber(path).map(drop).map_err(|error| unwritable(path, &error.error))?)
}

async fn restore(store: &Store, path: &Path, replaces: bool) -> Result<()> {
    let file = File::open(path).map_err(|error| Diagnostic::unreadable(path.display(), &error))?;
    if !replaces && !store.accounts(0, 1).await?.is_empty() {
        return Err(Diagnostic::new(
            path.display(),
            "there are accounts here, and all that is stored would be lost",
            "pass --replace, or name another --data or --database",
        )
        .into());
    }
    Ok(store.restore(file).await?)
}
