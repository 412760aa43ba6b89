//! Courses. They change by [`CourseEdit`]s, and their grades follow from a [`Ledger`](assize_course::Ledger).

mod assignments;
mod edits;
mod ledger;
mod partners;
mod people;

use assize_course::Rank;

pub use self::edits::CourseEdit;
pub use self::ledger::Scope;
pub use self::partners::Invitation;
pub use self::people::Enrolling;
use crate::{Error, Note, Result, Signal, Store};

/// With the rank of the account `$1`.
const COURSES: &str = "SELECT c.*, e.role AS rank FROM courses c LEFT JOIN enrolments e ON e.course_id = c.id AND e.account_id = $1";

record! {
    /// A course, as one account finds it.
    pub struct Course {
        /// Its id.
        id: i64,
        /// What addresses call it.
        slug: String,
        /// Its title.
        name: String,
        /// What lets anybody in as a student, while it has one.
        join_code: Option<String>,
        /// That account's, if it is enrolled.
        rank: Option<Rank>,
    }
}

impl Store {
    /// Makes one, with whatever it has from the start, and returns its id.
    pub async fn add_course(
        &self,
        slug: &str,
        name: &str,
        note: Note<'_>,
        edits: Vec<CourseEdit>,
    ) -> Result<i64> {
        let mut tx = self.begin().await?;
        let insert =
            "INSERT INTO courses (slug, name) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
        let taken = || Error::Conflict(format!("there is a course with the id {slug} already"));
        let id = tx.first(sql!(insert, slug, name)).await?.ok_or_else(taken)?;
        tx.edit_course(id, Some(note), edits).await?;
        tx.commit().await.map(|()| id)
    }

    /// Removes one with its assignments, their problems, all work on them and its log. Its people's accounts stay.
    pub async fn delete_course(&self, id: i64, note: Note<'_>) -> Result<()> {
        let mut tx = self.begin().await?;
        for assignment in
            tx.all(sql!("SELECT id FROM assignments WHERE course_id = $1", id)).await?
        {
            tx.remove_assignment(assignment).await?;
        }
        tx.run(sql!("DELETE FROM audit WHERE course_id = $1", id)).await?;
        tx.run(sql!("DELETE FROM courses WHERE id = $1", id)).await?;
        tx.run(note.insert(None, None)).await?;
        tx.signals.push(Signal::Everything);
        tx.commit().await
    }

    /// The one with this slug.
    pub async fn course(&self, account: i64, slug: &str) -> Result<Option<Course>> {
        self.first(sql!(format!("{COURSES} WHERE c.slug = $2"), account, slug)).await
    }

    /// The one with this join code.
    pub async fn course_to_join(&self, account: i64, code: &str) -> Result<Option<Course>> {
        self.first(sql!(format!("{COURSES} WHERE c.join_code = $2"), account, code)).await
    }

    /// An account's own, or else all, from the latest to be made.
    pub async fn courses(&self, account: i64, all: bool) -> Result<Vec<Course>> {
        let query = format!("{COURSES} WHERE $2 = 1 OR e.role IS NOT NULL ORDER BY c.id DESC");
        self.all(sql!(query, account, all)).await
    }
}
