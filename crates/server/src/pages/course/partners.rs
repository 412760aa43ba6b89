//! Finding partners for an assignment. Students see no list of the class, so they have to know whom they invite.

use askama::Template;
use assize_course::{Person, Progress, Stage};
use assize_store::{CourseEdit, Invitation};
use axum::response::Response;

use crate::fault::{Fault, Result};
use crate::pages::Page;

const MOST_INVITATIONS: usize = 10;

#[derive(Template)]
#[template(path = "course/partners.html")]
pub(super) struct Partners<'a> {
    page: &'a Page,
    most: u32,
    team: Vec<Person>,
    received: Vec<Person>,
    sent: Vec<Person>,
    is_open: bool,
    /// One who left after that could take the team's work to the next.
    has_shared_work: bool,
}

impl<'a> Partners<'a> {
    /// There are none for work that is done alone.
    pub async fn of(page: &'a Page, progress: &Progress<'_>) -> Result<Option<Self>> {
        let (visit, assignment) = (page.visit()?, progress.assignment);
        let (most, own) = (assignment.rules.team_size, visit.person.account);
        if most < 2 && progress.partners.is_empty() {
            return Ok(None);
        }
        let students = page.app.students(visit).await?;
        let invitations = page.app.store.invitations(visit.course.id, own).await?;
        let those = |is_one: &dyn Fn(i64) -> bool| {
            Vec::from_iter(students.iter().filter(|one| is_one(one.account)).cloned())
        };
        let invites = |from, to| {
            invitations
                .iter()
                .any(|one| (one.assignment_id, one.from_id, one.to_id) == (assignment.id, from, to))
        };
        let is_shared =
            |id| progress.team().skip(1).any(|other| other.attempts.iter().any(|one| one.id == id));
        Ok(Some(Self {
            page,
            most,
            team: those(&|id| progress.partners.contains(&id)),
            received: those(&|id| invites(id, own)),
            sent: those(&|id| invites(own, id)),
            is_open: progress.stage() != Stage::Closed && !visit.is_trying(),
            has_shared_work: progress.dossier.attempts.iter().any(|one| is_shared(one.id)),
        }))
    }

    fn has_room(&self) -> bool {
        self.team.len() + 1 < self.most as usize
    }

    /// The student who has this as their account or their address.
    async fn invitee(&self, name: &str) -> Result<Person> {
        let (visit, refuse) = (self.page.visit()?, |reason| Fault::invalid("partner", reason));
        if !self.has_room() {
            return Err(refuse("your team is full"));
        } else if self.sent.len() >= MOST_INVITATIONS {
            return Err(refuse("withdraw one of your invitations first"));
        }
        let mut others = self.page.app.students(visit).await?;
        others.retain(|one| one.account != visit.person.account && !self.team.contains(one));
        let by_login = others.iter().find(|one| one.login.eq_ignore_ascii_case(name));
        let found =
            by_login.or(others.iter().find(|one| one.identity.email.eq_ignore_ascii_case(name)));
        found.cloned().ok_or(refuse("no other student here has this account or address"))
    }
}

/// One who can no longer hand in would gain by the other's work, or use up their attempts.
async fn check_may_pair(page: &Page, accounts: [i64; 2]) -> Result<()> {
    let (visit, assignment, ledger) = (page.visit()?, page.assignment()?, page.ledger(None).await?);
    let may_submit =
        |&account| visit.check_may_submit(&ledger.progress(assignment, account, visit.now)).is_ok();
    let refusal = Fault::conflict("one of you can no longer hand this in");
    accounts.iter().all(may_submit).then_some(()).ok_or(refusal)
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    let (visit, assignment, posted) = (page.visit()?, page.assignment()?, &page.posted);
    let own = visit.person.account;
    let ledger = page.ledger(Some(own)).await?;
    let partners = Partners::of(page, &ledger.progress(assignment, own, visit.now)).await?;
    let partners = partners
        .filter(|all| all.is_open)
        .ok_or(Fault::conflict("partners cannot be changed now"))?;
    let invitation = |from_id, to_id| Invitation { assignment_id: assignment.id, from_id, to_id };
    let other = |all: &'_ [Person]| {
        let found = all.iter().find(|one| one.account.to_string() == posted.text("other"));
        found
            .map(|one| (one.account, one.login.clone()))
            .ok_or(Fault::conflict("this invitation has been withdrawn"))
    };
    let (deed, edit) = match posted.action() {
        "invite" => {
            let Person { account, login, .. } =
                partners.invitee(&posted.required("partner")?).await?;
            (format!("Invited {login}"), CourseEdit::Invite(invitation(own, account)))
        }
        "accept" => {
            let (id, login) = other(&partners.received)?;
            check_may_pair(page, [own, id]).await?;
            let edit = CourseEdit::Accept(invitation(id, own), partners.most);
            (format!("Became a partner of {login}"), edit)
        }
        "decline" => other(&partners.received).map(|(id, login)| {
            (
                format!("Declined the invitation of {login}"),
                CourseEdit::Withdraw(invitation(id, own)),
            )
        })?,
        "withdraw" => other(&partners.sent).map(|(id, login)| {
            (
                format!("Withdrew the invitation to {login}"),
                CourseEdit::Withdraw(invitation(own, id)),
            )
        })?,
        "leave" if partners.has_shared_work => {
            return Err(Fault::conflict("you have handed in together, so only staff can part you"));
        }
        "leave" => ("Left the team".to_owned(), CourseEdit::Part(assignment.id, own)),
        _ => return Err(posted.unknown_action()),
    };
    page.edited(&format!("{deed} for {}", assignment.rules.name), vec![edit]).await
}
