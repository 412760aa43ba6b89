//! Questions, answers and announcements.

use askama::Template;
use assize_contest::{Clarification, Problem, View};
use axum::response::Response;

use super::{problem_options, team_options};
use crate::contests::Attendance;
use crate::fault::{Fault, Result};
use crate::pages::field::Options;
use crate::pages::{Page, widgets};

const NO_COMMENT: &str = "No comment. Please read the statement again.";

#[derive(Template)]
#[template(path = "contest/clarifications.html")]
struct List<'a> {
    page: &'a Page,
    attendance: &'a Attendance,
    threads: Vec<Thread<'a>>,
    problems: Options,
    teams: Options,
}

#[derive(Template)]
#[template(path = "contest/question.html")]
struct Question<'a> {
    page: &'a Page,
    thread: Thread<'a>,
}

/// A question with its answers, or something that the jury has said by itself.
#[derive(Template)]
#[template(path = "contest/thread.html")]
struct Thread<'a> {
    view: View<'a>,
    first: &'a Clarification,
    answers: Vec<&'a Clarification>,
}

impl Thread<'_> {
    fn is_open(&self) -> bool {
        self.first.from.is_some() && self.answers.is_empty()
    }

    fn problem(&self) -> Option<&Problem> {
        self.view.problem(self.first.problem?)
    }

    fn team(&self, id: &Option<i64>) -> &str {
        id.and_then(|id| self.view.team(id)).map_or("everybody", |team| &team.name)
    }
}

/// Open questions come first, and then whatever has had the latest word.
fn threads(view: View<'_>) -> Vec<Thread<'_>> {
    let mut all = Vec::<Thread<'_>>::new();
    for one in view.clarifications() {
        let place = all.binary_search_by_key(&one.reply_to, |thread| Some(thread.first.id));
        match place.ok().filter(|_| one.from.is_none()) {
            Some(place) => all[place].answers.push(one),
            None => all.push(Thread { view, first: one, answers: Vec::new() }),
        }
    }
    all.sort_by_key(|thread| {
        (!thread.is_open(), -thread.answers.last().unwrap_or(&thread.first).id)
    });
    all
}

/// The ids of what calls for attention: for the jury the open questions, and for others all that the jury has said.
pub fn news(attendance: &Attendance) -> Vec<i64> {
    let view = attendance.view();
    match attendance.is_jury() {
        true => view.open_questions(),
        false => view.clarifications().filter(|one| one.from.is_none()).map(|one| one.id).collect(),
    }
}

pub async fn show(page: &Page) -> Result<Response> {
    let (attendance, view) = page.contest().map(|attendance| (attendance, attendance.view()))?;
    let teams = if attendance.is_jury() { team_options(&view, "Everybody") } else { Vec::new() };
    page.show(
        "Clarifications",
        &List {
            page,
            attendance,
            threads: threads(view),
            problems: problem_options(&view, "General"),
            teams,
        },
    )
}

pub async fn act(page: &Page) -> Result<Response> {
    let (attendance, posted) = (page.contest()?, &page.posted);
    let (text, to, problem) =
        (posted.text("text").to_owned(), posted.number("to")?, posted.number("problem")?);
    let said = Clarification {
        id: 0,
        from: None,
        to,
        reply_to: None,
        problem,
        text,
        time: attendance.now,
    };
    page.app.say(attendance, page.caller()?, said).await?;
    page.done(if attendance.is_jury() {
        "Sent."
    } else {
        "Your question has been sent. The answer will appear here."
    })
}

fn question(page: &Page) -> Result<Thread<'_>> {
    let id = page.id()?;
    let is_it = |thread: &Thread<'_>| thread.first.id == id && thread.first.from.is_some();
    threads(page.contest()?.view()).into_iter().find(is_it).ok_or(Fault::missing("question"))
}

pub async fn show_question(page: &Page) -> Result<Response> {
    page.show("Answer", &Question { page, thread: question(page)? })
}

pub async fn answer(page: &Page) -> Result<Response> {
    let (asked, typed) = (question(page)?.first, page.posted.find("text").unwrap_or_default());
    let (to, text) = match page.posted.action() {
        "no-comment" => (asked.from, NO_COMMENT.to_owned()),
        "team" => (asked.from, typed.to_owned()),
        // Others do not see the question, so it comes along, in the words that the jury has left it in.
        "all" if !typed.is_empty() && page.posted.has("question") => {
            let quoted =
                page.posted.text("question").trim().lines().map(|line| format!("> {line}\n"));
            (None, format!("{}\n{typed}", String::from_iter(quoted)))
        }
        "all" => (None, typed.to_owned()),
        _ => return Err(page.posted.unknown_action()),
    };
    page.app
        .say(
            page.contest()?,
            page.caller()?,
            Clarification { to, text, reply_to: Some(asked.id), ..asked.clone() },
        )
        .await?;
    page.go(&format!("{}/clarifications", page.root()), "Sent the answer.")
}
