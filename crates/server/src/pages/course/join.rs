//! Joining a course by its code. That also lets a guest make an account, even while sign-up is closed.

use askama::Template;
use assize_course::{Identity, Rank};
use assize_store::{CourseEdit, Enrolling, Note};
use axum::response::Response;

use super::person::{check_is_unique, read_identity};
use crate::accounts;
use crate::fault::{Fault, Result};
use crate::pages::{Page, login};

const MOST_PEOPLE: usize = 10_000;

#[derive(Template)]
#[template(path = "course/join.html")]
struct Join<'a> {
    page: &'a Page,
}

pub async fn show(page: &Page) -> Result<Response> {
    page.show("Join a course", &Join { page })
}

/// As it is stored, however it was typed.
fn tidy(code: &str) -> String {
    let letters = Vec::from_iter(code.to_lowercase().chars().filter(char::is_ascii_alphanumeric));
    Vec::from_iter(letters.chunks(4).map(String::from_iter)).join("-")
}

pub async fn act(page: &Page) -> Result<Response> {
    let (store, posted, caller) = (&page.app.store, &page.posted, page.caller.as_ref());
    let found = store
        .course_to_join(caller.map_or(0, |own| own.id), &tidy(&posted.required("code")?))
        .await?;
    let course =
        found.ok_or(Fault::invalid("code", "no course has this code: ask your teacher for it"))?;
    let (home, people) = (format!("/courses/{}", course.slug), store.people(course.id).await?);
    if course.rank.is_some() {
        return page.go(&home, "You are in this course already.");
    } else if people.len() >= MOST_PEOPLE {
        return Err(Fault::conflict("this course is full"));
    }
    let identity = read_identity(posted, &Identity::default())?;
    check_is_unique(&identity, &people, 0)?;
    let (login, hash) = match caller {
        Some(caller) => (caller.name.clone(), None),
        None => {
            let login = posted.required("login")?.to_lowercase();
            accounts::check_name(&login).map_err(|fault| fault.about("login"))?;
            if store.account(&login).await?.is_some() {
                return Err(Fault::invalid("login", "this is taken: if it is yours, log in first"));
            }
            (login, Some(accounts::hash_password(posted.text("password")).await?))
        }
    };
    let note = Note { account: &login, text: &format!("Joined by the code, as {}", identity.name) };
    let new =
        Enrolling { login: login.clone(), hash, is_own_wish: true, rank: Rank::Student, identity };
    store.edit_course(course.id, Some(note), vec![CourseEdit::Enrol(new)]).await?;
    match caller {
        Some(_) => page.go(&home, &format!("You have joined {}.", course.name)),
        None => login::enter(page, page.app.account(&login).await?.id).await,
    }
}
