//! The rules for names, passwords and tokens, which the pages, the API and `assize admin` share.

use std::net::IpAddr;

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Algorithm, Argon2, Params, Version};
use assize_store::{Account, NewToken, Role, Store, now};
use axum::http::StatusCode;
use tokio::sync::Semaphore;

use crate::Server;
use crate::fault::{Fault, Result};
use crate::net::{Caller, Source};

const SHORTEST_PASSWORD: usize = 8;
const LONGEST_PASSWORD: usize = 256;
const SHORTEST_TOKEN: usize = 16;
/// One of OWASP's settings for Argon2id. The allocator gives a block of this size back at once.
const HASH_MEMORY_KIB: u32 = 46 << 10;
/// For passwords that we make up. Their 60 random bits need no slow hash, and thousands are made at once.
const LIGHT_HASH_MEMORY_KIB: u32 = 1 << 10;
const LOGIN_LASTS_MS: i64 = 14 * 24 * 60 * 60 * 1000;

/// A flood of logins takes no more cores and memory than this many hashes do.
static HASHERS: Semaphore = Semaphore::const_new(2);

async fn with_argon2<T: Send + 'static>(
    memory_kib: u32,
    work: impl FnOnce(Argon2<'static>) -> T + Send + 'static,
) -> Result<T> {
    let (turn, params) =
        (HASHERS.acquire().await, Params::new(memory_kib, 1, 1, None).unwrap_or_default());
    let done = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work(Argon2::new(Algorithm::Argon2id, Version::V0x13, params))
    });
    Ok(done.await?)
}

pub(crate) fn check_password(password: &str) -> Result<()> {
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Fault::invalid(
            "password",
            format_args!(
                "it has to have from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters"
            ),
        ));
    }
    Ok(())
}

/// Checks a new password, and hashes it.
pub async fn hash_password(password: &str) -> Result<String> {
    check_password(password)?;
    hash(password.to_owned(), HASH_MEMORY_KIB).await
}

/// 60 random bits that are easy to copy from paper.
pub(crate) fn readable_secret() -> String {
    const LETTERS: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let random = blake3::hash(assize_store::secret().as_bytes());
    let letter = |byte: &u8| char::from(LETTERS[usize::from(byte % 32)]);
    let words: Vec<String> =
        random.as_bytes().chunks(4).take(3).map(|word| word.iter().map(letter).collect()).collect();
    words.join("-")
}

/// Such a password, and its hash.
pub(crate) async fn issue_password() -> Result<(String, String)> {
    let password = readable_secret();
    Ok((password.clone(), hash(password, LIGHT_HASH_MEMORY_KIB).await?))
}

async fn hash(password: String, memory_kib: u32) -> Result<String> {
    let hash = with_argon2(memory_kib, move |argon2| {
        argon2.hash_password(password.as_bytes()).map(|hash| hash.to_string())
    })
    .await?;
    Ok(hash.map_err(|error| std::io::Error::other(error.to_string()))?)
}

/// Where there is no account, it takes as long as for a password that somebody chose.
async fn is_password(account: Option<&Account>, password: &str) -> Result<bool> {
    let (hash, password) = (
        account.and_then(|account| PasswordHash::new(&account.password_hash).ok()),
        password.to_owned(),
    );
    with_argon2(HASH_MEMORY_KIB, move |argon2| match hash {
        Some(hash) => argon2.verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            _ = argon2.hash_password(password.as_bytes());
            false
        }
    })
    .await
}

/// One that is easy to type.
pub fn random_password() -> String {
    assize_store::secret()[..20].to_owned()
}

/// A token's secret. Its prefix lets scanners tell that one has leaked.
pub fn random_token() -> String {
    format!("assize_{}", assize_store::secret())
}

/// The role that a word names.
pub fn role(name: &str) -> Result<Role> {
    Role::named(name).ok_or_else(|| {
        Fault::invalid("role", "it has to be admin, jury (or teacher), or participant")
    })
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-@+".contains(c));
    if !is_plain || name.len() > 100 {
        return Err(Fault::invalid(
            "name",
            "it has to be up to 100 letters, digits and . _ - @ +, from a letter or a digit",
        ));
    }
    Ok(())
}

/// Makes an account.
pub async fn add(store: &Store, name: &str, role: Role, password: &str) -> Result<Account> {
    check_name(name)?;
    Ok(store.add_account(name, role, &hash_password(password).await?).await?)
}

/// Makes the account `admin`, if there is none at all, and returns its password if that was not given.
/// `tokens` are the names and secrets of its own, and of one for workers, which is set at every start.
pub async fn set_up(
    store: &Store,
    password: Option<&str>,
    tokens: [(&str, Option<&str>); 2],
) -> Result<Option<String>> {
    let is_weak = |token: &str| {
        token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic())
    };
    if let Some((name, _)) = tokens.iter().find(|(_, token)| token.is_some_and(is_weak)) {
        return Err(Fault::invalid(
            name,
            format_args!("it has to be at least {SHORTEST_TOKEN} ASCII characters, with no space"),
        ));
    } else if tokens[0].1.is_some() && tokens[0].1 == tokens[1].1 {
        return Err(Fault::invalid(
            tokens[1].0,
            format_args!("it has to differ from {}", tokens[0].0),
        ));
    }
    let [(name, own), (workers_name, workers)] = tokens;
    let mut made_up = None;
    if store.accounts(0, 1).await?.is_empty() {
        let random = random_password();
        let hash = hash_password(password.unwrap_or(&random)).await?;
        let token = own.map(|secret| NewToken { secret, name, ..NewToken::default() });
        let is_first = store.add_first_account("admin", &hash, token).await?;
        made_up = (is_first && password.is_none()).then_some(random);
    }
    if let Some(secret) = workers {
        store.set_worker_token(workers_name, secret).await?;
    }
    Ok(made_up)
}

impl Server {
    pub(crate) async fn account(&self, name: &str) -> Result<Account> {
        self.store.account(name).await?.ok_or(Fault::missing("account"))
    }

    /// None if the name or the password is wrong. Each guess counts against the name and the address.
    pub(crate) async fn authenticate(
        &self,
        name: &str,
        password: &str,
        address: IpAddr,
    ) -> Result<Option<Account>> {
        Source::guesses(name, address)
            .into_iter()
            .try_for_each(|source| self.flood.charge(source, address, false))?;
        let account = self.store.account(name).await?;
        let is_right = is_password(account.as_ref(), password).await?;
        Ok(account.filter(|_| is_right))
    }

    /// A login's token, and when it ends.
    pub(crate) async fn log_in(
        &self,
        name: &str,
        password: &str,
        address: IpAddr,
    ) -> Result<(String, i64)> {
        let wrong = Fault::new(StatusCode::UNAUTHORIZED, "the name or the password is wrong");
        self.open_login(self.authenticate(name, password, address).await?.ok_or(wrong)?.id, address)
            .await
    }

    /// The same, for somebody who has just shown who they are.
    pub(crate) async fn open_login(&self, account: i64, address: IpAddr) -> Result<(String, i64)> {
        let (secret, end) = (random_token(), now() + LOGIN_LASTS_MS);
        let token = NewToken {
            is_untrusted: false,
            secret: &secret,
            account_id: Some(account),
            name: "login",
            quota: None,
            expires_at: Some(end),
        };
        self.store.add_token(token).await?;
        self.flood.note_owner(&secret, Some(Source::Account(account)), address);
        Ok((secret, end))
    }

    pub(crate) async fn change_password(
        &self,
        caller: &Caller,
        old: &str,
        new: &str,
        address: IpAddr,
    ) -> Result<()> {
        self.authenticate(&caller.name, old, address)
            .await?
            .ok_or(Fault::invalid("old_password", "it is wrong"))?;
        Ok(self.store.change_account(caller.id, None, Some(&hash_password(new).await?)).await?)
    }
}
