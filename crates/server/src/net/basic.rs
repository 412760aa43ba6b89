//! HTTP Basic authentication, by which a password comes with every request.
//!
//! Argon2 is too slow for that, so a password that was right is remembered while it stays in use. That must not
//! let anybody guess faster than at the login page: it holds for one address, and a wrong guess from there ends it.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use assize_store::{Account, Bearer};
use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Source, flood};
use crate::fault::Result;
use crate::{Server, lock};

/// How long after its last use a password is remembered.
const MEMORY: Duration = Duration::from_mins(5);
/// The id in a [`Bearer`] who has sent a password, and whose `hash` is then that password's.
const NO_TOKEN: i64 = 0;

/// What an `Authorization` header says.
pub(super) struct Basic {
    name: String,
    password: String,
}

/// By the account's name, and the network that it was used from.
#[derive(Debug, Default)]
pub(crate) struct Passwords(Mutex<HashMap<(String, IpAddr), Proof>>);

#[derive(Debug, Clone)]
struct Proof {
    account: i64,
    /// The account's hash as it was then. A new password has another, and so takes effect at once.
    stored: String,
    digest: blake3::Hash,
    used_at: Instant,
}

impl Basic {
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let (scheme, encoded) =
            headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let encoded = scheme.eq_ignore_ascii_case("basic").then_some(encoded.trim())?;
        let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
        let (name, password) = pair.split_once(':')?;
        Some(Self { name: name.to_lowercase(), password: password.to_owned() })
    }

    fn place(&self, address: IpAddr) -> (String, IpAddr) {
        (self.name.clone(), flood::network(address))
    }

    /// The stored hash salts it.
    fn digest(&self, stored: &str) -> blake3::Hash {
        blake3::Hasher::new().update(stored.as_bytes()).update(self.password.as_bytes()).finalize()
    }
}

impl Passwords {
    fn recall(&self, basic: &Basic, address: IpAddr) -> Option<Proof> {
        let (mut all, place) = (lock(&self.0), basic.place(address));
        // Hashes are compared in constant time.
        let holds = |proof: &Proof| {
            proof.used_at.elapsed() < MEMORY && proof.digest == basic.digest(&proof.stored)
        };
        let proof = all.remove(&place).filter(holds)?;
        all.insert(place, Proof { used_at: Instant::now(), ..proof.clone() });
        Some(proof)
    }

    fn remember(&self, basic: &Basic, address: IpAddr, account: &Account) {
        let (mut all, stored) = (lock(&self.0), account.password_hash.clone());
        let (digest, used_at) = (basic.digest(&stored), Instant::now());
        all.retain(|_, proof| used_at - proof.used_at < MEMORY);
        all.insert(basic.place(address), Proof { account: account.id, stored, digest, used_at });
    }

    fn forget(&self, basic: &Basic, address: IpAddr) {
        lock(&self.0).remove(&basic.place(address));
    }
}

impl Server {
    /// None if the password is wrong. One that is remembered counts against its account, and any other as a login.
    pub(super) async fn admit_by_password(
        &self,
        basic: Basic,
        address: IpAddr,
    ) -> Result<Option<Bearer>> {
        let proof = self.passwords.recall(&basic, address);
        let login = Source::Logins(flood::network(address));
        let source = proof.as_ref().map_or(login, |proof| Source::Account(proof.account));
        self.flood.charge(source, address, !self.is_proxy(address))?;
        let mut account = None;
        if let Some(proof) = proof {
            account = self.store.account(&basic.name).await?;
            account.take_if(|account| account.password_hash != proof.stored);
        }
        if account.is_none() {
            self.passwords.forget(&basic, address);
            account = self.authenticate(&basic.name, &basic.password, address).await?;
            account.iter().for_each(|account| self.passwords.remember(&basic, address, account));
        }
        let Some(Account { id, name, role, password_hash, .. }) = account else { return Ok(None) };
        self.flood.note_resident(Source::Account(id), address);
        Ok(Some(Bearer {
            is_trusted: true,
            suspension: None,
            token_id: NO_TOKEN,
            hash: password_hash,
            quota: None,
            account_id: Some(id),
            name: Some(name),
            role: Some(role),
        }))
    }

    /// Whether the token or the password by which somebody was let in would still get them the same role.
    pub(crate) async fn still_admits(&self, bearer: &Bearer) -> Result<bool> {
        let account = self.store.account(bearer.name.as_deref().unwrap_or_default()).await?;
        let Some(account) = account.filter(|account| Some(account.role) == bearer.role) else {
            return Ok(false);
        };
        if bearer.token_id == NO_TOKEN {
            return Ok(account.password_hash == bearer.hash);
        }
        let (tokens, now) = (self.store.tokens(Some(account.id)).await?, assize_store::now());
        let token = tokens.iter().find(|token| token.id == bearer.token_id);
        Ok(token.is_some_and(|token| token.expires_at.is_none_or(|end| end > now)))
    }
}
