//! An assignment as a student works on it: its terms, its statement, the editor, and what they have handed in.

use askama::Template;
use assize_course::{Counts, Stage};
use assize_formats::figures;
use axum::response::Response;

use super::history::History;
use super::partners::{self, Partners};
use super::standing::{self, Standing};
use crate::courses::{Visit, unwrap, wanted_files};
use crate::fault::Result;
use crate::pages::problem::article::Article;
use crate::pages::problem::editor::{self, Editor};
use crate::pages::problem::trial::Trial;
use crate::pages::{Page, widgets};

#[derive(Template)]
#[template(path = "course/assignment.html")]
struct Shown<'a> {
    visit: &'a Visit,
    standing: Standing<'a>,
    files: Vec<String>,
    article: Article<'a>,
    /// Or why there is none.
    editor: std::result::Result<Editor<'a>, String>,
    history: History,
    partners: Option<Partners<'a>>,
}

pub async fn show(page: &Page) -> Result<Response> {
    show_with(page, None).await
}

async fn show_with(page: &Page, trial: Option<Trial>) -> Result<Response> {
    let (visit, assignment) = (page.visit()?, page.assignment()?);
    if assignment.version.is_none() {
        return page.go(&format!("{}/tests", page.path()), "");
    }
    let (target, account) = (page.app.assignment_target(assignment).await?, visit.person.account);
    let ledger = page.ledger(Some(account)).await?;
    let progress = ledger.progress(assignment, account, visit.now);
    // What somebody has typed stays before them, even if the assignment has closed as they sent it.
    let editor = match visit.check_may_submit(&progress) {
        Err(fault) if !page.posted.has("code") => Err(widgets::sentence(fault.reason())),
        _ => Ok(Editor::new(page, &target, trial).await?),
    };
    let mut article = Article::of(page, &target).await?;
    article.manage = visit.is_staff().then(|| format!("{}/tests", page.path()));
    let shown = Shown {
        visit,
        files: wanted_files(&assignment.rules, &target.problem.definition),
        article,
        editor,
        history: History::of(visit, &progress),
        partners: Partners::of(page, &progress).await?,
        standing: Standing { progress, now: visit.now },
    };
    page.show(&assignment.rules.name, &shown)
}

pub async fn act(page: &Page) -> Result<Response> {
    let (visit, assignment) = (page.visit()?, page.assignment()?);
    if page.posted.text("form") == "partners" {
        return partners::act(page).await;
    }
    let target = page.app.assignment_target(assignment).await?;
    let mut upload = editor::upload(page, &target)?;
    unwrap(&mut upload, &assignment.rules.files);
    if page.posted.action() != "submit" {
        return show_with(page, Some(Trial::run(page, &target, upload).await?)).await;
    }
    let key = editor::client_key(page, &upload);
    let id =
        page.app.hand_in_work(page.caller()?, visit, &assignment.key, upload, Some(&key)).await;
    page.go(
        &format!(
            "{}/submissions/{}",
            page.root(),
            id.map_err(|fault| editor::locate(page, fault))?
        ),
        "",
    )
}

impl Shown<'_> {
    /// What they should know before they hand in now.
    fn warning(&self) -> Option<String> {
        let progress = &self.standing.progress;
        let late = (progress.stage() == Stage::Late).then(|| match progress.penalty() {
            0.0 => "Work that you hand in now is late.".to_owned(),
            percent => format!(
                "Work that you hand in now is late, and loses {}%.",
                figures::score(percent)
            ),
        });
        let replaces = progress.assignment.rules.counts == Counts::Latest
            && !progress.dossier.attempts.is_empty();
        let parts = [
            late.as_deref(),
            (late.is_some() && replaces)
                .then_some("It replaces what you have handed in, even if it scores less."),
            (progress.attempts_left() == Some(1)).then_some("This is your last attempt."),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(" ")).filter(|all| !all.is_empty())
    }
}
