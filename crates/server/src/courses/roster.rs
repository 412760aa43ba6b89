//! What taking a roster into a course would change. It is shown to the teacher before anything is.

use std::collections::{HashMap, HashSet};

use assize_contest::key_of;
use assize_course::{Identity, Person, Rank};
use assize_formats::Listed;
use assize_store::{CourseEdit, Enrolling};
use serde::Serialize;

use super::Visit;
use crate::contests::{Slip, namesakes};
use crate::fault::Result;
use crate::{Server, accounts};

/// What becomes of one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Change {
    /// An account that somebody has already is let in.
    Admitted,
    Updated,
    /// An account is made, with a password to hand out.
    New,
    Same,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// Each as they would be. The id is 0 unless they are in the course already.
    pub rows: Vec<(Change, Person)>,
    /// The course's students whom it does not name.
    pub absent: Vec<Person>,
    /// With any of these, it cannot be carried out.
    pub faults: Vec<String>,
}

/// The member whom a row is about. A name decides only where the row has nothing else.
fn member<'a>(listed: &Listed, members: &'a [Person]) -> Result<Option<&'a Person>, String> {
    let Identity { name, email, student_id, canvas_id, .. } = &listed.identity;
    let is_bare = accounts::check_name(&listed.login.to_lowercase()).is_err()
        && [email, student_id, canvas_id].iter().all(|text| text.is_empty());
    let mut found = members.iter().filter(|one| {
        owns(one, listed)
            || one.identity.shares(&listed.identity).is_some()
            || is_bare && one.identity.name == *name
    });
    match (found.next(), found.next()) {
        (Some(one), Some(other)) => Err(format!("this could be {} or {}", one.login, other.login)),
        // Those who join by a code choose their account's name, their address and their id.
        (Some(one), _) if listed.rank > Some(one.rank) => {
            Err(format!("this would promote the account {}: do that on its own page", one.login))
        }
        (Some(one), _) if !owns(one, listed) && are_strangers(&one.identity, &listed.identity) => {
            let Person { login, identity, .. } = one;
            Err(format!("{} ({login}) has this id: correct it on their page", identity.name))
        }
        (one, _) => Ok(one),
    }
}

/// Whether two who have one id have neither their address nor any part of their name in common.
fn are_strangers(one: &Identity, other: &Identity) -> bool {
    let (own, others) = (key_of(&one.name), key_of(&other.name));
    !other.name.is_empty()
        && (one.email.is_empty() || !one.email.eq_ignore_ascii_case(&other.email))
        && !own.split('-').any(|word| others.split('-').any(|part| part == word))
}

/// Whether a row names somebody's account.
fn owns(person: &Person, listed: &Listed) -> bool {
    [&listed.login, &listed.identity.email]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(&person.login))
}

impl Server {
    /// Those who are new get `rank`, unless their rows have one.
    pub(crate) async fn plan(
        &self,
        visit: &Visit,
        people: Vec<Listed>,
        rank: Rank,
    ) -> Result<Plan> {
        let (members, mut plan, mut lines) =
            (self.people(visit).await?, Plan::default(), HashMap::new());
        let named = people.iter().flat_map(|one| [&one.login, &one.identity.email]);
        let mut taken = HashSet::from_iter(named.map(|name| name.to_lowercase()));
        for listed in people {
            let line = listed.line;
            let row = match member(&listed, &members) {
                Ok(Some(old)) => {
                    let is_own = old.account == visit.person.account;
                    let rank = listed.rank.filter(|_| !is_own).unwrap_or(old.rank);
                    let new =
                        Person { rank, identity: listed.identity.or(&old.identity), ..old.clone() };
                    Ok((if new == *old { Change::Same } else { Change::Updated }, new))
                }
                Ok(None) => Ok(self.newcomer(listed, rank, &mut taken).await?),
                Err(fault) => Err(fault),
            };
            let row = row.and_then(|row| match lines.insert(row.1.login.clone(), line) {
                Some(first) => {
                    Err(format!("line {first} is about the account {} too", row.1.login))
                }
                None => Ok(row),
            });
            match row {
                Ok(row) => plan.rows.push(row),
                Err(fault) => plan.faults.push(format!("Line {line}: {fault}")),
            }
        }
        plan.rows.sort_by_key(|(change, _)| *change);
        plan.absent = members;
        plan.absent.retain(|one| one.rank == Rank::Student && !lines.contains_key(&one.login));
        Ok(plan)
    }

    /// An account that exists is let in only if the row names it. A name that has to be made up is nobody's yet.
    async fn newcomer(
        &self,
        Listed { login, rank, mut identity, .. }: Listed,
        usual: Rank,
        taken: &mut HashSet<String>,
    ) -> Result<(Change, Person)> {
        let mut login =
            if login.is_empty() { identity.email.to_lowercase() } else { login.to_lowercase() };
        if identity.name.is_empty() {
            identity.name = [&login, &identity.student_id]
                .into_iter()
                .find(|text| !text.is_empty())
                .cloned()
                .unwrap_or_default();
        }
        let mut change = Change::New;
        if accounts::check_name(&login).is_err() {
            let stem = key_of(&identity.name).trim_start_matches('_').replace('-', ".");
            for free in namesakes(if stem.is_empty() { "student" } else { &stem }) {
                if self.store.account(&free).await?.is_none() && taken.insert(free.clone()) {
                    login = free;
                    break;
                }
            }
        } else if self.store.account(&login).await?.is_some() {
            change = Change::Admitted;
        }
        Ok((change, Person { account: 0, login, rank: rank.unwrap_or(usual), identity }))
    }
}

impl Plan {
    /// All that a teacher agrees to.
    pub fn gist(&self) -> impl Serialize {
        let rows = self
            .rows
            .iter()
            .map(|(change, one)| (change, &one.login, one.rank.name(), &one.identity));
        (Vec::from_iter(rows), Vec::from_iter(self.absent.iter().map(|one| one.account)))
    }

    pub fn count(&self, change: Change) -> usize {
        self.rows.iter().filter(|(own, _)| *own == change).count()
    }

    /// Its edits, and the passwords that they set.
    pub async fn edits(self) -> Result<(Vec<CourseEdit>, Vec<Slip>)> {
        let (mut edits, mut slips) = (Vec::new(), Vec::new());
        for (change, Person { login, rank, identity, .. }) in self.rows {
            let hash = match change {
                Change::Same => continue,
                Change::Admitted | Change::Updated => None,
                Change::New => {
                    let (password, hash) = accounts::issue_password().await?;
                    slips.push(Slip {
                        holder: identity.name.clone(),
                        account: login.clone(),
                        password,
                    });
                    Some(hash)
                }
            };
            edits.push(CourseEdit::Enrol(Enrolling {
                login,
                hash,
                is_own_wish: false,
                rank,
                identity,
            }));
        }
        Ok((edits, slips))
    }
}
