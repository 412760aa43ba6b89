//! A problem's statement and its editor, in a contest or in the archive.

pub(super) mod article;
pub(super) mod editor;
pub(super) mod manage;
pub(super) mod trial;

use askama::Template;
use assize_model::{Definition, Execution};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use self::article::Article;
use self::editor::Editor;
use self::trial::Trial;
use super::page::download;
use super::{Page, archive, widgets};
use crate::fault::{Fault, Result};
use crate::submissions::Target;

/// An SVG is its author's, and could hold a script if it is opened by itself.
const FIGURE_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; sandbox";

#[derive(Template)]
#[template(path = "problem/statement.html")]
struct Shown<'a> {
    page: &'a Page,
    article: Article<'a>,
    /// Or why there is none.
    editor: std::result::Result<Editor<'a>, String>,
}

async fn target(page: &Page) -> Result<Target> {
    let name = page.params.text("problem");
    match &page.attendance {
        Some(attendance) => page.app.contest_target(attendance, name).await,
        None if page.visit.is_some() => page.app.assignment_target(page.assignment()?).await,
        None => {
            archive::check_may_read(page).await?;
            page.app.target(page.caller.as_ref(), name).await
        }
    }
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    show_with(page, &target(page).await?, None).await
}

async fn show_with(page: &Page, target: &Target, trial: Option<Trial>) -> Result<Response> {
    let placed = page
        .attendance
        .as_ref()
        .and_then(|attendance| attendance.view().problem(target.version.problem_id));
    let allowed = page.caller().and_then(|_| {
        page.attendance.as_ref().map_or(Ok(()), |attendance| attendance.check_may_submit())
    });
    // What somebody has typed stays before them, even if the contest has ended as they sent it.
    let editor = match allowed {
        Err(fault) if !page.posted.has("code") => Err(widgets::sentence(fault.reason())),
        _ => Ok(Editor::new(page, target, trial).await?),
    };
    let slug = placed.map_or(page.params.text("problem"), |placed| &placed.key);
    let mut article = Article::of(page, target).await?;
    (article.placed, article.manage) =
        (placed, page.is_staff().then(|| format!("/problems/{slug}/manage")));
    let shown = Shown { page, article, editor };
    page.show(
        &placed.map_or(target.version.name.clone(), |placed| {
            format!("{}: {}", placed.label, placed.name)
        }),
        &shown,
    )
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    let (caller, target) = (page.caller()?, target(page).await?);
    page.attendance.iter().try_for_each(|attendance| attendance.check_may_submit())?;
    let upload = editor::upload(page, &target)?;
    if page.posted.action() != "submit" {
        let trial = Trial::run(page, &target, upload).await?;
        return show_with(page, &target, Some(trial)).await;
    }
    let key = editor::client_key(page, &upload);
    let new = caller.practice(page.params.text("problem"), &upload, Some(&key));
    let new = page.attendance.as_ref().map_or(new, |attendance| attendance.enter(new));
    let id = page
        .app
        .hand_in(caller, &target, new)
        .await
        .map_err(|fault| editor::locate(page, fault))?;
    page.go(&format!("{}/submissions/{id}", page.root()), "")
}

/// A figure, a PDF or an attachment.
pub(super) async fn file(page: &Page) -> Result<Response> {
    let (statement, key) =
        (page.app.statement(&target(page).await?.version).await?, page.params.text("file"));
    let file = statement.files.get(key).ok_or(Fault::missing("file"))?;
    // Browsers' viewers of PDF do not work in a sandbox.
    let policy = match &*file.mime {
        "application/pdf" => "default-src 'none'; object-src 'self'; frame-ancestors 'none'",
        mime if mime.starts_with("image/") => FIGURE_POLICY,
        _ => return Ok(download(key, "application/octet-stream", file.contents.clone())),
    };
    Ok((
        [(header::CONTENT_TYPE, &*file.mime), (header::CONTENT_SECURITY_POLICY, policy)],
        file.contents.clone(),
    )
        .into_response())
}

/// What is unusual about how a problem is judged, in a few words.
pub(super) fn traits(definition: &Definition) -> Vec<&'static str> {
    let kind = match definition.execution {
        Execution::Batch => None,
        Execution::Interactive => Some("Interactive"),
        Execution::SubmitAnswer => Some("Output only"),
        Execution::Function(_) => Some("Write a function"),
        Execution::Suite(_) => Some("Unit tests"),
    };
    [kind, definition.passes.map(|_| "Several passes"), definition.scored.then_some("Scored")]
        .into_iter()
        .flatten()
        .collect()
}
