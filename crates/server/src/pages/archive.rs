//! The problems to practise on. The jury sees the others too, and adds to them.

use askama::Template;
use assize_store::{Listed, ProblemChange, Switch};
use axum::response::Response;

use super::Page;
use crate::fault::{Fault, Result};

#[derive(Template)]
#[template(path = "archive.html")]
struct Archive<'a> {
    page: &'a Page,
    all: Vec<Listed>,
}

/// A guest may read what anybody could sign up to read.
pub(super) async fn check_may_read(page: &Page) -> Result<()> {
    if page.caller.is_none() && page.app.store.is_on(Switch::SignUp).await? {
        return Ok(());
    }
    page.caller().map(drop)
}

pub(super) async fn show(page: &Page) -> Result<Response> {
    check_may_read(page).await?;
    let mut all = page.app.store.listing(page.caller.as_ref().map(|caller| caller.id)).await?;
    let wanted = page.query.text("q").trim().to_lowercase();
    all.retain(|one| {
        (one.is_in_archive || page.is_staff())
            && [&one.name, &one.slug].iter().any(|name| name.to_lowercase().contains(&wanted))
    });
    page.show("Problems", &Archive { page, all })
}

pub(super) async fn act(page: &Page) -> Result<Response> {
    page.staff()?;
    let placed = page.app.place(&[], page.drafts().await?).await?;
    for one in &placed {
        page.app
            .store
            .change_problem(one.problem, ProblemChange::opening(page.posted.has("open")))
            .await?;
    }
    let mut added = page.app.store.listing(None).await?;
    added.retain(|listed| placed.iter().any(|one| one.problem == listed.id));
    let deed =
        format!("Uploaded {}", Vec::from_iter(added.iter().map(|one| &*one.slug)).join(", "));
    match &added[..] {
        [only] => page
            .note(&deed)
            .await
            .and_then(|()| page.go(&format!("/problems/{}/manage", only.slug), "")),
        _ => page.noted(&deed).await,
    }
}

impl Page {
    /// The problems in all of the zips that were sent.
    pub(super) async fn drafts(&self) -> Result<crate::contests::Drafts> {
        let mut all = Vec::new();
        for (name, zip) in &self.posted.packages {
            all.extend(self.app.read_contest(name, zip.path()).await?.1);
        }
        Some(all)
            .filter(|all| !all.is_empty())
            .ok_or(Fault::invalid("package", "choose a zip with at least one problem"))
    }
}
