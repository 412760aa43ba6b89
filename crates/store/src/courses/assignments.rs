//! A course's assignments. Each has a problem of its own, which nothing outside the course can name.

use assize_course::{Assignment, Rules};
use assize_protocol::encode;

use crate::sql::{Packed, Record, Row, Transaction};
use crate::{Error, Result, Store};

impl Record for Assignment {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            key: row.get("slug")?,
            problem: row.get("problem_id")?,
            version: row.get("version_id")?,
            full_score: row.get("full_score")?,
            is_published: row.get("is_published")?,
            rules: row.get::<Packed<_>>("rules")?.0,
        })
    }
}

impl Store {
    /// All of a course's, by their due dates and then as they were made. Those with none come last.
    pub async fn assignments(&self, course: i64) -> Result<Vec<Assignment>> {
        let query = "SELECT a.*, p.version_id, v.full_score FROM assignments a JOIN problems p ON p.id = a.problem_id
            LEFT JOIN versions v ON v.id = p.version_id WHERE a.course_id = $1";
        let mut all: Vec<Assignment> = self.all(sql!(query, course)).await?;
        all.sort_by_key(|one| (one.rules.due.is_none(), one.rules.due, one.id));
        Ok(all)
    }
}

impl Transaction<'_> {
    pub(super) async fn add_assignment(
        &mut self,
        course: i64,
        slug: &str,
        problem: i64,
        rules: &Rules,
    ) -> Result<()> {
        let insert = "INSERT INTO assignments (course_id, slug, problem_id, rules, is_published) VALUES ($1, $2, $3, $4, 0)
            ON CONFLICT DO NOTHING RETURNING id";
        let added = self.first::<i64>(sql!(insert, course, slug, problem, encode(rules))).await?;
        added.map(drop).ok_or(Error::Conflict(format!("there is an assignment {slug} already")))
    }

    pub(super) async fn remove_assignment(&mut self, id: i64) -> Result<()> {
        // A result that is being stored locks its job first too, and so cannot deadlock with this.
        let jobs = "DELETE FROM jobs WHERE submission_id IN (SELECT id FROM submissions WHERE assignment_id = $1)";
        self.run(sql!(jobs, id)).await?;
        self.run(sql!("DELETE FROM submissions WHERE assignment_id = $1", id)).await?;
        let delete = "DELETE FROM assignments WHERE id = $1 RETURNING problem_id";
        let problem: Option<i64> = self.first(sql!(delete, id)).await?;
        self.run(sql!("DELETE FROM problems WHERE id = $1", problem)).await
    }

    /// Puts an assignment's submissions and changes of partners in one order.
    pub async fn lock_assignment(&mut self, id: i64) -> Result<()> {
        self.run_on_postgres(sql!("SELECT id FROM assignments WHERE id = $1 FOR NO KEY UPDATE", id))
            .await
    }
}
