//! Students who work together. Both have to agree, as they will share their attempts and their grade.

use crate::sql::{Transaction, id_list};
use crate::{Coursework, Error, Result, Store};

record! {
    /// One student's offer to another.
    pub struct Invitation {
        /// The id of the assignment that it is for.
        assignment_id: i64,
        /// Its sender's.
        from_id: i64,
        /// Its receiver's.
        to_id: i64,
    }
}

impl Store {
    /// Those that an account has sent or received in a course.
    pub async fn invitations(&self, course: i64, account: i64) -> Result<Vec<Invitation>> {
        let query = "SELECT i.* FROM invitations i JOIN assignments a ON a.id = i.assignment_id
            WHERE a.course_id = $1 AND $2 IN (i.from_id, i.to_id) ORDER BY i.from_id, i.to_id";
        self.all(sql!(query, course, account)).await
    }

    /// The ids of the accounts that a submission counts for.
    pub async fn authors(&self, submission: i64) -> Result<Vec<i64>> {
        let query = "SELECT account_id FROM authors WHERE submission_id = $1 ORDER BY account_id";
        self.all(sql!(query, submission)).await
    }
}

impl Transaction<'_> {
    /// Refuses a submission if another has come since its authors' attempts were counted.
    pub async fn add_authors(&mut self, submission: i64, work: Coursework<'_>) -> Result<()> {
        self.lock_assignment(work.assignment).await?;
        let authors = id_list(work.authors.iter().copied());
        if let Some(counted) = work.counted {
            let count = format!(
                "SELECT COUNT(*) FROM authors WHERE assignment_id = $1 AND account_id IN ({authors})"
            );
            if self.one::<i64>(sql!(count, work.assignment)).await? != counted as i64 {
                return Err(Error::Conflict(
                    "another submission came at the same moment, so this one was not taken".into(),
                ));
            }
        }
        let insert =
            format!("INSERT INTO authors SELECT $1, id, $2 FROM accounts WHERE id IN ({authors})");
        self.run(sql!(insert, work.assignment, submission)).await
    }

    /// Says whether there was one.
    pub(super) async fn withdraw(&mut self, invitation: &Invitation) -> Result<bool> {
        let Invitation { assignment_id, from_id, to_id } = *invitation;
        let delete = "DELETE FROM invitations WHERE assignment_id = $1 AND from_id = $2 AND to_id = $3 RETURNING to_id";
        Ok(self.first::<i64>(sql!(delete, assignment_id, from_id, to_id)).await?.is_some())
    }

    pub(super) async fn accept(&mut self, invitation: &Invitation, most: u32) -> Result<()> {
        let Invitation { assignment_id: assignment, from_id, to_id } = *invitation;
        let refuse = |reason: &str| Err(Error::Conflict(reason.to_owned()));
        self.lock_assignment(assignment).await?;
        if !self.withdraw(invitation).await? {
            return refuse("this invitation has been withdrawn");
        } else if self.team(assignment, to_id).await?.is_some() {
            return refuse("you have a partner already");
        }
        let void = "DELETE FROM invitations WHERE assignment_id = $1 AND from_id = $2";
        self.run(sql!(void, assignment, to_id)).await?;
        let next = "SELECT COALESCE(MAX(team), 0) + 1 FROM dossiers WHERE assignment_id = $1";
        let team = match self.team(assignment, from_id).await? {
            Some(team) => team,
            None => self.one(sql!(next, assignment)).await?,
        };
        for account in [from_id, to_id] {
            self.note_in_dossier(assignment, account, "team", team).await?;
        }
        let size = "SELECT COUNT(*) FROM dossiers WHERE assignment_id = $1 AND team = $2";
        match self.one::<i64>(sql!(size, assignment, team)).await? > i64::from(most) {
            true => refuse("their team is full"),
            false => Ok(()),
        }
    }

    /// What they have handed in together stays theirs.
    pub(super) async fn part(&mut self, assignment: i64, account: i64) -> Result<()> {
        self.lock_assignment(assignment).await?;
        let team = self.team(assignment, account).await?;
        let leave = "UPDATE dossiers SET team = NULL WHERE assignment_id = $1 AND team = $3
            AND (account_id = $2 OR (SELECT COUNT(*) FROM dossiers WHERE assignment_id = $1 AND team = $3) = 2)";
        self.run(sql!(leave, assignment, account, team)).await?;
        let delete = "DELETE FROM invitations WHERE assignment_id = $1 AND $2 IN (from_id, to_id)";
        self.run(sql!(delete, assignment, account)).await
    }

    async fn team(&mut self, assignment: i64, account: i64) -> Result<Option<i64>> {
        let query = "SELECT team FROM dossiers WHERE assignment_id = $1 AND account_id = $2";
        Ok(self.first::<Option<i64>>(sql!(query, assignment, account)).await?.flatten())
    }
}
