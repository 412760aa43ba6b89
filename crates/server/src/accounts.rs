//! The rules for names, passwords and tokens, which the API and `assize admin` share.

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Algorithm, Argon2, Params, Version};
use assize_store::{Account, NewToken, Role, Store};
use tokio::sync::Semaphore;

use crate::fault::{Fault, Result};

const SHORTEST_PASSWORD: usize = 8;
const LONGEST_PASSWORD: usize = 256;
const SHORTEST_TOKEN: usize = 16;
/// One of OWASP's settings for Argon2id. The allocator gives a block of this size back at once.
const HASH_MEMORY_KIB: u32 = 46 << 10;

/// A flood of logins takes no more cores and memory than this many hashes do.
static HASHERS: Semaphore = Semaphore::const_new(2);

async fn with_argon2<T: Send + 'static>(
    work: impl FnOnce(Argon2<'static>) -> T + Send + 'static,
) -> Result<T> {
    let (turn, params) =
        (HASHERS.acquire().await, Params::new(HASH_MEMORY_KIB, 1, 1, None).unwrap_or_default());
    Ok(tokio::task::spawn_blocking(move || {
        (work(Argon2::new(Algorithm::Argon2id, Version::V0x13, params)), drop(turn)).0
    })
    .await?)
}

/// Checks a new password, and hashes it.
pub async fn hash_password(password: &str) -> Result<String> {
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Fault::invalid(
            "password",
            format_args!(
                "it has to have from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters"
            ),
        ));
    }
    let password = password.to_owned();
    let hash = with_argon2(move |argon2| {
        argon2.hash_password(password.as_bytes()).map(|hash| hash.to_string())
    })
    .await?;
    Ok(hash.map_err(|error| std::io::Error::other(error.to_string()))?)
}

/// It takes as long where there is no account.
pub(crate) async fn is_password(account: Option<&Account>, password: &str) -> Result<bool> {
    let (hash, password) = (
        account.and_then(|account| PasswordHash::new(&account.password_hash).ok()),
        password.to_owned(),
    );
    with_argon2(move |argon2| match hash {
        Some(hash) => argon2.verify_password(password.as_bytes(), &hash).is_ok(),
        None => (drop(argon2.hash_password(password.as_bytes())), false).1,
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

/// Makes an account.
pub async fn add(store: &Store, name: &str, role: Role, password: &str) -> Result<Account> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-@+".contains(c));
    if !is_plain || name.len() > 100 {
        return Err(Fault::invalid(
            "name",
            "it has to be up to 100 letters, digits and . _ - @ +, from a letter or a digit",
        ));
    }
    Ok(store.add_account(name, role, &hash_password(password).await?).await?)
}

/// Makes the account `admin`, if there is none at all, and returns its password if that was not given.
pub async fn set_up(
    store: &Store,
    password: Option<&str>,
    token: Option<&str>,
) -> Result<Option<String>> {
    if token.is_some_and(|token| {
        token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic())
    }) {
        return Err(Fault::invalid(
            "ASSIZE_ADMIN_TOKEN",
            format_args!("it has to be at least {SHORTEST_TOKEN} ASCII characters, with no space"),
        ));
    } else if !store.accounts(0, 1).await?.is_empty() {
        return Ok(None);
    }
    let random = random_password();
    let hash = hash_password(password.unwrap_or(&random)).await?;
    let token =
        token.map(|secret| NewToken { secret, name: "ASSIZE_ADMIN_TOKEN", ..NewToken::default() });
    Ok((store.add_first_account("admin", &hash, token).await? && password.is_none())
        .then_some(random))
}
