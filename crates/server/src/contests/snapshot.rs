//! A contest at one entry of the change log. The next is made from it, and from the news since.

use std::collections::HashMap;
use std::sync::Arc;

use assize_contest::{Problem, Record, Scale, Submission};
use assize_store::{Head, Member, News, Placed};

use crate::Server;
use crate::fault::{Fault, Result};

#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    /// An entry of the log since which the contest has not changed.
    pub number: i64,
    /// It grows with each snapshot of one desk, even where a restore has put the log back.
    pub serial: u64,
    pub record: Record,
    /// The record's problems, as the store has them.
    pub problems: Arc<[Placed]>,
    /// In the order of their accounts' ids.
    pub members: Arc<[Member]>,
    /// The latest revision among each team's submissions.
    pub revisions: HashMap<i64, i64>,
}

impl Snapshot {
    pub fn team_of(&self, account: i64) -> Option<i64> {
        let place = self.members.binary_search_by_key(&account, |member| member.account_id).ok()?;
        Some(self.members[place].team_id)
    }

    pub fn members_of(&self, team: i64) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.team_id == team)
    }

    /// One that has not changed keeps its revision, so that feeds do not send it again.
    fn take_in(&mut self, changed: Vec<Submission>, is_whole: bool) {
        let all = &mut self.record.submissions;
        if is_whole {
            all.retain(|old| changed.binary_search_by_key(&old.id, |new| new.id).is_ok());
        }
        for mut new in changed {
            let (place, revision) = (all.binary_search_by_key(&new.id, |old| old.id), new.revision);
            if let Ok(place) = place {
                new.revision = all[place].revision;
                if new == *all[place] {
                    continue;
                }
                new.revision = revision;
            }
            self.revisions.extend(new.team.map(|team| (team, revision)));
            match place {
                Ok(place) => all[place] = Arc::new(new),
                Err(place) => all.insert(place, Arc::new(new)),
            }
        }
    }
}

/// The old one if they are equal, so that a pointer is enough to tell that nothing has changed.
fn shared<T: PartialEq>(old: Option<&Arc<[T]>>, new: Vec<T>) -> Arc<[T]> {
    old.filter(|old| old[..] == new).map_or_else(|| new.into(), Arc::clone)
}

impl Server {
    pub(super) async fn follow(&self, old: Option<&Snapshot>, news: News) -> Result<Snapshot> {
        let mut next = match news.head {
            Some(head) => self.with_head(old, head).await?,
            None => old.cloned().ok_or(Fault::missing("contest"))?,
        };
        (next.number, next.serial) = (news.number, old.map_or(1, |old| old.serial + 1));
        next.take_in(news.submissions, news.is_whole);
        Ok(next)
    }

    async fn with_head(&self, old: Option<&Snapshot>, head: Head) -> Result<Snapshot> {
        let (record, mut problems) = (old.map(|old| &old.record), Vec::new());
        for placed in &head.problems {
            problems.push(self.described(placed).await?);
        }
        Ok(Snapshot {
            number: 0,
            serial: 0,
            record: Record {
                contest: head.contest,
                problems,
                teams: shared(record.map(|old| &old.teams), head.teams),
                submissions: record.map(|old| old.submissions.clone()).unwrap_or_default(),
                clarifications: shared(record.map(|old| &old.clarifications), head.clarifications),
            },
            problems: head.problems.into(),
            members: head.members.into(),
            revisions: old.map(|old| old.revisions.clone()).unwrap_or_default(),
        })
    }

    async fn described(&self, Placed { placement, slug, version }: &Placed) -> Result<Problem> {
        let placed = Problem {
            id: placement.problem,
            key: slug.clone(),
            label: placement.label.clone(),
            name: slug.clone(),
            rgb: placement.rgb.clone(),
            color: placement.color.clone(),
            ..Problem::default()
        };
        if version.is_none() {
            return Ok(placed);
        }
        let version = self.version(*version).await?;
        let problem = self.prepared(&version).await?;
        Ok(Problem {
            name: version.name,
            scale: Scale::of(&problem),
            time_limit: problem.time_limit,
            limits: problem.definition.limits,
            tests: problem.definition.root.tests().len(),
            ..placed
        })
    }
}
