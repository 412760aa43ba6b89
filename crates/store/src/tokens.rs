//! Tokens, of which only hashes are kept. They are random, so a fast hash is enough.

use crate::sql::Transaction;
use crate::{Error, Result, Role, Store, now};

const BEARERS: &str = "SELECT t.id AS token_id, t.hash, t.quota, t.is_trusted, t.suspension, t.account_id, a.name, a.role
    FROM tokens t LEFT JOIN accounts a ON a.id = t.account_id WHERE (t.expires_at IS NULL OR t.expires_at > $1)";
const MOST_FOR_ONE_ACCOUNT: i64 = 100;
const MOST_LOGINS_KEPT: i64 = 50;

/// A token to keep.
#[derive(Debug, Clone, Copy, Default)]
pub struct NewToken<'a> {
    /// What its holder sends.
    pub secret: &'a str,
    /// Whose it is, unless it is a worker's.
    pub account_id: Option<i64>,
    /// What it is for.
    pub name: &'a str,
    /// Its own number of requests a minute, in place of its account's.
    pub quota: Option<i64>,
    /// Whether it is for workers whose verdicts are not believed.
    pub is_untrusted: bool,
    /// When it ends, if it is a login.
    pub expires_at: Option<i64>,
}

record! {
    /// A token, without its secret.
    pub struct Token {
        /// Its id.
        id: i64,
        /// Its account's name, unless it is a worker's.
        account: Option<String>,
        /// What it is for.
        name: String,
        /// Its own number of requests a minute.
        quota: Option<i64>,
        /// Whether its holder is believed.
        is_trusted: bool,
        /// Why it has been suspended, if it has.
        suspension: Option<String>,
        /// When it was made.
        created_at: i64,
        /// When it ends, if it is a login.
        expires_at: Option<i64>,
    }
}

record! {
    /// Whoever has sent a token.
    pub struct Bearer {
        /// The token's id.
        token_id: i64,
        /// Its BLAKE3 hash.
        hash: String,
        /// Its own number of requests a minute.
        quota: Option<i64>,
        /// Whether they are believed.
        is_trusted: bool,
        /// Why the token has been suspended, if it has.
        suspension: Option<String>,
        /// Its account's id, unless it is a worker's.
        account_id: Option<i64>,
        /// That account's name.
        name: Option<String>,
        /// That account's role.
        role: Option<Role>,
    }
}

fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

impl Store {
    /// Returns its id.
    pub async fn add_token(&self, token: NewToken<'_>) -> Result<i64> {
        let mut tx = self.begin().await?;
        let id = tx.add_token(token).await?;
        tx.commit().await.map(|()| id)
    }

    /// Gives the trusted workers' token of this name a secret, and makes that token if there is none.
    pub async fn set_worker_token(&self, name: &str, secret: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        let update = "UPDATE tokens SET hash = $2 WHERE NOT EXISTS (SELECT 1 FROM tokens WHERE hash = $2)
            AND id = (SELECT MIN(id) FROM tokens WHERE name = $1 AND account_id IS NULL AND is_trusted = 1)";
        tx.run(sql!(update, name, hash(secret))).await?;
        let insert = "INSERT INTO tokens (name, hash, is_trusted, created_at) VALUES ($1, $2, 1, $3) ON CONFLICT (hash) DO NOTHING";
        tx.run(sql!(insert, name, hash(secret), now())).await?;
        tx.commit().await
    }

    /// None unless the token is valid.
    pub async fn bearer(&self, secret: &str) -> Result<Option<Bearer>> {
        self.first(sql!(format!("{BEARERS} AND t.hash = $2"), now(), hash(secret))).await
    }

    /// Those of the latest valid tokens.
    pub async fn bearers(&self) -> Result<Vec<Bearer>> {
        self.all(sql!(format!("{BEARERS} ORDER BY t.id DESC LIMIT 20000"), now())).await
    }

    /// One account's, or else all but logins.
    pub async fn tokens(&self, account_id: Option<i64>) -> Result<Vec<Token>> {
        let query = "SELECT t.id, a.name AS account, t.name, t.quota, t.is_trusted, t.suspension, t.created_at, t.expires_at
            FROM tokens t LEFT JOIN accounts a ON a.id = t.account_id
            WHERE t.account_id = $1 OR $1 IS NULL AND t.expires_at IS NULL ORDER BY t.id";
        self.all(sql!(query, account_id)).await
    }

    /// Says whether there was such a token, of this account if one is given. A worker's jobs go back to the queue.
    pub async fn revoke_token(&self, id: i64, account_id: Option<i64>) -> Result<bool> {
        let mut tx = self.begin().await?;
        let delete =
            "DELETE FROM tokens WHERE id = $1 AND (account_id = $2 OR $2 IS NULL) RETURNING id";
        if tx.first::<i64>(sql!(delete, id, account_id)).await?.is_none() {
            return Ok(false);
        }
        for worker in
            tx.all(sql!("DELETE FROM workers WHERE token_id = $1 RETURNING id", id)).await?
        {
            tx.take_back(worker).await?;
        }
        tx.commit().await.map(|()| true)
    }

    /// Forgets the logins that have ended.
    pub async fn expire_logins(&self) -> Result<()> {
        self.write::<i64>(sql!("DELETE FROM tokens WHERE expires_at < $1", now())).await.map(drop)
    }
}

impl Transaction<'_> {
    pub async fn add_token(&mut self, token: NewToken<'_>) -> Result<i64> {
        let NewToken { secret, account_id, name, quota, is_untrusted, expires_at } = token;
        if expires_at.is_some() {
            let logins = "SELECT id FROM tokens WHERE account_id = $1 AND expires_at IS NOT NULL";
            let oldest_kept = format!("{logins} ORDER BY id DESC LIMIT 1 OFFSET $2");
            self.run(sql!(
                format!("DELETE FROM tokens WHERE id IN ({logins}) AND id < ({oldest_kept})"),
                account_id,
                MOST_LOGINS_KEPT
            ))
            .await?;
        } else if self
            .one::<i64>(sql!(
                "SELECT COUNT(*) FROM tokens WHERE account_id = $1 AND expires_at IS NULL",
                account_id
            ))
            .await?
            >= MOST_FOR_ONE_ACCOUNT
        {
            return Err(Error::Conflict(format!(
                "this account has {MOST_FOR_ONE_ACCOUNT} tokens already: revoke one"
            )));
        }
        let insert = "INSERT INTO tokens (account_id, name, hash, quota, is_trusted, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id";
        self.one(sql!(
            insert,
            account_id,
            name,
            hash(secret),
            quota,
            !is_untrusted,
            now(),
            expires_at
        ))
        .await
    }
}
