//! Contests. They change by [`Edit`]s, and are read as [`News`].

mod basis;
mod edits;
mod news;

use std::collections::HashSet;

use assize_contest::Contest;
use assize_protocol::encode;

pub use self::basis::Basis;
pub use self::edits::{Edit, Placement};
pub use self::news::{Head, Member, News, Placed};
use crate::sql::{Field, Packed, Value};
use crate::{Error, Note, Result, Signal, Store};

impl Field for Contest {
    fn from_value(value: Option<Value>) -> Option<Self> {
        Packed::from_value(value).map(|packed| packed.0)
    }
}

record! {
    /// A contest, in a list of them.
    pub struct ContestRow {
        /// Its id.
        id: i64,
        /// Its settings.
        settings: Contest,
        /// Whether the reader has a team in it.
        is_member: bool,
    }
}

impl Store {
    /// Makes one, with whatever it has from the start, and returns its id.
    pub async fn add_contest(
        &self,
        contest: &Contest,
        note: Note<'_>,
        edits: Vec<Edit>,
    ) -> Result<i64> {
        let mut tx = self.begin().await?;
        let insert = "INSERT INTO contests (slug, settings, is_final) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING RETURNING id";
        let id = tx.first(sql!(insert, &*contest.key, encode(contest))).await?;
        let id = id.ok_or_else(|| {
            Error::Conflict(format!("there is a contest with the id {} already", contest.key))
        })?;
        for edit in [Edit::Settings(contest.clone())].into_iter().chain(edits) {
            tx.edit(id, note.account, edit).await?;
        }
        tx.run(note.insert(Some(id), None)).await?;
        tx.commit().await.map(|()| id)
    }

    /// Removes one with its teams, submissions and clarifications. Its problems and accounts stay.
    pub async fn delete_contest(&self, id: i64, note: Note<'_>) -> Result<()> {
        let mut tx = self.begin().await?;
        // A result that is being stored locks its job first too, and so cannot deadlock with this.
        tx.run(sql!("DELETE FROM jobs WHERE submission_id IN (SELECT id FROM submissions WHERE contest_id = $1)", id)).await?;
        tx.run(sql!("DELETE FROM submissions WHERE contest_id = $1", id)).await?;
        tx.run(sql!("DELETE FROM contests WHERE id = $1", id)).await?;
        tx.run(note.insert(Some(id), None)).await?;
        tx.signals.extend([Signal::Contest(id), Signal::Everything]);
        tx.commit().await
    }

    /// The id of the one with this slug.
    pub async fn contest_id(&self, slug: &str) -> Result<Option<i64>> {
        self.first(sql!("SELECT id FROM contests WHERE slug = $1", slug)).await
    }

    /// All of them, from the latest to be made, as one account would list them.
    pub async fn contests(&self, account: Option<i64>) -> Result<Vec<ContestRow>> {
        let query = "SELECT c.id, c.settings, COALESCE(m.team_id, 0) AS is_member
            FROM contests c LEFT JOIN members m ON m.contest_id = c.id AND m.account_id = $1 ORDER BY c.id DESC";
        self.all(sql!(query, account)).await
    }

    /// Whether an account is in a team.
    pub async fn is_member(&self, account: i64, team: i64) -> Result<bool> {
        let query = sql!(
            "SELECT team_id FROM members WHERE account_id = $1 AND team_id = $2",
            account,
            team
        );
        Ok(self.first::<i64>(query).await?.is_some())
    }

    /// The ids of the team and the problem of each balloon that has been delivered.
    pub async fn delivered_balloons(&self, contest: i64) -> Result<HashSet<(i64, i64)>> {
        record! { struct Delivered { team_id: i64, problem_id: i64, } }
        let query =
            "SELECT b.* FROM balloons b JOIN teams t ON t.id = b.team_id WHERE t.contest_id = $1";
        let all: Vec<Delivered> = self.all(sql!(query, contest)).await?;
        Ok(all.into_iter().map(|one| (one.team_id, one.problem_id)).collect())
    }
}
