//! Every way in which a contest changes, apart from a submission, its judging, and a problem's new version.

use assize_contest::{Clarification, Contest, Team};
use assize_model::Verdict;
use assize_protocol::encode;

use super::Basis;
use crate::sql::{Transaction, id_list};
use crate::{Error, Note, Result, Role, Signal, Store, Venue};

/// A problem's place in a contest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    /// The problem's id.
    pub problem: i64,
    /// Its letter.
    pub label: String,
    /// Its balloon's colour, as `#rrggbb`.
    pub rgb: Option<String>,
    /// That colour's name.
    pub color: Option<String>,
}

/// One change. The ids in it have to be of the contest that is edited.
#[derive(Debug, Clone)]
pub enum Edit {
    /// Replaces the settings.
    Settings(Contest),
    /// Replaces the problems.
    Problems(Vec<Placement>),
    /// Adds a team, or replaces the one with its key.
    Team(Team),
    /// Removes the team of this id, which is refused if it has submitted.
    RemoveTeam(i64),
    /// Makes an account, or gives the password to one that was made so.
    Issue {
        /// Its name.
        name: String,
        /// Its role.
        role: Role,
        /// Its password's hash.
        hash: String,
        /// Whether it is refused if there is one of this name.
        is_new: bool,
    },
    /// Puts the account of the first name in the team with the second as its key, and in no other.
    Join(String, String),
    /// Takes the account of this id out of its team.
    Leave(i64),
    /// Adds a clarification, with an id of the store's choice.
    Say(Clarification),
    /// Notes whether a team has its balloon for a problem.
    Balloon(i64, i64, bool),
    /// Strikes a submission out, or has it count again.
    Ignore(i64, bool),
    /// Gives a submission the jury's verdict and score.
    Rule(i64, Verdict, f64),
    /// Judges these submissions again, for this reason, and holds the results back.
    Rejudge(Vec<i64>, String),
    /// Has the results of this rejudging count.
    Apply(i64),
    /// Drops them.
    Cancel(i64),
}

impl Store {
    /// Makes all of these changes and notes them for the audit, or does nothing. It returns the id of the last
    /// clarification or rejudging that they have made.
    pub async fn edit_contest(
        &self,
        basis: Basis<'_>,
        note: Option<Note<'_>>,
        edits: Vec<Edit>,
    ) -> Result<Option<i64>> {
        let (mut tx, id, mut made) = (self.begin().await?, basis.id, None);
        tx.lock_contest(basis, &edits).await?;
        let reopens = |edit: &Edit| matches!(edit, Edit::Settings(new) if new.finalized.is_none());
        let is_reopened = basis.contest.finalized.is_some() && edits.iter().any(reopens);
        for edit in edits {
            made = tx.edit(id, note.map_or("", |note| note.account), edit).await?.or(made);
        }
        if is_reopened {
            tx.wait_for_other_rejudges().await?;
            tx.redo_discredited().await?;
        }
        if let Some(note) = note {
            tx.run(note.insert(Some(id), None)).await?;
        }
        tx.commit().await.map(|()| made)
    }
}

impl Transaction<'_> {
    pub(super) async fn edit(
        &mut self,
        contest: i64,
        author: &str,
        edit: Edit,
    ) -> Result<Option<i64>> {
        if !self.signals.contains(&Signal::Contest(contest)) {
            self.signals.push(Signal::Contest(contest));
        }
        let query = match edit {
            Edit::Settings(settings) => sql!(
                "UPDATE contests SET settings = $2, ends_at = $3, is_final = $4 WHERE id = $1",
                contest,
                encode(&settings),
                settings.end().map(|end| end.as_millisecond()),
                settings.finalized.is_some()
            ),
            Edit::Team(team) => sql!(
                "INSERT INTO teams (contest_id, slug, details) VALUES ($1, $2, $3) ON CONFLICT (contest_id, slug) DO UPDATE SET details = $3",
                contest,
                &*team.key,
                encode(&team)
            ),
            Edit::Leave(account) => sql!(
                "DELETE FROM members WHERE contest_id = $1 AND account_id = $2",
                contest,
                account
            ),
            Edit::Balloon(team, problem, true) => {
                sql!("INSERT INTO balloons VALUES ($1, $2) ON CONFLICT DO NOTHING", team, problem)
            }
            Edit::Balloon(team, problem, false) => {
                sql!("DELETE FROM balloons WHERE team_id = $1 AND problem_id = $2", team, problem)
            }
            Edit::Ignore(submission, is_ignored) => {
                self.signals.push(Signal::Submission(submission));
                sql!("UPDATE submissions SET is_ignored = $2 WHERE id = $1", submission, is_ignored)
            }
            Edit::Say(said) => return self.say(contest, &said).await.map(Some),
            Edit::Rejudge(submissions, reason) => {
                let venue = Venue::Contest(contest);
                return self.open_rejudging(venue, &submissions, &reason).await.map(Some);
            }
            Edit::Problems(all) => return self.place(contest, all).await.map(|()| None),
            Edit::RemoveTeam(team) => return self.remove_team(team).await.map(|()| None),
            Edit::Issue { name, role, hash, is_new } => {
                return self.issue_account(&name, role, &hash, is_new).await.map(|()| None);
            }
            Edit::Join(account, team) => {
                return self.join_team(contest, &account, &team).await.map(|()| None);
            }
            Edit::Rule(submission, verdict, score) => {
                return self.add_ruling(submission, author, verdict, score).await.map(|()| None);
            }
            Edit::Apply(rejudging) => return self.apply_rejudging(rejudging).await.map(|()| None),
            Edit::Cancel(rejudging) => {
                return self.cancel_rejudging(rejudging).await.map(|()| None);
            }
        };
        self.run(query).await.map(|()| None)
    }

    async fn place(&mut self, contest: i64, all: Vec<Placement>) -> Result<()> {
        let others = format!("problem_id NOT IN ({})", id_list(all.iter().map(|one| one.problem)));
        self.run(sql!(
            format!("DELETE FROM placements WHERE contest_id = $1 AND {others}"),
            contest
        ))
        .await?;
        for (Placement { problem, label, rgb, color }, ordinal) in all.into_iter().zip(0_i64..) {
            let insert = "INSERT INTO placements VALUES ($1, $2, $3, $4, $5, $6, NULL)
                ON CONFLICT (contest_id, problem_id) DO UPDATE SET ordinal = $3, label = $4, rgb = $5, color = $6";
            self.run(sql!(
                insert,
                contest,
                problem,
                ordinal,
                label,
                rgb.as_deref(),
                color.as_deref()
            ))
            .await?;
        }
        Ok(())
    }

    async fn remove_team(&mut self, team: i64) -> Result<()> {
        if self
            .first::<i64>(sql!("SELECT id FROM submissions WHERE team_id = $1 LIMIT 1", team))
            .await?
            .is_some()
        {
            return Err(Error::Conflict(
                "this team has submitted: hide or disqualify it instead".to_owned(),
            ));
        }
        self.run(sql!("DELETE FROM teams WHERE id = $1", team)).await
    }

    async fn join_team(&mut self, contest: i64, account: &str, team: &str) -> Result<()> {
        let upsert = "INSERT INTO members SELECT t.contest_id, a.id, t.id FROM teams t, accounts a WHERE t.contest_id = $1 AND t.slug = $2 AND a.name = $3
            ON CONFLICT (contest_id, account_id) DO UPDATE SET team_id = excluded.team_id RETURNING team_id";
        let joined = self.first::<i64>(sql!(upsert, contest, team, account.to_lowercase())).await?;
        joined
            .map(drop)
            .ok_or_else(|| Error::Conflict(format!("there is no account named {account}")))
    }

    async fn say(&mut self, contest: i64, said: &Clarification) -> Result<i64> {
        let insert = "INSERT INTO clarifications (contest_id, from_team, to_team, reply_to, problem_id, text, created_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id";
        let Clarification { from, to, reply_to, problem, time, .. } = *said;
        self.one(sql!(
            insert,
            contest,
            from,
            to,
            reply_to,
            problem,
            &*said.text,
            time.as_millisecond()
        ))
        .await
    }
}
