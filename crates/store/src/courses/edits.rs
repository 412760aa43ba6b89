//! Every way in which a course changes, apart from a submission and its judging.

use assize_course::{Extension, Mark, Rules};
use assize_protocol::encode;

use super::{Enrolling, Invitation};
use crate::sql::{Transaction, Value};
use crate::{Note, Result, Signal, Store, Venue};

/// One change. The ids in it have to be of the course that is edited. Where there are two, the first is an
/// assignment's and the second an account's.
#[derive(Debug, Clone)]
pub enum CourseEdit {
    /// Gives it this title.
    Rename(String),
    /// Gives it this join code, or none.
    JoinCode(Option<String>),
    /// Adds somebody, or changes them.
    Enrol(Enrolling),
    /// Takes the account of this id out.
    Drop(i64),
    /// Gives an account a new password, unless whoever asks could reach further through it than by themselves.
    Reset {
        /// Its id.
        account: i64,
        /// The id of whoever asks.
        by: i64,
        /// The password's hash.
        hash: String,
    },
    /// Adds an assignment with this key, on the problem of this id.
    Assign(String, i64, Rules),
    /// Replaces an assignment's rules.
    Rules(i64, Rules),
    /// Publishes its grades, or takes them back.
    Publish(i64, bool),
    /// Removes it, with all work on it.
    Unassign(i64),
    /// Sets or removes an extension.
    Extend(i64, i64, Option<Extension>),
    /// Sets or removes a mark.
    Mark(i64, i64, Option<Mark>),
    /// Sets a submission aside, or has it count again.
    Strike(i64, bool),
    /// Sends an invitation.
    Invite(Invitation),
    /// Withdraws or declines one.
    Withdraw(Invitation),
    /// Accepts one, unless that makes a team of more than this many.
    Accept(Invitation, u32),
    /// Takes a student out of their team.
    Part(i64, i64),
    /// Judges these submissions to an assignment again, and holds the results back.
    Regrade(i64, Vec<i64>),
    /// Has the results of this rejudging count.
    Apply(i64),
    /// Drops them.
    Cancel(i64),
}

impl Store {
    /// Makes all of these changes and notes them in the course's log, or does nothing.
    pub async fn edit_course(
        &self,
        id: i64,
        note: Option<Note<'_>>,
        edits: Vec<CourseEdit>,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.edit_course(id, note, edits).await?;
        tx.commit().await
    }
}

impl Transaction<'_> {
    pub(super) async fn edit_course(
        &mut self,
        id: i64,
        note: Option<Note<'_>>,
        edits: Vec<CourseEdit>,
    ) -> Result<()> {
        for edit in edits {
            self.change_course(id, edit).await?;
        }
        match note {
            Some(note) => self.run(note.insert(None, Some(id))).await,
            None => Ok(()),
        }
    }

    async fn change_course(&mut self, course: i64, edit: CourseEdit) -> Result<()> {
        use CourseEdit as E;
        match edit {
            E::Rename(name) => self.set("courses", course, "name", name).await,
            E::JoinCode(code) => self.set("courses", course, "join_code", code.as_deref()).await,
            E::Enrol(new) => self.enrol(course, new).await,
            E::Drop(account) => self.drop_person(course, account).await,
            E::Reset { account, by, hash } => self.reset(account, by, &hash).await,
            E::Assign(key, problem, rules) => {
                self.add_assignment(course, &key, problem, &rules).await
            }
            E::Rules(id, rules) => self.set("assignments", id, "rules", encode(&rules)).await,
            E::Publish(id, is_on) => self.set("assignments", id, "is_published", is_on).await,
            E::Unassign(id) => self.remove_assignment(id).await,
            E::Extend(id, account, extension) => {
                self.note_in_dossier(id, account, "extension", extension.as_ref().map(encode)).await
            }
            E::Mark(id, account, mark) => {
                self.note_in_dossier(id, account, "mark", mark.as_ref().map(encode)).await
            }
            E::Strike(id, is_struck) => {
                self.signals.push(Signal::Submission(id));
                self.set("submissions", id, "is_ignored", is_struck).await
            }
            E::Invite(Invitation { assignment_id, from_id, to_id }) => {
                let insert = "INSERT INTO invitations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
                self.run(sql!(insert, assignment_id, from_id, to_id)).await
            }
            E::Withdraw(invitation) => self.withdraw(&invitation).await.map(drop),
            E::Accept(invitation, most) => self.accept(&invitation, most).await,
            E::Part(id, account) => self.part(id, account).await,
            E::Regrade(id, submissions) => {
                self.open_rejudging(Venue::Assignment(id), &submissions, "").await.map(drop)
            }
            E::Apply(rejudging) => self.apply_rejudging(rejudging).await,
            E::Cancel(rejudging) => self.cancel_rejudging(rejudging).await,
        }
    }

    async fn set(
        &mut self,
        table: &'static str,
        id: i64,
        column: &'static str,
        value: impl Into<Value>,
    ) -> Result<()> {
        self.run(sql!(format!("UPDATE {table} SET {column} = $2 WHERE id = $1"), id, value.into()))
            .await
    }

    pub(super) async fn note_in_dossier(
        &mut self,
        assignment: i64,
        account: i64,
        column: &'static str,
        value: impl Into<Value>,
    ) -> Result<()> {
        let upsert = format!(
            "INSERT INTO dossiers (assignment_id, account_id, {column}) VALUES ($1, $2, $3)
            ON CONFLICT (assignment_id, account_id) DO UPDATE SET {column} = $3"
        );
        self.run(sql!(upsert, assignment, account, value.into())).await
    }
}
