//! People, and what they may do.

use crate::sql::{Transaction, Value};
use crate::{Error, NewToken, Result, Signal, Store, now};

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Submits, and sees their own work.
    Participant,
    /// A jury member or a teacher, who manages problems and sees all work.
    Jury,
    /// Manages accounts and workers too.
    Admin,
}

impl Role {
    /// As it is stored and shown.
    pub fn name(self) -> &'static str {
        match self {
            Self::Participant => "participant",
            Self::Jury => "jury",
            Self::Admin => "admin",
        }
    }

    /// The reverse, and other words for the same.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "participant" | "student" => Some(Self::Participant),
            "jury" | "teacher" => Some(Self::Jury),
            "admin" | "administrator" => Some(Self::Admin),
            _ => None,
        }
    }
}

fields! { Role: Value::Text(name) => Role::named(&name?), }

record! {
    /// An account.
    pub struct Account {
        /// Its id, which is never used again.
        id: i64,
        /// Its name, in lower case.
        name: String,
        /// Its role.
        role: Role,
        /// In the PHC format.
        password_hash: String,
        /// Whether it came from a roster, so that the jury may give it a new password.
        is_issued: bool,
        /// When it was made.
        created_at: i64,
    }
}

impl Store {
    /// Makes one.
    pub async fn add_account(
        &self,
        name: &str,
        role: Role,
        password_hash: &str,
    ) -> Result<Account> {
        let mut tx = self.begin().await?;
        let account = tx.add_account(name, role, password_hash).await?;
        let account = account
            .ok_or_else(|| Error::Conflict(format!("there is an account named {name} already")))?;
        tx.commit().await.map(|()| account)
    }

    /// Makes an administrator together with their token, unless another server just has.
    pub async fn add_first_account(
        &self,
        name: &str,
        password_hash: &str,
        token: Option<NewToken<'_>>,
    ) -> Result<bool> {
        let mut tx = self.begin().await?;
        let Some(account) = tx.add_account(name, Role::Admin, password_hash).await? else {
            return Ok(false);
        };
        if let Some(token) = token {
            tx.add_token(NewToken { account_id: Some(account.id), ..token }).await?;
        }
        tx.commit().await.map(|()| true)
    }

    /// The one of this name, in whatever case.
    pub async fn account(&self, name: &str) -> Result<Option<Account>> {
        self.first(sql!("SELECT * FROM accounts WHERE name = $1", name.to_lowercase())).await
    }

    /// In the order in which they were made.
    pub async fn accounts(&self, after: i64, limit: i64) -> Result<Vec<Account>> {
        self.all(sql!("SELECT * FROM accounts WHERE id > $1 ORDER BY id LIMIT $2", after, limit))
            .await
    }

    /// Those whose names have this in them, by name.
    pub async fn find_accounts(&self, part: &str, limit: i64) -> Result<Vec<Account>> {
        let query = "SELECT * FROM accounts WHERE $1 = '' OR REPLACE(name, $1, '') <> name ORDER BY role, name LIMIT $2";
        self.all(sql!(query, part.to_lowercase(), limit)).await
    }

    /// A new password ends the account's logins, and leaves its API tokens.
    pub async fn change_account(
        &self,
        id: i64,
        role: Option<Role>,
        password_hash: Option<&str>,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        if role.is_some_and(|role| role != Role::Admin) {
            tx.keep_an_admin(id).await?;
        }
        let update = "UPDATE accounts SET role = COALESCE($2, role), password_hash = COALESCE($3, password_hash) WHERE id = $1";
        tx.run(sql!(update, id, role.map(Role::name), password_hash)).await?;
        if password_hash.is_some() {
            tx.end_logins(id).await?;
        }
        tx.signals.push(Signal::Account(id));
        tx.commit().await
    }

    /// With its tokens, submissions, judgements and runs. It is refused if standings or grades would change.
    pub async fn delete_account(&self, id: i64) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.keep_an_admin(id).await?;
        let counted = "SELECT c.slug FROM submissions s JOIN contests c ON c.id = s.contest_id WHERE s.account_id = $1 AND s.team_id IS NOT NULL LIMIT 1";
        if let Some(contest) = tx.first::<String>(sql!(counted, id)).await? {
            return Err(Error::Conflict(format!(
                "this account has submitted in the contest {contest}: give it a new password instead"
            )));
        }
        let graded =
            "SELECT id FROM submissions WHERE account_id = $1 AND assignment_id IS NOT NULL
            UNION ALL SELECT submission_id FROM authors WHERE account_id = $1 LIMIT 1";
        if tx.first::<i64>(sql!(graded, id)).await?.is_some() {
            return Err(Error::Conflict(
                "this account has handed work in for a course: give it a new password instead"
                    .into(),
            ));
        }
        // A result that is being stored locks its job first too, and so cannot deadlock with this.
        let jobs = "DELETE FROM jobs WHERE owner = $1 OR submission_id IN (SELECT id FROM submissions WHERE account_id = $1)";
        tx.run(sql!(jobs, id)).await?;
        tx.run(sql!("DELETE FROM accounts WHERE id = $1", id)).await?;
        tx.signals.extend([Signal::Account(id), Signal::Everything]);
        tx.commit().await
    }
}

impl Transaction<'_> {
    pub async fn add_account(
        &mut self,
        name: &str,
        role: Role,
        password_hash: &str,
    ) -> Result<Option<Account>> {
        let insert = "INSERT INTO accounts (name, role, password_hash, is_issued, created_at) VALUES ($1, $2, $3, 0, $4) ON CONFLICT DO NOTHING RETURNING *";
        let account: Option<Account> = self
            .first(sql!(insert, name.to_lowercase(), role.name(), password_hash, now()))
            .await?;
        self.signals.extend(account.as_ref().map(|account| Signal::Account(account.id)));
        Ok(account)
    }

    /// Makes an account, or gives a new password to one that was made so and has this role. Whoever had the old
    /// one loses their tokens too, as the account may have gone to another team.
    pub async fn issue_account(
        &mut self,
        name: &str,
        role: Role,
        password_hash: &str,
        is_new: bool,
    ) -> Result<()> {
        let upsert = "INSERT INTO accounts (name, role, password_hash, is_issued, created_at) VALUES ($1, $2, $3, 1, $4)
            ON CONFLICT (name) DO UPDATE SET password_hash = $3 WHERE accounts.is_issued = 1 AND accounts.role = $2 AND $5 = 0
                AND NOT EXISTS (SELECT 1 FROM enrolments WHERE account_id = accounts.id) RETURNING id";
        let id = self
            .first(sql!(upsert, name.to_lowercase(), role.name(), password_hash, now(), is_new))
            .await?;
        let id = id.ok_or_else(|| {
            Error::Conflict(format!(
                "there is an account named {name} already, whose password is not the jury's to set"
            ))
        })?;
        self.signals.push(Signal::Account(id));
        self.run(sql!("DELETE FROM tokens WHERE account_id = $1", id)).await
    }

    async fn end_logins(&mut self, account: i64) -> Result<()> {
        self.run(sql!(
            "DELETE FROM tokens WHERE account_id = $1 AND expires_at IS NOT NULL",
            account
        ))
        .await
    }

    async fn keep_an_admin(&mut self, leaving: i64) -> Result<()> {
        let lock = self.store.db.only_postgres("FOR UPDATE");
        match self
            .all::<i64>(sql!(format!(
                "SELECT id FROM accounts WHERE role = 'admin' ORDER BY id {lock}"
            )))
            .await?
            == [leaving]
        {
            true => Err(Error::Conflict("this is the last administrator".to_owned())),
            false => Ok(()),
        }
    }
}
