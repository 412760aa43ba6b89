//! Who is in a course, and whose password its staff may set.

use assize_course::{Identity, Person, Rank};
use assize_protocol::encode;

use crate::sql::{Packed, Record, Row, Transaction, Value};
use crate::{Error, Result, Role, Signal, Store};

const PEOPLE: &str = "SELECT e.*, a.name FROM enrolments e JOIN accounts a ON a.id = e.account_id WHERE e.course_id = $1";

/// Whether the account `$1` may be given a password by `$2`, who could then act as it. So it has to be a course's own,
/// and to have no right that they lack: in each of its courses, they outrank it.
const MAY_RESET: &str = "id = $1 AND role = 'participant' AND NOT EXISTS (SELECT 1 FROM members WHERE account_id = $1)
    AND EXISTS (SELECT 1 FROM enrolments WHERE account_id = $1 AND is_managed = 1)
    AND NOT EXISTS (SELECT 1 FROM enrolments o WHERE o.account_id = $1 AND NOT EXISTS (
        SELECT 1 FROM enrolments m WHERE m.course_id = o.course_id AND m.account_id = $2
        AND (o.role = 'student' AND m.role <> 'student' OR o.role = 'assistant' AND m.role = 'teacher')))";

fields! { Rank: Value::Text(name) => Rank::named(&name?), }

impl Record for Person {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            account: row.get("account_id")?,
            login: row.get("name")?,
            rank: row.get("role")?,
            identity: row.get::<Packed<_>>("identity")?.0,
        })
    }
}

/// Somebody to enrol, or to change.
#[derive(Debug, Clone)]
pub struct Enrolling {
    /// Their account's name.
    pub login: String,
    /// Its password's hash, if it is to be made. It is then refused if there is one.
    pub hash: Option<String>,
    /// Whether they have asked for this themselves.
    pub is_own_wish: bool,
    /// What they may do.
    pub rank: Rank,
    /// Who they are.
    pub identity: Identity,
}

impl Store {
    /// All of a course's, in no order.
    pub async fn people(&self, course: i64) -> Result<Vec<Person>> {
        self.all(sql!(PEOPLE, course)).await
    }

    /// The one with this account.
    pub async fn person(&self, course: i64, account: i64) -> Result<Option<Person>> {
        self.first(sql!(format!("{PEOPLE} AND e.account_id = $2"), course, account)).await
    }

    /// Whether a [reset](crate::CourseEdit::Reset) would be let through.
    pub async fn may_reset(&self, account: i64, by: i64) -> Result<bool> {
        let query = sql!(format!("SELECT id FROM accounts WHERE {MAY_RESET}"), account, by);
        Ok(self.first::<i64>(query).await?.is_some())
    }
}

impl Transaction<'_> {
    pub(super) async fn enrol(&mut self, course: i64, new: Enrolling) -> Result<()> {
        let Enrolling { login, hash, is_own_wish, rank, identity } = new;
        if let Some(hash) = &hash {
            let taken = || Error::Conflict(format!("there is an account named {login} already"));
            self.add_account(&login, Role::Participant, hash).await?.ok_or_else(taken)?;
        }
        let find = sql!("SELECT id FROM accounts WHERE name = $1", login.to_lowercase());
        let missing = || Error::Conflict(format!("there is no account named {login}"));
        let id: i64 = self.first(find).await?.ok_or_else(missing)?;
        self.signals.push(Signal::Account(id));
        if rank > Rank::Student {
            self.part_in_all(course, id).await?;
        }
        let upsert = "INSERT INTO enrolments VALUES ($1, $2, $3, $4, $5) ON CONFLICT (course_id, account_id) DO UPDATE SET role = $3, identity = $4";
        let is_managed = is_own_wish || hash.is_some();
        self.run(sql!(upsert, course, id, rank.name(), encode(&identity), is_managed)).await
    }

    async fn part_in_all(&mut self, course: i64, account: i64) -> Result<()> {
        let query = sql!("SELECT id FROM assignments WHERE course_id = $1 ORDER BY id", course);
        for assignment in self.all(query).await? {
            self.part(assignment, account).await?;
        }
        Ok(())
    }

    /// Their work stays, and is theirs again if they come back.
    pub(super) async fn drop_person(&mut self, course: i64, account: i64) -> Result<()> {
        self.part_in_all(course, account).await?;
        self.signals.push(Signal::Account(account));
        let delete = "DELETE FROM enrolments WHERE course_id = $1 AND account_id = $2";
        self.run(sql!(delete, course, account)).await
    }

    /// Whoever had the old password loses their tokens too.
    pub(super) async fn reset(&mut self, account: i64, by: i64, hash: &str) -> Result<()> {
        let update =
            format!("UPDATE accounts SET password_hash = $3 WHERE {MAY_RESET} RETURNING id");
        let refusal = "only an administrator can give this account a new password";
        let changed = self.first::<i64>(sql!(update, account, by, hash)).await?;
        changed.ok_or(Error::Conflict(refusal.to_owned()))?;
        self.signals.push(Signal::Account(account));
        self.run(sql!("DELETE FROM tokens WHERE account_id = $1", account)).await
    }
}
