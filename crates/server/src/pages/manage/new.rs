//! Making a contest: from a zip, or empty.

use askama::Template;
use assize_contest::Contest;
use assize_formats::figures::count;
use assize_model::Diagnostic;
use assize_store::{Edit, Note};
use axum::response::Response;

use crate::fault::{Fault, Result};
use crate::pages::Page;
use crate::pages::slips;

#[derive(Template)]
#[template(path = "manage/new.html")]
struct New<'a> {
    page: &'a Page,
}

pub async fn show(page: &Page) -> Result<Response> {
    page.show("New contest", &New { page })
}

pub async fn act(page: &Page) -> Result<Response> {
    let (app, caller, name) = (&page.app, page.caller()?, page.posted.line("name")?);
    let Some((file, zip)) = page.posted.packages.first() else {
        let name = name.ok_or(Fault::invalid("name", "give it a name, or choose a zip"))?;
        let contest = Contest::new(app.free_contest_key(&name).await?, name);
        app.store
            .add_contest(
                &contest,
                Note { account: &caller.name, text: "Made the contest" },
                Vec::new(),
            )
            .await?;
        return page.go(&format!("/contests/{}/manage", contest.key), "Made the contest.");
    };
    let (package, drafts) = app.read_contest(file, zip.path()).await?;
    let (mut contest, teams) = (package.contest, package.roster.teams.len());
    let mut enrolment =
        app.enrol(caller, None, package.roster).await.map_err(|fault| fault.about("package"))?;
    enrolment.warnings.splice(..0, package.warnings.iter().map(Diagnostic::with_remedy));
    // Last year's start would make its problems public at once.
    if contest.start.take_if(|start| *start < crate::now()).is_some() {
        enrolment
            .warnings
            .push("its start lies in the past, and is left out: set a new one".to_owned());
    }
    contest.key = app.free_contest_key(name.as_ref().unwrap_or(&contest.key)).await?;
    let contest =
        Contest { name: name.unwrap_or(contest.name), thaw: None, finalized: None, ..contest };
    let deed = format!(
        "Imported the contest, with {} and {}",
        count(drafts.len(), "problem"),
        count(teams, "team")
    );
    enrolment.edits.push(Edit::Problems(app.place(&[], drafts).await?));
    app.store
        .add_contest(&contest, Note { account: &caller.name, text: &deed }, enrolment.edits)
        .await?;
    slips::show(
        page,
        &deed,
        &enrolment.slips,
        &enrolment.warnings,
        &format!("/contests/{}/manage", contest.key),
    )
}
