//! What the jury, the administrators and courses' staff have done. A course's entries go with it, and no other is ever removed.

use jiff::Timestamp;

use crate::sql::Query;
use crate::{Result, Store, now};

/// An entry to add.
#[derive(Debug, Clone, Copy)]
pub struct Note<'a> {
    /// The name of whoever did it.
    pub account: &'a str,
    /// What they did, in words.
    pub text: &'a str,
}

record! {
    /// An entry.
    pub struct Deed {
        /// Its id.
        id: i64,
        /// The slug of the contest that it is about, while there is one.
        contest: Option<String>,
        /// The name of whoever did it.
        account: String,
        /// What they did.
        text: String,
        /// When.
        created_at: Timestamp,
    }
}

impl Note<'_> {
    pub(crate) fn insert(self, contest: Option<i64>, course: Option<i64>) -> Query {
        let insert = "INSERT INTO audit (contest_id, course_id, account, text, created_at) VALUES ($1, $2, $3, $4, $5)";
        sql!(insert, contest, course, self.account, self.text, now())
    }
}

impl Store {
    /// Adds an entry that is about no contest or course. Theirs are stored with their edits.
    pub async fn note(&self, note: Note<'_>) -> Result<()> {
        self.write::<i64>(note.insert(None, None)).await.map(drop)
    }

    /// From the latest before an entry. A contest's include those that are about none, as they may bear on it.
    pub async fn deeds(&self, contest: Option<i64>, before: i64, limit: i64) -> Result<Vec<Deed>> {
        let query = "SELECT a.*, c.slug AS contest FROM audit a LEFT JOIN contests c ON c.id = a.contest_id
            WHERE a.id < $2 AND a.course_id IS NULL AND (a.contest_id = $1 OR a.contest_id IS NULL OR $1 IS NULL) ORDER BY a.id DESC LIMIT $3";
        self.all(sql!(query, contest, before, limit)).await
    }

    /// The same for a course, whose entries are in no other list.
    pub async fn course_deeds(&self, course: i64, before: i64, limit: i64) -> Result<Vec<Deed>> {
        let query = "SELECT *, CAST(NULL AS TEXT) AS contest FROM audit WHERE course_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        self.all(sql!(query, course, before, limit)).await
    }
}
