//! One member of a course, for staff: their grades, their details and their password.

use askama::Template;
use assize_course::{Identity, Ledger, Person, Rank};
use assize_store::{CourseEdit, Enrolling};
use axum::response::Response;

use super::ranks;
use crate::accounts;
use crate::contests::Slip;
use crate::courses::Visit;
use crate::fault::{Fault, Result};
use crate::pages::field::Options;
use crate::pages::posted::Values;
use crate::pages::{Page, slips, widgets};

#[derive(Template)]
#[template(path = "course/person.html")]
struct Shown<'a> {
    page: &'a Page,
    visit: &'a Visit,
    person: Person,
    ledger: Ledger,
    ranks: Options,
    may_reset: bool,
}

async fn person(page: &Page) -> Result<Person> {
    page.app
        .store
        .person(page.visit()?.course.id, page.id()?)
        .await?
        .ok_or(Fault::missing("person"))
}

pub async fn show(page: &Page) -> Result<Response> {
    let (visit, person) = (page.visit()?, person(page).await?);
    let may_reset =
        page.is_admin() || page.app.store.may_reset(person.account, visit.person.account).await?;
    let shown = Shown {
        page,
        visit,
        ledger: page.ledger(Some(person.account)).await?,
        person,
        ranks: ranks(),
        may_reset,
    };
    page.show(&shown.person.identity.name, &shown)
}

pub async fn act(page: &Page) -> Result<Response> {
    let (visit, old, posted) = (page.visit()?, person(page).await?, &page.posted);
    if posted.action() == "password" {
        return reset(page, old).await;
    }
    visit.check_rank(Rank::Teacher)?;
    let (Person { account, login, .. }, rank) = (old.clone(), posted.rank()?);
    if account == visit.person.account && (posted.action() == "drop" || rank != old.rank) {
        return Err(Fault::conflict("only another teacher can change your own role"));
    } else if posted.action() == "drop" {
        let deed = format!("Took {login} out of the course");
        page.edit_course(&deed, vec![CourseEdit::Drop(account)]).await?;
        return page.go(&format!("{}/people", page.root()), &widgets::sentence(deed));
    }
    let identity = Identity {
        section: posted.line("section")?.unwrap_or_default(),
        ..read_identity(posted, &old.identity)?
    };
    check_is_unique(&identity, &page.app.people(visit).await?, account)?;
    let deed = format!("Changed {login}: {}, {}", identity.name, rank.name());
    page.edited(
        &deed,
        vec![CourseEdit::Enrol(Enrolling {
            login,
            hash: None,
            is_own_wish: false,
            rank,
            identity,
        })],
    )
    .await
}

async fn reset(page: &Page, Person { account, login, identity, .. }: Person) -> Result<Response> {
    let ((password, hash), mut edits) = (accounts::issue_password().await?, Vec::new());
    match page.is_admin() {
        true => page.app.store.change_account(account, None, Some(&hash)).await?,
        false => edits.push(CourseEdit::Reset { account, by: page.caller()?.id, hash }),
    }
    let deed = format!("Made a new password for {login}");
    page.edit_course(&deed, edits).await?;
    slips::show(
        page,
        &deed,
        &[Slip { holder: identity.name, account: login, password }],
        &[],
        page.path(),
    )
}

/// The fields that people may fill in for themselves.
pub(super) fn read_identity(posted: &Values, old: &Identity) -> Result<Identity> {
    let [email, student_id] =
        ["email", "student_id"].map(|name| posted.line(name).map(Option::unwrap_or_default));
    let new = Identity {
        name: posted.required("name")?,
        email: email?,
        student_id: student_id?,
        ..old.clone()
    };
    let checked = assize_formats::check_identity(&new);
    checked.map(|()| new).map_err(|(field, (message, remedy))| {
        Fault::invalid(field, format_args!("{message}; {remedy}"))
    })
}

/// Exported grades are matched by address and by id, so no two may have the same.
pub(super) fn check_is_unique(identity: &Identity, people: &[Person], own: i64) -> Result<()> {
    match people
        .iter()
        .filter(|one| one.account != own)
        .find_map(|one| one.identity.shares(identity))
    {
        Some(what) => Err(Fault::invalid(
            if what.starts_with("email") { "email" } else { "student_id" },
            format_args!("somebody in this course has this {what} already"),
        )),
        None => Ok(()),
    }
}
