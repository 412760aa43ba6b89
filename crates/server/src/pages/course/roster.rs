//! Importing a roster, in two steps: the first shows what it would change, and the second carries the file back.

use askama::Template;
use assize_formats::figures::count;
use assize_model::Diagnostic;
use assize_store::CourseEdit;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::courses::{Change, Plan};
use crate::fault::{Fault, Result};
use crate::pages::{Page, slips, widgets};

#[derive(Template)]
#[template(path = "course/roster.html")]
struct Preview<'a> {
    page: &'a Page,
    plan: Plan,
    warnings: Vec<String>,
    /// The file, in base64.
    carried: String,
}

fn words(diagnostic: &Diagnostic) -> String {
    let line = diagnostic.line.map_or(String::new(), |line| format!("Line {line}: "));
    format!("{line}{}; {}", diagnostic.message, diagnostic.remedy)
}

fn contents(page: &Page) -> Result<Vec<u8>> {
    let posted = &page.posted;
    match (posted.find("carried"), &posted.files[..], posted.has("names")) {
        (Some(carried), ..) => BASE64_STANDARD.decode(carried).map_err(|_| posted.unknown_action()),
        (None, [(_, file)], false) => Ok(file.clone()),
        (None, [], true) => Ok(posted.text("names").into()),
        _ => Err(Fault::invalid("names", "either type them here, or choose one file")),
    }
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    let (contents, posted) = (contents(page)?, &page.posted);
    let (plan, warnings) = match assize_formats::read_class_list("the roster", &contents) {
        Ok(list) => {
            (page.app.plan(page.visit()?, list.people, posted.rank()?).await?, list.warnings)
        }
        Err(faults) => {
            (Plan { faults: faults.iter().map(words).collect(), ..Plan::default() }, Vec::new())
        }
    };
    // If the course has changed since the preview, there is another.
    if !plan.faults.is_empty() || page.check_has_seen(plan.gist()).is_err() {
        let status =
            if plan.faults.is_empty() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
        let (warnings, carried) =
            (warnings.iter().map(words).collect(), BASE64_STANDARD.encode(contents));
        return Ok((status, page.show("Roster", &Preview { page, plan, warnings, carried })?)
            .into_response());
    }
    let dropped = plan.absent.iter().filter(|_| posted.has("drop"));
    let drops = Vec::from_iter(dropped.map(|one| CourseEdit::Drop(one.account)));
    let (added, updated) =
        (plan.count(Change::New) + plan.count(Change::Admitted), plan.count(Change::Updated));
    let deed = format!("Enrolled {added}, updated {updated} and took out {}", drops.len());
    let (edits, slips) = plan.edits().await?;
    page.edit_course(&deed, [edits, drops].concat()).await?;
    slips::show(page, &deed, &slips, &[], page.path())
}

/// The class and the words of its badge.
fn badge(change: &Change) -> (&'static str, &'static str) {
    match change {
        Change::New => ("good", "New account"),
        Change::Admitted => ("odd", "Has an account"),
        Change::Updated => ("pending", "Updated"),
        Change::Same => ("", "No change"),
    }
}
